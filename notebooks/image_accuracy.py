# %% [markdown]
# # TLWC Figure 3: from tags to images
#
# Can photographs labelled only through their Flickr tags teach a classifier of image features, and does TLWC
# lead as it does in {cite:t}`he2020tlwc`? The paper describes its images in two ways: by counts of SIFT
# patches, a weak description, and by DeCAF features from a deep network, a strong one. We have the SIFT
# counts for a sample of the NUS-WIDE collection. For the strong case we use another task with ten classes,
# mfeat-pix-fou, which goes from the pixels of handwritten digits to the Fourier coefficients of their
# outlines.
# "{term}`As printed <as printed>`" marks the paper's algorithm, and "our" marks {term}`our variant` of it.

# %% tags=["parameters"]
# Which recorded runs are computed again and checked: none, sample or all.
recompute = "sample"
# NUS-WIDE, mfeat-pix-fou or both. With `original` or `features`, only NUS-WIDE runs.
tasks = "NUS-WIDE,mfeat-pix-fou"
# "all", or some of those in the table below, as the record names them: HHTL, TLWC_sup_printed, TLWC, ...
methods = "all"
# Whole numbers from 0. Each splits the images anew.
seeds = "0,1,2,3,4"
# How many of the seeds the slow methods use: TSL, DMMC, DATN and the printed algorithm.
slow_seeds = 3
# The tasks on which the printed algorithm runs; NUS-WIDE takes minutes a seed. `original` overrides this.
printed_tasks = "NUS-WIDE,mfeat-pix-fou"
# None for our sample, or the folder of your NUS-WIDE download, for the paper's ten classes.
original = None
# None for SIFT, or a file of DeCAF or other image features with one row per photograph.
features = None

# %%
import numpy as np

from hetl_book.figures import say, show, show_source, show_table
from hetl_book.record import listed
from hetl_book.record.ledger import verdicts
from hetl_book.tlwc import tables
from hetl_book.tlwc.accuracy import PRINTED, TABLE_METHODS, fit_and_measure, study_runs
from hetl_book.tlwc.image import CLAIMS, IMAGE_ACCURACY, by_class, class_accuracy
from hetl_book.tlwc.methods import label

# "fetch" brings only the text collections.
download = {"original": None if original == "fetch" else original, "features": features}
names = ["NUS-WIDE"] if any(download.values()) else listed(tasks)
chosen = TABLE_METHODS if methods == "all" else listed(methods)
runs = study_runs(names, chosen, listed(seeds, int), slow_seeds, **download)
affordable = [run for run in runs if run["method"] not in PRINTED or run["task"] in listed(printed_tasks)]
result = IMAGE_ACCURACY.run(
    runs if download["original"] else affordable or runs,
    recompute,
    sample=lambda run: run["seed"] == 0 and run["method"] in ("Target-only", "HHTL", "CCA"),
)

table = result.table
classes = {task: by_class(rows) for task, rows in table.groupby("task", sort=False)}
for task, rows in classes.items():  # every class has about as many scored images
    whole = table[table["task"] == task].groupby(["method", "seed"])["accuracy"].mean()
    np.testing.assert_allclose(rows.groupby(["method", "seed"])["accuracy"].mean(), whole, atol=0.5)

# %%
for task, rows in table.groupby("task", sort=False):
    summary = tables.mean_summary(rows, [*PRINTED, "TLWC", "HHTL", "Target-only-mSDA"])
    say(f"**Mean accuracy on {task}: {summary}.**")
if not download["original"]:
    say("These are stand-ins for the paper's data, so they decide no verdict.")

# %%
figure = tables.accuracy_panels(table)
for axes in figure.axes:
    axes.axvline(10, color="#777777", linestyle="--", linewidth=1)
show(
    figure,
    alt="One panel per task, with each method's accuracy and interval.",
    caption="""
    Mean accuracy and 95% interval over seeds; the dashed line is guessing. The paper draws its result and
    prints no numbers, so there are none to set beside ours.
    """,
)

# %% [markdown]
# ## The experiment
#
# One run splits the images, fits a method with its defaults and scores each class. NUS-WIDE has the paper's
# sizes: 5000 labelled tag lists, 500 pairs, 100 labelled and 1000 scored images. By default **its ten classes
# differ from the paper's**. {doc}`../book/data` says how to supply the paper's classes and DeCAF features,
# and {doc}`sentiment_accuracy` introduces the methods.

# %%
show_source(class_accuracy, fit_and_measure)

# %% [markdown]
# ## Verdicts

# %%
say(verdicts(CLAIMS))
if download["original"]:
    say("The runs above are on the paper's data, so here they count as part of the record.")

# %% [markdown]
# ## The tables

# %%
show_table(
    tables.accuracy_table(table),
    caption="""
    Accuracy in percent, with the half width of its 95% interval over seeds. Rows that are "not fine-tuned"
    leave out the paper's last step, which trains on the labelled images.
    """,
)

# %%
for task, rows in classes.items():
    show_table(
        rows.pivot_table("accuracy", "method", "class", sort=False).rename(index=label),
        caption=f"{task}: the percentage of each class's scored images that are classified correctly.",
        digits=1,
    )

# %% [markdown]
# HHTL and DFHM undo the shrinkage of their ridge maps, which is our addition. Without it they gave most
# photographs the same few classes. We first saw that on NUS-WIDE and then chose the remedy on the development
# tasks ({doc}`../book/paired_baselines`). The paper leaves TSL and DMMC out of its figure as not
# competitive; we keep them in.

# %% tags=["nbval-ignore-output"]
say(tables.cost_summary(table))
result.report()
