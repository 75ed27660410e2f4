# %% [markdown]
# # TLWC Table 3: cross-language sentiment
#
# We have labelled English product reviews, unlabelled pairs of a review and its translation, and only a
# hundred labelled reviews in French, German or Japanese. How well does each method tell positive from
# negative reviews in that language, and does TLWC beat the baselines, as {cite:t}`he2020tlwc` report?
#
# A task's three letters give the source language (**E**nglish), the target language (**F**rench, **G**erman
# or **J**apanese) and the product (**b**ooks, **D**VDs or **m**usic), so EFB is English to French on books.
# "{term}`As printed <as printed>`" marks the paper's algorithm, and "our" marks {term}`our variant` of it.
# {term}`TLWC_sup` is the paper's name for TLWC without its update of the maps.

# %% tags=["parameters"]
# Which recorded runs are computed again and checked: none, sample or all.
recompute = "sample"
# Any of the paper's nine tasks, and EFB-t5, which is EFB with a weaker translator.
tasks = "EFB,EFD,EFM,EGB,EGD,EGM,EJB,EJD,EJM,EFB-t5"
# "all", or some of those in the table below, as the record names them: HHTL, TLWC_sup_printed, TLWC, ...
methods = "all"
# Whole numbers from 0. Each draws the labelled target reviews.
seeds = "0,1,2,3,4"
# How many of the seeds the slow methods use: TSL, DMMC, DATN and the printed algorithm.
slow_seeds = 3
# The tasks on which TLWC_printed runs. With `original` it runs on all.
printed_tasks = "EFB,EFD,EGB"
# The tasks on which TLWC_sup_printed and Target-only-mSDA run. With `original` they run on all.
sup_tasks = "EFB,EFD,EFM,EGB,EGD,EGM,EJB,EJD,EJM,EFB-t5"
# The tasks on which our TLWC and AgreementTransfer also run with equal weights.
ablation_tasks = "EFB,EFB-t5"
# None, "fetch" to download the paper's pairs for all tasks, or the path of cls-acl10-processed.tar.gz.
original = None

# %%
from hetl_book.figures import say, show, show_source, show_table
from hetl_book.record import listed, published
from hetl_book.record.ledger import verdicts
from hetl_book.record.statistics import document_tests, paired_tests
from hetl_book.tlwc import accuracy as experiment
from hetl_book.tlwc import tables
from hetl_book.tlwc.accuracy import BASELINES, ENCODER, FULL_TASKS, PRINTED, TABLE_METHODS, UNWEIGHTED
from hetl_book.tlwc.methods import label
from hetl_book.tlwc.sentiment import CLAIMS, SENTIMENT_ACCURACY

CONTROLS = {"TLWC": "TLWC_frozen", "AgreementTransfer": UNWEIGHTED}
chosen = [*TABLE_METHODS, ENCODER] if methods == "all" else listed(methods)
only_on = {"TLWC_printed": printed_tasks, "TLWC_sup_printed": sup_tasks, "Target-only-mSDA": sup_tasks}
runs = []
for task in listed(tasks):
    if original:  # which needs no model, and has its own pairs in place of T5's
        names = [name for name in chosen if name != ENCODER and task != "EFB-t5"]
    else:
        names = [name for name in chosen if task in listed(only_on.get(name, task))] or chosen
        names += [CONTROLS[name] for name in CONTROLS if name in chosen and task in listed(ablation_tasks)]
    runs += experiment.study_runs([task], names, listed(seeds, int), slow_seeds, original=original)
SAMPLE = ("HHTL", "TLWC", "AgreementTransfer")
result = SENTIMENT_ACCURACY.run(
    runs, recompute, sample=lambda run: (run["task"], run["seed"]) == ("EFB", 0) and run["method"] in SAMPLE
)

table, paper = result.table, tables.as_printed(published("tlwc-table-3"))
experiment.check_counts(table)
is_full = table["task"].isin(FULL_TASKS) | bool(original)
shown = ~table["method"].isin(CONTROLS.values())
full, stand_ins = table[is_full & shown], table[~is_full & shown]
origins = table.groupby("task", sort=False)["pair_origin"].first()
means = table.pivot_table("accuracy", "task", "method", sort=False)

# %%
if len(full):
    say(f"""
        **Mean accuracy on {", ".join(full["task"].unique())}, where we have the paper's pairs and scored
        reviews: {tables.mean_summary(full, [*PRINTED, "HHTL"], paper)}.**
        """)
    if others := [name for name in ("TLWC", "Target-only-mSDA") if name in set(full["method"])]:
        say(f"For comparison: {tables.mean_summary(full, others)}.")
    show(
        tables.accuracy_panels(full, paper=paper),
        alt="One panel per sentiment task, with each method's accuracy and interval beside the paper's.",
        caption="""
        Mean accuracy and 95% interval over seeds, with a tick at the paper's number. The two Target-only
        rows use no English review at all.
        """,
    )

# %% [markdown]
# ## The experiment
#
# One run loads a task, fits a method with its defaults and scores it on the remaining target reviews.

# %%
show_source(experiment.accuracy, experiment.fit_and_measure)

# %% [markdown]
# ## Verdicts
#
# Only tasks with all of the paper's pairs and its scored reviews decide a verdict. Even these differ from
# the paper in their unlabelled reviews, for which we take reviews of the other two products, and in leaving
# repeated reviews unscored. Our HHTL and DFHM undo the shrinkage of their maps, which is our addition, so
# they may be harder to beat than the paper's.

