"""``hetl adapt``: predict a target that has the source's features."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier

from hetl._methods import NEAREST_ROW, SAME_FEATURE_METHODS, SOURCE_ONLY
from hetl._rows import fingerprints, stack_rows
from hetl._typing import Array, Matrix
from hetl.io.labels import read_labels
from hetl.io.reading import Source, read_tables
from hetl.io.table import ReadOptions, Table, counted, listing
from hetl.subspace import AdaptedClassifier, CautiousTransfer, SourceOnly
from hetl.subspace.neighbors import NearestNeighbor
from hetl.subspace.scaling import DomainScaling, is_another_mix, separate_scalings
from hetl.workflows import tables
from hetl.workflows.answer import Answer, Embedding, Listing, Model, Weights
from hetl.workflows.methods import choose_method, make_estimator
from hetl.workflows.preparing import check_named_columns, fit_features, stack_tables
from hetl.workflows.progress import collected_warnings, stages
from hetl.workflows.verdict import (
    BOTH_LABELS,
    TARGET_ONLY,
    UNADAPTED,
    TransferVerdict,
    judge,
    labels_needed,
    make_folds,
    no_verdict,
)
from hetl.workflows.views import classes_view, domains_view, embedded_domains

_OTHER_FEATURES = "If the domains really have different features, use the paired methods of `hetl transfer`."
# What can be done without adapting, and how.
_BASELINES = {
    SOURCE_ONLY: f"use --method {SOURCE_ONLY}",
    UNADAPTED: f"use --method {NEAREST_ROW}",
    TARGET_ONLY: f"give the target as the source too, with --method {SOURCE_ONLY}",
    BOTH_LABELS: f"add the target as one more source, with --method {SOURCE_ONLY}",
}


@dataclass(frozen=True)
class _Domains:
    """The labelled source rows and all target rows as they were read, and a scaling for each domain."""

    source: Matrix
    y_source: Array
    target: Matrix
    scalings: tuple[DomainScaling, DomainScaling]

    def fit(self, estimator: Any, preparation: Any = None) -> tuple[Model, Array]:
        """The fitted model, and its probabilities for the target."""
        scales_itself = isinstance(estimator, CautiousTransfer | SourceOnly)
        source, target = (self.source, self.target) if scales_itself else self.scaled()
        metadata = {} if isinstance(estimator, NearestNeighbor) else {"X_target": target}
        classifier = estimator if is_classifier(estimator) else AdaptedClassifier(estimator)
        classifier.fit(source, self.y_source, **metadata)
        model = Model(preparation, classifier, None if scales_itself else self.scalings[1])
        return model, classifier.predict_proba(target)

    def predict(self, estimator: Any) -> Array:
        model, probabilities = self.fit(estimator)
        return model.classes_[probabilities.argmax(axis=1)]

    def scaled(self) -> tuple[Matrix, Matrix]:
        return self.scalings[0](self.source), self.scalings[1](self.target)

    def view(self, adapter: Any) -> Embedding:
        return domains_view(adapter, [self.source, self.target], self.scaled())

    def coordinates(self, adapter: Any, labeled: Array) -> pd.DataFrame:
        rows = [np.arange(len(labeled)), np.arange(self.target.shape[0])]
        Z = embedded_domains(adapter, self.scaled(), rows)
        where = {
            "domain": np.repeat(["source", "target"], list(map(len, rows))),
            "position": np.r_[labeled, rows[1]] + 1,
        }
        return pd.DataFrame(where | {f"z{at + 1}": column for at, column in enumerate(Z.T)})


def adapt(
    source: Source | Sequence[Source],
    target: Source,
    *,
    label: str,
    method: str = "CautiousTransfer",
    settings: Mapping[str, Any] | None = None,
    standardize: bool = True,
    probabilities: bool = False,
    embedding: Source | None = None,
    seed: int = 0,
    progress: bool = False,
    **reading: Any,
) -> Answer:
    """Predict every row of ``target`` from a labelled ``source`` with the same features.

    Parameters
    ----------
    source, target : path or DataFrame
        Files of any format that :func:`~hetl.io.reading.read_table` takes. A list of sources is
        joined into one.
    label : str
        The column of classes. Labels in ``target`` only score the result: they never reach the fit.
    method : str, default="CautiousTransfer"
        Or "TJM", "ConditionalTJM", "JDA", "TCA", "GFK" or "FSSL". "SourceOnly" (softmax regression)
        and "NN" (the nearest source row) do not adapt.
    settings : dict, optional
        Parameters of the method's estimator, such as ``{"n_components": 10}``.
    standardize : bool, default=True
        Standardise dense columns. Turn it off if they share a unit, as pixels do. CautiousTransfer and
        SourceOnly always scale the columns in their own way.
    probabilities : bool, default=False
        Add a column ``probability_<class>`` for each class.
    embedding : path, optional
        Where saving the answer writes every row's place in the method's embedding.
    seed : int, default=0
    progress : bool, default=False
        Show long work on stderr.
    **reading
        ``text``, ``id``, ``ignore`` and the other fields of :class:`~hetl.io.table.ReadOptions`.

    Returns
    -------
    Answer
        Its table has the columns ``position``, ``prediction`` and ``confidence``.
    """
    method, options = choose_method(method, SAME_FEATURE_METHODS), ReadOptions(label=label, **reading)
    settings = settings or {}
    _estimator(method, 1, seed, settings)  # to refuse a misspelt setting before the work
    if embedding is not None and method in (SOURCE_ONLY, NEAREST_ROW):
        raise ValueError(f"--embedding: {method} does not adapt, so it has no embedding.")
    inputs = [*(source if isinstance(source, list | tuple) else [source]), target]
    if len(inputs) < 2:
        raise ValueError("At least one source is needed.")
    with stages(progress) as stage:
        with collected_warnings() as warned:
            stage("Reading the files")
            *source_tables, target_table = files = read_tables(inputs, options)
            check_named_columns(files, options)
            if options.id is not None and not any(file.find(options.id) for file in files):
                raise target_table.missing(options.id, "--id")
            source_table = stack_tables(source_tables, options)
            y_source, y_target = read_labels(source_table, target_table, label)
            labeled = np.flatnonzero(y_source != "")
            preparation, (X, X_target) = fit_features(
                [source_table, target_table], options, SAME_FEATURE_METHODS[method], _OTHER_FEATURES
            )
            domains = _domains(method, X[labeled], y_source[labeled], X_target, standardize, target_table)

            stage(f"Fitting {method}")
            model, scores = domains.fit(_estimator(method, X.shape[1], seed, settings), preparation)
        with collected_warnings():  # a baseline's warnings are not about the answer
            stage("Checking whether transfer helped")
            predictions = {method: model.classes_[scores.argmax(axis=1)]}
            if method != SOURCE_ONLY:
                plain = getattr(model.classifier, "source_only_", None) if not settings else None
                predictions[SOURCE_ONLY] = plain.predict(X_target) if plain else domains.predict(SourceOnly())
            verdict = _verdict(method, predictions, domains, y_target, seed, target_table)

    found = {"prediction": predictions[method], "confidence": scores.max(axis=1)}
    if probabilities:
        found |= {
            f"probability_{name}": column for name, column in zip(model.classes_, scores.T, strict=True)
        }
    table = tables.output_table(target_table, options, found)
    adapter, domains = _adapter(model.classifier, domains)
    coordinates = partial(domains.coordinates, adapter, labeled)
    by_class = partial(classes_view, X_target, model.classes_, scores)
    weights = _source_weights(adapter, len(labeled))
    listings = [
        tables.class_listing(domains.y_source, y_target, table, verdict),
        tables.doubtful_predictions(target_table, options, table, np.ones(len(table), dtype=bool)),
        *([_faded_rows(source_table, options, labeled, domains.y_source, weights.values)] if weights else []),
    ]
    return Answer(
        title=f"{method}: {source_table.origin} to {target_table.origin}",
        inputs=inputs,
        table=table,
        findings=[tables.prediction_counts(method, target_table, table), *_findings(predictions, verdict)],
        notes=tables.all_notes([*files, source_table], warned),
        verdict=verdict,
        weights=weights,
        listings=listings,
        embed=partial(domains.view, adapter) if adapter else by_class,
        model=model,
        coordinates=coordinates if adapter else None,
        files={} if embedding is None else {"--embedding": (embedding, coordinates())},
    )


def _estimator(method: str, n_features: int, seed: int, settings: Mapping[str, Any]) -> Any:
    is_nearest = method == NEAREST_ROW
    estimator = (
        NearestNeighbor() if is_nearest else make_estimator(method, normalize=False, random_state=seed)
    )
    known = estimator.get_params()
    if unknown := [name for name in settings if name not in known]:
        raise ValueError(
            f"--set {unknown[0]!r}: the parameters of {method} are {', '.join(known) or 'none'}."
        )
    if known.get("n_components") is not None:
        estimator.set_params(n_components=min(estimator.n_components, n_features))
    return estimator.set_params(**settings)


def _domains(
    method: str, X: Matrix, y: Array, X_target: Matrix, standardize: bool, target: Table
) -> _Domains:
    scaled = standardize and method != SOURCE_ONLY and not sparse.issparse(X)
    remixed = scaled and is_another_mix(X, y, X_target)
    if method != "CautiousTransfer" and remixed:
        target.note(
            "it looks like the source's classes in other proportions, so it takes the source's scaling. "
            "Matching the domains can do harm in that case: compare with the default method."
        )
    if method == "CautiousTransfer" and not standardize:
        target.note(
            f"{method} scales the columns itself, so --raw changes only the methods it is compared with."
        )
    return _Domains(X, y, X_target, separate_scalings(X, X_target, standardize, own_scale=not remixed))


def _verdict(
    method: str, predictions: dict[str, Array], domains: _Domains, y: Array, seed: int, target: Table
) -> TransferVerdict:
    """The method saw no target label, so all its predictions are held out already."""
    if strange := np.setdiff1d(y, ["", *domains.y_source]).tolist():
        target.note(f"{listing(strange)} cannot be predicted: the source has no such class.")
        if np.isin(y, ["", *strange]).all():
            return no_verdict(y, "Spell the classes alike in both files.", "The files share no class.")
    if copies := np.isin(fingerprints(domains.target), fingerprints(domains.source))[y != ""].sum():
        target.note(f"{counted(copies, 'labelled row')} also in the source, which flatters transfer.")
    X = domains.scalings[1](domains.target)
    folds = make_folds(X, y, seed)
    if folds is None:
        return no_verdict(y, _labels_to_ask_for(predictions[method], predictions[SOURCE_ONLY]))

    def from_both(train: Array, test: Array) -> Array:
        rows = stack_rows([domains.source, domains.target[train]])
        return SourceOnly().fit(rows, np.r_[domains.y_source, y[train]]).predict(domains.target[test])

    scored = {name: found[folds.rows] for name, found in predictions.items()}
    nearest = NearestNeighbor().fit(domains.scalings[0](domains.source), domains.y_source)
    scored |= {UNADAPTED: nearest.predict(X[folds.rows]), BOTH_LABELS: folds.predict(y != "", from_both)}
    if method == "CautiousTransfer":
        try:
            scored["TJM"] = domains.predict(_estimator("TJM", X.shape[1], seed, {}))[folds.rows]
        except (ValueError, MemoryError) as error:
            target.note(f"TJM could not be scored as a comparison. {error}")
    itself = UNADAPTED if method == NEAREST_ROW else method
    return judge(method, scored, X, y, folds, {key: how for key, how in _BASELINES.items() if key != itself})


def _labels_to_ask_for(adapted: Array, unadapted: Array) -> str:
    share = float(np.mean(adapted != unadapted))
    if not share:
        return ""
    needed = labels_needed(share / 2, share)
    if needed > len(adapted):
        return (
            f"It differs from {SOURCE_ONLY} on too few rows for labels to show which is better. To measure "
            "its accuracy, label a few dozen random target rows."
        )
    return (
        f"To find out, label about {needed:,} random target rows: enough if one of the two is right three "
        "times as often as the other where they differ."
    )


def _findings(predictions: dict[str, Array], verdict: TransferVerdict) -> list[str]:
    findings = []
    if len(predictions) > 1:
        changed = np.not_equal(*predictions.values())
        findings.append(
            f"It differs from {SOURCE_ONLY}, which does not adapt, on {counted(changed.sum(), 'row')} "
            f"({changed.mean():.1%})."
        )
    if scores := [f"{name} {accuracy:.1f}%" for name, _, accuracy in verdict.scores]:
        findings.append(f"Right on the labelled rows: {', '.join(scores)}.")
    return findings


def _adapter(classifier: Any, domains: _Domains) -> tuple[Any, _Domains]:
    """The part of the classifier that has an embedding, or None, and the domains with its scalings."""
    if isinstance(classifier, CautiousTransfer):
        return classifier.conditional_, replace(domains, scalings=(classifier.scaling_, classifier.scaling_))
    return None if isinstance(classifier, SourceOnly | NearestNeighbor) else classifier, domains


def _source_weights(model: Any, n_source: int) -> Weights | None:
    values = getattr(getattr(model, "adapter_", model), "instance_weights_", None)
    if values is None:
        return None
    caption = "How much each source row shapes the embedding, relative to the largest."
    return Weights("source rows", caption, values[:n_source] / (values[:n_source].max() or 1.0))


def _faded_rows(source: Table, options: ReadOptions, labeled: Array, y: Array, weights: Array) -> Listing:
    chosen = tables.lowest(weights)
    columns = {"weight": weights[chosen], "label": y[chosen]}
    return Listing(
        "Source rows with the lowest weights",
        f"Rows of {source.origin} that shape the embedding least. That does not show them to be wrong.",
        pd.DataFrame(columns | tables.describe_rows(source, options, labeled[chosen])),
    )
