"""The commands for a user's own files. Each checks its outputs, does the work, writes and sums up."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from hetl._methods import PAIRED_METHODS, SAME_FEATURE_METHODS, method_help
from hetl.cli.parsing import named_values

if TYPE_CHECKING:
    from hetl.workflows import Answer

_READING = "Reading the files"

Label = Annotated[str, Option(metavar="COLUMN", help="The column of classes: a name, a number or 'last'.")]
Out = Annotated[Path, Option(metavar="FILE", help="The .csv or .tsv to write: a row for each input row.")]
Report = Annotated[Path | None, Option(metavar="FILE", help="Also write a self-contained HTML report.")]
Seed = Annotated[int, Option(min=0, metavar="N", help="For the folds and the method.")]
Text = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A column of raw text; may be repeated.", rich_help_panel=_READING),
]
Id = Annotated[
    str | None,
    Option(
        metavar="COLUMN", help="Ids: copied to --out; pairs are joined by them.", rich_help_panel=_READING
    ),
]
Ignore = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A column that is no feature; may be repeated.", rich_help_panel=_READING),
]
Keep = Annotated[
    list[str] | None,
    Option(
        metavar="COLUMN", help="A feature that looks like an id; may be repeated.", rich_help_panel=_READING
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="Of files that are not Unicode.", rich_help_panel=_READING)
]
Decimal = Annotated[
    str | None, Option(metavar="MARK", help="'.' or ',', to settle 1,234.", rich_help_panel=_READING)
]
Header = Annotated[
    bool | None,
    Option("--header/--no-header", help="Whether the first row names the columns.", rich_help_panel=_READING),
]


def adapt(
    source: Annotated[list[str], Argument(help="Labelled rows, in one file or several.")],
    target: Annotated[str, Argument(help="Rows to predict, with the same features. Labels only score.")],
    label: Label,
    out: Out,
    method: Annotated[str, Option(metavar="M", help=method_help(SAME_FEATURE_METHODS))] = "CautiousTransfer",
    report: Report = None,
    raw: Annotated[
        bool, Option("--raw", help="Do not standardise the columns: for one shared unit, such as pixels.")
    ] = False,
    seed: Seed = 0,
    text: Text = None,
    id: Id = None,
    ignore: Ignore = None,
    keep: Keep = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    header: Header = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="NAME VALUE", help="A parameter of the method; may be repeated."),
    ] = None,
    probabilities: Annotated[
        bool, Option("--probabilities", help="Add each class's probability to --out.")
    ] = False,
    embedding: Annotated[
        Path | None, Option(metavar="FILE", help="Also write every row's place in the method's embedding.")
    ] = None,
) -> None:
    """Predict TARGET from a labelled SOURCE that has the same features."""
    from hetl import workflows

    sources = [source] if isinstance(source, str) else source
    values = named_values(settings)
    values |= {name: None for name, value in values.items() if str(value).lower() == "none"}
    _deliver(
        lambda: workflows.adapt(
            sources, target, label=label, method=method, settings=values, standardize=not raw,
            probabilities=probabilities, embedding=embedding, seed=seed, progress=True,
            text=text, id=id, ignore=ignore, keep=keep, encoding=encoding, decimal=decimal, header=header,
        ),
        [*sources, target], out, report, {"--embedding": embedding},
    )  # fmt: skip


def weigh(
    source_pairs: Annotated[str, Argument(help="One half of each pair.")],
    target_pairs: Annotated[str, Argument(help="The other half, row by row or joined by --id.")],
    out: Out,
    report: Report = None,
    realign: Annotated[
        bool,
        Option("--realign", help="Text only: first find each line's partner, if lines were lost or added."),
    ] = False,
    clean: Annotated[
        list[Path] | None,
        Option(metavar="OUT...", help="Write the kept rows unchanged: one new name for each input file."),
    ] = None,
    drop: Annotated[
        float | None,
        Option(metavar="SHARE", help="Drop this share, such as 0.1, instead of the weights below 0.5."),
    ] = None,
    to_check: Annotated[Path | None, Option(metavar="FILE", help="Write 100 pairs for you to mark.")] = None,
    checked: Annotated[
        Path | None, Option(metavar="FILE", help="Measure the share of wrong pairs from those marks.")
    ] = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="Text only: also ask a sentence-transformers model, by name or folder."),
    ] = None,
    text: Text = None,
    id: Id = None,
    ignore: Ignore = None,
    keep: Keep = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    header: Header = None,
) -> None:
    """Find the pairs whose halves do not belong together. Needs no labels."""
    from hetl.workflows import weighing

    _deliver(
        lambda: weighing.weigh(
            source_pairs, target_pairs, realign=realign, clean=clean or (), drop=drop, to_check=to_check,
            checked=checked, encoder=encoder, progress=True,
            text=text, id=id, ignore=ignore, keep=keep, encoding=encoding, decimal=decimal, header=header,
        ),
        [source_pairs, target_pairs, checked], out, report,
        {**weighing.clean_outputs(clean or ()), "--to-check": to_check},
    )  # fmt: skip


def transfer(
    source: Annotated[str, Argument(help="Labelled rows.")],
    target: Annotated[
        str, Argument(help="Rows with other features; those with an empty label are predicted.")
    ],
    pairs: Annotated[
        tuple[str, str],
        Option(metavar="SOURCE_PAIRS TARGET_PAIRS", help="The same items as each domain describes them."),
    ],
    label: Label,
    out: Out,
    method: Annotated[str, Option(metavar="M", help=method_help(PAIRED_METHODS))] = "AgreementTransfer",
    report: Report = None,
    seed: Seed = 0,
    text: Text = None,
    id: Id = None,
    ignore: Ignore = None,
    keep: Keep = None,
    encoding: Encoding = None,
    decimal: Decimal = None,
    header: Header = None,
) -> None:
    """Predict TARGET from a labelled SOURCE that has other features, through pairs."""
    from hetl import workflows

    _deliver(
        lambda: workflows.transfer(
            source, target, pairs=pairs, label=label, method=method, seed=seed, progress=True,
            text=text, id=id, ignore=ignore, keep=keep, encoding=encoding, decimal=decimal, header=header,
        ),
        [source, target, *pairs], out, report, {},
    )  # fmt: skip


def samples(folder: Annotated[Path, Argument(help="Where to write them.")] = Path("samples")) -> None:
    """Write small files to try adapt, weigh and transfer on."""
    from hetl.workflows import write_samples

    for path, description in write_samples(folder).items():
        typer.echo(f"{path}: {description}")


def _deliver(
    work: Callable[[], "Answer"],
    inputs: Sequence[str | Path | None],
    out: Path,
    report: Path | None,
    other_outputs: Mapping[str, Path | None],
) -> None:
    from hetl.io.writing import _is_stream, check_outputs

    outputs = {"--out": out, "--report": report, **other_outputs}
    check_outputs(outputs, inputs)
    answer = work()
    answer.save(out, report)
    paths = [path for path in outputs.values() if path is not None]
    written = ", ".join(map(str, paths[:-1])) + f" and {paths[-1]}" if paths[1:] else out
    notes = (f"Note: {note}" for note in answer.notes)
    text = "\n".join([*notes, *answer.summary, f"Wrote {written}."])
    # A terminal that cannot show a label's script must not turn finished work into an error.
    encoding = typer.get_text_stream("stdout").encoding or "utf-8"
    typer.echo(text.encode(encoding, "backslashreplace").decode(encoding), err=any(map(_is_stream, paths)))
