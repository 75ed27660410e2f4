"""Any torch module as TLWC's classifier. Gradients in the mapped rows come from autograd."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from hetl._typing import Array
from hetl.paired.tlwc.head import Labelled, LookAhead
from hetl.paired.tlwc.maps import Mapped


@dataclass(frozen=True)
class TorchHead:
    """A module from stacked target levels to logits, trained on full batches.

    ``reg`` penalises all trainable parameters, ``seed`` fixes dropout, and logits are multiplied
    by ``sharpness``.
    """

    module: Any
    reg: float
    seed: int
    sharpness: float = 1.0

    @classmethod
    def around(cls, module: Any, data: Labelled, reg: float, seed: int, device: str) -> Self:
        """A head with its own copy of ``module``, checked against the shapes of ``data``."""
        if not isinstance(module, torch.nn.Module) or not _trainable(module):
            raise ValueError(f"head must be a torch module with trainable parameters; got {module!r}.")
        dtype = getattr(torch, data.Z_target.dtype.name)
        head = cls(copy.deepcopy(module).to(device, dtype).eval(), reg, seed)
        wanted = f"head must map {data.Z_target.shape[1]} inputs (n_levels times the target features)"
        wanted += f" to {data.Y_target.shape[1]} logits"
        try:
            with head._seeded():  # lazy layers draw their first weights here
                shape = head.logits(data.Z_target).shape
        except RuntimeError as error:
            raise ValueError(f"{wanted}, but it failed: {error}") from error
        if shape != data.Y_target.shape:
            raise ValueError(f"{wanted}; for {len(data.Z_target)} rows it returned shape {shape}.")
        return head

    def logits(self, Z: Array) -> Array:
        with torch.no_grad():
            return self.sharpness * self.module(self._tensor(Z)).cpu().numpy().astype(np.float64)

    def stepped(self, Z: Mapped, data: Labelled, rate: float) -> Self:
        module = copy.deepcopy(self.module)
        cross_entropy(module(self._tensor(Z.dense)), self._tensor(data.Y_source)).backward()
        torch.optim.SGD(_trainable(module).values(), lr=rate).step()
        module.zero_grad()
        return replace(self, module=module)

    def trained(self, Z: Mapped, data: Labelled, roughly: bool) -> Self:
        origin = {name: torch.zeros_like(value) for name, value in _trainable(self.module).items()}
        return self._minimise(Z.dense, data.Y_source, self.reg, origin, 30 if roughly else 100, training=True)

    def look_ahead(self, Z: Mapped, data: Labelled, rate: float, sharpness: float) -> LookAhead:
        rows, theta = self._tensor(Z.dense).requires_grad_(), _trainable(self.module)
        source_loss = cross_entropy(self.module(rows), self._tensor(data.Y_source))
        slope = torch.autograd.grad(source_loss, theta.values(), create_graph=True, materialize_grads=True)
        ahead = {name: value - rate * g for (name, value), g in zip(theta.items(), slope, strict=True)}
        logits = torch.func.functional_call(self.module, ahead, self._tensor(data.Z_target))
        target_loss = cross_entropy(sharpness * logits, self._tensor(data.Y_target))
        blocks = np.hsplit(torch.autograd.grad(target_loss, rows)[0].cpu().numpy(), len(Z.maps.source))
        identity = np.eye(blocks[0].shape[1], dtype=Z.dtype)
        return LookAhead(source_loss.item(), target_loss.item(), [(U, identity) for U in blocks])

    def fine_tuned(self, data: Labelled, sharpness: float, reg: float) -> Self:
        # Scaling the penalty as the logits are scaled makes a linear module agree with LinearHead.
        prior = {name: value.detach() for name, value in _trainable(self.module).items()}
        head = replace(self, sharpness=sharpness)
        return head._minimise(data.Z_target, data.Y_target, reg * sharpness**2, prior, 100, training=False)

    def _minimise(
        self, Z: Array, Y: Array, reg: float, prior: dict[str, Any], max_iter: int, training: bool
    ) -> Self:
        module = copy.deepcopy(self.module).train(training)
        rows, targets, theta = self._tensor(Z), self._tensor(Y), _trainable(module)
        optimiser = torch.optim.LBFGS(
            theta.values(), max_iter=max_iter, history_size=10, line_search_fn="strong_wolfe"
        )

        def objective() -> Any:
            optimiser.zero_grad()
            with self._seeded():  # a line search needs the same dropout mask at every point
                loss = cross_entropy(self.sharpness * module(rows), targets, reduction="sum")
            loss = loss + reg / 2 * sum(((theta[name] - prior[name]) ** 2).sum() for name in theta)
            loss.backward()
            return loss

        optimiser.step(objective)
        optimiser.zero_grad()
        return replace(self, module=module.eval(), seed=self.seed + 1)

    def _tensor(self, X: Array) -> Any:
        parameter = next(self.module.parameters())
        return torch.as_tensor(X, dtype=parameter.dtype, device=parameter.device)

    @contextmanager
    def _seeded(self) -> Iterator[None]:
        with torch.random.fork_rng():
            torch.manual_seed(self.seed)
            yield


def _trainable(module: Any) -> dict[str, Any]:
    return {name: value for name, value in module.named_parameters() if value.requires_grad}
