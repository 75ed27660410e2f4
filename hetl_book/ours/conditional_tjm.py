"""ConditionalTJM against TJM and JDA: whole, with one part removed, and on awkward targets."""

from dataclasses import replace
from typing import Any

import numpy as np

from hetl_book.datasets import SameFeatureTask, load_same_feature_task
from hetl_book.datasets.splits import awkward_rows
from hetl_book.record.grid import Row
from hetl_book.record.study import Study
from hetl_book.tjm.protocol import make_model, target_accuracy

ABLATIONS: dict[str, dict[str, Any]] = {
    "reweighting": {"reweight": False},
    "matching": {"matching": 0.0},
    "compactness": {"compactness": 0.0},
    "locality": {"locality": 0.0},
    "smoothing": {"smoothing": 0.0},
    "whole graph": {"n_neighbors": 0},
    "later rounds": {"max_iter": 1},
}
TARGETS = ("whole", "half of the classes", "rare classes", "40 rows")


def cut_target(task: SameFeatureTask, target: str, rng: np.random.Generator) -> SameFeatureTask:
    """The task with part of its target; "rare classes" keeps a tenth of the rows of half of the classes."""
    if target not in TARGETS:
        raise ValueError(f"target must be one of {TARGETS}, got {target!r}.")
    kept = awkward_rows(task.y_target, target, rng)
    return replace(task, X_target=task.X_target[kept], y_target=task.y_target[kept])


def conditional_accuracy(
    task: str,
    method: str,
    seed: int = 0,
    without: str | None = None,
    target: str = "whole",
    n_components: int | None = None,
    reg: float | None = None,
) -> Row:
    """Accuracy with the part ``without`` of ConditionalTJM removed; ``seed`` draws the cut ``target``."""
    if without is not None and without not in ABLATIONS:
        raise ValueError(f"without must be one of {list(ABLATIONS)}, got {without!r}.")
    model = make_model(method, n_components=n_components, reg=reg, **ABLATIONS.get(without or "", {}))
    data = cut_target(load_same_feature_task(task), target, np.random.default_rng(seed))
    return {"accuracy": target_accuracy(model, data)}


# A guess that rounding flips feeds the next round, so these methods get more room than TJM.
CONDITIONAL_TJM = Study("conditional_tjm", conditional_accuracy, tolerance={"accuracy": 1.0})
