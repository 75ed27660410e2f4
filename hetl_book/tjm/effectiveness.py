"""Fig. 4 of the TJM paper: the distance between the domains, the accuracy and the rows' weights."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from hetl._rows import unit_rows
from hetl._typing import Array, Mask
from hetl_book.datasets import load_same_feature_task
from hetl_book.figures import bars, colour, facets, legend, new_figure
from hetl_book.record import Study
from hetl_book.record.grid import Row
from hetl_book.record.ledger import Finding, Judge, recorded, spelt, verdict
from hetl_book.tjm.accuracy import PAPER, no_transfer, table_3
from hetl_book.tjm.protocol import METHODS, ONE_ROW, by_task, claim, embedding_accuracy, stacked

PAPER_ORDER = ["NN", "PCA", "TCA", "TJM"]


def mean_discrepancy(Z: Array, is_source: Mask) -> float:
    """Eq. 4: the squared distance between the domains' means in the embedding ``Z``."""
    return float(np.sum((Z[is_source].mean(axis=0) - Z[~is_source].mean(axis=0)) ** 2))


def effectiveness(
    task: str, method: str, seed: int = 0, n_components: int = 20, reg: float = 1.0, weights: bool = False
) -> Row | list[Row]:
    """MMD and accuracy of an embedding of the unit-length rows; with ``weights``, each row's weight."""
    data = load_same_feature_task(task)
    X, is_source = stacked(data)
    Z = X = unit_rows(X)
    if method in ("TCA", "TJM"):
        adapter = METHODS[method](n_components, reg=reg)
        Z = adapter.fit_transform(X, sample_domain=np.where(is_source, 1, -1))
    elif weights or method not in ("NN", "PCA", "target PCA"):
        raise ValueError(f"Only TCA and TJM have weights, and NN, PCA and target PCA scores; got {method!r}.")
    elif method != "NN":
        Z = METHODS["PCA"](n_components).fit(X if method == "PCA" else X[~is_source]).transform(X)
    if weights:
        rows = zip(is_source, adapter.instance_weights_, strict=True)
        return [{"domain": "source" if source else "target", "weight": weight} for source, weight in rows]
    mmd = mean_discrepancy(Z, is_source)
    return {"accuracy": embedding_accuracy(Z, data), "mmd": mmd, "relative_mmd": mmd / Z.var(axis=0).sum()}


TJM_EFFECTIVENESS = Study(
    "tjm_effectiveness", effectiveness, tolerance={"accuracy": ONE_ROW, "mmd": 1e-6, "weight": 1e-5}
)


def discrepancy_bars(table: pd.DataFrame) -> Figure:
    """MMD, MMD over the variance, and accuracy, by task and method."""
    figure, panels = new_figure(1, 3)
    for axes, value in zip(panels, ("mmd", "relative_mmd", "accuracy"), strict=True):
        bars(axes, table, value=value)
    panels[0].set(ylabel="MMD", yscale="log")
    panels[1].set(ylabel="MMD / variance", yscale="log")
    legend(figure)
    return figure


def row_weights(table: pd.DataFrame) -> Figure:
    """One panel per method of each row's weight, source rows first."""
    figure, panels = facets(table, "method", sharey=True)
    for axes, method, rows in panels:
        for domain, part in rows.reset_index().groupby("domain"):
            axes.scatter(part.index, part["weight"], s=4, color=colour(str(domain)), label=domain, lw=0)
        axes.set(title=method, xlabel="image", yscale="log")
    figure.axes[0].set_ylabel("weight")
    legend(figure)
    for handle in filter(None, figure.legends[0].legend_handles):
        handle.set(sizes=[30])
    return figure


def _recorded(measure: str, **settings: object) -> pd.DataFrame:
    return recorded("tjm_effectiveness", measure, n_components=20, reg=1, **settings)


