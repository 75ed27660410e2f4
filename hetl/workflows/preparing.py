"""From tables to the matrices that a method works well on. No target label is involved."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from hetl._memory import require_memory
from hetl._rows import fullest_columns, stored_values, to_dense, unit_rows
from hetl._typing import Array, Matrix
from hetl._validation import check_stray_values
from hetl.io.features import _feature_columns, _finite_sparse, _key, _leave_out, _matrices, _no_features
from hetl.io.numbers import PLACEHOLDERS, NumberReader
from hetl.io.reading import read_table
from hetl.io.table import ReadOptions, Table, counted, fold, is_unnamed, listing, without_zero_fraction
from hetl.subspace.scaling import comparable as comparable
from hetl.subspace.scaling import is_another_mix as is_another_mix
from hetl.workflows.words import fit_tf_idf

MOST_CATEGORIES = 50
# Values decide how a matrix is stored, so that CSV and svmlight give the same answer.
LEAST_DENSE_SHARE = 0.05
# The cosine between two files' word totals, below which they seem to be in different languages.
LEAST_WORD_LIKENESS = 0.25


def check_named_columns(tables: Sequence[Table], options: ReadOptions) -> None:
    """Refuse a misspelt --text, --ignore or --keep, which would otherwise change nothing unnoticed."""
    with_columns = [table for table in tables if table.kind != "lines"]
    # A file of lines is its own text, whatever --text calls it.
    texts = options.text if len(with_columns) == len(tables) else ()
    for option, names in (("--text", texts), ("--ignore", options.ignore), ("--keep", options.keep)):
        find = Table.find_feature if option == "--keep" else Table.find
        for name in names:
            if not any(find(table, name) for table in with_columns):
                raise (with_columns or tables)[0].missing(name, option)


@dataclass
class Preparation:
    """How the files of one domain became a matrix, kept so that new rows get the same columns.

    Attributes
    ----------
    options : ReadOptions
    columns : dict
        For each column that is used, the median that fills its gaps, or the list of its categories.
    places : dict of int to list of int
        Where those columns stand in a table without names, by its width.
    words : TfidfVectorizer or None
    width, first_index : int
        The features before any is dropped, and the number that svmlight gave the first.
    kept : ndarray or None
        The features that are kept, if the matrix is sparse.
    """

    options: ReadOptions
    columns: dict[str, float | list[str]] = field(default_factory=dict)
    places: dict[int, list[int]] = field(default_factory=dict)
    words: Any = None
    width: int = 0
    first_index: int = 0
    kept: Array | None = None

    def transform(self, data: Any) -> Matrix:
        """The matrix of a file, DataFrame or array. Unknown words and categories count for nothing."""
        is_rows = isinstance(data, list | np.ndarray | pd.Series)
        table = read_table(pd.DataFrame(data) if is_rows else data, self.options)
        if self.words is not None:
            named = [name for name in map(table.find_feature, self.options.text) if name]
            if not named and len(table.columns) > 1:
                raise table.missing([*self.options.text, "text"][0], "--text")
            texts = table.documents(ReadOptions(text=named or list(table.columns)))
            return unit_rows(_narrowed(self.words.transform(texts), self.kept))
        if table.sparse is None:
            names = self._names_in(table)
            numbers = NumberReader(table, names, self.options.decimal)
            fills = self.columns.values() or [0.0] * len(names)
            own = {
                n: None if isinstance(f, list) else numbers.read(n, True)
                for n, f in zip(names, fills, strict=True)
            }
            X = np.column_stack(list(_encoded(table, own, fills).values()))
        elif table.kind == "svmlight":
            X = _finite_sparse(table)[:, self.first_index :]
            X.resize(len(table), self.width)
        else:
            X = _finite_sparse(table)
        if X.shape[1] != self.width:
            raise ValueError(f"{table.origin} has {X.shape[1]} features, and the model has {self.width}.")
        return _stored(X, self.kept)

    def _names_in(self, table: Table) -> list[str]:
        own = {_key(name): name for name in table.columns}
        if not self.columns:
            return [name for name in table.columns if fold(name) not in map(fold, self.options.names)]
        is_placed = all(map(is_unnamed, own)) or all(map(is_unnamed, self.columns))
        if is_placed and len(own) in self.places:
            return np.array(list(table.columns))[self.places[len(own)]].tolist()
        if lacking := [name for name in self.columns if is_placed or _key(name) not in own]:
            raise ValueError(f"{table.origin} lacks {listing(lacking)}, which the model was fitted with.")
        return [own[_key(name)] for name in self.columns]


def fit_features(
    tables: Sequence[Table], options: ReadOptions, max_width: int, advice: str = ""
) -> tuple[Preparation, list[Matrix]]:
    """A fitted preparation, and one matrix per table of a domain, with the same columns.

    Text becomes TF-IDF. Otherwise the shared columns are used, with the first table's medians in the gaps
    and a column for each of its categories. Of text and other mostly-zero data, the ``max_width`` columns
    that are filled most often are kept, and stay sparse.
    """
    fitted = Preparation(options)
    if _are_text(tables, options):
        return fitted, _fit_words(fitted, tables, max_width, advice)
    matrices = _matrices(tables, _fit_columns(fitted, tables, advice), advice)
    fitted.width = matrices[0].shape[1]
    for table, X in zip(tables, matrices, strict=True):
        check_stray_values(X, table.origin, table.rows)
        if table.kind == "svmlight":
            fitted.first_index = int(_finite_sparse(table).indices[0] - X.indices[0])
    n_filled = sum(np.count_nonzero(stored_values(X)) for X in matrices)
    n_cells = sum(map(len, tables)) * fitted.width
    if not n_filled:
        raise ValueError(f"{tables[0].origin}: every feature is zero in every row.")
    if n_filled / n_cells < (LEAST_DENSE_SHARE if fitted.width <= max_width else 0.5):
        fitted.kept = _fullest_columns(matrices, max_width, tables[0], "filled columns")
    else:
        require_memory(16 * n_cells, f"The features of {tables[0].origin}", "Use fewer rows or columns.")
    return fitted, [_stored(X, fitted.kept) for X in matrices]


def read_features(
    tables: Sequence[Table], options: ReadOptions, max_width: int, advice: str = ""
) -> list[Matrix]:
    """The matrices of :func:`fit_features`."""
    return fit_features(tables, options, max_width, advice)[1]


def stack_tables(tables: Sequence[Table], options: ReadOptions) -> Table:
    """Several files as one table, of the columns that they share. Rows keep their own file's numbers."""
    if len(tables) == 1:
        return tables[0]
    if len({(table.kind, table.sparse is None) for table in tables}) > 1:
        raise ValueError(
            f"{listing(table.origin for table in tables)} must be of one format to be one source."
        )
    rows = np.concatenate([table.rows for table in tables])
    whole = replace(tables[0], origin=" + ".join(t.origin for t in tables), rows=rows, columns={}, path=None)
    apart = ["text"] if whole.kind == "lines" else [*options.names, *filter(None, [whole.text_column])]
    for name in filter(tables[0].find, apart):
        if lacking := [table for table in tables if not table.find(name) and name not in options.ignore]:
            raise lacking[0].missing(name, "--label" if name == options.label else "--id or --text")
        texts = [t.strings(own) if (own := t.find(name)) else [""] * len(t) for t in tables]
        whole.columns[tables[0].find(name) or name] = pa.chunked_array(texts, pa.large_string())
    if whole.sparse is not None:
        parts = [_finite_sparse(table) for table in tables]
        for X in parts if whole.kind == "svmlight" else ():
            X.resize(X.shape[0], max(part.shape[1] for part in parts))
        whole.sparse = sparse.vstack(parts, format="csr")
    elif tables[0].documents(options) is None:  # numbers are read file by file, since decimal marks differ
        found = [list(own.items()) for own in _feature_columns(tables, options, "", lenient=True)]
        for column in zip(*found, strict=True):
            is_words = any(values is None for _, values in column)
            cells = [
                t.strings(n) if is_words else v.astype(float)
                for t, (n, v) in zip(tables, column, strict=True)
            ]
            whole.columns[column[0][0]] = pa.chunked_array(cells)
        whole.columns = {own: whole.columns[own] for own in tables[0].columns if own in whole.columns}
    whole.notes = [note for table in tables for note in table.notes]
    return whole


