"""The second term of TLWC's meta-objective (Eq. 9): how well a map reproduces the pairs.

Both forms return the loss and its gradient in ``eps``, and work on the smaller side of the ridge.
"""

import numpy as np

from hetl._typing import Array, Matrix
from hetl.paired.ridge import PairRidge


def fitted_pair_loss(ridge: PairRidge, T: Matrix) -> tuple[float, Array]:
    """As printed: Eq. 4 with all weights 1 at the weighted map. It is returned per entry of ``T``.

    The unweighted map minimises it, so it pulls most weights up, those of wrong pairs included.
    """
    xp, eps = ridge.backend.xp, ridge.eps
    if ridge.gram is None:
        residual = T - ridge.S @ ridge.solve(T)
        pull = ridge.influence(ridge.S.T @ ((1 - eps**2) * residual))
        gradient = xp.sum(pull * residual, axis=1)
    else:
        influence = ridge.backend.cho_solve(ridge.factor, eps * ridge.gram)
        residual = T - influence.T @ (eps * T)
        gradient = (influence * (residual @ residual.T)) @ (1 - eps[:, 0] ** 2)
    # At the weighted optimum reg |B|^2 equals the weighted product of fit and residual.
    loss = xp.sum(residual * (residual + eps**2 * (T - residual)))
    n_entries = T.shape[0] * T.shape[1]
    return float(loss) / n_entries, -4 * ridge.backend.to_numpy(gradient).astype(np.float64) / n_entries


def held_out_pair_loss(ridge: PairRidge, T: Matrix) -> tuple[float, Array]:
    """The default: each pair's error under the map fitted to all other pairs, as a weighted mean.

    A pair cannot vouch for itself here: its weight rises only if it helps to predict others. With H
    the hat matrix of the weighted rows and r their residuals, the held-out error of pair j is
    r_j / (1 - H_jj). The weights of the mean count as constants in the gradient.
    """
    backend, xp = ridge.backend, ridge.backend.xp
    outputs = ridge.eps * T
    if ridge.gram is None:
        inputs = ridge.eps * ridge.S
        P = backend.cho_solve(ridge.factor, inputs.T).T
        leverage = xp.sum(P * inputs, axis=1)
        slack = xp.clip(1 - leverage, xp.finfo(T.dtype).eps, None)
        residual = outputs - inputs @ (P.T @ outputs)
        error = xp.sum(residual**2, axis=1) / slack**2
        through_fit = xp.sum(residual * (P @ (inputs.T @ (residual / slack[:, None] ** 2))), axis=1)
        through_leverage = xp.sum(P * (P @ (inputs.T @ ((error / slack)[:, None] * inputs))), axis=1)
        # Both sums ran over every pair j; take out j = i.
        benefit = through_fit + through_leverage - leverage * error / slack
    else:
        H = -ridge.reg * backend.cho_inverse(ridge.factor)
        residual = -(H @ outputs)
        diagonal = xp.arange(H.shape[0], device=backend.device)
        slack = -H[diagonal, diagonal]
        H[diagonal, diagonal] = 0
        products = residual @ residual.T
        error = products[diagonal, diagonal] / slack**2
        benefit = (H * products) @ slack**-2 + (H * H) @ (error / slack)
    eps = backend.to_numpy(ridge.eps)[:, 0].astype(np.float64)
    total = float(eps @ eps) or 1.0
    gradient = np.divide(backend.to_numpy(benefit), eps, out=np.zeros_like(eps), where=eps > 0)
    return float(xp.sum(error)) / total, -4 * gradient / total
