"""Choose the columns that are features, and line them up across files."""

import re
import warnings
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from hetl._typing import Array, Matrix
from hetl.io._limits import check_cells
from hetl.io.numbers import NumberReader
from hetl.io.reading import Source, read_tables
from hetl.io.table import ReadOptions, Table, fold, is_unnamed, listing

_SAVED_INDEX = re.compile(r"unnamed: \d+(\.\d+)?|__index_level_\d+__")
_ID_NAME = re.compile(r"(.*[ _.-])?(id|uuid|guid)|id[ _.-].*")
_CAMEL_CASE_ID = re.compile(r".*[a-z](Id|ID)")
_LABEL_NAMES = {"label", "labels", "class"}
# These may name a measurement too, so they mark an id only if every row has its own whole number.
_COUNTER_NAMES = {"index", "idx", "level_0", "row", "key", "no", "no.", "nr", "number", "#"}
# Measurements with this many values one apart would almost surely repeat one too.
_STEPS_OF_A_COUNTER = 11

# A file's values by column. None stands for a column of words.
_Columns: TypeAlias = dict[str, Any]


def read_matrix(source: Source, options: ReadOptions | None = None) -> Matrix:
    """Read the numeric features of a file of any supported format.

    Ids, labels and columns of text are left out, with a warning that names them.

    Parameters
    ----------
    source : path
        See :func:`read_table`; ``features.mat:fts`` picks one array of several.
    options : ReadOptions, optional

    Returns
    -------
    ndarray or sparse matrix of shape (n_rows, n_features)
        Finite values, in the file's row order; sparse if the file is.
    """
    options = options or ReadOptions()
    tables = read_tables([source], options)
    [matrix] = feature_matrices(tables, options)
    for note in tables[0].notes:
        warnings.warn(note, stacklevel=2)
    return matrix


def feature_matrices(tables: Sequence[Table], options: ReadOptions, advice: str = "") -> list[Matrix]:
    """One matrix per table, all with the same columns in the same order.

    Columns are matched by name, or by position where a file has no names. ``advice`` ends the
    error for files whose features differ.
    """
    return _matrices(tables, _feature_columns(tables, options, advice), advice)


def _feature_columns(
    tables: Sequence[Table], options: ReadOptions, advice: str, lenient: bool = False
) -> list[_Columns]:
    """The columns that all the dense tables have, in one order; a sparse table has none.

    ``lenient`` lets through gaps, columns of words, and files that lack up to half of the first one's.
    """
    found = [{} if table.sparse is not None else _own_columns(table, options, lenient) for table in tables]
    _drop_counters(tables, found, options)
    dense = [at for at, table in enumerate(tables) if table.sparse is None]
    if empty := [tables[at] for at in dense if not found[at]]:
        raise _no_features(empty[0])
    if len(dense) < 2:
        return found
    first = next((at for at in dense if not all(map(is_unnamed, found[at]))), dense[0])
    keyed = {at: _keyed(tables[first], found[first], tables[at], found[at], advice) for at in dense}
    shared = dict.fromkeys(key for key in keyed[dense[0]] if all(key in keyed[at] for at in dense))
    numeric = {at: [k for k, name in keyed[at].items() if found[at][name] is not None] for at in dense}
    needed = numeric[dense[0]] or list(keyed[dense[0]])
    only = {at: [name for key, name in keyed[at].items() if key not in shared] for at in dense}
    if 2 * sum(key in shared for key in needed) < len(needed) or (any(only.values()) and not lenient):
        counts = [f"{tables[at].origin} has {len(numeric[at])}" for at in dense]
        more = " ".join(f"{tables[at].origin} also has {listing(only[at])}." for at in dense if only[at])
        raise ValueError(
            f"{counts[0]} features and {' and '.join(counts[1:])}, of which they share {len(shared)}. "
            f"{more} Leave a column out with --ignore. {advice}".strip()
        )
    for at in dense:
        _leave_out(tables[at], only[at], "not in every file")
        found[at] = {keyed[at][key]: found[at][keyed[at][key]] for key in shared}
    return found


def _leave_out(table: Table, names: list[str], reason: str) -> None:
    if names:
        table.note(f"{listing(names)} left out of the features ({reason}).")


def _no_features(table: Table) -> ValueError:
    return ValueError(
        f"{table.origin} has no column of numbers to use as a feature; its columns are "
        f"{listing(table.columns)}. "
        "Name raw text with --text, or a feature that looks like an id with --keep. "
        "Numbers in single quotes count as text."
    )


def _keyed(first: Table, reference: _Columns, table: Table, columns: _Columns, advice: str) -> dict[str, str]:
    """A table's names by the key that matches them across files: the name, or else the first file's."""
    if not all(map(is_unnamed, columns)):
        return {_key(name): name for name in columns}
    numeric = [name for name, values in reference.items() if values is not None]
    names = list(reference) if len(reference) == len(columns) else numeric
    if len(names) != len(columns):
        raise _other_widths(first, len(names), table, len(columns), advice)
    if not is_unnamed(names[0]):
        table.note(f"no column names, so taken to be in the order of {first.origin}.")
    return dict(zip(map(_key, names), columns, strict=True))


def _key(name: str) -> str:
    return fold(name).removeprefix("# ")  # numpy.savetxt puts that before the first name


