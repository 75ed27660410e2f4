"""A Sphinx extension for the API reference: what each package exports, and what the pages link to."""

import inspect
import pkgutil
import re
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from docutils import nodes
from sphinx.addnodes import pending_xref
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.ext.autodoc.mock import mock
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective

import hetl

# An object is documented under the first of these that exports it.
_PACKAGES = ["hetl", "hetl.subspace", "hetl.paired", "hetl.io", "hetl.workflows"]
_PACKAGES += ["hetl_book.datasets", "hetl_book.record", "hetl_book.figures"]
_LINK = re.compile(r"\{py:\w+\}`(?:[^`<]*<)?~?(hetl[\w.]*)")


@cache
def _exported() -> list[str]:
    return [f"{package}.{name}" for package in _PACKAGES for name in import_module(package).__all__]


def _object(name: str) -> Any:
    """What a name refers to. An exported function wins over a module of its name, as ``grid`` does."""
    return pkgutil.resolve_name(":".join(name.rsplit(".", 1)) if name in _exported() else name)


@mock(["torch"])  # the book is built without it
def _entry(name: str) -> tuple[str, str] | None:
    """The name under which an object is documented, and the member meant; None if it does not exist."""
    owner, _, member = name.rpartition(".")
    try:
        if owner and inspect.isclass(holder := pkgutil.resolve_name(owner)):
            known = hasattr(holder, member) or member in _attributes(holder)
            return (_entry(owner)[0], member) if known else None  # type: ignore[index]
        item = _object(name)
    except (AttributeError, ImportError, ValueError):
        return None
    if not (inspect.isclass(item) or inspect.isroutine(inspect.unwrap(item))):
        return name, ""
    public = (other for other in _exported() if _object(other) is item)
    return next(public, f"{item.__module__}.{item.__qualname__}"), ""


def _attributes(holder: type) -> list[str]:
    """The names in the Attributes section of a class's docstring."""
    section = re.search(
        r"^Attributes\n-+\n(.*?)(?=^[\w ]+\n-+\n|\Z)", inspect.getdoc(holder) or "", re.M | re.S
    )
    heads = re.findall(r"^\w[\w, ]*", section[1] if section else "", re.M)
    return re.findall(r"\w+", " ".join(heads))


class PackageReference(SphinxDirective):
    """The entries whose code lies in a package, less those of the sub-packages named after it."""

    required_arguments, optional_arguments = 1, 9

    def run(self) -> list[nodes.Node]:
        pages = [path for path in Path(self.env.srcdir).rglob("*") if path.suffix in (".md", ".ipynb")]
        linked = sorted({name for page in pages for name in _LINK.findall(page.read_text(encoding="utf-8"))})
        members: dict[str, list[str]] = {}
        for name, member in filter(None, map(_entry, [*_exported(), *linked])):
            members.setdefault(name, []).append(member)
        sections: dict[str, list[str]] = {"Exported": [], "Linked from the book": []}
        for name in members:
            item = _object(name)
            home = f"{item.__module__ if name.count('.') == 1 and callable(item) else name}."
            inside, *excluded = (home.startswith(f"{package}.") for package in self.arguments)
            if inside and not any(excluded):
                title = "Exported" if name in _exported() else "Linked from the book"
                sections[title].append(_directive(name, item, members[name]))
        parts = [
            f".. rubric:: {title}\n\n" + "\n\n".join(found) for title, found in sections.items() if found
        ]
        return self.parse_text_to_nodes("\n\n".join(parts))


def _directive(name: str, item: Any, members: list[str]) -> str:
    if inspect.isclass(item):
        private = ", ".join({member for member in members if member.startswith("_")})
        options = [":members:", ":inherited-members:", f":exclude-members: {', '.join(_attributes(item))}"]
        return "\n   ".join(
            [f".. autoclass:: {name}", *options, f":private-members: {private}" * bool(private)]
        )
    if inspect.ismodule(item):
        return f".. rubric:: ``{name}``\n\n.. automodule:: {name}\n\n.. currentmodule:: None"
    if inspect.isroutine(inspect.unwrap(item)):
        return f".. autofunction:: {name}"
    return f".. py:data:: {name}" + (
        f"\n   :value: {item!r}" if isinstance(item, tuple | int | float) else ""
    )


class ExportedNames(SphinxDirective):
    """A table of what ``hetl`` exports, each name linked to its entry."""

    def run(self) -> list[nodes.Node]:
        lines = [".. list-table::", ""]
        for name in hetl.__all__:
            summary = " ".join(getattr(hetl, name).__doc__.split("\n\n")[0].split())
            lines += [f"   * - :py:obj:`~hetl.{name}`", f"     - {summary}"]
        return self.parse_text_to_nodes("\n".join(lines))


def _resolve(
    app: Sphinx, environment: BuildEnvironment, node: pending_xref, text: nodes.Element
) -> nodes.Element | None:
    """Link any name of an object to its entry, and fail on a link to a name that does not exist."""
    target = node.get("reftarget", "")
    if node.get("refdomain") != "py" or not re.match(r"hetl(_book)?\.", target):
        return None
    if (entry := _entry(target)) is None:
        logging.getLogger(__name__).warning("%s does not exist", target, location=node)
        return None
    links = (
        environment.domains["py"].resolve_xref(
            environment, node["refdoc"], app.builder, "obj", name, node, text
        )
        for name in (".".join(entry), entry[0])
    )
    return next(filter(None, links), None)


def _skip_foreign(app: Sphinx, what: str, name: str, item: Any, *_: Any) -> bool | None:
    """What a class inherits from scikit-learn is in scikit-learn's manual."""
    module = getattr(getattr(item, "fget", item), "__module__", None) or ""
    return None if module.startswith("hetl") else True


def _keep_fitted_names(app: Sphinx, what: str, name: str, item: Any, options: Any, lines: list[str]) -> None:
    """Give each of a group of attributes an entry; elsewhere ``n_components_`` would read as a link."""
    edited = []
    for line in lines:
        if line.startswith(".. attribute::"):
            edited += line.replace(", ", "\n" + " " * len(".. attribute:: ")).splitlines()
        elif line.lstrip().startswith((">>>", "...")):
            edited.append(line)
        else:
            edited.append(re.sub(r"(`+[^`]*`+)|(?<=[a-z])_(?=[,)\s]|$)", lambda m: m[1] or r"\_", line))
    lines[:] = edited


def setup(app: Sphinx) -> dict[str, Any]:
    app.setup_extension("sphinx.ext.autodoc")
    app.add_directive("package-reference", PackageReference)
    app.add_directive("exported-names", ExportedNames)
    app.connect("missing-reference", _resolve)
    app.connect("autodoc-skip-member", _skip_foreign)
    app.connect("autodoc-process-docstring", _keep_fitted_names, priority=900)  # after napoleon
    return {"parallel_read_safe": True}
