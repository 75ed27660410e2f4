"""Table 3 of He et al.: the sentiment of reviews, from English to three other languages."""

from dataclasses import replace

from hetl_book.datasets import MODEL_TASKS, SENTIMENT_TASKS
from hetl_book.record.grid import Run
from hetl_book.record.study import Study
from hetl_book.tlwc.accuracy import ENCODER, FULL_TASKS, accuracy
from hetl_book.tlwc.rules import DEEP_FIRST, FULL, LAYERS_FIRST, MAPS_FIRST, SUP, TLWC_FIRST, Evidence


def _model_slack(run: Run) -> float:
    """8-bit models round differently on each kind of processor, and so make other pairs and embeddings."""
    uses_model = run["method"] == ENCODER or (run["task"] in MODEL_TASKS and not run["original"])
    return 5 if uses_model else 1


# Rounding in single precision moves a few borderline rows.
SENTIMENT_ACCURACY = Study(
    "sentiment_accuracy", accuracy, {"accuracy": 0.5, "untuned_accuracy": 0.5}, slack=_model_slack
)

_STAND_INS = {
    "EGB with 800 pairs": ["EGB"],
    "the three tasks with T5's translations": ["EFM", "EGD", "EGM"],
    "the three with mined pairs": ["EJB", "EJD", "EJM"],
}
_DATA = "the paper's pairs and scored reviews"
_ALL = Evidence("sentiment_accuracy", _DATA, {"EFB and EFD": FULL_TASKS, **_STAND_INS}, "tlwc-table-3", 1900)
_FRENCH = replace(_ALL, tasks=FULL_TASKS, stand_ins={"the same tasks": FULL_TASKS})
_OTHERS = replace(_ALL, tasks=[t for t in SENTIMENT_TASKS if t not in FULL_TASKS], stand_ins=_STAND_INS)
_BASELINES = replace(_ALL, stand_ins=_STAND_INS)

CLAIMS = [
    _FRENCH.level(
        "Table 3", "TLWC_sup reaches the paper's accuracies on French reviews of books and DVDs.", SUP
    ),
    _FRENCH.level(
        "Table 3", "TLWC reaches the paper's accuracies on French reviews of books and DVDs.", FULL
    ),
    _OTHERS.level(
        "Table 3", "Both reach the paper's accuracies on the other seven sentiment tasks.", SUP, FULL
    ),
    _BASELINES.order("Table 3, observation 1", "HHTL, DFHM and DATN beat TSL and DMMC.", DEEP_FIRST),
    _BASELINES.order("Table 3, observation 2", "HHTL and DFHM beat DATN.", LAYERS_FIRST),
    _ALL.order("Table 3, observation 3", "TLWC beats all five baselines.", TLWC_FIRST),
    _ALL.order("Table 3, observation 5", "Updating the maps helps: TLWC beats TLWC_sup.", MAPS_FIRST),
    _ALL.significance("Table 3", "TLWC's lead is significant, with p < 0.01 on every sentiment task."),
]
