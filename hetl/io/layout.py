"""Find the table in rows of cells. Every row is data, or is named in a note, or causes a refusal."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from itertools import zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hetl._typing import Array, Mask
from hetl.io._limits import check_cells, check_width
from hetl.io.numbers import PLACEHOLDERS, NumberReader, holds_numbers, is_number
from hetl.io.table import ReadOptions, Table, counted, fold, is_text

Row = tuple[int, list[str]]

HEAD_ROWS = 40
_HEAD_COLUMNS = 200
_SUMMARY = re.compile(r"((grand )?totals?|sum|summe|gesamt|mean|average|合計):?")
_SENTENCE = re.compile(r".{60}|.*(\w\w\w|\w \w+)[.!。！]$", re.DOTALL)


def wanted_names(options: ReadOptions) -> set[str]:
    """Names that mark a row as the header; a column's position could be found among the data."""
    return {fold(name) for name in options.names if not is_number(name)} - {"last"}


def table_from_rows(rows: Iterable[Row], origin: str, options: ReadOptions) -> Table:
    """Build a table from numbered rows of text cells; a blank line is a row with no cells."""
    filled = {number: cells for number, cells in rows if cells}
    grid = pa.array(list(filled.values()), pa.large_list(pa.large_string()))
    return _fill_table(Table(origin, {}, np.array(list(filled), int)), grid, options)


def _fill_table(table: Table, grid: pa.LargeListArray, options: ReadOptions) -> Table:
    """Give ``table``, which has a number for each row of ``grid``, its columns and its rows of data."""
    starts, widths, numbers = np.asarray(grid.offsets), np.diff(grid.offsets), table.rows
    check_width(widths.max(initial=0), table.origin)
    reach = _reach(grid)
    # A lone pair of quotes is how a table of one column writes an empty document.
    is_empty = np.asarray(pc.equal(grid.values.take(starts[:-1]), "")) & (widths == 1)
    if not (kept := np.flatnonzero(is_empty | (reach > 0))).size:
        raise ValueError(f"{table.origin} is empty.")
    top, has_header = _locate(grid.take(kept[:HEAD_ROWS]), numbers[kept], options, table)
    first, body = kept[top], kept[top + has_header :]
    if top:
        table.note(f"skipped {counted(top, 'row')} above the table, which starts in row {numbers[first]}.")
    if not body.size:
        raise ValueError(f"{table.origin} has a header and no rows of data.")
    if blank := numbers[body[-1]] - numbers[body[0]] + 1 - len(body):
        table.note(f"skipped {counted(blank, 'blank row')} inside the table.")

    header = grid[first].as_py() if has_header else None
    shown = [first] if header else body[:HEAD_ROWS]
    # A sheet leaves out a row's last cells if they are empty; separated text must have them.
    width, least = widths[shown].max(), int(np.median(reach[shown])) if table.separator else 0
    if header and width > 1:
        openers = grid.values.take(starts[body])
        alike = body[np.asarray(pc.equal(openers, header[0])) & (reach[body] == reach[first])]
        repeats = [at for at in alike if grid[at].equals(grid[first])]
        if 0 < len(repeats) < len(body) and not all(map(is_number, header)):
            count, body = counted(len(repeats), "repeated header"), np.setdiff1d(body, repeats)
            table.note(f"skipped {count}, first in row {numbers[repeats[0]]}.")
        elif table.separator and (reach[body] == width + 1).all() and len(openers.unique()) == len(body):
            table.note("the header is one cell short, so the first column was read as row names.")
            header, width, least = ["", *header], width + 1, least + 1

    check_cells(int(width) * len(body), table.origin)
    table.rows, columns = numbers[body], _transpose(grid.values, starts[body], widths[body], width)
    table.columns = name_columns(header, columns, table.origin, options)
    _drop_summary(table, options)
    body = body[: len(table)]
    for at in body[(reach[body] > width) | (widths[body] < least)]:
        is_long = widths[at] > width
        advice = "A cell with the separator needs double quotes" if is_long else "Add the cell, even if empty"
        raise ValueError(
            f"{table.origin}, row {numbers[at]}, column {min(widths[at], width) + 1}: the row has "
            f"{counted(widths[at], 'cell')} and the table {counted(width, 'column')}. {advice}."
        )
    return table


