"""Derived arrays, kept in the process and on disk."""

import warnings
from collections.abc import Callable, Hashable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

import joblib

from hetl._files import atomic_write, cache_dir
from hetl_book.datasets.registry import data_dir

Arrays = dict[str, Any]
P = ParamSpec("P")
T = TypeVar("T")


def memoised(function: Callable[P, T]) -> Callable[P, T]:
    """Remember a function's results for as long as the data and cache folders stay the same."""

    @lru_cache(maxsize=32)
    def remembered(_folders: Hashable, /, *args: Any, **kwargs: Any) -> T:
        return function(*args, **kwargs)

    @wraps(function)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> T:
        return remembered((data_dir(), cache_dir()), *args, **kwargs)  # type: ignore[arg-type]

    return wrapper


def cached_arrays(kind: str, recipe: object, build: Callable[[], Arrays]) -> Arrays:
    """Return named arrays or CSR matrices from the disk cache, building them if need be.

    Parameters
    ----------
    kind : str
        Subfolder of the cache.
    recipe : object
        Everything that decides the result. Its hash names the entry.
    build : callable
        Makes the arrays. An entry appears whole or not at all, and a damaged one is built again.
    """
    # Not joblib.Memory, which prints a traceback for a damaged entry and drops all when a function is edited.
    path = cache_dir() / kind / f"{joblib.hash(recipe)}.z"
    try:
        return joblib.load(path)
    except Exception:  # unpickling a damaged file can raise anything
        arrays = build()
    try:
        with atomic_write(path) as temporary:
            joblib.dump(arrays, temporary, compress=("zlib", 1))  # zlib's checksum reveals a changed byte
    except OSError as error:
        warnings.warn(f"Cannot write the cache; set HETL_CACHE ({error}).", stacklevel=2)
    return arrays
