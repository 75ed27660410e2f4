# %% [markdown]
# # TJM Table 3 and Figure 3: accuracy on 16 tasks
#
# Does Transfer Joint Matching ({term}`TJM`) beat its baselines by the margin that {cite:t}`long2014tjm`
# print? In each task a classifier learns from one labelled image collection, the source, and is scored on
# another, the target. The baselines are the nearest neighbour on the unchanged features ({term}`NN`),
# principal components ({term}`PCA`), and three earlier ways to transfer: {term}`FSSL`, {term}`TCA` and
# {term}`GFK`.

# %% tags=["parameters"]
# Which recorded runs to compute again and check: "none", "sample" or "all".
recompute = "sample"
# Tasks, named source first and separated by commas, such as "A-W,C-A"; or "all" for the paper's 16.
tasks = "all"
# Any of NN, PCA, FSSL, TCA, GFK and TJM; also JDA and ConditionalTJM, which run at their defaults.
methods = "NN,PCA,FSSL,TCA,GFK,TJM"
# The number of features that FSSL, TCA, GFK and TJM learn, k: a whole number from 1.
n_components = 20
# The weight of the regulariser in TCA and TJM, λ: a number above 0.
reg = 1.0
# The number of TJM's rounds, T: a whole number from 1.
max_iter = 10
# The kernel of TCA and TJM: "linear", "rbf" or "poly".
kernel = "linear"
# The number of components that PCA keeps: a whole number from 1.
pca_components = 100

# %%
import pandas as pd

from hetl_book.figures import say, show, show_source, show_table
from hetl_book.record import listed
from hetl_book.record.ledger import verdicts
from hetl_book.tjm.accuracy import CLAIMS, PAPER, TJM_ACCURACY, accuracy, table_3_runs
from hetl_book.tjm.figures import task_bars
from hetl_book.tjm.protocol import by_task, make_model, target_accuracy, task_key, task_list, with_mean

runs = table_3_runs(task_list(tasks), listed(methods), n_components, reg, max_iter, kernel, pca_components)
result = TJM_ACCURACY.run(runs, recompute)
ours = by_task(result.table)
paper = PAPER.loc[ours.index, ours.columns.intersection(PAPER.columns, sort=False)]
equal = ((ours[paper.columns] - paper).abs() <= 0.01).sum()

# %%
means, printed = ours.mean(), paper.mean().round(2)  # the paper takes its lead from rounded means
best, rivals = means.idxmax(), printed.index.drop("TJM", errors="ignore")
answer = f"**{best} has the highest mean accuracy, {means[best]:.2f}%"
answer += f" (paper: {printed[best]:.2f}%)." if best in printed else "."
if "TJM" in means and len(rivals):
    answer += (
        f" TJM's lead over the best baseline is {means['TJM'] - means[rivals].max():.2f} points here, and"
        f" {printed['TJM'] - printed[rivals].max():.2f} in the paper."
    )
    rival = means[rivals].idxmax()
    answer += f"** That baseline, {rival}, has {means[rival]:.2f}% here and {printed[rival]:.2f}% there."
else:
    answer += "**"
if "TJM" in equal:
    answer += f" TJM's accuracy equals the paper's on {equal['TJM']} of the {len(ours)} tasks."
say(answer)

# %%
show(
    task_bars(result.table, paper),
    alt="Bars of each method's accuracy on each task, with the paper's values as ticks.",
    caption=f"""**Figure 3.** Our accuracy (bars) and the paper's (ticks). {task_key(ours.index)}
    Nothing here is random, so there are no intervals.""",
)

# %% [markdown]
# ## The experiment
#
# Each method learns features from both domains, without the target's labels. A target image then takes the
# class of its nearest source image.

# %%
show_source(accuracy, make_model, target_accuracy)

# %% [markdown]
# ## The tables

# %%
summary = pd.DataFrame({"mean, ours": means, "mean, paper": printed}, index=means.index)
summary["cells equal to the paper's"] = equal.map(lambda count: f"{count} of {len(ours)}")
show_table(summary, caption="Mean accuracy (%), and how many cells lie within 0.01 of the paper's.")

# %%
show_table(with_mean(ours), caption="**Table 3, ours.** Accuracy (%) on the whole target.")

# %%
if len(paper.columns):
    show_table(with_mean(paper), caption="**Table 3, as the paper prints it.**")
    show_table(with_mean(ours[paper.columns] - paper), caption="**Ours minus the paper's**, in points.")

# %% [markdown]
# ## How to read this
#
# **The paper chose its settings on the scored images.** It searched $k$ and $\lambda$ for the best mean
# accuracy on these targets (its Sec. 4.3), and our defaults are the result. The accuracies are therefore
# hopeful as a forecast for new data. {doc}`tjm_selection` chooses without target labels.
#
# **Why the lead is smaller here.** We give each method one setting for all tasks. Several published cells
# of GFK, and of TCA and TJM on the digits and on MSRC and VOC, come out only with another setting for that
# task. One setting suits GFK better than its published column does. {doc}`tjm_differences` lists those
# settings, and the five steps in which the protocol behind the table differs from the paper's text.
#
# **Our FSSL is a reading of the paper**, which does not say what graph it used. Ours joins each image to its
# nearest neighbours in either domain, and was chosen on the tasks C-A, A-W, USPS-MNIST and MSRC-VOC.
#
# **The paper's TCA cell for VOC-MSRC** equals its TJM cell in the row above, and may be a slip in copying.

# %% [markdown]
# ## Verdicts

# %%
say(verdicts(CLAIMS))

# %% tags=["nbval-ignore-output"]
result.report()
