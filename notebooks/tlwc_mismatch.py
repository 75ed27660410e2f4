# %% [markdown]
# # TLWC Figure 5: accuracy against mismatched pairs
#
# The paper gives more and more pairs the wrong partner, and finds that TLWC_sup (TLWC without its update of
# the maps) holds its level while earlier methods such as HHTL fall. Does it, and are the learned weights the
# reason? We lack the image features of the paper's figure, so we repeat it on two of the paper's text tasks,
# English to French reviews of books (EFB) and of DVDs (EFD). Handwritten digits, from pixels to Fourier
# coefficients (mfeat-pix-fou), **stand in** for its ten image classes.

# %% tags=["parameters"]
# Which recorded runs are computed again: none, sample or all.
recompute = "sample"
# The tasks of the figure and of the uniform-weight control: any paired tasks, separated by commas.
tasks = "EFB,EFD,mfeat-pix-fou"
# The methods of the figure: any paired methods. A name that ends in _printed is the paper's algorithm.
methods = "Target-only,HHTL,TLWC_sup,TLWC_sup_printed"
# The shares of mismatched pairs, from 0 to 1. The paper's 16 and 32 per class are 0.32 and 0.64.
mismatched = "0,0.32,0.64"
# The splits of the figure and of the control, whose fits are slow: whole numbers from 0.
printed_seeds = "0,1"
# How many of those splits are run on EFB and EFD, where a fit takes half a minute: 1 or more.
text_seeds = 2
# The tasks on which our variant's weights are frozen: any paired tasks.
frozen_tasks = "EFB,mfeat-pix-fou"
# The shares of mismatched pairs in both tables of frozen weights, from 0 to 1.
frozen_mismatched = "0.32,0.64"
# The splits of the table on our variant: whole numbers from 0.
seeds = "0,1,2,3,4"

# %%
import pandas as pd

from hetl_book.figures import say, show, show_source, show_table
from hetl_book.ours.noise_robustness import NOISE_ROBUSTNESS
from hetl_book.record import grid, listed
from hetl_book.record.ledger import verdicts
from hetl_book.record.statistics import interval_table
from hetl_book.tlwc.fits import PAPER_TASKS, SUP, fitted
from hetl_book.tlwc.methods import label
from hetl_book.tlwc.mismatch import CLAIMS, TLWC_MISMATCH, mismatch_panels, worth_of_weights

CONTROLS = {SUP: "learned", f"{SUP}_uniform": "uniform", f"{SUP}_frozen": "all 1"}
OURS = {"TLWC_frozen": "frozen", "TLWC": "learned", "TLWC_true": "true"}
shares, frozen_shares = listed(mismatched, float), listed(frozen_mismatched, float)
splits = [
    {"task": task, "seed": listed(printed_seeds, int)[: text_seeds if task in PAPER_TASKS else None]}
    for task in listed(tasks)
]
curve_runs = [run for split in splits for run in grid(**split, mismatched=shares, method=listed(methods))]
printed_runs = [run for run in curve_runs if "printed" in run["method"]]
control_runs = [run for split in splits for run in grid(**split, mismatched=frozen_shares, method=CONTROLS)]
our_runs = grid(
    task=listed(frozen_tasks), mismatched=frozen_shares, reg=[None, 0.7], seed=listed(seeds, int), method=OURS
)
result = TLWC_MISMATCH.run(
    printed_runs + control_runs + our_runs,
    recompute,
    sample=lambda run: (
        (run["task"], run["seed"], run["mismatched"]) == ("mfeat-pix-fou", 0, 0.32)
        and run["method"] in (f"{SUP}_uniform", *OURS)
    ),
)
table = result.table
# The other curves are part of another page's record, which that page checks.
other_runs = [run for run in curve_runs if run not in printed_runs]
others = [NOISE_ROBUSTNESS.run(other_runs, "none").table] if other_runs else []
curves = pd.DataFrame(curve_runs).merge(pd.concat([*others, table[table["method"].str.contains("printed")]]))
control = pd.DataFrame(control_runs).merge(table).replace({"method": CONTROLS})

