# %% [markdown]
# # TLWC: the literal loop at full size
#
# The paper steps the weights of its pairs in every round. At 2,000 pairs this {term}`literal loop` takes
# hours for one fit, so on tasks of that size the other pages use our shortcut, which holds the weights after
# six steps. Here both loops run until they converge, on the paper's own pairs, to measure what the shortcut
# changes. The method is TLWC_sup with the settings of the paper's Table 2. {doc}`tlwc_convergence` makes the
# same comparison on tasks that are small enough to rerun in minutes.

# %% tags=["parameters"]
# Which recorded runs are computed again: none or all. A literal run takes hours, so sample repeats none.
recompute = "sample"

# %%
from hetl_book.figures import say, show_source, show_table
from hetl_book.record import grid
from hetl_book.record.ledger import recorded
from hetl_book.tlwc import wording
from hetl_book.tlwc.fits import SUP
from hetl_book.tlwc.full_size import TLWC_FULL_SIZE, accuracy_table, by_loop, full_size
from hetl_book.tlwc.replication.report import weight_columns

TASK = "EFB"
MISMATCHED = 0.32
runs = grid(task=TASK, seed=0, mismatched=(0.0, MISMATCHED), literal=(True, False))
result = TLWC_FULL_SIZE.run(runs, recompute, sample=lambda run: False)
table = by_loop(result.table)

# %%
gap = table["accuracy"].xs("our shortcut", level="loop") - table["accuracy"].xs("literal", level="loop")
listing = wording.in_words(f"{points:+z.1f} points with {share} mismatched" for share, points in gap.items())
splits = recorded("sentiment_accuracy", "accuracy", task=TASK, method=SUP)["accuracy"]
say(f"""
    **On {TASK}, our shortcut changes the accuracy of the literal loop by {listing}.** That is one split. For
    scale, the {len(splits)} splits of {{doc}}`Table 3 <sentiment_accuracy>` give the shortcut between
    {splits.min():.1f}% and {splits.max():.1f}% on the clean pairs.
    """)
say(wording.about_tasks([TASK]))

# %%
show_table(
    accuracy_table(table),
    caption="""TLWC_sup as printed, on one split. The rounds end when the source loss has settled. The minutes
    are processor time, summed over the cores.""",
    digits=1,
)

# %% [markdown]
# ## The weights
#
# The paper says that the weights of bad pairs go to zero, and that this protects the accuracy. But lowering
# all weights alike is the same as raising the ridge penalty, which also protects against bad pairs. The
# control therefore fits again with every weight frozen at one value, whose square is the mean square of those
# that the loop ended with.

# %%
literal = result.table.query("literal and mismatched == @MISMATCHED").iloc[0]
say(f"""
    **With {MISMATCHED:.0%} mismatched, the literal loop ends with {literal["bad_near_zero"]:.0%} of the
    mismatched pairs near zero, and {literal["good_near_zero"]:.0%} of the matched ones. It scores
    {literal["accuracy"]:.1f}%, and one uniform weight scores {literal["uniform_accuracy"]:.1f}%.**
    """)
show_table(
    weight_columns(table),
    caption="""The weights after the last round. *Near zero* is below 0.1. AUROC is the chance that a matched
    pair outweighs a mismatched one, so 0.5 is guessing.""",
)

# %% [markdown]
# One split cannot establish a gain of a point or less. The weights also swing from one round to the next,
# and the literal loop amplifies rounding errors, so another machine ends with other weights.
# {ref}`The replication <replication-control>` has the same control on COCO, over three splits.
#
# ## The experiment

# %%
show_source(full_size)

# %% tags=["nbval-ignore-output"]
result.report()