def _transpose(cells: pa.Array, starts: Array, widths: Array, n_columns: int) -> list[pa.ChunkedArray]:
    """The columns of rows that lie end to end in ``cells``; short rows are padded."""
    places = np.arange(n_columns)[:, None]
    absent = (places >= widths).ravel() if widths.min() < n_columns else None
    cells = cells.take(pa.array((starts + places).ravel(), mask=absent))
    whole = pa.chunked_array([cells.fill_null("") if cells.null_count else cells])
    return [whole.slice(at, len(starts)) for at in range(0, len(whole), len(starts))]


def name_columns(
    header: Sequence[str] | None,
    columns: Sequence[pa.ChunkedArray],
    origin: str,
    options: ReadOptions | None = None,
) -> dict[str, pa.ChunkedArray]:
    """Name each column, drop those with neither name nor content, and refuse a repeated name that is used."""
    options = options or ReadOptions()
    if header and header.count("0") > 1 and _is_numbering(header):
        header = None
    names = [name.strip() for name in header] if header else [""] * len(columns)
    used = [at for at, cells in enumerate(columns) if names[at] or not _is_blank(cells)]
    named: dict[str, pa.ChunkedArray] = {}
    positions: dict[str, int] = {}
    # Without names, an empty column inside the table keeps its place, since the others go by theirs.
    for at in used if header or not used else range(used[0], used[-1] + 1):
        name = names[at] or (f"Unnamed: {at}" if header else f"#{len(named) + 1}")
        if (earlier := positions.setdefault(fold(name), at)) == at:
            named[name] = columns[at]
        elif fold(name) not in map(fold, options.ignore):
            if fold(name) in map(fold, options.names) or holds_numbers(columns[at]):
                raise ValueError(
                    f"{origin}: columns {earlier + 1} and {at + 1} are both {name!r}. Rename one."
                )
            named[f"{name} (column {at + 1})"] = columns[at]
    return named


def _is_blank(cells: pa.ChunkedArray) -> bool:
    return is_text(cells) and not (cells[0].as_py() or "").strip() and not _is_filled(cells).any()


def _is_filled(cells: pa.Array | pa.ChunkedArray) -> Mask:
    blank = pc.or_(pc.equal(pc.binary_length(cells), 0), pc.utf8_is_space(cells))
    return ~np.asarray(blank.fill_null(True))


def _reach(grid: pa.LargeListArray) -> Array:
    """The number of each row's last filled cell, or 0."""
    reach = np.diff(grid.offsets)
    padded = np.flatnonzero(~_is_filled(grid.values.take(np.asarray(grid.offsets)[1:] - 1)))
    rows = grid.take(padded)
    starts, filled = np.asarray(rows.offsets), np.flatnonzero(np.append(True, _is_filled(rows.values)))
    reach[padded] = np.maximum(filled[np.searchsorted(filled, starts[1:], side="right") - 1] - starts[:-1], 0)
    return reach


def _is_numbering(cells: Sequence[str]) -> bool:
    """0, 1, 2, ...: the header that pandas gives an array, perhaps with a label column numbered anew."""
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    if len(numbers) > 4 and numbers[-1] == "0":
        numbers.pop()
    return numbers[:1] in (["0"], ["1"]) and numbers == [
        str(int(numbers[0]) + n) for n in range(len(numbers))
    ]


