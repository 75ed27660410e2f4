"""TLWC's rounds: Algorithm 1 of He et al. (2020) as printed, and with steps that scale themselves."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from tqdm import tqdm

from hetl._softmax import cross_entropy
from hetl._typing import Array
from hetl.paired.levels import BridgeLevels
from hetl.paired.ridge import choose_reg
from hetl.paired.tlwc.head import Head, Labelled, LinearHead, LookAhead, fit_sharpness
from hetl.paired.tlwc.held import Held
from hetl.paired.tlwc.maps import Mapped, Maps, MapStep
from hetl.paired.tlwc.pair_loss import fitted_pair_loss, held_out_pair_loss

# A default step changes a log-weight by at most gamma * MAX_STEP.
MAX_STEP = 2.0
# A weight never falls below this share of its start, so it can always recover.
MIN_SHARE = 0.01
# The printed rounds watch the mean source loss over WINDOW rounds; above DIVERGED times its start, they stop.
WINDOW, TOLERANCE, DIVERGED, MAX_ROUNDS = 100, 0.0025, 1.25, 10_000


@dataclass(frozen=True)
class Steps:
    """The settings of the rounds, named as in the paper. ``reg`` is its lambda."""

    n_rounds: int | None
    reg: float | None
    alpha: float
    beta: float
    gamma: float
    eta: float
    tau: float
    n_weight_steps: int = 6


# Table 2, but for beta: no reading that we found works with its 1e5.
PRINTED = Steps(n_rounds=None, reg=0.7, alpha=0.01, beta=10.0, gamma=2.0, eta=1.0, tau=0.01)
DEFAULT = Steps(n_rounds=4, reg=None, alpha=0.01, beta=0.01, gamma=0.6, eta=4.0, tau=0.01)


@dataclass(frozen=True)
class Outcome:
    """The head before fine-tuning, the final maps, and the losses and weights of each round."""

    head: Head
    weights: Array
    reg: float
    gain: float
    step: MapStep | None
    history: list[dict[str, Array | float]]

    def mapped(self, maps: Maps) -> Mapped:
        """Set ``maps`` to this outcome and return the source rows as the head last saw them."""
        maps.reweigh(np.sqrt(self.weights), self.reg)
        maps.gain = self.gain
        return Mapped(maps, self.step)


def printed_weight_step(eps: Array, gradient: Array, gamma: float) -> Array:
    """Eqs. 10-12: a step of ``gamma`` in the largest entry, cut off at 0, then scaled to a top of 1."""
    stepped = np.maximum(eps - gamma * gradient / (np.abs(gradient).max() or 1.0), 0)
    return stepped / (stepped.max() or 1.0)


def bounded_weight_step(
    weights: Array, start: Array, target_gradient: Array, pair_gradient: Array, gamma: float, eta: float
) -> Array:
    """The default: a bounded multiplicative step, with both gradients in ``eps`` brought to one scale."""
    alive = weights > 0

    def unit(gradient: Array) -> Array:
        return gradient / (np.sqrt(gradient @ gradient / max(alive.sum(), 1)) or 1.0)

    # The gradient in eps vanishes with eps; the one in the weight eps^2 does not.
    per_weight = np.divide(1, np.sqrt(weights), out=np.zeros_like(weights), where=alive)
    direction = unit(unit(target_gradient * per_weight) + eta * unit(pair_gradient * per_weight))
    return np.clip(weights * np.exp(-gamma * np.clip(direction, -MAX_STEP, MAX_STEP)), MIN_SHARE * start, 1)


def automatic_reg(levels: BridgeLevels, weights: Array, final: bool) -> float:
    """Leave-one-out on the input level; the final maps get up to four times that.

    With about as many features as pairs, a map that reconstructs best still carries noise that the
    head would fit. The factor was chosen on the development tasks.
    """
    S, T = levels.pairs_source[0], levels.pairs_target[0]
    factor = 1 + 3 * min(S.shape[1] / S.shape[0], 1) ** 2 if final else 1
    return factor * choose_reg(S, T, weights)


def printed_rounds(maps: Maps, head: Head, data: Labelled, start: Array, steps: Steps) -> Outcome:
    """Algorithm 1. ``gamma=0`` freezes the weights and ``beta=0`` leaves the maps alone.

    After ``n_weight_steps`` rounds the weights are held at the mean of their last two values, since
    Eqs. 10-12 make them swing between two levels. With ``n_rounds=None`` the rounds go on until the
    source loss has :func:`converged`.
    """
    assert steps.reg is not None
    eps, limit = np.sqrt(start), MAX_ROUNDS if steps.n_rounds is None else steps.n_rounds
    maps.reweigh(eps, steps.reg)
    Z, n_weight_steps = Mapped(maps), steps.n_weight_steps if steps.gamma else 0
    step = MapStep([], steps.beta, steps.beta * steps.eta / maps.levels.pairs_target[0].size)
    losses: list[float] = []
    held, previous, history = None, eps, []
    bar = tqdm(
        desc="TLWC as printed", total=steps.n_rounds, unit=" rounds", delay=2, leave=False, disable=None
    )
    with bar, np.errstate(over="ignore", invalid="ignore"):
        while True:
            done, pair_loss, pair_gradient = len(losses), np.nan, np.zeros_like(eps)
            ahead = head.look_ahead(Z, data, steps.alpha, 1.0)
            if steps.eta and done < n_weight_steps and eps.min() < 1:  # its gradient is 0 at weights of 1
                pair_loss, pair_gradient = _summed_pair_loss(maps)
            if done < WINDOW or done % WINDOW == 0 or done == limit:
                history.append(_entry(done, ahead, pair_loss, eps**2))
            if done == limit or (steps.n_rounds is None and converged(losses)):
                break
            if done < n_weight_steps:  # lines 4-10
                gradient = maps.weight_gradient(ahead.slopes) + steps.eta * pair_gradient
                previous, eps = eps, printed_weight_step(eps, gradient, steps.gamma)
            elif done == n_weight_steps:
                eps = (previous + eps) / 2
            if done <= n_weight_steps:
                maps.reweigh(eps, steps.reg)
                Z = Mapped(maps)
            stepped: Head
            if done >= n_weight_steps and isinstance(head, LinearHead):
                held = held or Held(Z, step if steps.beta else None)
                stepped, new = held.run(head, data, steps.tau, min(WINDOW - done % WINDOW, limit - done))
            else:
                stepped, new = _two_steps(head, Z, data, steps.tau, step), [ahead.source_loss]
            losses += new
            bar.update(len(new))
            finite = np.isfinite(stepped.logits(data.Z_target)).all()
            head = stepped if finite else head
            if not (finite and np.mean(losses[-WINDOW:]) <= DIVERGED * losses[0]):
                warnings.warn(
                    f"variant='printed' diverged by round {len(losses)} with beta={steps.beta:g} and "
                    f"tau={steps.tau:g}. Scale rows to unit length, lower both, or use variant='default'.",
                    ConvergenceWarning,
                    stacklevel=2,
                )
                break
        last = replace(step, slopes=head.look_ahead(Z, data, steps.tau, 1.0).slopes) if steps.beta else None
    return Outcome(head, eps**2, steps.reg, 1.0, last, history)


def converged(losses: list[float]) -> bool:
    """Whether the last ``WINDOW`` rounds brought less than ``TOLERANCE`` of the source loss's whole fall."""
    if len(losses) < 2 * WINDOW or len(losses) % WINDOW:
        return False
    before, now = np.reshape(losses[-2 * WINDOW :], (2, WINDOW)).mean(axis=1)
    return bool(before - now <= TOLERANCE * abs(losses[0] - now))


