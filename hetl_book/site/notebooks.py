"""Find and parameterize the book's notebooks."""

import ast
import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode

from hetl._files import atomic_write, project_root


def notebook_path(name: str) -> Path:
    """The stored, executed notebook ``name``."""
    return project_root() / "notebooks" / f"{name}.ipynb"


def choose_notebooks(requested: Sequence[str] = ()) -> list[str]:
    """The requested notebooks, by name or path, or all of them."""
    known = sorted(path.stem for path in (project_root() / "notebooks").glob("*.ipynb"))
    names = [Path(name).stem for name in requested]
    for name in names:
        if name not in known:
            raise ValueError(f"There is no notebook {name!r}. {_suggestion(name, known)}")
    return [name for name in known if name in names or not names]


def default_parameters(notebook: NotebookNode) -> dict[str, str]:
    """The names that the ``parameters`` cell assigns, each with the source of its value."""
    return {
        target.id: ast.unparse(statement.value)
        for statement in ast.parse(_parameters_cell(notebook)).body
        if isinstance(statement, ast.Assign | ast.AnnAssign) and statement.value is not None
        for target in (statement.targets if isinstance(statement, ast.Assign) else [statement.target])
        if isinstance(target, ast.Name)
    }


def parameter_comments(notebook: NotebookNode) -> dict[str, str]:
    """For each parameter, the comment lines above it as one line."""
    above = re.findall(r"^((?:#.*\n)*)(\w+)", _parameters_cell(notebook), re.MULTILINE)
    return {name: " ".join(line.lstrip("# ") for line in comment.splitlines()) for comment, name in above}


def _parameters_cell(notebook: NotebookNode) -> str:
    """The source of the first cell with the tag, which is the one that papermill reads."""
    return next((cell.source for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ())), "")


def assign_parameters(names: Sequence[str], parameters: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Give each notebook the parameters that it has; refuse one that none of them has."""
    accepted = {name: default_parameters(read_notebook(notebook_path(name))) for name in names}
    known = sorted(set().union(*accepted.values()))
    for parameter in parameters:
        if parameter not in known:
            which = f"The notebook {names[0]} has no" if len(names) == 1 else "No chosen notebook has a"
            raise ValueError(f"{which} parameter {parameter!r}. {_suggestion(parameter, known)}")
    return {name: {key: parameters[key] for key in parameters if key in accepted[name]} for name in names}


def read_notebook(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def write_notebook(notebook: NotebookNode, path: Path) -> None:
    with atomic_write(path) as temporary:
        nbformat.write(notebook, temporary)


def _suggestion(name: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(name, list(known), n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
