"""The paper's literal loop, in which every round steps the weights, and what is measured after it."""

from typing import Any

import numpy as np
from sklearn.base import clone

from hetl.paired.tlwc.rounds import MAX_ROUNDS
from hetl_book.datasets import PairedTask
from hetl_book.record.grid import Row
from hetl_book.tlwc.methods import fit_and_score, untuned_accuracy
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
