"""``hetl transfer``: predict a target that has other features than the source, through pairs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.utils import get_tags

from hetl._rows import even_sample, fingerprints
from hetl._typing import Array, Mask, Matrix
from hetl.io.labels import read_labels
from hetl.io.pairing import Pairing, pair_rows
from hetl.io.reading import Source, name_given_columns, read_table, read_tables
from hetl.io.table import ReadOptions, Table, listing
from hetl.paired import Bridge, assess_pairs
from hetl.paired.agreement._training import TrainingSet
from hetl.paired.agreement.classifier import MOST_LANDMARKS
from hetl.paired.sharing import sharing
from hetl.workflows import tables
from hetl.workflows.answer import Answer, Model
from hetl.workflows.methods import PAIRED_METHODS, choose_method, make_estimator
from hetl.workflows.preparing import Preparation, check_named_columns, fit_features, read_features
from hetl.workflows.progress import collected_warnings, stages
from hetl.workflows.verdict import TransferVerdict, judge, make_folds, no_verdict
from hetl.workflows.views import classes_view
from hetl.workflows.weighing import assess_text_files, doubtful_pairs, pair_finding, pair_weights

MOST_UNLABELED_ROWS = 10_000


@dataclass(frozen=True)
class _Inputs:
    """The four tables, in the order of the command line, and what the method learns from."""

    files: tuple[Table, Table, Table, Table]
    pairing: Pairing
    bridge: Bridge
    X: Matrix
    y: Array
    preparation: Preparation


def transfer(
    source: Source,
    target: Source,
    *,
    pairs: tuple[Source, Source],
    label: str,
    method: str = "AgreementTransfer",
    seed: int = 0,
    progress: bool = False,
    **reading: Any,
) -> Answer:
    """Predict the rows of ``target`` that have no label, from a source with other features.

    Parameters
    ----------
    source, target : path
        Files of any format that :func:`~hetl.io.reading.read_table` takes.
    pairs : tuple of two paths
        The same items with the source's features and with the target's. They are paired row by
        row, or joined by the column ``id`` if that is given.
    label : str
        The column of classes.
    method : str, default="AgreementTransfer"
        Or "TLWC", "HHTL", "DFHM", "TSL", "DMMC", "DATN", "CCAClassifier" or "TargetOnly". The default
        weighs pairs of text by :func:`~hetl.paired.assess_texts`.
    seed : int, default=0
    progress : bool, default=False
        Show long work on stderr.
    **reading
        See :class:`~hetl.io.table.ReadOptions`.

    Returns
    -------
    Answer
        Its table has ``position``, ``prediction``, ``confidence`` and ``origin`` for each row of
        ``target``. A labelled row keeps its label, with the origin "given".
    """
    method, options = choose_method(method, PAIRED_METHODS), ReadOptions(label=label, **reading)
    model = make_estimator(method, random_state=seed)
    with stages(progress) as stage, sharing():
        with collected_warnings() as warned:
            stage("Reading the files")
            inputs = _read(source, target, pairs, label, options, PAIRED_METHODS[method])
            X, y, bridge, is_labeled = inputs.X, inputs.y, inputs.bridge, inputs.y != ""
            if not is_labeled.any() and get_tags(model).target_tags.required:
                raise ValueError(
                    f"{inputs.files[1].origin}: no row has a label in column {label!r}, and {method} needs "
                    "some. Label a few rows, or use --method AgreementTransfer."
                )
            stage("Weighing the pairs")
            assessment = assess_text_files(*inputs.files[2:], inputs.pairing, options)
            # Without a signal, the method decides for itself whether the pairs are of any use.
            if method == "AgreementTransfer" and assessment is not None and assessment.has_signal:
                inputs = replace(inputs, bridge=(bridge := bridge.replace(pair_weights=assessment.weights)))
            stage(f"Fitting {method}")
            labeled = (X[is_labeled], y[is_labeled]) if is_labeled.any() else (None, None)
            model.fit(*labeled, bridge=bridge)
            assessment = getattr(model, "assessment_", None) or assessment or assess_pairs(*bridge.pairs)
            stage("Predicting")
            probabilities = model.predict_proba(X)
        with collected_warnings():  # each fold would repeat the warnings of the fit
            verdict = _verdict(method, model, inputs, seed, stage)

    _, target_table, source_half, target_half = inputs.files
    found = {
        "prediction": np.where(is_labeled, y, model.classes_[probabilities.argmax(axis=1)]),
        "confidence": np.where(is_labeled, 1.0, probabilities.max(axis=1)),
        "origin": np.where(is_labeled, "given", "predicted"),
    }
    table = tables.output_table(target_table, options, found)
    findings = [tables.prediction_counts(method, target_table, table[~is_labeled]), pair_finding(assessment)]
    if not assessment.has_signal and not is_labeled.any():
        findings.append("With no target labels either, these predictions are guesses.")
    remark = "" if method == "AgreementTransfer" else f"This is a separate check: {method} did not use it."
    return Answer(
        title=f"{method}: {inputs.files[0].origin} to {target_table.origin}",
        inputs=[source, target, *pairs],
        table=table,
        findings=findings,
        notes=tables.all_notes(inputs.files, warned),
        verdict=verdict,
        weights=pair_weights(assessment, remark),
        listings=[
            tables.class_listing(bridge.y_source, y, table[~is_labeled], verdict),
            doubtful_pairs(source_half, target_half, inputs.pairing, options, assessment),
            tables.doubtful_predictions(target_table, options, table, ~is_labeled),
        ],
        embed=partial(classes_view, X, model.classes_, probabilities),
        model=Model(inputs.preparation, model),
    )


def _read(
    source: Source, target: Source, pairs: tuple[Source, Source], label: str, options: ReadOptions, width: int
) -> _Inputs:
    source_table, source_half = source_files = read_tables([source, pairs[0]], options)
    target_table, target_half = target_files = [read_table(path, options) for path in (target, pairs[1])]
    # If the source's label is the one column that its pairs lack, a target as wide as its pairs has none.
    extra = [len(table.columns) - len(half.columns) for table, half in (source_files, target_files)]
    lacks_label = extra == [1, 0] and target_table.kind == "table" and target_table.find(label) is None
    name_given_columns(target_files, replace(options, label=None) if lacks_label else options)
    check_named_columns([*source_files, *target_files], options)
    y_source, y = read_labels(source_table, target_table, label)
    _check_classes(source_table, target_table, label, y_source, y)
    ids_are_for_output = target_table.find(options.id) and not any(
        half.find(options.id) for half in (source_half, target_half)
    )
    if ids_are_for_output:
        source_half.note(f"no column {options.id!r}, so the pairs are taken row by row.")
    pairing = pair_rows(source_half, target_half, None if ids_are_for_output else options.id)
    advice = "--pairs takes first the half with the source's features, then the half with the target's."
    X_source, P_source = read_features(source_files, options, width, advice)
    preparation, (X, P_target) = fit_features(target_files, options, width, advice)
    bridge = Bridge(
        X_source[y_source != ""],
        y_source[y_source != ""],
        pairs=(P_source[pairing.source], P_target[pairing.target]),
        # Labelled rows too, without their labels: a held-out row then stands where a predicted one does.
        unlabeled_target=even_sample(X, MOST_UNLABELED_ROWS, np.random.RandomState(0)),
    )
    return _Inputs((source_table, target_table, source_half, target_half), pairing, bridge, X, y, preparation)


def _check_classes(source: Table, target: Table, label: str, y_source: Array, y: Array) -> None:
    strange = np.setdiff1d(y, ["", *y_source])
    if not strange.size:
        return
    first = int(np.isin(y, strange).argmax())
    if np.isin(y, ["", *strange]).all():
        raise ValueError(
            f"{target.where(first, label)}: {listing(strange)} share no class with {source.origin}, which "
            f"has {listing(np.setdiff1d(y_source, ['']))}. Spell the classes alike in both files."
        )
    target.note(
        f"{listing(strange)}, first in row {target.rows[first]}, is not a class of {source.origin} "
        "and is learnt from the target's labels alone."
    )


def _verdict(
    method: str, model: Any, inputs: _Inputs, seed: int, stage: Callable[[str], None]
) -> TransferVerdict:
    X, y, bridge = inputs.X, inputs.y, inputs.bridge
    folds = make_folds(X, y, seed)
    if folds is None:
        return no_verdict(y)
    numbers, pair_keys = iter(range(1, folds.count + 1)), fingerprints(bridge.pairs[1])
    is_large = bridge.n_pairs + np.count_nonzero(y != "") > MOST_LANDMARKS
    reweigh = _reweigher(model, inputs) if method == "AgreementTransfer" and is_large else None

    def fit_predict(train: Array, test: Array) -> Array:
        stage(f"Checking whether transfer helped: fold {next(numbers)} of {folds.count}")
        # The source half of a pair that holds a held-out row would give its class away.
        kept = ~np.isin(pair_keys, fingerprints(X[test]))
        kept |= not kept.any()
        if reweigh is not None:
            return reweigh(kept, train, test)
        weights = None if bridge.pair_weights is None else bridge.pair_weights[kept]
        others = bridge.replace(pairs=tuple(half[kept] for half in bridge.pairs), pair_weights=weights)
        return clone(model).fit(X[train], y[train], bridge=others).predict(X[test])

    return judge(method, {method: folds.predict(y != "", fit_predict)}, X, y, folds)


def _reweigher(model: Any, inputs: _Inputs) -> Callable[[Mask, Array, Array], Array] | None:
    """A fold of AgreementTransfer that keeps whatever saw no target label: the pairs' labels and the kernel.

    Held-out rows get the weight 0. The pairs are weighed without the target's labels, which the fit used.
    """
    bridge, labeled = inputs.bridge, np.flatnonzero(inputs.y != "")
    weights = assess_pairs(*bridge.pairs).weights if bridge.pair_weights is None else bridge.pair_weights
    if not weights.any():
        return None
    labels = inputs.y[labeled, None] == model.classes_
    training = TrainingSet(bridge, model.pair_labels_, inputs.X[labeled], labels)

    def predict(kept: Mask, train: Array, test: Array) -> Array:
        train, test = np.searchsorted(labeled, train), np.searchsorted(labeled, test)
        return model.classes_[training.predict_fold(weights * kept, train, test)]

    return predict
