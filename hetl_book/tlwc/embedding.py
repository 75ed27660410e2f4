"""Both domains in the space where HHTL or TLWC trains its classifier (He et al., Fig. 4)."""

from functools import partial
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.manifold import TSNE
from sklearn.metrics.pairwise import cosine_distances

from hetl._typing import Array
from hetl.paired.sharing import sharing
from hetl_book.figures import marker, new_figure
from hetl_book.figures.style import PALETTE
from hetl_book.record import Study
from hetl_book.record.grid import Row
from hetl_book.record.ledger import Claim, Finding, Judge, recorded, verdict
from hetl_book.tlwc.fits import VARIANTS, fitted
from hetl_book.tlwc.methods import STORE


def embedding(task: str, method: str, seed: int, per_class: int = 50) -> list[Row]:
    """t-SNE coordinates of ``per_class`` rows of each class and domain, and neighbour scores."""
    model, data, accuracy = fitted(task, method, seed, 0.0)
    with sharing(STORE):
        source, target = model.embed(data.X_test, bridge=data.bridge)
    distances = cosine_distances(np.vstack([source, target]))
    y = np.concatenate([data.bridge.y_source, data.y_test])
    is_target = np.arange(len(y)) >= len(source)

    rng = np.random.default_rng(seed)
    groups = [(is_target == side) & (y == label) for side in (False, True) for label in np.unique(y)]
    drawn = np.concatenate([rng.permutation(np.flatnonzero(group))[:per_class] for group in groups])
    among_drawn = distances[np.ix_(drawn, drawn)]
    summary = {"accuracy": accuracy} | neighbour_scores(among_drawn, y[drawn], is_target[drawn])
    summary |= {f"{name}_all": score for name, score in neighbour_scores(distances, y, is_target).items()}
    tsne = TSNE(metric="precomputed", init="random", perplexity=min(30, len(drawn) // 3), random_state=seed)
    points = tsne.fit_transform(among_drawn).astype(np.float64).round(2)
    return [
        summary | {"domain": "target" if side else "source", "label": data.class_names[label], "x": u, "y": v}
        for side, label, (u, v) in zip(is_target[drawn], y[drawn], points, strict=True)
    ]


def neighbour_scores(distances: Array, y: Array, is_target: Array) -> Row:
    """Percent of rows whose nearest neighbour has their class: within each domain, and target to source."""

    def nearest_agrees(allowed: Array) -> Array:
        return y[np.where(allowed & ~np.eye(len(y), dtype=bool), distances, np.inf).argmin(axis=1)] == y

    return {
        "separation": 100 * nearest_agrees(is_target[:, None] == is_target).mean(),
        "alignment": 100 * nearest_agrees(~is_target)[is_target].mean(),
    }


# t-SNE's coordinates differ between machines, so only the scores are checked.
TLWC_EMBEDDING = Study(
    "tlwc_embedding", embedding, tolerance={"accuracy": 1.0, "separation": 2.5, "alignment": 3.5}
)


def embedding_panels(table: pd.DataFrame) -> Figure:
    """t-SNE points, a row per task and a column per method: colour is the class, shape the domain."""
    n_tasks = table["task"].nunique()
    figure, panels = new_figure(n_tasks, table["method"].nunique(), height=3 * n_tasks, squeeze=False)
    for row, (task, points) in zip(panels, table.groupby("task", sort=False), strict=True):
        colours = dict(zip(sorted(points["label"].unique()), cycle((*PALETTE, "#000000"))))
        for axes, (method, shown) in zip(row, points.groupby("method", sort=False), strict=True):
            size = np.clip(5000 / len(shown), 9, 22)
            for (label, domain), group in shown.groupby(["label", "domain"]):
                filled = domain == "source"
                style = {"facecolors": colours[label] if filled else "none", "edgecolors": colours[label]}
                name = label if filled else None
                axes.scatter(group["x"], group["y"], size, marker=marker(domain), lw=0.7, label=name, **style)
            axes.set(title=f"{task}\n{VARIANTS.get(method, method)}", xticks=[], yticks=[])
        row[-1].legend(loc="center left", bbox_to_anchor=(1, 0.5), handletextpad=0, markerscale=1.6)
    return figure


def _against_hhtl(score: str, runs: pd.DataFrame, method: str = "TLWC_printed") -> Finding:
    ours, hhtl = runs.groupby("method")[score].mean()[[method, "HHTL"]]
    evidence = f"{VARIANTS[method]} scores {ours:.1f}% and HHTL {hhtl:.1f}%."
    return Finding(verdict(ours - hhtl >= 2, ours - hhtl >= 1), evidence)


def _claim(statement: str, score: str, counted: str) -> Claim:
    def runs(task: str = "EFB") -> pd.DataFrame:
        return recorded("tlwc_embedding", score, task=task, method=["HHTL", "TLWC_printed", "TLWC"])

    def beside() -> str:
        digits, ours = _against_hhtl(score, runs("mfeat-pix-fou")), _against_hhtl(score, runs(), "TLWC")
        return f"On mfeat-pix-fou, {digits.evidence} On EFB, {ours.evidence}"

    rule = f"Count {counted}, over all rows. Reproduced if TLWC leads by 2 points; partly by 1."
    judge = Judge(
        partial(_against_hhtl, score), runs, lambda rows: rows.assign(**{score: 70.0}), beside=beside
    )
    return Claim("Fig. 4", statement, rule, "tlwc_embedding", judge, VARIANTS["TLWC_printed"], "EFB")


CLAIMS = [
    _claim(
        "TLWC's features separate the classes better than HHTL's.",
        "separation_all",
        "the rows whose nearest neighbour in their own domain has their class",
    ),
    _claim(
        "TLWC aligns each class across the domains better than HHTL.",
        "alignment_all",
        "the target rows whose nearest source row has their class",
    ),
]
