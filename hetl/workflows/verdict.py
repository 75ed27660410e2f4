"""Did transfer help? Held-out predictions for labelled target rows, against the best baseline."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.stats import binomtest, norm

from hetl._methods import NEAREST_ROW, SOURCE_ONLY
from hetl._rows import fingerprints as fingerprints
from hetl._typing import Array, Mask, Matrix
from hetl.paired import TargetOnly

MOST_FOLDS = 5
SIGNIFICANCE = 0.05
POWER = 0.8
TARGET_ONLY, UNADAPTED, BOTH_LABELS = "target labels alone", "no adaptation", "SourceAndTarget"
# Programs read the keys above; people see one name for each baseline.
_NAMES = {TARGET_ONLY: "TargetOnly", UNADAPTED: NEAREST_ROW}
_MEANINGS = {
    SOURCE_ONLY: "softmax regression on the source",
    TARGET_ONLY: "softmax regression on the target's labels",
    BOTH_LABELS: "softmax regression on the labels of both",
    UNADAPTED: "the nearest source row, after scaling",
}


@dataclass(frozen=True)
class Folds:
    """The target rows that are scored, and the fold in which each is held out."""

    rows: Array
    fold: Array

    @property
    def count(self) -> int:
        return int(self.fold.max()) + 1

    def predict(self, is_labeled: Mask, fit_predict: Callable[[Array, Array], Array]) -> Array:
        """Each scored row's label from ``fit_predict(train, test)``, whose ``train`` lacks that row."""
        predicted = np.empty(len(self.rows), dtype=object)
        for fold in range(self.count):
            test = self.rows[self.fold == fold]
            predicted[self.fold == fold] = fit_predict(np.setdiff1d(np.flatnonzero(is_labeled), test), test)
        return predicted


@dataclass(frozen=True)
class TransferVerdict:
    """Whether a method beat the best thing that could be done without it.

    Attributes
    ----------
    outcome : {"helped", "unclear", "did not help", "unknown"}
        "helped" needs a gain with p < 0.05 in McNemar's exact test; a smaller gain is "unclear".
    headline, explanation : str
    truth : ndarray of shape (n_scored,)
    predictions : dict of str to ndarray of shape (n_scored,)
        By the method, which comes first, and by those it is compared with. None saw the row's label.
    baseline : str
        The key of the best baseline, against which the outcome is decided.
    next_step : str
    """

    outcome: Literal["helped", "unclear", "did not help", "unknown"]
    headline: str
    explanation: str
    truth: Array
    predictions: dict[str, Array]
    baseline: str = ""
    next_step: str = ""

    @property
    def accuracies(self) -> dict[str, float]:
        """In percent, by the keys of ``predictions``."""
        return {name: 100 * float(np.mean(found == self.truth)) for name, found in self.predictions.items()}

    @property
    def scores(self) -> list[tuple[str, str, float]]:
        """The name that people see, a few words on what it is, and the accuracy, for each prediction."""
        keys = {shown_name(key): key for key in self.predictions}  # NN can be both method and baseline
        return [(name, _MEANINGS.get(key, ""), self.accuracies[key]) for name, key in keys.items()]


Verdict = TransferVerdict  # the released name


def shown_name(key: str) -> str:
    """What summaries and reports call a key of ``predictions``."""
    return _NAMES.get(key, key)


def make_folds(X: Matrix, y: Array, seed: int) -> Folds | None:
    """Stratified folds of the labelled rows (``y != ""``), or None if there are too few.

    Copies of a row share a fold. A class with one distinct row is never held out: target-only could
    not know that class, which would flatter transfer.
    """
    labeled = np.flatnonzero(y != "")
    _, first, group = np.unique(fingerprints(X[labeled]), return_index=True, return_inverse=True)
    _, group_class, sizes = np.unique(y[labeled][first], return_inverse=True, return_counts=True)
    if np.count_nonzero(sizes > 1) < 2:
        return None
    count = min(MOST_FOLDS, int(np.median(sizes[sizes > 1])))
    order = np.lexsort((np.random.default_rng(seed).random(len(first)), group_class))
    order = order[sizes[group_class[order]] > 1]
    group_fold = np.full(len(first), -1)
    group_fold[order] = np.arange(len(order)) % count
    fold = group_fold[group]
    return Folds(labeled[fold >= 0], fold[fold >= 0])