def _fit_columns(fitted: Preparation, tables: Sequence[Table], advice: str) -> list[dict[str, Any]]:
    found = _feature_columns(tables, fitted.options, advice, lenient=True)
    dense = [(table, own) for table, own in zip(tables, found, strict=True) if own]
    if not dense:
        return found
    first, columns = dense[0]
    kept = set(map(first.find_feature, fitted.options.keep))
    fills = [_fill(first, name, values, name in kept) for name, values in columns.items()]
    used = {name: fill for name, fill in zip(columns, fills, strict=True) if fill != []}
    unused = [name for name in columns if name not in used]
    coded = [name for name, fill in used.items() if isinstance(fill, list)]
    # Beside free text, a lone column of categories is likelier a label than the features.
    is_all_words = len(coded) == len(used)
    if not used or (is_all_words and any(len(set(first.strings(n))) > MOST_CATEGORIES for n in unused)):
        raise _no_features(first)
    _leave_out(first, unused, "no numbers, and no categories")
    if coded:
        first.note(f"{listing(coded)} read as categories, each a feature; --ignore leaves a column out.")
    names = next((own for _, own in dense if not all(map(is_unnamed, own))), columns)
    fitted.columns = {name: fill for name, fill in zip(names, fills, strict=True) if fill != []}
    label = first.find(fitted.options.label)
    unlabeled = [name for name in first.columns if name != label]
    for layout in (used, unlabeled, first.columns):
        fitted.places[len(layout)] = [at for at, name in enumerate(layout) if name in used]
    return [own and _encoded(table, own, fills) for table, own in zip(tables, found, strict=True)]


