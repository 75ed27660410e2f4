"""The fits behind the pages that look inside TLWC."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize

from hetl._rows import count_nonzero, fullest_columns
from hetl._typing import Array
from hetl.paired import Bridge
from hetl_book.datasets import PairedTask, load_paired_task, mismatch_pairs
from hetl_book.record.grid import Row
from hetl_book.tlwc.accuracy import FULL_TASKS
from hetl_book.tlwc.methods import fit_and_score, label, make_method, untuned_accuracy

SUP = "TLWC_sup_printed"
PAPER_TASKS = list(FULL_TASKS)
#: The reduced tasks, and the words that they keep in each language.
REDUCED = {"EFD-400": 400, "EFD-400-all-words": 2000}
VARIANTS = {method: label(method) for method in (SUP, "TLWC_printed", "TLWC_sup", "TLWC")}


def load_task(name: str, seed: int) -> PairedTask:
    """A paired task, or one of ``REDUCED``: EFD with 400 pairs and 800 labelled source rows."""
    if name not in REDUCED:
        return load_paired_task(name, seed)
    task, n = load_paired_task("EFD", seed), 400
    bridge = task.bridge
    words = [fullest_columns(count_nonzero(half, 0), REDUCED[name]) for half in bridge.pairs]

    def cut(side: int, *blocks: Any) -> list[Any]:
        return [normalize(X[:, words[side]]) for X in blocks]

    X_source, S, U_source = cut(0, bridge.X_source[: 2 * n], bridge.pairs[0][:n], bridge.unlabeled_source)
    T, U_target, X, X_test = cut(1, bridge.pairs[1][:n], bridge.unlabeled_target, task.X_labeled, task.X_test)
    bridge = Bridge(X_source, bridge.y_source[: 2 * n], (S, T), U_source, U_target)
    return replace(task, name=name, bridge=bridge, X_labeled=X, X_test=X_test, bad_pairs=task.bad_pairs[:n])


@lru_cache(maxsize=8)
def fitted(
    task: str, method: str, seed: int, mismatched: float, **settings: Any
) -> tuple[Any, PairedTask, float]:
    """The fitted model, its task and its accuracy. Cached, as several pages look at the same fit."""
    data = mismatch_pairs(load_task(task, seed), mismatched, seed)
    model = make_method(method, seed, **settings)
    return model, data, fit_and_score(model, data)


def auroc(task: PairedTask, weights: Array) -> float:
    """The chance that a matched pair outweighs a mismatched one; NaN unless there are both."""
    return float(roc_auc_score(~task.bad_pairs, weights)) if 0 < task.bad_pairs.mean() < 1 else np.nan


def own_weights(model: Any) -> Array:
    """The weights that a variant's steps move: the paper's epsilon, or its square in our variant."""
    return np.sqrt(model.pair_weights_) if model.variant == "printed" else model.pair_weights_


def measures(task: str, method: str, seed: int, mismatched: float, **settings: Any) -> Row:
    """Accuracy after and before fine-tuning, and what became of the weights."""
    model, data, accuracy = fitted(task, method, seed, mismatched, **settings)
    return {
        "accuracy": accuracy,
        "untuned_accuracy": untuned_accuracy(model, data),
        "auroc": auroc(data, model.pair_weights_),
        "mean_weight": model.pair_weights_.mean(),
    }
