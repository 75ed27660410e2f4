"""``hetl weigh``: say which pairs are wrong, and write the others."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from hetl._typing import Array, Mask
from hetl.io.pairing import Pairing, pair_rows
from hetl.io.reading import BINARY_FORMATS, Source, read_tables
from hetl.io.table import ReadOptions, Table, counted
from hetl.io.writing import kept_bytes
from hetl.paired import PairAssessment, align_texts, assess_pairs, assess_texts
from hetl.workflows import tables
from hetl.workflows.answer import Answer, Embedding, Listing, Weights
from hetl.workflows.checking import MARK_COLUMN, checked_finding, has_marks, pairs_to_check
from hetl.workflows.methods import WIDE
from hetl.workflows.preparing import check_named_columns, checked_texts, read_features
from hetl.workflows.progress import collected_warnings, stages
from hetl.workflows.views import pairs_view, sample_rows
from hetl.workflows.words import tf_idf


def weigh(
    source_pairs: Source,
    target_pairs: Source,
    *,
    realign: bool = False,
    clean: Source | Sequence[Source] = (),
    drop: float | None = None,
    to_check: Source | None = None,
    checked: Source | None = None,
    encoder: str | None = None,
    progress: bool = False,
    **reading: Any,
) -> Answer:
    """Weigh each pair by the probability that its halves belong together. No labels are needed.

    Parameters
    ----------
    source_pairs, target_pairs : path
        Files of any format that :func:`~hetl.io.reading.read_table` takes. They are paired row by
        row, or joined by the column ``id`` if that is given. Two halves of text go to
        :func:`~hetl.paired.assess_texts`, and anything else to :func:`~hetl.paired.assess_pairs`.
    realign : bool, default=False
        Pair two texts by :func:`~hetl.paired.align_texts` first.
    clean : path or sequence of paths
        One for each input file. Saving the answer writes the kept rows there, unchanged.
    drop : float, optional
        The share of the pairs that is not kept, worst first. By default, those that weigh under 0.5.
    to_check : path, optional
        Where saving the answer writes 100 pairs to mark.
    checked : path, optional
        Such a file once it is marked.
    encoder : str, optional
        See :func:`~hetl.paired.assess_texts`.
    progress : bool, default=False
        Show long work on stderr.
    **reading
        See :class:`~hetl.io.table.ReadOptions`.

    Returns
    -------
    Answer
        Its table has ``position``, ``weight`` and ``score`` for each row of ``source_pairs``; a row
        without a partner has NaN. Text adds ``reason``, ``realign`` adds ``partner``, and ``clean``
        or ``drop`` adds ``kept``.
    """
    options, clean = ReadOptions(**reading), [clean] if isinstance(clean, str | os.PathLike) else list(clean)
    if drop is not None and not 0 <= drop < 1:
        raise ValueError(f"--drop takes a share from 0 to below 1, such as 0.1 for a tenth; got {drop:g}.")
    if to_check is not None and has_marks(to_check):
        raise ValueError(f"--to-check {to_check} holds your marks. Give it to --checked, or name a new file.")
    with stages(progress) as stage, collected_warnings() as warned:
        stage("Reading the files")
        files = source, target = [read_tables([path], options)[0] for path in (source_pairs, target_pairs)]
        check_named_columns(files, options)
        if (realign or encoder) and not both_are_text(source, target, options):
            option = "--realign" if realign else "--encoder"
            raise ValueError(f"{option} needs text in both halves. Name the columns of text with --text.")
        stage("Pairing the rows")
        pairing = _realigned(source, target, options) if realign else pair_rows(source, target, options.id)
        cleaned = _files_to_clean(source, target, pairing, clean)
        marks = [] if checked is None else [checked_finding(checked, pairing.source + 1)]
        stage(f"Weighing {counted(len(pairing.source), 'pair')}")
        if (assessment := assess_text_files(source, target, pairing, options, encoder)) is not None:
            embed = partial(_texts_view, source, target, pairing, options, assessment.weights)
        else:
            P_source = read_features([source], options, WIDE)[0][pairing.source]
            P_target = read_features([target], options, WIDE)[0][pairing.target]
            assessment = assess_pairs(P_source, P_target)
            embed = partial(pairs_view, P_source, P_target, assessment.weights)

    found = pd.DataFrame({"weight": assessment.weights, "score": assessment.scores}, index=pairing.source)
    if assessment.reasons is not None:
        found["reason"] = assessment.reasons
    if realign:
        found.insert(0, "partner", pd.array(pairing.target + 1, dtype="Int64"))
    findings, outputs = [pair_finding(assessment), *marks], {}
    if clean or drop is not None:
        kept = _kept(assessment, drop, warned)
        found["kept"] = pd.array(kept.astype(int), dtype="Int64")
        findings.append(f"{counted(int(kept.sum()), 'pair')} kept and {np.sum(~kept):,} dropped.")
        for (option, path), (table, rows) in zip(clean_outputs(clean).items(), cleaned, strict=True):
            outputs[option] = path, kept_bytes(table, rows[kept])
    next_step = "" if marks else "To measure the share, mark 100 pairs that --to-check FILE picks."
    if to_check is not None:
        chosen = pairs_to_check(assessment.scores)
        sheet = {"position": pairing.source[chosen] + 1, MARK_COLUMN: ""}
        sheet |= _halves(source, target, pairing, options, chosen)
        outputs["--to-check"] = to_check, pd.DataFrame(sheet)
        next_step = f"Write yes or no under {MARK_COLUMN!r} in {to_check}, and give that file to --checked."
    return Answer(
        title=f"Pairs of {source.origin} and {target.origin}",
        inputs=[source_pairs, target_pairs, *([] if checked is None else [checked])],
        table=tables.output_table(source, options, dict(found.reindex(range(len(source))))),
        findings=findings,
        notes=tables.all_notes(files, warned),
        verdict=None,
        weights=pair_weights(assessment),
        listings=[doubtful_pairs(source, target, pairing, options, assessment)],
        embed=embed,
        next_step=next_step,
        files=outputs,
    )


def both_are_text(source: Table, target: Table, options: ReadOptions) -> bool:
    """Whether each file has a column of raw text."""
    return source.documents(options) is not None and target.documents(options) is not None


def assess_text_files(
    source: Table, target: Table, pairing: Pairing, options: ReadOptions, encoder: str | None = None
) -> PairAssessment | None:
    """:func:`~hetl.paired.assess_texts` on the paired rows, or None unless both halves are text."""
    if not both_are_text(source, target, options):
        return None
    halves = (
        np.array(checked_texts(table, options), dtype=object)[rows]
        for table, rows in ((source, pairing.source), (target, pairing.target))
    )
    return assess_texts(*halves, encoder=encoder, line_numbers=source.rows[pairing.source])


def _texts_view(
    source: Table, target: Table, pairing: Pairing, options: ReadOptions, weights: Array
) -> Embedding:
    """Only the pairs that are drawn become TF-IDF, since a corpus may have millions."""
    drawn, halves = sample_rows(len(weights)), []
    for table, rows in ((source, pairing.source), (target, pairing.target)):
        texts = table.documents(options) or []
        halves += tf_idf([[texts[at] for at in rows[drawn]]], table.origin)
    return pairs_view(halves[0], halves[1], weights[drawn])


def _realigned(source: Table, target: Table, options: ReadOptions) -> Pairing:
    if source.find(options.id) and target.find(options.id):
        raise ValueError("--id joins the rows by their ids and --realign by their text. Use one of them.")
    pairs = align_texts(source.documents(options) or [], target.documents(options) or [])
    for table, paired in zip((source, target), pairs.T, strict=True):
        if (lone := np.delete(table.rows, paired)).size:
            shown = ", ".join(map(str, lone[:10])) + (" and so on" if len(lone) > 10 else "")
            noun = "row" if table.kind == "table" else "line"
            table.note(f"realigning left {counted(len(lone), noun)} without a partner: {shown}.")
    return Pairing(*pairs.T)


def clean_outputs(paths: Sequence[Source]) -> dict[str, Any]:
    """The paths of ``--clean``, by what messages call them."""
    return {"--clean" if at == 0 else f"--clean (file {at + 1})": path for at, path in enumerate(paths)}


def _files_to_clean(
    source: Table, target: Table, pairing: Pairing, clean: list[Source]
) -> list[tuple[Table, Array]]:
    """Each input file with its paired rows. What cannot be written is refused here, before the work."""
    if not clean:
        return []
    files = [(source, pairing.source), (target, pairing.target)]
    for table, _ in files:
        kept_bytes(table, [0])
    if source.path and target.path and source.path.samefile(target.path):
        if not np.array_equal(source.rows[pairing.source], target.rows[pairing.target]):
            raise ValueError(
                "--clean copies whole rows, and these pairs join different rows of one file. Save each "
                "half as a file of its own, or use the column 'partner' of --out."
            )
        del files[1]
    if len(clean) != len(files):
        names = " and ".join(str(table.path) for table, _ in files)
        raise ValueError(f"--clean takes one new name for each input file, {names}; got {len(clean)}.")
    for (table, _), path in zip(files, clean, strict=True):
        suffixes = {Path(name).suffix.lower() for name in (path, table.path or "")}
        if len(suffixes) > 1 and suffixes & BINARY_FORMATS:
            raise ValueError(f"--clean {path}: rows keep the format of {table.path}, so end the name alike.")
    return files


def _kept(assessment: PairAssessment, drop: float | None, warned: list[str]) -> Mask:
    kept = assessment.weights >= 0.5
    if drop is not None:
        ranks = np.argsort(np.argsort(assessment.scores, kind="stable"))
        kept = ranks >= round(drop * len(kept))
    if not kept.any():
        raise ValueError(" ".join(["No pair would be kept, so nothing was written.", *warned]))
    return kept


def _halves(
    source: Table, target: Table, pairing: Pairing, options: ReadOptions, chosen: Array, reach: int = 100_000
) -> dict[str, Any]:
    """Where some pairs stand, then their texts. A long text keeps both ends, which show if it was cut off."""
    places: dict[str, Any] = {}
    texts = {}
    for prefix, table, rows in (("source ", source, pairing.source), ("target ", target, pairing.target)):
        places |= tables.describe_rows(table, options, rows[chosen], prefix)
        if places.pop(f"{prefix}text", None) is not None:
            whole = np.array(table.documents(options), dtype=object)[rows[chosen]]
            texts[f"{prefix}text"] = [
                f"{t[:reach]} … {t[-reach:]}" if len(t) > 3 * reach else t for t in whole
            ]
    return places | texts


def pair_finding(assessment: PairAssessment) -> str:
    """One line on the state of the pairs."""
    pairs, doubtful = counted(len(assessment.weights), "pair"), assessment.weights < 0.5
    if not assessment.has_signal and not assessment.shifts:
        return f"No signal that could be told from chance was found in {pairs}."
    reasons = Counter([] if assessment.reasons is None else assessment.reasons[doubtful])
    why = ", ".join(f"{reason}: {count:,}" for reason, count in reasons.most_common())
    share = "Under 1%" if assessment.bad_share < 0.01 else f"Roughly {assessment.bad_share:.0%}"
    return (
        f"The weight is below 0.5 for {doubtful.sum():,} of {pairs}{why and f' ({why})'}. {share} look "
        "wrong, but without labels that figure is rough and tends to be low."
    )


def pair_weights(assessment: PairAssessment, remark: str = "") -> Weights:
    """The weights, for the report."""
    caption = f"The estimated probability that the halves of a pair belong together. {remark}"
    return Weights("pairs", caption.strip(), assessment.weights)


def doubtful_pairs(
    source: Table, target: Table, pairing: Pairing, options: ReadOptions, assessment: PairAssessment
) -> Listing:
    """The pairs whose halves agree least, and the worst two for each reason."""
    order = np.argsort(assessment.scores, kind="stable")
    is_shown = np.arange(len(order)) < tables.LISTED_ROWS
    caption = f"The rows of {source.origin} and {target.origin} that agree least, worst first"
    found = {"weight": assessment.weights, "score": assessment.scores}
    if assessment.reasons is not None:
        found["reason"], caption = assessment.reasons, f"{caption}, then the worst for each other reason"
        for reason in set(assessment.reasons) - {""}:
            is_shown[np.flatnonzero(assessment.reasons[order] == reason)[:2]] = True
    chosen = order[is_shown]
    columns = {name: values[chosen] for name, values in found.items()}
    columns |= _halves(source, target, pairing, options, chosen, reach=100)
    caption += ". Halves put together at random score about 0."
    return Listing("Most doubtful pairs", caption, pd.DataFrame(columns))
