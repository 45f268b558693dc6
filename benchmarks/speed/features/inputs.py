"""What each interface is given, in one of two sizes."""

from dataclasses import dataclass
from pathlib import Path

import click

from benchmarks.curves.corpus import Corpus
from benchmarks.generated import Collection
from benchmarks.speed.features import catalogues, documents
from benchmarks.speed.homes import Site, trained_home
from benchmarks.speed.plan import Plan
from benchmarks.speed.unseen import Unseen
from tagger.domain.training.runs import Method
from tagger.services.library.status_counts import count_documents
from tagger.services.taxonomy.taxonomies import find_taxonomy

TAXONOMY = "generated.tsv"
PAGES_A_SCANNED_PAGE = 25

Files = dict[str, bytes]  # by name


@dataclass(frozen=True)
class Size:
    concepts: int
    records: int
    files: int
    pages: int
    reviews: int

    @property
    def scanned_pages(self) -> int:
        return max(1, self.pages // PAGES_A_SCANNED_PAGE)

    def __str__(self) -> str:
        return (
            f"a taxonomy of {self.concepts:,} concepts, four catalogues of {self.records:,} "
            f"records, {self.files:,} text files, a document of {self.pages:,} pages, a scan of "
            f"{self.scanned_pages}, and a model of {self.reviews:,} reviews"
        )


class Inputs:
    """The taxonomy and the catalogues are generated. The texts and the model are the corpus's."""

    def __init__(self, plan: Plan, corpus: Corpus, unseen: Unseen, size: Size) -> None:
        self.plan, self.corpus, self.size = plan, corpus, size
        collection = Collection(size.concepts)
        self.taxonomy: Files = {TAXONOMY: collection.taxonomy()}
        self.catalogues = catalogues.in_each_format(collection, size.records)
        self.common_word = collection.words.items[0]
        self.concept_name = collection.label(collection.subjects.items[0])
        self.files = text_files(unseen, size.files)
        words = unseen.words(size.pages * documents.WORDS_A_PAGE)
        self.documents = documents.in_each_format(words)
        self.pdf: Files = {"text.pdf": self.documents["text.pdf"]}
        scanned = words[: size.scanned_pages * documents.WORDS_A_PAGE]
        self.documents["scan.pdf"] = documents.scan(scanned)

    def empty_home(self) -> Site:
        return Site.new(self.plan.new_folder(), self.plan.encoder)

    def trained_home(self) -> Site:
        return trained_home(self.plan, self.corpus, self.size.reviews, Method.HPTD, "cpu")

    def saved(self, files: Files) -> Path:
        """A new folder that holds them."""
        folder = self.plan.new_folder()
        for name, content in files.items():
            (folder / name).write_bytes(content)
        return folder

    def check_catalogues_are_in(self, site: Site) -> None:
        """A refused record costs little time, which must not pass for speed."""
        with site.opened() as home:
            reviewed = count_documents(home, find_taxonomy(home)).reviewed
        # A subject that two concepts happen to be called is rightly left unmatched.
        if reviewed < 0.99 * (given := len(self.catalogues) * self.size.records):
            raise click.ClickException(f"Only {reviewed:,} of {given:,} records became reviews.")


def text_files(unseen: Unseen, count: int) -> Files:
    return {f"{number}.txt": text.encode() for number, text in enumerate(unseen.texts(count))}