# %%
means = curves.pivot_table("accuracy", ["task", "method"], "mismatched", sort=False)
falls = (means[min(shares)] - means[max(shares)]).drop("Target-only", level=1, errors="ignore")
if len(set(shares)) > 1 and len(falls):
    listing = "; ".join(
        f"on {task}, " + ", ".join(f"{label(method)} {fall:z.1f}" for (_, method), fall in part.items())
        for task, part in falls.groupby("task", sort=False)
    )
    say(f"**Points lost between {min(shares):.0%} and {max(shares):.0%} mismatched: {listing}.**")
learned, uniform, ones = control.groupby("method")["accuracy"].mean()[list(CONTROLS.values())]
say(f"""
    Averaged over the control below, the weights that the paper's algorithm learns are worth
    {learned - ones:+z.1f} points over weights of 1. Giving every pair the same, lower weight is worth
    {uniform - ones:+z.1f}.
    """)

# %%
show(
    mismatch_panels(curves),
    alt="Accuracy of each method against the share of mismatched pairs, one panel per task.",
    caption=f"""**Figure 5.** Means over the seeds {printed_seeds} (on EFB and EFD, the first {text_seeds}).
    *As printed* is the paper's algorithm and *our* marks our variant. Target-only uses no pairs.
    {{doc}}`noise_robustness` has more methods and tasks, and {{doc}}`tlwc_weights` a slider over the
    share.""",
)

# %% [markdown]
# ## The experiment

# %%
show_source(fitted, worth_of_weights)

# %% [markdown]
# ## Is it the weights, or only their size?
#
# Giving every pair the weight $c$ in Eq. 4 is the same as raising the ridge penalty from $\lambda$ to
# $\lambda / c^2$, and a stronger ridge protects against noisy pairs without knowing which they are. The
# control therefore freezes all weights at one value, whose square is the mean square of the learned ones. If
# telling pairs apart mattered, the learned weights would beat it.

# %%
by_case = ["task", "mismatched"]
wide = control.pivot_table("accuracy", by_case, "method", sort=False)
untuned = control.pivot_table("untuned_accuracy", by_case, "method", sort=False)
cells = wide.map("{:.1f}".format) + untuned.map(" ({:.1f})".format)
cells["AUROC of the learned"] = control[control["method"] == "learned"].groupby(by_case)["auroc"].mean()
show_table(
    cells,
    caption="""**TLWC_sup as printed** under three kinds of weights: accuracy in percent, and in brackets
    before fine-tuning. AUROC is the chance that a matched pair outweighs a mismatched one, so below 0.5 the
    mismatched pairs are the heavier ones.""",
)

# %% [markdown]
# ## The same question for our variant
#
# These three models differ only in their weights: frozen at 1, learned, or frozen at the truth, with 0 for
# every mismatched pair. The ridge penalty λ is either chosen from the pairs, which is our default and
# already raises it when they are noisy, or fixed at the paper's 0.7.

# %%
ours = table[table["method"].isin(OURS)].replace({"method": OURS})
ours["case"] = [
    f"{task}, {share:.0%}, λ {'0.7' if reg == 0.7 else 'automatic'}"
    for task, share, reg in zip(ours["task"], ours["mismatched"], ours["reg"], strict=True)
]
wide = ours.pivot_table("accuracy", ["case", "seed"], "method", sort=False)
for name in ("learned", "true"):
    wide[f"{name} − frozen"] = wide[name] - wide["frozen"]
show_table(
    interval_table(wide.stack().rename("accuracy").reset_index(), index="case"),
    caption="""**Our variant.** Accuracy in percent, with a 95% interval where there are several seeds. The
    differences are paired by seed.""",
)

# %% [markdown]
# Random mismatches are a mild fault for a ridge map. They shrink it and add noise, but they do not point it
# in a wrong direction. The classifier is trained on rows that went through the same map, and fine-tuning
# repairs some of the rest. That limits what any weights can win, the true ones included.
#
# ## Verdicts

# %%
say(verdicts(CLAIMS))

# %% tags=["nbval-ignore-output"]
result.report()
