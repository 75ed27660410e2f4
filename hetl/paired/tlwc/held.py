"""The printed rounds while the weights are held: the maps are then fixed, so a round is a few products."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.linalg import get_blas_funcs, helmert

from hetl._softmax import Softmax
from hetl._typing import Array
from hetl.paired.tlwc.head import Labelled, LinearHead
from hetl.paired.tlwc.maps import Mapped, MapStep


class Held:
    """Eqs. 13-16 for a linear head, with the rates of ``step``, or Eqs. 13 and 16 alone without one.

    Logits are kept as contrasts between the classes, so two classes need one column.
    """

    def __init__(self, Z: Mapped, step: MapStep | None) -> None:
        self.Z, self.step, maps = Z.dense, step, Z.maps
        if step is None:
            self.gram = _gram(self.Z)
        else:
            # The pair loss moves the mapped rows by the same amount in every round.
            self.moved = Mapped(maps, replace(step, slopes=[])).dense
            self.grams = [_gram(maps.backend.to_numpy(X)) for X in maps.source]

    def run(
        self, head: LinearHead, data: Labelled, tau: float, n_rounds: int
    ) -> tuple[LinearHead, list[float]]:
        """The head after ``n_rounds``, and the source loss in each round."""
        Z, m = self.Z, len(self.Z)
        C = helmert(data.Y_source.shape[1]).astype(Z.dtype)
        Y, Y_target = (np.asarray(A.T, Z.dtype, order="C") for A in (data.Y_source, data.Y_target))
        theta, row_weights, losses = (head.model.theta @ C.T).astype(Z.dtype), Y.sum(axis=0), []
        w, b = theta[:-1], theta[-1]

        def errors(logits: Array) -> tuple[Array, Array]:
            """The probabilities, a column per row, and the source loss's gradient in ``logits``."""
            log_p = _log_softmax(C.T @ logits.T)
            losses.append(-float(np.vdot(Y, log_p)) / m)
            p = np.exp(log_p)
            return p, (C @ (p * row_weights - Y)).T / m

        if self.step is None:
            # The steps move theta along the rows of Z, so its logits follow through their Gram matrix.
            logits, total = Z @ w + b, np.zeros((m, len(C)), Z.dtype)
            for _ in range(2 * n_rounds):
                D = tau * errors(logits)[1]
                logits -= self.gram(D) + D.sum(axis=0)
                total += D
            w, b = w - Z.T @ total, b - total.sum(axis=0)
        else:
            on_target, rate = Z @ data.Z_target.T + 1, tau * self.step.target_rate
            for _ in range(n_rounds):
                p, D = errors(Z @ w + b)
                before, w, b = w, w - tau * (Z.T @ D), b - tau * D.sum(axis=0)  # Eq. 13
                # Eqs. 14-15 add X X'U V' to each level of Z, with U and V as in LinearHead.look_ahead.
                E = (C @ (np.exp(_log_softmax(C.T @ (data.Z_target @ w + b).T)) - Y_target)).T
                change = C.T @ (on_target @ E).T / len(E)
                change = p * (change - (p * change).sum(axis=0)) * row_weights
                U = rate * np.hstack([D, (C @ change).T / m])
                left = np.stack([gram(U) for gram in self.grams])
                right = np.hstack([data.Z_target.T @ E / len(E), before]).reshape(len(left), -1, U.shape[1])
                shift = left @ (right.mT @ w.reshape(len(left), -1, len(C)))
                D = tau * errors(self.moved @ w + shift.sum(axis=0) + b)[1]
                w = w - self.moved.T @ D - (right @ (left.mT @ D)).reshape(w.shape)  # Eq. 16
                b = b - D.sum(axis=0)
        return replace(head, model=Softmax(np.vstack([w, b]).astype(np.float64) @ C)), losses[::2]


def _gram(X: Array) -> Callable[[Array], Array]:
    """The product with ``X X'``, which is formed if that is the cheaper way."""
    if len(X) > 2 * X.shape[1]:
        return lambda U: X @ (X.T @ U)
    gram = X @ X.T
    symv = get_blas_funcs("symv", (gram,))  # reads half of the matrix, and reading is the whole cost
    return lambda U: gram @ U if U.shape[1] > 2 else np.column_stack([symv(1, gram.T, u) for u in U.T])


def _log_softmax(logits: Array) -> Array:
    """Down the columns, which for a few classes is far faster than along the rows."""
    shifted = logits - logits.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))
