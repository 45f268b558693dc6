"""Annif's projects, with every core that it can use."""

from pathlib import Path

from benchmarks.curves.annif_cli import Annif
from benchmarks.curves.corpus import Corpus
from benchmarks.speed.hardware import cores
from benchmarks.speed.plan import Plan

MLLM_RECORDS = 1000
TITLES = {"bonsai": "Bonsai", "ensemble": "Bonsai with MLLM"}


def trained_annif(plan: Plan, corpus: Corpus, reviews: int) -> tuple[Path, str]:
    """Its folder, and the project that tags: the ensemble, unless MLLM could not learn."""

    def build(folder: Path) -> None:
        project = Annif(corpus, folder, cores()).train_ensemble(reviews, MLLM_RECORDS)
        (folder / "project").write_text(project)

    folder = plan.kept(corpus.name, reviews, "annif", build=build)
    return folder, (folder / "project").read_text()
