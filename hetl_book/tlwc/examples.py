"""The lightest and the heaviest review pairs (He et al., Fig. 7)."""

import numpy as np
from scipy.stats import rankdata

from hetl_book.record import Study
from hetl_book.record.grid import Row
from hetl_book.record.ledger import Claim, not_testable, recorded
from hetl_book.tlwc.fits import fitted, own_weights
from hetl_book.tlwc.methods import label


def extreme_pairs(task: str, method: str, seed: int, n_examples: int = 4) -> list[Row]:
    """Row numbers of the lightest and the heaviest pairs, and of those known to be cut off.

    Rank 1 is the lightest; tied pairs share their mean rank and are listed by row number.
    Repeated pairs, which vouch for each other, are not taken as examples.
    """
    model, data, accuracy = fitted(task, method, seed, 0.0)
    weights = own_weights(model)
    ranks = rankdata(weights)
    P_target = data.bridge.pairs[1]
    signature = P_target @ np.random.default_rng(0).standard_normal(P_target.shape[1])
    _, first, copies = np.unique(signature.round(9), return_index=True, return_counts=True)
    single = np.sort(first[copies == 1])
    groups = {
        "lowest": single[np.argsort(weights[single], kind="stable")[:n_examples]],
        "highest": single[np.argsort(-weights[single], kind="stable")[:n_examples]],
        "cut off": np.array(data.cut_off_pairs),
    }
    summary = {"accuracy": accuracy, "n_pairs": len(weights), "n_at_top": np.sum(weights == weights.max())}
    return [
        summary | {"group": group, "pair": pair, "weight": weights[pair], "rank": ranks[pair]}
        for group, pairs in groups.items()
        for pair in pairs
    ]


TLWC_EXAMPLES = Study("tlwc_examples", extreme_pairs, tolerance={"accuracy": 1.0, "weight": 0.05})


def _cut_off_ranks() -> str:
    rows = recorded("tlwc_examples", group="cut off", task="EFB", method=["TLWC_printed", "TLWC"])
    ranks = rows.groupby("method")["rank"].median()
    cells = " and ".join(f"{rank:.0f} under {label(method)}" for method, rank in ranks.items())
    return (
        f"Of {rows['n_pairs'].iloc[0]:,} pairs, lightest first, the {rows['pair'].nunique()} translations "
        f"known to be cut off have a median rank of {cells}."
    )


CLAIMS = [
    Claim(
        "Fig. 7",
        "The lightest pairs hold more translation mistakes than the heaviest.",
        "It needs the mistakes marked by a reader who does not know the weights.",
        "tlwc_examples",
        not_testable("Nobody has marked the mistakes in these pairs.", _cut_off_ranks),
        variant=label("TLWC_printed"),
        data="EFB",
    )
]
