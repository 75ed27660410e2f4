"""The share of wrong pairs, from a sample that the user has marked."""

from pathlib import Path

import numpy as np
from scipy.stats import binomtest

from hetl._typing import Array
from hetl.io.reading import Source, read_table
from hetl.io.table import ReadOptions, fold, without_zero_fraction

N_TO_CHECK = 100
MARK_COLUMN = "wrong"
_MARKS = dict.fromkeys(["yes", "y", "1", "true", "x"], True) | dict.fromkeys(["no", "n", "0", "false"], False)


def pairs_to_check(scores: Array, seed: int = 0) -> Array:
    """One pair from each hundredth of the ranking. They are shuffled, so the order gives nothing away."""
    rng = np.random.default_rng(seed)
    edges = np.linspace(0, len(scores), min(N_TO_CHECK, len(scores)) + 1).round().astype(int)
    return rng.permutation(np.argsort(scores, kind="stable")[rng.integers(edges[:-1], edges[1:])])


def share_interval(is_wrong: Array) -> tuple[float, float]:
    """Wilson's 95% interval. Drawing across the ranking only makes it safer."""
    low, high = binomtest(int(is_wrong.sum()), len(is_wrong)).proportion_ci(method="wilson")
    return float(low), float(high)


def has_marks(path: Source) -> bool:
    """Whether ``path`` is a ``--to-check`` file that someone has begun to fill in."""
    if not Path(path).expanduser().is_file():
        return False
    try:
        table = read_table(path, ReadOptions(header=True))
    except ValueError:
        return False
    column = table.find(MARK_COLUMN)
    return column is not None and any(table.strings(column))


def checked_finding(path: Source, positions: Array) -> str:
    """What the marks in a ``--to-check`` file say about the pairs at ``positions``, counted from 1."""
    table = read_table(path, ReadOptions(header=True))
    columns = []
    for name in ("position", MARK_COLUMN):
        if (column := table.find(name)) is None:
            raise table.missing(name, "--checked takes the file that --to-check wrote")
        columns.append([without_zero_fraction(fold(cell)) for cell in table.strings(column)])
    marks: dict[str, bool] = {}
    for at, (position, mark) in enumerate(zip(*columns, strict=True)):
        if not position.isdecimal() or int(position) not in positions or position in marks:
            raise ValueError(
                f"{table.where(at, 'position')}: {position!r} is repeated or not one of these pairs."
            )
        if mark and mark not in _MARKS:
            raise ValueError(f"{table.where(at, MARK_COLUMN)}: write yes or no, not {mark!r}.")
        if mark:
            marks[position] = _MARKS[mark]
    is_wrong, blanks = np.array(list(marks.values())), len(table) - len(marks)
    # Marking only the wrong ones is a natural habit, and would give a share of 100%.
    if blanks and is_wrong.all():
        raise ValueError(
            f"{table.origin}: write yes or no in column {MARK_COLUMN!r} for every pair that you checked. "
            "An empty cell is a pair that was not checked."
        )
    low, high = share_interval(is_wrong)
    return (
        f"You marked {is_wrong.sum()} of {len(marks)} checked pairs as wrong"
        f"{f' and left {blanks} unchecked' if blanks else ''}, so about {is_wrong.mean():.0%} of all the "
        f"pairs are wrong (95% interval {low:.0%} to {high:.0%})."
    )