def _fill(table: Table, name: str, values: Array | None, is_kept: bool) -> float | list[str]:
    """The lower median of a column of numbers; of words, the categories, if they are few and recur."""
    if values is not None:
        known = values[~np.isnan(values)]
        return float(np.partition(known, middle := (len(known) - 1) // 2)[middle])
    categories = sorted(set(_categories(table, name)) - PLACEHOLDERS)
    return categories if is_kept or 2 <= len(categories) <= min(MOST_CATEGORIES, len(table) / 2) else []


def _categories(table: Table, name: str) -> list[str]:
    return [without_zero_fraction(fold(cell)) for cell in table.strings(name)]


def _encoded(table: Table, own: dict[str, Any], fills: Any) -> dict[str, Array]:
    """Numbers with their gaps filled, and a column of 0 and 1 for each category."""
    encoded, gaps, first = {}, {}, len(table)
    for (name, values), fill in zip(own.items(), fills, strict=True):
        if not isinstance(fill, list):
            values = NumberReader(table, [name], None).read(name, True) if values is None else values
            gaps[name] = int(np.count_nonzero(missing := np.isnan(values)))
            if gaps[name]:
                values, first = np.where(missing, fill, values), min(first, int(missing.argmax()))
            encoded[name] = values
        elif fill:
            require_memory(16 * len(table) * len(fill), f"The categories of {name!r}", "Leave it out.")
            cells = np.array(_categories(table, name), object)
            encoded |= {f"{name}\0{category}": (cells == category).astype(float) for category in fill}
            if new := set(cells) - set(fill) - PLACEHOLDERS:
                table.note(f"{listing(sorted(new))} in column {name!r} is new, and counts as no category.")
    if gapped := [name for name in gaps if gaps[name]]:
        table.note(
            f"{counted(sum(gaps.values()), 'missing value')} in {listing(gapped)}, first in "
            f"row {table.rows[first]}, filled with the column's median in the source."
        )
    return encoded


def _are_text(tables: Sequence[Table], options: ReadOptions) -> bool:
    is_text = [table.documents(options) is not None for table in tables]
    if any(is_text) and not all(is_text):
        with_text, without = tables[is_text.index(True)], tables[is_text.index(False)]
        raise ValueError(
            f"{with_text.origin} holds text, so {without.origin} must too. Name its column with --text, "
            f"which may be repeated; it has {listing(without.columns)}."
        )
    return all(is_text)


def _fit_words(fitted: Preparation, tables: Sequence[Table], max_width: int, advice: str) -> list[Matrix]:
    collections = [checked_texts(table, fitted.options) for table in tables]
    fitted.words, matrices = fit_tf_idf(collections, tables[0].origin)
    fitted.kept = _fullest_columns(matrices, max_width, tables[0], "frequent words")
    matrices = [unit_rows(_narrowed(X, fitted.kept)) for X in matrices]
    usage = unit_rows(np.vstack([X.sum(axis=0) for X in matrices]))
    for table, likeness in zip(tables, usage @ usage[0], strict=True):
        if likeness < LEAST_WORD_LIKENESS:
            table.note(
                f"it shares few words with {tables[0].origin}. Is it another language? {advice}".strip()
            )
    return matrices


def checked_texts(table: Table, options: ReadOptions) -> list[str]:
    """The documents of a table that has some, with notes on empty ones and on unused columns."""
    texts = table.documents(options) or []
    if not any(texts):
        raise ValueError(f"{table.origin}: the text is empty in every row.")
    if empty := texts.count(""):
        table.note(f"{counted(empty, 'empty text')}, the first in row {table.rows[texts.index('')]}.")
    named = set(map(fold, options.names))
    if len(table.columns) > 1 and (unused := [name for name in table.columns if fold(name) not in named]):
        table.note(f"only the text is used, not {listing(unused)}.")
    return texts


def _fullest_columns(matrices: list[Matrix], max_width: int, table: Table, what: str) -> Array:
    """Never allocates by the width, which hashed features put in the billions."""
    matrices = [sparse.csr_array(X) for X in matrices]
    used, counts = np.unique(np.concatenate([X.indices[X.data != 0] for X in matrices]), return_counts=True)
    kept = used[fullest_columns(counts, max_width)]
    if len(kept) < len(used):
        table.note(f"this method gets the {len(kept):,} most {what} of {len(used):,}.")
    return kept


def _stored(X: Matrix, kept: Array | None) -> Matrix:
    return to_dense(X) if kept is None else _narrowed(X, kept)


def _narrowed(X: Matrix, kept: Any) -> Matrix:
    X = sparse.csr_array(X)
    rows, columns = X.tocoo().coords
    keep = np.isin(columns, kept)
    entries = (rows[keep].astype(np.int32), np.searchsorted(kept, columns[keep]).astype(np.int32))
    return sparse.csr_array((X.data[keep], entries), shape=(X.shape[0], len(kept)))
