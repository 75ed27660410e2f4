"""Our default variant through torch's autograd, for the tests and the benchmark of its closed forms."""

from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from hetl._softmax import Softmax, fit_softmax
from hetl._typing import Array
from hetl.paired.levels import BridgeLevels
from hetl.paired.tlwc.algorithm import algorithm_1, descend, ridge, with_ones
from hetl.paired.tlwc.head import Labelled, fit_sharpness, training_tolerance
from hetl.paired.tlwc.rounds import Steps, automatic_reg, bounded_weight_step


class Reference:
    """The equations of He et al. (2020) for a linear head, with rows as samples."""

    def __init__(self, levels: BridgeLevels, data: Labelled) -> None:
        self.levels, self.data = levels, data
        self.X = [with_ones(torch.tensor(H)) for H in levels.source]
        self.S = [with_ones(torch.tensor(H)) for H in levels.pairs_source]
        self.T = [torch.tensor(H) for H in levels.pairs_target]
        self.dtype = self.T[0].dtype
        self.Z_target, self.Y_target, self.Y_source = map(self._tensor, vars(data).values())

    def printed_rounds(self, steps: Steps) -> tuple[Array, Array]:
        """Algorithm 1: the squared weights and theta."""
        eps, theta = algorithm_1(self.levels, self.data, steps)
        return eps**2, theta

    def default_rounds(self, steps: Steps, head_reg: float) -> tuple[Array, Array]:
        """The default variant up to the update of the maps: the weights and theta."""
        weights = start = np.ones(len(self.T[0]))
        reg, head = steps.reg or automatic_reg(self.levels, weights, final=False), None
        for _ in range(steps.n_rounds or 0):
            eps = self._tensor(np.sqrt(weights)).requires_grad_()
            Z = self._with_gain(self._mapped(eps, reg))
            head = self._train(Z, head, head_reg, roughly=True)
            sharpness = fit_sharpness(head.logits(self.data.Z_target), self.data.Y_target)
            losses = (
                self._target_loss(Z, self._tensor(head.theta), steps.alpha, sharpness),
                self._held_out(eps, reg),
            )
            target, pair = (torch.autograd.grad(loss, eps)[0].double().numpy() for loss in losses)
            weights = bounded_weight_step(weights, start, target, pair, steps.gamma, steps.eta)
        reg = steps.reg or automatic_reg(self.levels, weights, final=True)
        Z = self._with_gain(self._mapped(self._tensor(np.sqrt(weights)), reg))
        return weights, self._train(Z, head, head_reg, roughly=False).theta

    def _mapped(self, eps: Any, reg: float) -> Any:
        levels = zip(self.X, self.S, self.T, strict=True)
        return torch.hstack([X @ ridge(eps[:, None] * S, eps[:, None] * T, reg) for X, S, T in levels])

    def _target_loss(self, Z: Any, theta: Any, alpha: float, sharpness: float) -> Any:
        ahead = descend(theta, Z, self.Y_source, alpha)
        return cross_entropy(sharpness * (with_ones(self.Z_target) @ ahead), self.Y_target)

    def _held_out(self, eps: Any, reg: float) -> Any:
        S, T = self.S[0], self.T[0]
        hat = S @ torch.linalg.solve(
            S.T @ (eps[:, None] ** 2 * S) + reg * torch.eye(S.shape[1], dtype=self.dtype), S.T * eps**2
        )
        errors = ((T - hat @ T) ** 2).sum(dim=1) / (1 - hat.diagonal()) ** 2
        return errors @ eps.detach() ** 2 / (eps.detach() ** 2).sum()

    def _with_gain(self, Z: Any) -> Any:
        contrast = (self.Y_source - self.Y_source.mean(dim=0)) / self.Y_source.sum(dim=0).clamp(min=1).sqrt()
        return Z * float((contrast.T @ torch.hstack(self.X)).norm() / (contrast.T @ Z.detach()).norm())

    def _train(self, Z: Any, start: Softmax | None, reg: float, roughly: bool) -> Softmax:
        rows = Z.detach().numpy()
        return fit_softmax(
            rows, self.data.Y_source, reg, start=start, tol=training_tolerance(rows.dtype, roughly)
        )

    def _tensor(self, X: Array) -> Any:
        return torch.tensor(X, dtype=self.dtype)
