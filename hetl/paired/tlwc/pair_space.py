"""The parts of one printed round for the literal loop, which pays for them thousands of times."""

from dataclasses import dataclass, replace

import numpy as np

from hetl._softmax import Softmax
from hetl._typing import Array
from hetl.paired.tlwc.contrasts import ContrastLoss, Fit
from hetl.paired.tlwc.feature_space import FeatureSpace
from hetl.paired.tlwc.head import Head, Labelled, LinearHead, Losses
from hetl.paired.tlwc.maps import Maps, MapStep
from hetl.paired.tlwc.pair_levels import AllPairs, LivingPairs, PairLevel, PairProducts
from hetl.paired.tlwc.products import SourceGram, transposed_times

# LivingPairs is the cheaper form once at most this share of the pairs has a weight.
LIVING_FORM_FROM = 1 / 2
# Cutting the matrices down takes as long as a few rounds, so it waits until they shrink to this share.
CUT_AGAIN_FROM = 0.97


@dataclass(frozen=True)
class _Pass:
    """A head ``theta`` on the mapped source rows. The lists hold a matrix for each level."""

    theta: Array
    fit: Fit
    gradient: Array  # of the source loss in theta
    forward: list[Array]  # W T theta
    backward: list[Array]  # W SX' errors


class PairSpace(FeatureSpace):
    """The same rounds in the space of the pairs, for a linear head on the CPU.

    The head is kept as contrasts between the classes, and no product is taken twice.
    """

    def __init__(self, maps: Maps, data: Labelled, reg: float, map_step: MapStep) -> None:
        super().__init__(maps, data, reg, map_step)
        self.source_loss = ContrastLoss(data.Y_source, maps.dtype)
        self.target_loss = ContrastLoss(data.Y_target, maps.dtype)
        self.levels: list[PairLevel] = []
        for ridge, T, X in zip(maps.ridges, maps.outputs, maps.source, strict=True):
            self.levels.append(AllPairs(PairProducts.of(ridge.S, T, X), reg))
        if map_step.target_rate:
            self.source_grams = [SourceGram(X) for X in maps.source]

    @staticmethod
    def suits(maps: Maps, head: Head) -> bool:
        """With more pairs than source features, the space of the features is the smaller one."""
        n_pairs, n_inputs = maps.ridges[0].S.shape
        return isinstance(head, LinearHead) and maps.backend.xp is np and n_pairs <= n_inputs

    def reweigh(self, eps: Array) -> None:
        self.eps = eps
        living = np.flatnonzero(eps)
        n_kept = len(self.levels[0].K)
        if 0 < len(living) <= CUT_AGAIN_FROM * n_kept:
            form = LivingPairs if len(living) <= LIVING_FORM_FROM * len(eps) else AllPairs
            self.levels = [form(level.pairs, self.reg, living) for level in self.levels]
        for level in self.levels:
            level.reweigh(eps)

    def weight_gradient(self, head: Head, alpha: float, eta: float) -> tuple[Losses, Array]:
        """The target loss has the slope ``-alpha (errors v' + error_change theta')`` in the mapped rows."""
        now = self._pass(self._theta(head))
        target_loss, v = self._target_slope(now.theta - alpha * now.gradient)
        v_forward = self._on_pairs(v)
        error_change = self._error_change(now.fit, v_forward, v)
        change_backward = self._back_to_pairs(error_change)

        gradient = np.zeros(len(self.eps))
        for k, level in enumerate(self.levels):
            WTV = np.hstack([v_forward[k], now.forward[k]])
            WSXU = np.hstack([now.backward[k], change_backward[k]])
            gradient -= alpha * level.target_gradient(WTV, WSXU)
        # The unweighted map minimises the pair loss, so at weights of 1 its gradient is 0.
        if not eta or self.eps.min() == 1:
            return Losses(now.fit.loss, target_loss), gradient
        pair_losses, pair_gradients = zip(*(level.pair_loss() for level in self.levels), strict=True)
        losses = Losses(now.fit.loss, target_loss, float(np.mean(pair_losses)))
        return losses, gradient + eta * np.mean(pair_gradients, axis=0)

    def stepped_twice(self, head: Head, tau: float) -> Head:
        assert isinstance(head, LinearHead)
        first = self._pass(self._theta(head))
        stepped = first.theta - tau * first.gradient  # Eq. 13
        if self.map_step.target_rate:
            second_gradient = self._gradient_on_stepped_maps(first, stepped, tau)
        else:
            second_gradient = self._pass(stepped).gradient
        # The head itself stays in float64, in which thousands of small steps add up without loss.
        step = tau * (first.gradient + second_gradient) @ self.source_loss.contrasts  # Eqs. 13 and 16
        return replace(head, model=Softmax(head.model.theta - step))

    # These two are needed only once, after the last round, and go through the features.

    def losses(self, head: Head, alpha: float) -> Losses:
        super().reweigh(self.eps)
        return super().losses(head, alpha)

    def step_on_maps(self, head: Head, tau: float) -> MapStep | None:
        super().reweigh(self.eps)
        return super().step_on_maps(head, tau)

    def _gradient_on_stepped_maps(self, first: _Pass, theta: Array, tau: float) -> Array:
        """The source loss's gradient at ``theta``, on the rows Z' of Eq. 16.

        Eqs. 14-15 add ``XX'UV'`` to each level of Z for the target loss. For the pair loss they replace
        ``WT`` in ``B = S'WT`` by ``shrink * WT + rate * (T - KWT)``, in which every pair has a part.
        """
        _, v = self._target_slope(theta)
        error_change = self._error_change(first.fit, self._on_pairs(v), v)
        U = tau * self.map_step.target_rate * np.hstack([first.fit.errors, error_change])
        lefts = [gram.times(U) for gram in self.source_grams]
        rights = self._by_level(np.hstack([v, first.theta]))
        rate = 2 * self.map_step.pair_rate
        shrink = 1 - rate * self.reg

        scores = theta[-1]
        for level, w, left, right in zip(self.levels, self._by_level(theta), lefts, rights, strict=True):
            pairs = level.pairs
            Tw = pairs.T @ w
            weighted = _spread_out(level, level.times_W(Tw[level.kept]))
            on_pairs = shrink * weighted + rate * (Tw - pairs.K @ weighted)
            scores = scores + transposed_times(pairs.SX, on_pairs) + left @ (right.T @ w)
        errors = self.source_loss.at(scores).errors

        # The same products, transposed and in reverse.
        blocks = []
        for level, left, right in zip(self.levels, lefts, rights, strict=True):
            pairs = level.pairs
            u = pairs.SX @ errors
            before_W = shrink * u - rate * (pairs.K @ u)
            on_pairs = _spread_out(level, level.times_W(before_W[level.kept])) + rate * u
            blocks.append(transposed_times(pairs.T, on_pairs) + right @ (left.T @ errors))
        return np.vstack([*blocks, errors.sum(axis=0)])

    def _pass(self, theta: Array) -> _Pass:
        """Eq. 6 and its gradient."""
        forward = self._on_pairs(theta)
        fit = self.source_loss.at(self._scores(forward, theta[-1]))
        backward = self._back_to_pairs(fit.errors)
        blocks = [
            transposed_times(level.T, block) for level, block in zip(self.levels, backward, strict=True)
        ]
        gradient = np.vstack([*blocks, fit.errors.sum(axis=0)])
        return _Pass(theta, fit, gradient, forward, backward)

    def _target_slope(self, theta: Array) -> tuple[float, Array]:
        """Eq. 8, and its gradient v in ``theta``."""
        Z_target = self.data.Z_target
        fit = self.target_loss.at(Z_target @ theta[:-1] + theta[-1])
        return fit.loss, np.vstack([Z_target.T @ fit.errors, fit.errors.sum(axis=0)])

    def _error_change(self, fit: Fit, v_forward: list[Array], v: Array) -> Array:
        """How the source errors change as the head moves along ``v``."""
        logit_change = self.source_loss.logits(self._scores(v_forward, v[-1]))
        return self.source_loss.error_change(fit, logit_change)

    def _on_pairs(self, theta: Array) -> list[Array]:
        blocks = zip(self.levels, self._by_level(theta), strict=True)
        return [level.times_W(level.T @ w) for level, w in blocks]

    def _scores(self, on_pairs: list[Array], intercept: Array) -> Array:
        blocks = zip(self.levels, on_pairs, strict=True)
        return sum(transposed_times(level.SX, block) for level, block in blocks) + intercept

    def _back_to_pairs(self, errors: Array) -> list[Array]:
        return [level.times_W(level.SX @ errors) for level in self.levels]

    def _theta(self, head: Head) -> Array:
        assert isinstance(head, LinearHead)
        return (head.model.theta @ self.source_loss.contrasts.T).astype(self.maps.dtype)

    def _by_level(self, theta: Array) -> list[Array]:
        """The rows of ``theta`` for each level; its last row is the intercept."""
        return np.split(theta[:-1], len(self.levels))


def _spread_out(level: PairLevel, kept_rows: Array) -> Array:
    """A row for every pair, with zeros for those that ``level`` does not keep."""
    rows = np.zeros((len(level.pairs.K), kept_rows.shape[1]), kept_rows.dtype)
    rows[level.kept] = kept_rows
    return rows
