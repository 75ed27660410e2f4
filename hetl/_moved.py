"""Where released names live, so that programs, pickles and notebooks that use them keep working."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

#: A released module, and the modules in which its names are looked up, in order.
MODULES = {
    "hetl.datasets": "hetl_book.datasets",
    "hetl.datasets.cache": "hetl_book.datasets.cache",
    "hetl.datasets.catalog": "hetl_book.datasets.catalog",
    "hetl.datasets.images": "hetl_book.datasets.images",
    "hetl.datasets.mfeat": "hetl_book.datasets.mfeat",
    "hetl.datasets.mismatch": "hetl_book.datasets.mismatch",
    "hetl.datasets.models": "hetl_book.datasets.pretrained",
    "hetl.datasets.nus_wide": "hetl_book.datasets.nus_wide",
    "hetl.datasets.nusax": "hetl_book.datasets.nusax",
    "hetl.datasets.originals": "",
    "hetl.datasets.originals.files": "hetl_book.datasets.archives",
    "hetl.datasets.originals.nus_wide": "hetl_book.datasets.nus_wide",
    "hetl.datasets.originals.reuters": "hetl_book.datasets.reuters",
    "hetl.datasets.originals.webis": "hetl_book.datasets.webis.original",
    "hetl.datasets.pairs": "hetl_book.datasets.webis.pairs",
    "hetl.datasets.registry": "hetl_book.datasets.registry",
    "hetl.datasets.reuters": "hetl_book.datasets.reuters",
    "hetl.datasets.reviews": "hetl_book.datasets.webis.reviews",
    "hetl.datasets.samples": "hetl_book.datasets.images",
    "hetl.datasets.sentiment": "hetl_book.datasets.webis.sentiment",
    "hetl.datasets.splits": "hetl_book.datasets.splits",
    "hetl.datasets.tasks": "hetl_book.datasets.tasks",
    "hetl.datasets.text": "hetl_book.datasets.text",
    "hetl.datasets.webis": "hetl_book.datasets.webis.tasks",
    "hetl.experiments": "hetl_book.record",
    "hetl.experiments.agreement_marks": "hetl_book.ours._released_marks",
    "hetl.experiments.benchmarks": "hetl_book.ours.speed",
    "hetl.experiments.claims": "",
    "hetl.experiments.claims.ledger": "hetl_book.record.ledger",
    "hetl.experiments.claims.tjm": "hetl_book.claims",
    "hetl.experiments.claims.tjm_table": "hetl_book.claims",
    "hetl.experiments.claims.tlwc": "hetl_book.claims",
    "hetl.experiments.claims.tlwc_tables": "hetl_book.claims",
    "hetl.experiments.grid": "hetl_book.record.grid",
    "hetl.experiments.journal": "hetl_book.record.journal",
    "hetl.experiments.papers": "hetl_book.record.papers",
    "hetl.experiments.protocols": "",
    "hetl.experiments.protocols.conditional_tjm": "hetl_book.ours.conditional_tjm",
    "hetl.experiments.protocols.datasets": "hetl_book.tlwc.datasets hetl_book.tjm.datasets",
    "hetl.experiments.protocols.noise_robustness": "hetl_book.ours.noise_robustness",
    "hetl.experiments.protocols.pair_faults": "hetl_book.ours.pair_faults",
    "hetl.experiments.protocols.paired_accuracy": (
        "hetl_book.tlwc.accuracy hetl_book.tlwc.sentiment hetl_book.tlwc.topic hetl_book.tlwc.image "
        "hetl_book.tlwc.shuffled"
    ),
    "hetl.experiments.protocols.paired_methods": "hetl_book.tlwc.methods",
    "hetl.experiments.protocols.tjm_accuracy": (
        "hetl_book.tjm.accuracy hetl_book.tjm.protocol hetl_book.tjm.sensitivity"
    ),
    "hetl.experiments.protocols.tjm_differences": "hetl_book.tjm.differences",
    "hetl.experiments.protocols.tjm_planted": "hetl_book.tjm.planted hetl_book.tjm.toy",
    "hetl.experiments.protocols.tjm_rounds": (
        "hetl_book.tjm.effectiveness hetl_book.tjm.convergence hetl_book.tjm.runtime"
    ),
    "hetl.experiments.protocols.tjm_selection": "hetl_book.ours.tjm_selection",
    "hetl.experiments.protocols.tlwc_embedding": "hetl_book.tlwc.embedding",
    "hetl.experiments.protocols.tlwc_fits": "hetl_book.tlwc.fits",
    "hetl.experiments.protocols.tlwc_settings": "hetl_book.tlwc.gaps hetl_book.tlwc.sensitivity",
    "hetl.experiments.protocols.tlwc_weights": (
        "hetl_book.tlwc.weights hetl_book.tlwc.mismatch hetl_book.tlwc.examples hetl_book.tlwc.convergence"
    ),
    "hetl.experiments.record": "hetl_book.record.store",
    "hetl.experiments.result": "hetl_book.record.result",
    "hetl.experiments.runner": "hetl_book.record.runner",
    "hetl.experiments.statistics": "hetl_book.record.statistics",
    "hetl.experiments.study": "hetl_book.record.study",
    "hetl.paired.agreement.cues": "hetl.paired.agreement.scores",
    "hetl.paired.agreement.embedding": "hetl.paired.agreement.kernel",
    "hetl.paired.agreement.features": "hetl.paired.agreement.classifier",
    "hetl.paired.agreement.rows": "hetl.paired.agreement.kernel",
    "hetl.paired.agreement.vouching": "hetl.paired.agreement.scores",
    "hetl.paired.completion": "hetl.paired.tsl",
    "hetl.paired.datn_network": "hetl.paired.datn.network",
    "hetl.paired.scaling": "hetl._rows",
    "hetl.paired.softmax": "hetl._softmax",
    "hetl.paired.tlwc_head": "hetl.paired.tlwc.head",
    "hetl.paired.tlwc_maps": "hetl.paired.tlwc.maps",
    "hetl.paired.tlwc_pair_loss": "hetl.paired.tlwc.pair_loss",
    "hetl.paired.tlwc_reference": "hetl.paired.tlwc.reference",
    "hetl.paired.tlwc_rounds": "hetl.paired.tlwc.rounds",
    "hetl.paired.tlwc_torch_head": "hetl.paired.tlwc.torch_head",
    "hetl.plot": "hetl_book.figures",
    "hetl.plot.agreement": "hetl_book.ours.noise_robustness hetl_book.ours.pair_faults",
    "hetl.plot.answers": "hetl.workflows.pictures",
    "hetl.plot.charts": "hetl_book.figures.charts",
    "hetl.plot.display": "hetl_book.figures.display",
    "hetl.plot.paired_study": "hetl_book.tlwc.tables",
    "hetl.plot.samples": "hetl_book.tjm.datasets",
    "hetl.plot.style": "hetl_book.figures.style",
    "hetl.plot.tjm": "hetl_book.tjm.figures hetl_book.tjm.effectiveness hetl_book.tjm.toy",
    "hetl.plot.tlwc": (
        "hetl_book.tlwc.fits hetl_book.tlwc.mismatch hetl_book.tlwc.weights hetl_book.tlwc.embedding "
        "hetl_book.tlwc.sensitivity hetl_book.tlwc.convergence"
    ),
    "hetl.plot.tlwc_diagrams": "hetl_book.tlwc.diagrams",
    "hetl.site": "hetl_book.site",
    "hetl.site.api": "hetl_book.site.api",
    "hetl.site.build": "hetl_book.site.build",
    "hetl.site.execute": "hetl_book.site.execute",
    "hetl.site.extension": "hetl_book.site.extension",
    "hetl.site.notebooks": "hetl_book.site.notebooks hetl.cli.parsing",
    "hetl.site.pages": "hetl_book.site.pages",
    "hetl.site.refresh": "hetl_book.site.refresh",
    "hetl.site.reproduce": "hetl_book.site.reproduce",
    "hetl.subspace.conditional_graph": "hetl.subspace.conditional.space",
    "hetl.subspace.conditional_matching": "hetl.subspace.conditional.rounds",
    "hetl.subspace.conditional_space": "hetl.subspace.conditional.space",
    "hetl.subspace.matching": "hetl.subspace.tjm.rounds",
    "hetl.subspace.rows": "hetl._rows hetl._linalg",
    "hetl.subspace.scatter": "hetl._linalg",
    "hetl.subspace.solvers": "hetl.subspace.tjm.solvers",
    "hetl.subspace.solvers.base": "hetl.subspace.tjm.solvers.base hetl.subspace.tjm.algorithm",
    "hetl.subspace.solvers.choice": "hetl.subspace.tjm.solvers.choice",
    "hetl.subspace.solvers.dense": "hetl.subspace.tjm.solvers.dense",
    "hetl.subspace.solvers.iterative": "hetl.subspace.tjm.solvers.iterative",
    "hetl.subspace.solvers.lowrank": "hetl.subspace.tjm.solvers.lowrank",
    "hetl.subspace.solvers.nystroem": "hetl.subspace.tjm.solvers.nystroem",
    "hetl.subspace.validation": "hetl._validation",
}

#: Names that changed, or that the search of ``MODULES`` would find in the wrong place.
NAMES: dict[str, str] = {
    "hetl.paired.agreement.vouching:Side": "hetl.paired.agreement.scores:Spectrum",
    "hetl.subspace.rows:stack_rows": "hetl.subspace.base:stack_domains",
    "hetl.datasets.sentiment:Side": "hetl_book.datasets.webis.sentiment:Corpus",
    "hetl.experiments.claims.tjm:CLAIMS": "hetl_book.claims:TJM_CLAIMS",
    "hetl.experiments.claims.tjm_table:CLAIMS": "hetl_book.claims:TJM_CLAIMS",
    "hetl.experiments.protocols.tjm_accuracy:HELD_OUT_TASKS": "hetl_book.tjm.protocol:OTHER_TASKS",
    "hetl.experiments.claims.tlwc:CLAIMS": "hetl_book.claims:TLWC_CLAIMS",
    "hetl.experiments.claims.tlwc_tables:CLAIMS": "hetl_book.claims:TLWC_CLAIMS",
}


class _Alias(ModuleType):
    """A released module. It imports a new one only when a name is asked for."""

    def __getattr__(self, name: str) -> Any:
        if renamed := NAMES.get(f"{self.__name__}:{name}"):
            home, new_name = renamed.split(":")
            return getattr(import_module(home), new_name)
        if name.startswith("__") and name != "__all__":
            raise AttributeError(name)
        child = f"{self.__name__}.{name}"
        for home in MODULES[self.__name__].split():
            found = vars(import_module(home))
            if name in found and not (child in MODULES and isinstance(found[name], ModuleType)):
                return found[name]
        if child in MODULES:
            return import_module(child)
        if name == "__all__":
            return [name for name in dir(self) if not name.startswith("_")]
        raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        # Importing the module `experiments.grid` must not hide the function `grid`.
        if not isinstance(value, _Alias):
            super().__setattr__(name, value)

    def __dir__(self) -> list[str]:
        renamed = {key.split(":")[1] for key in NAMES if key.startswith(f"{self.__name__}:")}
        return sorted(renamed.union(*(vars(import_module(home)) for home in MODULES[self.__name__].split())))


class _Importer:
    """The finder and loader of released modules."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in MODULES:
            return None
        is_package = any(other.startswith(f"{name}.") for other in MODULES)
        return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Alias(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """An alias has no code of its own."""

    def get_code(self, name: str) -> CodeType:
        """What ``python -m`` runs."""
        call = f"import runpy; runpy.run_module({MODULES[name]!r}, run_name='__main__', alter_sys=True)"
        return compile(call, name, "exec")


def install() -> None:
    """Answer imports of released modules, ahead of any folder that an upgrade left behind."""
    sys.meta_path.insert(0, _Importer())
