"""What the loaders deliver: Table 1 of He et al."""

import numpy as np

from hetl_book.datasets import PairedTask, load_paired_task
from hetl_book.datasets.webis.reviews import read_reviews
from hetl_book.datasets.webis.tasks import SETTINGS
from hetl_book.record import Study

VOLUMES = (
    "source_pairs",
    "source_labeled",
    "source_unlabeled",
    "target_pairs",
    "target_labeled",
    "target_unlabeled",
    "scored",
)


def task_volumes(task: str, seed: int = 0, original: str | None = None) -> dict[str, float | str]:
    """Count the rows of each part of a paired task."""
    loaded = load_paired_task(task, seed, original=original)
    ids = loaded.ids
    parts = (
        *(ids.pair_source, ids.source, ids.unlabeled_source),
        *(ids.pair_target, ids.labeled, ids.unlabeled_target, ids.test),
    )
    return {
        "pair_origin": loaded.pair_origin,
        **dict(zip(VOLUMES, map(len, parts), strict=True)),
        "repeats": loaded.n_repeats,
        "source_features": loaded.bridge.n_source_features,
        "target_features": loaded.bridge.n_target_features,
        "classes": len(loaded.class_names),
        "same_sentiment": same_sentiment(loaded) if loaded.pair_origin == "mined pairs" else np.nan,
    }


def same_sentiment(task: PairedTask) -> float:
    """Percentage of mined pairs whose two reviews have the same label, which mining never saw."""
    labels = {review.id: review.label for review in read_reviews("en", SETTINGS[task.name].category, "test")}
    return float(100 * np.mean([labels[i] for i in task.ids.pair_source] == task.pair_classes))


TLWC_DATASETS = Study(
    "tlwc_datasets",
    task_volumes,
    tolerance=dict.fromkeys((*VOLUMES, "repeats", "source_features", "target_features", "classes"), 0)
    | {"same_sentiment": 3},
)
