"""The paper's literal loop, in which every round steps the weights, and what is measured after it."""

from time import process_time
from typing import Any

import numpy as np
from sklearn.base import clone

from hetl.paired.tlwc.rounds import MAX_ROUNDS
from hetl_book.datasets import PairedTask, mismatch_pairs
from hetl_book.record import Study
from hetl_book.record.grid import Row
from hetl_book.tlwc.fits import SUP, load_task
from hetl_book.tlwc.methods import fit_and_score, make_method, untuned_accuracy
from hetl_book.tlwc.weights import near_zero

#: The setting of ``TLWC`` that turns our shortcut off.
LITERAL = {"n_weight_steps": MAX_ROUNDS}


def loop_measures(model: Any, task: PairedTask) -> Row:
    """Where a fitted printed TLWC stopped, and what had become of its weights by then."""
    eps = np.sqrt(model.pair_weights_)
    return {
        "untuned_accuracy": untuned_accuracy(model, task),
        "last_round": model.history_["round"][-1],
        "n_living": np.count_nonzero(eps),
        "mean_weight": model.pair_weights_.mean(),
        **near_zero(task, eps),
    }


def uniform_accuracy(model: Any, task: PairedTask) -> float:
    """The control: the fitted ``model`` again, with every pair frozen at the mean of its weights."""
    control = clone(model).set_params(learn_weights=False)
    weights = np.full(task.bridge.n_pairs, model.pair_weights_.mean())
    return fit_and_score(control, task, pair_weights=weights)


def full_size(task: str, seed: int, mismatched: float, literal: bool) -> Row:
    """TLWC_sup with Table 2's settings until it converges, by the literal loop or with our shortcut."""
    data = mismatch_pairs(load_task(task, seed), mismatched, seed)
    model = make_method(SUP, seed, **(LITERAL if literal else {}))
    started = process_time()
    row: Row = {"accuracy": fit_and_score(model, data)}
    row["cpu_seconds"] = round(process_time() - started, 1)
    return row | loop_measures(model, data) | {"uniform_accuracy": uniform_accuracy(model, data)}


# The loop is chaotic, so another machine ends with other weights. Only the accuracy is checked.
TLWC_FULL_SIZE = Study("tlwc_full_size", full_size, tolerance={"accuracy": 2.0})