def _locate(grid: pa.LargeListArray, numbers: Array, options: ReadOptions, table: Table) -> tuple[int, bool]:
    """The position of the table's first row, past any titles, and whether it is a header."""
    head = pc.list_slice(grid, 0, _HEAD_COLUMNS).to_pylist()
    n_filled = [sum(bool(cell.strip()) for cell in cells) for cells in head]
    usual = np.median(n_filled[len(head) // 2 :])
    # A title fills one cell, with words; a header may leave one empty, above a saved index.
    opens = [not row[0].strip() or (is_number(row[0]) and len(row) >= usual) for row in head]
    wide = [at for at in range(len(head)) if 2 * n_filled[at] > usual or opens[at]]
    if options.header is not False and (wanted := wanted_names(options)):
        searched = grid[: wide[0] + 2 + 2000 // len(grid[-1])].to_pylist()
        hits = [len(wanted.intersection(map(fold, cells))) for cells in searched]
        if named := [at for at in range(len(hits)) if hits[at]]:
            return max(named, key=lambda at: (at in wide, hits[at], -at)), True
    columns = zip_longest(*head[len(head) // 2 :], fillvalue="")
    numeric = [at for at, cells in enumerate(columns) if 2 * sum(map(is_number, cells)) > len(cells)]
    data_at = next((at for at in wide if not _holds_names(head[at], numeric)), len(head))
    above = [at for at in wide if at < data_at] if numeric and options.header is not False else []
    if above:
        top = max(above, key=lambda at: (sum(bool(c.strip()) and not is_number(c) for c in head[at]), -at))
        is_counted = data_at < len(head) - 1 and _is_numbered_header(head[data_at], head[data_at + 1 :])
        top = data_at if is_counted else top
        if 2 * sum(map(is_number, head[top])) > n_filled[top]:
            table.note(f"row {numbers[top]} is the header. If that is wrong, give --no-header.")
        return top, True
    top, *below = head[wide[0] :]
    has_header = options.header
    if has_header is None:
        has_header = bool(below) and _is_numbered_header(top, below) if numeric else _are_names(top, below)
        found, option = ("is the header", "--no-header") if has_header else ("is data", "--header")
        cause = "" if has_header else "no header was found, so "
        table.note(f"{cause}row {numbers[wide[0]]} {found}. If that is wrong, give {option}.")
    return wide[0], has_header


def _holds_names(cells: list[str], numeric: Collection[int]) -> bool:
    """Whether words, or nothing at all, stand where the rows below have numbers."""
    found = [cells[at] for at in numeric if at < len(cells) and cells[at].strip()]
    return not found or not all(is_number(cell) or fold(cell) in PLACEHOLDERS for cell in found)


def _is_numbered_header(cells: list[str], below: list[list[str]]) -> bool:
    """A row that counts its columns. Among whole numbers a short one, such as 1,2,3, is as likely data."""
    numbers = [cell.strip() for cell in cells if is_number(cell)]
    has_decimals = any(is_number(cell) and not cell.strip("+- ").isdigit() for row in below for cell in row)
    fewest = (3 if numbers[:1] == ["0"] else 5) - 2 * (has_decimals or not cells[0])
    return len(numbers) >= fewest and _is_numbering(cells)


def _are_names(cells: list[str], below: list[list[str]]) -> bool:
    """Where no column holds numbers: a name is no sentence, and does not recur in its column."""
    recurs = any(a == b != "" for row in below if row != cells for a, b in zip(cells, row, strict=False))
    return not recurs and not any(map(_SENTENCE.match, cells))


def _drop_summary(table: Table, options: ReadOptions) -> None:
    """Drop a last row that is headed "Total" or the like, if its numbers do sum up the rows above."""
    opener, *others = list(table.columns)[:_HEAD_COLUMNS] or [""]
    word = table.columns[opener][-1].as_py().strip() if others and len(table) > 1 else ""
    if not _SUMMARY.fullmatch(fold(word)):
        return
    agrees = []
    reader = NumberReader(table, others, options.decimal)
    for name in (name for name in others if table.columns[name][-1].as_py().strip()):
        agrees.append(False)
        with suppress(ValueError):
            values = reader.read(name, gaps=True)
            above, shown = values[:-1][~np.isnan(values[:-1])], len(f"{values[-1]:g}".partition(".")[2])
            summaries = [above.sum(), above.sum() / max(len(above), 1), len(above)]
            agrees[-1] = any(np.isclose(summaries, values[-1], rtol=1e-3, atol=0.5 * 0.1**shown))
    is_class = table.strings(opener).count(word) > 1 or fold(opener) in map(fold, options.text)
    if not is_class and 2 * sum(agrees) >= len(agrees):
        table.note(f"skipped row {table.rows[-1]}, {word!r}, which sums up the others.")
        table.rows, table.columns = table.rows[:-1], {n: cells[:-1] for n, cells in table.columns.items()}