def _two_steps(head: Head, Z: Mapped, data: Labelled, tau: float, step: MapStep) -> Head:
    """Lines 11-14. The target loss of Eq. 14 depends on the maps through the step of Eq. 13."""
    moved = Z
    if step.target_rate:
        moved = Mapped(Z.maps, replace(step, slopes=head.look_ahead(Z, data, tau, 1.0).slopes))
    return head.stepped(Z, data, tau).stepped(moved, data, tau)


def default_rounds(maps: Maps, head: Head, data: Labelled, start: Array, steps: Steps) -> Outcome:
    """The same loop, with the head trained in each round and the pair loss held out.

    A trained head does not remember earlier maps, so only the last update of the maps would
    count: :func:`update_maps` takes it once, afterwards.
    """
    # Weights this small change nothing but would slow the arithmetic down to denormal speed.
    weights = start = np.where(start < 1e-8, 0.0, start)
    n_rounds, history = (steps.n_rounds or 0) if steps.gamma else 0, []
    for round_number in range(n_rounds + 1):
        last = round_number == n_rounds
        if round_number == 0 or last:
            reg = steps.reg or automatic_reg(maps.levels, weights, final=last)
        maps.reweigh(np.sqrt(weights), reg)
        maps.restore_spread(data.Y_source)
        Z = Mapped(maps)
        head = head.trained(Z, data, roughly=not last)
        ahead = _calibrated_look_ahead(head, Z, data, steps.alpha)
        pair_loss, pair_gradient = np.nan, np.zeros_like(weights)
        if steps.eta and n_rounds:
            # The input level tells pairs apart best, and the others would triple the cost.
            pair_loss, pair_gradient = held_out_pair_loss(maps.ridges[0], maps.outputs[0])
        history.append(_entry(round_number, ahead, pair_loss, weights))
        if not last:
            target_gradient = maps.weight_gradient(ahead.slopes)
            weights = bounded_weight_step(
                weights, start, target_gradient, pair_gradient, steps.gamma, steps.eta
            )
    return Outcome(head, weights, reg, maps.gain, None, history)


