"""Turn an executed notebook into a page: code folded, figures for any screen, and how to rerun it."""

import ast
import re
import shlex
from collections.abc import Mapping
from html import escape
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from hetl_book.site.notebooks import default_parameters, parameter_comments

_SWITCH = '<label class="hetl-switch"><input type="checkbox" id="hetl-code"> Show all code</label>'


def as_page(notebook: NotebookNode, name: str) -> NotebookNode:
    """Decorate ``notebook`` in place. A cell tagged ``show-input`` keeps its code open."""
    facts, changed = notebook.metadata.get("hetl", {}), _changed_parameters(notebook)
    defaults = default_parameters(notebook)
    changes = [f"`{key} = {value!r}` in place of `{defaults[key]}`" for key, value in changed.items()]
    notice = f"This page was rerun with {', '.join(changes)}." if changes else facts.get("notice")
    footer = _rerun_section(notebook, name, facts.get("command", ["hetl", "reproduce", name]), changed)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    visible = {
        word for cell in code if "show-input" in _tags(cell) for word in re.findall(r"\w+", cell.source)
    }
    # What is in view must run when it is pasted, so the parameters that it uses are in view too.
    shown = {"show-input", *(("parameters", "injected-parameters") if visible & defaults.keys() else ())}
    for cell in code:
        cell.metadata["tags"] = [] if shown & set(_tags(cell)) else ["folded"]
        for output in cell.outputs:
            _decorate(output)
    title, _, opening = notebook.cells[0].source.partition("\n")
    note = f"```{{note}}\n{notice}\n```" if notice else ""
    notebook.cells[0].source = "\n\n".join([title, _SWITCH, note, opening])
    notebook.cells.append(new_markdown_cell(footer))
    return notebook


def figure_html(alt: str, page: Mapping[str, Any]) -> str:
    """The images of ``page_images``, of which the style sheet shows one, and the chart that replaces them."""
    images = "".join(
        f'<img class="{kind}" alt="{escape(alt)}" width="{image["size"][0]}" height="{image["size"][1]}" '
        f'data-label="{image["label"]}" src="data:image/png;base64,{image["png"]}">'
        for kind in ("narrow", "wide")
        if (image := page.get(kind))
    )
    chart = f' data-chart="{escape(page["chart"])}"' if "chart" in page else ""
    kind = "photographs" if page["photographs"] else "plot"
    return f'<div class="hetl-figure {kind}" tabindex="0"{chart}>{images}</div>'


def _tags(cell: NotebookNode) -> list[str]:
    return cell.metadata.get("tags", [])


def _decorate(output: NotebookNode) -> None:
    metadata = output.get("metadata", {})
    if metadata.get("hetl") == "figure":
        metadata["wide"]["png"] = output.data["image/png"].strip()
        output.update(data={"text/html": figure_html(metadata["image/png"]["alt"], metadata)}, metadata={})
    elif metadata.get("hetl") == "caption":
        output.data["text/markdown"] = f"````{{container}} hetl-caption\n{output.data['text/markdown']}\n````"


def _changed_parameters(notebook: NotebookNode) -> dict[str, Any]:
    injected = {
        ast.unparse(statement.targets[0]): ast.literal_eval(statement.value)
        for cell in notebook.cells
        if "injected-parameters" in _tags(cell)
        for statement in ast.parse(cell.source).body
        if isinstance(statement, ast.Assign) and not isinstance(statement.value, ast.Call)
    }
    defaults = default_parameters(notebook)
    return {name: value for name, value in injected.items() if repr(value) != defaults[name]}


def _rerun_section(notebook: NotebookNode, name: str, command: list[str], changed: Mapping[str, Any]) -> str:
    for parameter, value in changed.items():
        option = ["--recompute"] if parameter == "recompute" else ["-p", parameter]
        command = [*command, *option, str(value)]
    comments = parameter_comments(notebook)
    cells = [(f"`{key}`", f"`{value}`", comments[key]) for key, value in default_parameters(notebook).items()]
    rows = [" | ".join(text.replace("|", r"\|") for text in row) for row in cells]
    return "\n".join(
        [
            f"## Rerun this page\n\n```bash\n{shlex.join(command)}\n```\n",
            "Run this in the folder where you built the book ({doc}`../book/rerunning`), or "
            f"{{download}}`download the notebook <{name}.ipynb>`. Add `-p NAME VALUE` to set a parameter.\n",
            "```{table}\n:class: hetl-parameters\n\n| parameter | default | meaning |\n|---|---|---|",
            *(f"| {row} |" for row in rows),
            "```",
        ]
    )