def labels_needed(gap: float, disagreement: float) -> int:
    """Labelled rows with which McNemar's test finds a ``gap`` in accuracy four times out of five.

    ``disagreement`` is the share of rows that only one of the two gets right. This is the normal
    approximation, rounded up to two digits.
    """
    spreads = np.sqrt([disagreement, max(disagreement - gap**2, 0)])
    exact = (norm.ppf([1 - SIGNIFICANCE / 2, POWER]) @ spreads / gap) ** 2
    step = 10 ** max(int(np.log10(exact)) - 1, 0)
    return int(step * np.ceil(exact / step))


def no_verdict(y: Array, next_step: str = "", lack: str = "") -> TransferVerdict:
    """For a target whose labels cannot score a method; by default, because they are too few."""
    lack = lack or ("Too few target rows have a label." if (y != "").any() else "No target row has a label.")
    next_step = next_step or "To find out, label at least two rows in each of two classes, and better dozens."
    return TransferVerdict("unknown", "Whether transfer helped is unknown.", lack, y[:0], {}, "", next_step)


def judge(
    method: str,
    predictions: dict[str, Array],
    X: Matrix,
    y: Array,
    folds: Folds,
    baselines: Mapping[str, str] | None = None,
) -> TransferVerdict:
    """Set ``predictions[method]`` for the folds' rows against the best baseline.

    Target-only is cross-validated here. ``baselines`` maps the key of each baseline to the way in
    which a user gets its predictions; by default target-only is the only one.
    """
    baselines = baselines or {TARGET_ONLY: "use --method TargetOnly"}
    truth = y[folds.rows]
    alone = folds.predict(y != "", lambda train, test: TargetOnly().fit(X[train], y[train]).predict(X[test]))
    predictions = {**predictions, TARGET_ONLY: alone}
    ours, right = predictions[method] == truth, {key: predictions[key] == truth for key in baselines}
    best = max(right, key=lambda key: right[key].sum())
    name, theirs = shown_name(best), right[best]
    wins, losses = int((ours & ~theirs).sum()), int((theirs & ~ours).sum())
    p_value = binomtest(wins, wins + losses).pvalue if wins + losses else 1.0
    rival = f"the best baseline, {name}," if len(right) > 1 else name
    how = f" in {folds.count}-fold cross-validation" if best in (TARGET_ONLY, BOTH_LABELS) else ""
    explanation = (
        f"{method} gets {ours.mean():.1%} of {len(truth):,} labelled target rows right, and {rival} "
        f"{theirs.mean():.1%}{how} "
        f"({wins:,} won, {losses:,} lost, {'p < 0.001' if p_value < 0.001 else f'p = {p_value:.2g}'})."
    )
    evidence = explanation, truth, predictions, best
    points = f"{100 * abs(wins - losses) / len(truth):.1f} points"
    if wins == losses:
        tie = "These labels give no reason to prefer either."
        return TransferVerdict("did not help", f"Transfer did not help: it tied with {name}.", *evidence, tie)
    if wins > losses and p_value < SIGNIFICANCE:
        keep = "Keep these predictions, and check those with the lowest confidence first."
        return TransferVerdict("helped", f"Transfer helped: it gained {points} on {name}.", *evidence, keep)
    # One of several baselines may lead by luck, so a loss is held to Bonferroni's correction.
    if losses > wins and p_value * len(right) < SIGNIFICANCE:
        headline = f"Transfer did not help: it lost {points} to {name}."
        return TransferVerdict("did not help", headline, *evidence, f"To get {name}, {baselines[best]}.")
    more = _more_labels(wins, losses, len(truth), int((y == "").sum()))
    if losses > wins:
        luck = f", as that is the best of {len(right)} baselines" if p_value < SIGNIFICANCE else ""
        headline = f"Transfer did not help: it lost {points} to {name}, which could be chance{luck}."
        return TransferVerdict("did not help", headline, *evidence, more)
    headline = f"Transfer may have helped: it gained {points} on {name}, which could be chance."
    return TransferVerdict("unclear", headline, *evidence, more)


def _more_labels(wins: int, losses: int, n_scored: int, n_unlabeled: int) -> str:
    needed = labels_needed(abs(wins - losses) / n_scored, (wins + losses) / n_scored)
    more = max(needed - n_scored, 10)
    enough = f"If the gap stays as it is, about {more:,} more labels on random target rows would settle it"
    return f"{enough}." if more <= n_unlabeled else f"{enough}; the target does not have that many rows left."
