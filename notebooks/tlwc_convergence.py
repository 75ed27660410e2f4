# %% [markdown]
# # TLWC: convergence of the losses and the weights
#
# The paper repeats its rounds until the classifier converges, but gives no number and no curve. Here the
# paper's TLWC_sup (TLWC without its update of the maps) and our variant are followed round by round, with
# a chosen share of the pairs mismatched.

# %% tags=["parameters"]
# Which recorded runs are computed again: none, sample or all.
recompute = "sample"
# Any paired tasks or your own folders, separated by commas.
tasks = "EFB,mfeat-pix-fou"
# The share of mismatched pairs, from 0 to 1.
mismatched = 0.32
# The rounds of our variant, which normally stops after 4: 1 or more.
default_rounds = 10
# The split: a whole number from 0.
seed = 0
# The rounds after which the shortcut is compared with the literal loop on all words: 7 or more.
shortcut_rounds = 1000
# The splits of that comparison: whole numbers from 0.
shortcut_seeds = "0,1,2"

# %%
from hetl.paired.tlwc.rounds import MAX_ROUNDS, PRINTED, converged
from hetl_book.choices import resolve_tasks
from hetl_book.figures import say, show, show_source, show_table
from hetl_book.record import grid, listed
from hetl_book.tlwc import wording
from hetl_book.tlwc.convergence import TLWC_CONVERGENCE, TLWC_SHORTCUT, round_panels, rounds
from hetl_book.tlwc.fits import REDUCED, SUP
from hetl_book.tlwc.methods import label

chosen_tasks = resolve_tasks(tasks, paired=True, extra=REDUCED)
shared = {"task": chosen_tasks, "seed": seed, "mismatched": mismatched}
runs = grid(**shared, method=SUP) + grid(**shared, method="TLWC", n_rounds=default_rounds)
result = TLWC_CONVERGENCE.run(runs, recompute, sample=lambda run: run["task"] == "mfeat-pix-fou")
table = result.table
by_run = table.groupby(["task", "method"], sort=False)
table["relative_pair_loss"] = table["pair_loss"] / by_run["pair_loss"].transform("first")
last = by_run[["round", "mean_weight", "auroc", "accuracy"]].last().astype({"round": int})

LOOPS = {PRINTED.n_weight_steps: "shortcut", 60: "60 steps", MAX_ROUNDS: "literal"}
both = [PRINTED.n_weight_steps, MAX_ROUNDS]
shortcut_runs = grid(
    task="EFD-400-all-words",
    seed=listed(shortcut_seeds, int),
    mismatched=sorted({0, mismatched}),
    n_weight_steps=both,
    n_rounds=shortcut_rounds,
)
shortcut_runs += grid(task="EFD-400", seed=seed, mismatched=mismatched, n_weight_steps=both)
shortcut_runs += grid(task="EFB", seed=seed, mismatched=0.64, n_weight_steps=60)
shortcuts = TLWC_SHORTCUT.run(shortcut_runs, recompute, sample=lambda run: False)
loops = shortcuts.table.assign(loop=shortcuts.table["n_weight_steps"].map(LOOPS))

# %%
last_rounds = last["round"].xs(SUP, level="method")
listing = wording.in_words(f"round {n:,} on {task}" for task, n in last_rounds.items())
say(f"""
    **With {mismatched:.0%} of the pairs mismatched, the curves of TLWC_sup as printed, with our shortcut, end
    at {listing}.** The rounds stop when the source loss has settled or diverges, and after {MAX_ROUNDS:,} at
    the latest.
    """)
say(wording.about_tasks(chosen_tasks, [SUP]))

# %%
losses = {"source_loss": "source loss", "target_loss": "target loss"}
show(
    round_panels(table[table["method"] == SUP], losses),
    alt="The source loss and the target loss by round, for the paper's algorithm.",
    caption="""The losses of the paper's algorithm before fine-tuning: on the mapped source rows (Eq. 6) and
    on the labelled target rows (Eq. 8).""",
)