def update_maps(maps: Maps, outcome: Outcome, data: Labelled, steps: Steps) -> Outcome:
    """Eqs. 14-16 for the default: one step of relative size ``beta``, kept if the target loss falls.

    The pair loss is left out: for a free map it only leads back to the unweighted one.
    """
    slopes = _calibrated_look_ahead(outcome.head, outcome.mapped(maps), data, steps.alpha).slopes
    step = maps.relative_step(slopes, steps.beta)
    head = outcome.head.trained(Mapped(maps, step), data, roughly=False)
    helped = _target_loss(head, data) < _target_loss(outcome.head, data)
    return replace(outcome, head=head, step=step) if helped else outcome


def _target_loss(head: Head, data: Labelled) -> float:
    logits = head.logits(data.Z_target)
    return cross_entropy(fit_sharpness(logits, data.Y_target) * logits, data.Y_target)[0]


def _calibrated_look_ahead(head: Head, Z: Mapped, data: Labelled, alpha: float) -> LookAhead:
    return head.look_ahead(Z, data, alpha, fit_sharpness(head.logits(data.Z_target), data.Y_target))


def _summed_pair_loss(maps: Maps) -> tuple[float, Array]:
    """The second term of Eq. 9: summed over each level's entries, and averaged over the levels."""
    losses, gradients = zip(*map(fitted_pair_loss, maps.ridges, maps.outputs), strict=True)
    n_entries = maps.levels.pairs_target[0].size
    return n_entries * float(np.mean(losses)), n_entries * np.mean(gradients, axis=0)


def _entry(number: int, ahead: LookAhead, pair_loss: float, weights: Array) -> dict[str, Array | float]:
    return {
        "round": number,
        "source_loss": ahead.source_loss,
        "target_loss": ahead.target_loss,
        "pair_loss": pair_loss,
        "pair_weights": weights,
    }
