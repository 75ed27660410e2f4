"""Options of several values, which typer cannot read by itself."""

from contextlib import suppress
from typing import Any

from typer import BadParameter
from typer.core import TyperCommand

_WORDS = {"true": True, "false": False, "null": None}


class Command(TyperCommand):
    """Respells ``-p NAME VALUE`` as ``-p NAME=VALUE``, and ``--clean A B`` as ``--clean A --clean B``.

    An option's metavar says which kind it is: ``NAME VALUE``, or one that ends in ``...``.
    """

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        metavars = {flag: p.metavar or "" for p in self.params for flag in p.opts if flag.startswith("-")}
        remaining, spelt = list(args), []
        while remaining:
            spelt.append(flag := remaining.pop(0))
            if metavars.get(flag) == "NAME VALUE":
                if len(remaining) < 2 or "=" in remaining[0] or metavars.keys() & remaining[:2]:
                    raise BadParameter(f"{flag} takes a name and a value, as in: {flag} reg 0.1")
                spelt.append(f"{remaining.pop(0)}={remaining.pop(0)}")
            elif metavars.get(flag, "").endswith("...") and remaining[1:] and remaining[1][:1] != "-":
                remaining.insert(1, flag)
            elif " " in metavars.get(flag, "") and metavars.keys() & remaining[:2]:
                raise BadParameter(f"{flag} takes two values: {metavars[flag]}")
        return super().parse_args(ctx, spelt)


def named_values(settings: list[str] | None) -> dict[str, Any]:
    """The values of a ``NAME VALUE`` option, by name."""
    parts = (setting.partition("=") for setting in settings or ())
    return {name: parse_value(value) for name, _, value in parts}


def parse_value(text: str) -> Any:
    """A boolean, None or a number where ``text`` spells one. "none" stays text: `recompute` takes it."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text)
    return None if text == "None" else _WORDS.get(text.lower(), text)