# %% [markdown]
# ## The experiment
#
# The stopping rule looks at the source loss alone, so no scored row has a part in it.

# %%
show_source(rounds, converged)

# %% [markdown]
# ## The weights
#
# Both variants normalise their steps on the weights, so a small gradient does not stop them. The paper's
# step is larger than the weights themselves, which can make them swing from one round to the next.

# %%
is_held = (table["method"] == SUP) & (table["round"] > PRINTED.n_weight_steps)
panels = {"mean_weight": "mean weight"}
caption = r"The first rounds. The weight is $\epsilon^2$."
if table["auroc"].notna().any():
    panels["auroc"] = "AUROC"
    caption += " AUROC is the chance that a matched pair outweighs a mismatched one."
show(
    round_panels(table[~is_held], panels),
    alt=f"The {wording.in_words(panels.values())} in the first rounds, for each variant.",
    caption=f"{caption} The paper's algorithm is drawn up to the round where our shortcut holds its weights.",
)

# %% [markdown]
# ## Our shortcut against the literal loop
#
# A step on the weights solves a linear system as large as the number of pairs, and the paper takes one in
# every round. We take six, and then hold the weights at the mean of their last two values. The literal loop,
# `n_weight_steps=10_000`, is costly, so this comparison has tasks of its own, whatever `tasks` holds. They
# are English to French DVD reviews cut down to 400 pairs and 800 labelled source reviews. EFD-400-all-words
# keeps all 2,000 words of each language, and both loops run for the same number of rounds. EFD-400 keeps 400
# words, as many as there are pairs, and both run until they stop.

# %%
names = {"untuned_accuracy": "before fine-tuning", "auroc": "AUROC", "mean_weight": "mean weight"}
means = loops.groupby(["task", "mismatched", "loop"], sort=False)[["accuracy", *names]].mean()
gap = means.xs("shortcut", level="loop") - means.xs("literal", level="loop")
listing = "; ".join(
    f"{row['accuracy']:+z.1f} ({row['untuned_accuracy']:+z.1f}) on {task} with {share:.0%} mismatched"
    for (task, share), row in gap.dropna(subset="accuracy").iterrows()
)
say(f"**The shortcut changes the accuracy (in brackets, before fine-tuning) by {listing}.**")
show_table(
    means.rename(columns=names),
    caption=f"""TLWC_sup as printed. Accuracies are in percent. Seeds: {shortcut_seeds} on all words, and
    {seed} otherwise. On the whole of EFB we take 60 steps; {{doc}}`tlwc_mismatch` has that task with the
    shortcut.""",
)

# %% [markdown]
# The two loops can part ways. A weight that reaches zero has no gradient and stays there. Where wrong pairs
# and a large γ make the steps keep overshooting, the literal loop loses pair after pair, while the shortcut
# stops that early. {doc}`tlwc_weights` follows this round by round. The literal loop also amplifies rounding
# errors, so its single runs differ between machines. {doc}`tlwc_full_size` runs both loops to the end on all
# the pairs of EFB.

# %% [markdown]
# ## Our variant

# %%
show(
    round_panels(table[table["method"] == "TLWC"], losses | {"relative_pair_loss": "pair loss / start"}),
    alt="The source loss, the target loss and the pair loss by round, for our variant.",
    caption="""Our variant's losses before fine-tuning; its pair loss is the held-out one. The last round
    chooses the ridge penalty again, so the curves may jump there.""",
)

# %%
show_table(
    last.rename(columns={"mean_weight": "mean weight", "auroc": "AUROC"}).rename(index=label, level="method"),
    caption="Both variants after the last round. Accuracy is in percent, after fine-tuning.",
)

# %% tags=["nbval-ignore-output"]
result.report()

# %% tags=["nbval-ignore-output"]
shortcuts.report()