# %%
say(verdicts(CLAIMS))
if original:
    say("The runs above are on the paper's data, so here they count as part of the record.")

# %% [markdown]
# ## Our Table 3
#
# TSL, DMMC, HHTL, DFHM and DATN are our reconstructions of the paper's baselines
# ({doc}`../book/paired_baselines`). The other rows are not in the paper:
#
# - `Target-only` learns from the labelled target reviews alone.
# - `Target-only-mSDA` does so on the {term}`mSDA` features that TLWC and HHTL use. It shows what can be had
#   **without any transfer**, so a method that falls below it has gained nothing from the English reviews.
# - `CCA` is canonical correlation analysis of the pairs.
# - `Encoder` is logistic regression on the labelled reviews of both languages, embedded by
#   `paraphrase-multilingual-MiniLM-L12-v2`. It reads the first 128 tokens and uses no pairs.
# - {term}`AgreementTransfer` is this project's own method.
#
# The paper's last step fine-tunes the classifier on the labelled target reviews. The rows that are "not
# fine-tuned" show what the transfer achieves before that step. The paper does not say how it fine-tunes. We
# hold the classifier close to its start with a penalty, which we rescaled to the length of the features
# **after** a first scoring of TLWC_sup on EFB had given 82.8%. Our printed algorithm also updates the pair
# weights in its first rounds only, a shortcut that {doc}`tlwc_convergence` compares with the literal loop.
# {doc}`../book/tlwc` gives our reading of its update of the maps.

# %%
CAPTION = "Accuracy in percent, with the half width of its 95% interval. \\* marks a development task."
if len(full):
    show_table(tables.accuracy_table(full), caption=f"**With the paper's pairs.** {CAPTION}")
    if "Target-only-mSDA" in set(full["method"]):
        overall = full.groupby("method", sort=False)["accuracy"].mean()
        if below := [name for name in BASELINES if overall.get(name, 100) < overall["Target-only-mSDA"]]:
            say(f"On average these baselines fall below Target-only-mSDA: {', '.join(below)}.")

# %%
if len(comparable := means.filter(paper.index, axis="index")):
    gaps = tables.beside_paper(comparable.filter(full["task"].unique(), axis="index"), paper)
    show_table(
        gaps.loc[comparable.index].T.rename(index=label).rename_axis("method"),
        caption="**The paper's Table 3.** In brackets, ours minus the paper's, where we have all its pairs.",
    )

# %% [markdown]
# ## Is TLWC's lead significant?
#
# The paper does not name its test. The seeds share their pairs and nearly all of their scored reviews, so a
# test over seeds would leave out the luck of the test set. We therefore record which reviews each run got
# right. For each review we take the difference between two methods, averaged over the seeds that both have,
# and apply a two-sided t-test to those differences. The claim is that every test succeeds, which needs no
# correction for multiple comparisons.

# %%
for method in (*PRINTED, "TLWC"):
    if len(tests := document_tests(full, method, BASELINES)):
        caption = f"The lead of {label(method)} over each baseline, in points."
        show_table(tables.significance_table(tests, "p"), caption=caption)

# %% [markdown]
# ## Tasks whose pairs are stand-ins
#
# The paper has 2000 Google translations for every task. For the tasks below we have less, and they decide no
# verdict. {doc}`../book/data` gives the details, and the one command that fetches the paper's pairs.
#
# - EGB has 800 of the 2000 **published translations**.
# - **T5 translations** are made by `t5-small` from the opening of each English test review.
# - **Mined pairs** join an English and a Japanese review that a multilingual encoder finds similar. They
#   are different reviews and not translations.

# %%
if len(stand_ins):
    cells = tables.accuracy_table(stand_ins)
    cells.loc["pairs"] = origins[stand_ins["task"].unique()].str.split().str[0].to_numpy()
    show_table(cells, caption=f"**With stand-in pairs.** {CAPTION} A dash means that the method was not run.")

# %%
if {"EFB", "EFB-t5"} <= set(means.index):
    both = means.loc[["EFB", "EFB-t5"]].dropna(axis="columns")
    cost = both.T.assign(change=both.loc["EFB-t5"] - both.loc["EFB"])
    say("""
        EFB-t5 has the labelled and scored reviews of EFB, with pairs from T5. Those pairs are also shorter
        and run from English to French, so the change below is the cost of the whole recipe and not of the
        weaker translator alone.
        """)
    show_table(cost.rename(label), caption="Mean accuracy with the published pairs and with T5's.", digits=1)
    for method, control in CONTROLS.items():
        for gain in paired_tests(table[table["task"] == "EFB-t5"], method, [control]).itertuples():
            say(f"""
                On EFB-t5 the weights of {label(method)} add {gain.difference:+z.1f} points to the same method
                with equal weights (`{control}`).
                """)

# %% [markdown]
# ## Rerunning
#
# By default this page repeats one run each of HHTL, our TLWC and AgreementTransfer on EFB;
# {doc}`topic_accuracy` repeats the printed algorithm on a smaller task. With `recompute` set to `all` this
# page also makes the T5 and mined pairs and the embeddings, once, which needs the `models` extra.

# %% tags=["nbval-ignore-output"]
say(tables.cost_summary(table))
result.report()