def _own_columns(table: Table, options: ReadOptions, lenient: bool) -> _Columns:
    taken, kept = set(map(fold, options.names)), set(map(table.find_feature, options.keep))
    check_cells(len(table) * len(table.columns), table.origin, cost=16)
    reasons = {n: None if n in kept else _reason_in(n) for n in table.columns if fold(n) not in taken}
    reader = NumberReader(table, [name for name in reasons if not reasons[name]], options.decimal)
    columns: _Columns = {}
    for name in [name for name in reasons if not reasons[name]]:
        if lenient:
            is_numeric = name in reader.numeric and not reader.is_graded(name)
            columns[name] = reader.read(name, gaps=True) if is_numeric else None
        elif name in reader.numeric or name in kept:
            columns[name] = reader.read(name)
        else:
            reasons[name] = "no numbers"
    for reason in dict.fromkeys(filter(None, reasons.values())):
        _leave_out(table, [name for name in reasons if reasons[name] == reason], reason)
    return columns


def _reason_in(name: str) -> str | None:
    """Why a column of this name is no feature."""
    if _SAVED_INDEX.fullmatch(folded := fold(name)):
        return "a saved index"
    if _ID_NAME.fullmatch(folded) or _CAMEL_CASE_ID.fullmatch(name):
        return "named like an id; --keep makes it a feature"
    return "named like a label; --keep makes it a feature" if folded in _LABEL_NAMES else None


def _drop_counters(tables: Sequence[Table], found: list[_Columns], options: ReadOptions) -> None:
    """Leave out a column that numbers the rows, from every file that names it; point out a doubtful one."""
    counters: list[set[str]] = []
    for table, columns in zip(tables, found, strict=True):
        kept = set(map(table.find_feature, options.keep))
        distinct = [n for n, values in columns.items() if n not in kept and _is_distinct_and_whole(values)]
        steps = {name: np.count_nonzero(np.diff(np.sort(columns[name])) == 1) for name in distinct}
        counters.append({n for n in distinct if fold(n) in _COUNTER_NAMES or steps[n] >= _STEPS_OF_A_COUNTER})
        if len(table) > _STEPS_OF_A_COUNTER and (doubtful := [n for n in distinct if n not in counters[-1]]):
            table.note(
                f"{listing(doubtful)} has its own whole number in every row and is used as a feature. "
                "If it is an id, name it with --id or --ignore."
            )
    named = {fold(name) for names in counters for name in names if not is_unnamed(name)}
    for table, columns, own in zip(tables, found, counters, strict=True):
        dropped = [name for name in columns if name in own or (named and fold(name) in named)]
        _leave_out(table, dropped, "a row counter; --keep makes it a feature")
        for name in dropped:
            del columns[name]


def _is_distinct_and_whole(values: Array | None) -> bool:
    if values is None or values[0] % 1 or len(set(values[:99].tolist())) < len(values[:99]):
        return False
    return bool((values == np.round(values)).all()) and len(np.unique(values)) == len(values)


def _other_widths(first: Table, expected: int, table: Table, width: int, advice: str) -> ValueError:
    return ValueError(
        f"{first.origin} has {expected} features and {table.origin} has {width}, and they must be the same "
        f"ones. {advice}".strip()
    )


def _stack(table: Table, columns: dict[str, Array]) -> Array:
    matrix = np.column_stack(list(columns.values()))
    above, last = matrix[:-1], matrix[-1]
    is_sum = len(above) > 3 and np.allclose(above.sum(axis=0), last, rtol=1e-4, atol=0)
    if is_sum and np.count_nonzero(above, axis=0).max() > 2 and np.count_nonzero(last) > 1:
        raise ValueError(f"{table.where(-1)}: this row is the sum of the rows above it. Remove it.")
    return matrix


def _finite_sparse(table: Table) -> Matrix:
    matrix: Matrix = table.sparse
    if (bad := np.flatnonzero(~np.isfinite(matrix.data))).size:
        row = int(np.searchsorted(matrix.indptr, bad[0], side="right")) - 1
        column = matrix.indices[bad[0]] + (table.kind != "svmlight")
        raise ValueError(
            f"{table.where(row)}, column {column}: {matrix.data[bad[0]]} is not a finite number."
        )
    return matrix


def _matrices(tables: Sequence[Table], found: list[_Columns], advice: str) -> list[Matrix]:
    """svmlight states neither its width nor whether it counts from 0 or 1: both come from all the files."""
    from scipy.sparse import csr_matrix

    matrices: list[Matrix]
    matrices = [_stack(t, own) if own else _finite_sparse(t) for t, own in zip(tables, found, strict=True)]
    open_ended = [at for at, table in enumerate(tables) if table.kind == "svmlight"]
    stated = [at for at in range(len(tables)) if at not in open_ended]
    start = int(all(matrices[at].indices.min() > 0 for at in open_ended))
    widths = [matrix.shape[1] - start * (at in open_ended) for at, matrix in enumerate(matrices)]
    reference = stated[0] if stated else int(np.argmax(widths))
    for at, (table, matrix) in enumerate(zip(tables, matrices, strict=True)):
        if at in open_ended and widths[at] <= widths[reference]:
            parts = (matrix.data, matrix.indices - start, matrix.indptr)
            matrices[at] = csr_matrix(parts, shape=(len(table), widths[reference]))
        elif widths[at] != widths[reference]:
            raise _other_widths(tables[reference], widths[reference], table, widths[at], advice)
    return matrices