def _on_a_w() -> pd.DataFrame:
    scores = _recorded("accuracy", task="A-W", method=PAPER_ORDER).set_index("method")
    return scores.loc[PAPER_ORDER, ["accuracy", "mmd", "relative_mmd"]]


def _mmd_order(scores: pd.DataFrame) -> Finding:
    both = scores[["mmd", "relative_mmd"]]
    return Finding(
        verdict((both.diff().max() < 0).any(), (both.loc["TJM"] < both.drop("TJM").min()).any()),
        f"The MMD is {spelt(both['mmd'], '.1e')}; over the variance, {spelt(both['relative_mmd'], '.1e')}.",
    )


def _accuracy_order(scores: pd.DataFrame) -> Finding:
    accuracy = scores["accuracy"]
    return Finding(
        verdict(accuracy.diff().min() > 0, accuracy["TJM"] > accuracy.drop("TJM").max()),
        f"The accuracies are {spelt(accuracy, '.1f')}.",
    )


def _weight_contrast(weights: pd.DataFrame) -> Finding:
    medians = weights.pivot_table(index="method", columns="domain", values="weight", aggfunc="median")
    ratio = medians["source"] / medians["target"]
    faded = ratio["TJM"] < 0.1
    return Finding(
        verdict(faded and 0.5 < ratio["TCA"] < 2, faded),
        f"The median source weight over the median target weight is {spelt(ratio, '.2g')}.",
    )


def _tca_beats_pca(table: pd.DataFrame) -> Finding:
    tca, pca, alike = table[["TCA", "PCA", "alike"]].mean()
    return Finding(
        verdict(tca > max(pca, alike), tca > pca),
        f"TCA has {tca:.2f}% and Table 3's PCA {pca:.2f}%. With TCA's rows and k, PCA has {alike:.2f}%.",
    )


CLAIMS = [
    claim(
        "Fig. 4a",
        "On A-W the MMD falls from NN to PCA, TCA and TJM.",
        "Reproduced if it falls in that order, as it is or over the variance; partly if TJM's is the least.",
        "tjm_effectiveness",
        Judge(_mmd_order, _on_a_w, lambda scores: scores.assign(**scores.loc["NN"])),
        data="the paper's task A-W",
    ),
    claim(
        "Fig. 4b",
        "On A-W the accuracy rises from NN to PCA, TCA and TJM.",
        "Reproduced if it rises in that order; partly if TJM's is the highest.",
        "tjm_effectiveness",
        Judge(
            _accuracy_order,
            _on_a_w,
            lambda scores: scores.assign(**scores.loc["NN"]),
            lambda: PAPER.loc["A-W", PAPER_ORDER].to_frame("accuracy"),
            contradiction="The paper contradicts itself: its Table 3 also has PCA above TCA on this task.",
        ),
        data="the paper's task A-W",
    ),
    claim(
        "Fig. 4c-d",
        "TCA weighs all rows nearly equally, while TJM lowers the weights of source rows.",
        "Partly if under TJM the median source weight is below a tenth of the target's; reproduced if under "
        "TCA it is also within a factor of 2.",
        "tjm_effectiveness",
        Judge(_weight_contrast, lambda: _recorded("weight", task="A-W"), lambda rows: rows.assign(weight=1)),
        data="the paper's task A-W",
    ),
    claim(
        "Sec. 4.4",
        "Matching the distributions makes TCA better than PCA.",
        "Partly if TCA's mean is above PCA's as in Table 3; reproduced if it stays above when PCA gets the "
        "same unit-length rows and k, so that only the matching and the kernel differ.",
        "tjm_effectiveness",
        Judge(
            _tca_beats_pca,
            lambda: table_3().assign(alike=by_task(_recorded("accuracy", method="PCA"))["PCA"]),
            no_transfer,
            lambda: PAPER.assign(alike=PAPER["PCA"]),
        ),
        variant="TCA as it gives the paper's Table 3",
    ),
]
