"""The literal loop beside our shortcut, to convergence on a task with all 2,000 of the paper's pairs."""

from time import process_time

import pandas as pd

from hetl_book.datasets import mismatch_pairs
from hetl_book.record import Study
from hetl_book.record.grid import Row
from hetl_book.tlwc.fits import SUP, load_task
from hetl_book.tlwc.methods import fit_and_score, make_method
from hetl_book.tlwc.replication.literal import LITERAL, loop_measures, uniform_accuracy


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


def by_loop(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs, labelled by their share of mismatched pairs and by their loop."""
    loop = runs["literal"].map({True: "literal", False: "our shortcut"}).rename("loop")
    return runs.set_index([runs["mismatched"].map("{:.0%}".format), loop])


def accuracy_table(runs: pd.DataFrame) -> pd.DataFrame:
    """What each run scores, and what it costs."""
    columns = {
        "accuracy (%)": runs["accuracy"],
        "before fine-tuning (%)": runs["untuned_accuracy"],
        "rounds": runs["last_round"].map("{:,.0f}".format),
        "minutes": (runs["cpu_seconds"] / 60).map("{:.0f}".format),
    }
    return pd.DataFrame(columns)
