"""Build the site from executed notebooks; ``python -m hetl_book.site.build`` takes the stored ones."""

import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from nbformat import NotebookNode

import hetl
from hetl._files import project_root
from hetl_book.site.folder import OutputFolder
from hetl_book.site.notebooks import choose_notebooks, notebook_path, read_notebook, write_notebook

# What `jupyter-book build` calls; the command has no option for the number of processes.
_JUPYTER_BOOK = """
import sys, joblib, jupyter_book.sphinx
source, html = sys.argv[1:]
sys.exit(bool(jupyter_book.sphinx.build_sphinx(
    source, html, noconfig=True, path_config=f"{source}/_config.yml",
    confoverrides={"external_toc_path": f"{source}/_toc.yml", "latex_individualpages": False},
    quiet=True, warningiserror=True, keep_going=True, jobs=min(joblib.cpu_count(), 4),
)))
"""


class BuildError(RuntimeError):
    """jupyter-book gave a warning or an error."""


def build_site(notebooks: Mapping[str, NotebookNode], workspace: Path) -> Path:
    """Build in ``workspace``, with warnings as errors, and return the folder of the site."""
    source, html = workspace / "source", workspace / "html"
    installed = Path(hetl.__file__).parents[1]
    _copy(project_root(), ["book/**/*", "_config.yml", "_toc.yml"], source)
    _copy(installed, ["hetl/**/*.py", "hetl_book/**/*.py"], source)  # for the chapters' literalinclude
    for name, notebook in notebooks.items():
        write_notebook(notebook, source / "notebooks" / f"{name}.ipynb")
    command = [sys.executable, "-c", _JUPYTER_BOOK, str(source), str(html)]
    build = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "NO_COLOR": "1"})
    if build.returncode:
        raise BuildError(f"The book did not build:\n{build.stderr[-8000:] or build.stdout[-8000:]}")
    return html


def _copy(root: Path, patterns: list[str], folder: Path) -> None:
    """File by file: an installed copy may be read-only, and copytree keeps that."""
    for file in (path for pattern in patterns for path in root.glob(pattern) if path.is_file()):
        copy = folder / file.relative_to(root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


if __name__ == "__main__":
    folder = OutputFolder(Path("_build").resolve())
    with folder.held(print):
        stored = {name: read_notebook(notebook_path(name)) for name in choose_notebooks()}
        folder.mirror(build_site(stored, folder.work), "html")
    print(f"The site is at {folder.root / 'html' / 'index.html'}")
