"""Tables and sentences for the pages of the replication."""

import pandas as pd

from hetl_book.record.effects import Effect
from hetl_book.record.ledger import select
from hetl_book.record.statistics import interval_table
from hetl_book.tlwc.accuracy import BASELINES
from hetl_book.tlwc.methods import label
from hetl_book.tlwc.replication import design
from hetl_book.tlwc.replication.design import FULL, SUP
from hetl_book.tlwc.replication.measures import over_seeds
from hetl_book.tlwc.wording import in_words


def headline(runs: pd.DataFrame, name: str) -> str:
    """The printed TLWC beside the best of the paper's baselines, on the splits that all of them have."""
    scores = runs.pivot_table("accuracy", ["task", "seed"], "method")[[FULL, *BASELINES]].dropna()
    means = scores.mean()
    rival = means.drop(FULL).idxmax()
    return f"on {name} {means[FULL]:.1f}% against {means[rival]:.1f}% for {rival}"


def about_the_splits() -> str:
    """Why a gap in a table can differ from the one that a verdict quotes."""
    return (
        f"Tables and figures have {len(design.PRINTED_SEEDS)} splits for the paper's algorithm and "
        f"{len(design.SEEDS)} for the other methods. A verdict compares two methods on the splits that both "
        "have, so its gap can differ from that between their means."
    )


def steps_table(runs: pd.DataFrame) -> pd.DataFrame:
    """For each task, the steps that the rule chose on its splits, and how the rounds of TLWC ended."""

    def values(column: pd.Series) -> str:
        return in_words(f"{value:,.3g}" if value < 1 else f"{value:,.0f}" for value in sorted(set(column)))

    by_task = select(runs, method=FULL).groupby("task", sort=False)
    return pd.DataFrame(
        {
            "τ": by_task["tau"].agg(values),
            "β": by_task["beta"].agg(values),
            "rounds": by_task["last_round"].mean().map("{:,.0f}".format),
            "weights near zero (%)": 100 * by_task["good_near_zero"].mean(),
        }
    )


def table_2_beside(runs: pd.DataFrame, table_2: pd.DataFrame) -> pd.DataFrame:
    """TLWC_sup as it decides, and with Table 2's tau and our shortcut, on the splits that both have."""
    both = table_2.merge(select(runs, method=SUP), on=["task", "seed"], suffixes=("", "_ruled"))
    means = both.groupby("task", sort=False)[["tau_ruled", "accuracy_ruled", "tau", "accuracy"]].mean()
    for column in ("tau_ruled", "tau"):
        means[column] = means[column].map("{:g}".format)
    names = ["τ by the rule", "its accuracy", "Table 2's τ", "its accuracy, with our shortcut"]
    return means.set_axis(names, axis="columns")


def noise_table(runs: pd.DataFrame) -> pd.DataFrame:
    """Accuracy by method and share of mismatched pairs."""
    cells = interval_table(runs, "method", "mismatched")
    return cells.loc[list(design.NOISE_METHODS)].rename(index=label, columns="{:.0%}".format)


def weights_table(runs: pd.DataFrame) -> pd.DataFrame:
    """What the literal loop made of the weights, for each level of noise."""
    rows = select(runs, method=SUP, mismatched=design.WEIGHT_LEVELS)
    table = weight_columns(rows).set_index([rows["mismatched"].map("{:.0%}".format), rows["seed"]])
    return table.sort_index()


def weight_columns(runs: pd.DataFrame) -> pd.DataFrame:
    """How well the weights of each run tell the pairs apart, and what they are worth."""
    columns = {
        "mismatched near zero (%)": 100 * runs["bad_near_zero"],
        "matched near zero (%)": 100 * runs["good_near_zero"],
        "AUROC": runs["auroc"],
        "accuracy (%)": runs["accuracy"],
        "with one uniform weight (%)": runs["uniform_accuracy"],
    }
    return pd.DataFrame(columns)


def gain_over_uniform(runs: pd.DataFrame) -> Effect:
    """The learned weights against one uniform weight of the same mean, averaged over both levels of noise."""
    rows = select(runs, method=SUP, mismatched=design.WEIGHT_LEVELS)
    gains = (rows["accuracy"] - rows["uniform_accuracy"]).groupby(rows["seed"]).mean()
    return over_seeds("Against one uniform weight, the learned weights are worth, in points,", gains, 0, 0)


def about_the_control(runs: pd.DataFrame) -> str:
    """Whether the literal loop gains by telling the pairs apart."""
    gain = gain_over_uniform(runs)
    if gain.low > 0:
        answer = "On COCO the literal loop gains by finding bad pairs, and not only as a stronger ridge."
    elif gain.high < 0:
        answer = "On COCO the literal loop does not gain by finding bad pairs: a stronger ridge does better."
    else:
        answer = "On COCO the literal loop gains no more than a stronger ridge, as far as we can tell."
    return f"**{answer}** {gain}."
