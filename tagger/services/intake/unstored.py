"""Reads files as records and stores nothing: to print them, to tag them, or to measure on them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tagger.domain.catalogues.contents import Catalogue, CatalogueFormat, Roles
from tagger.domain.documents import Extraction, Record
from tagger.domain.intake import IntakeReport
from tagger.domain.progress import Progress, if_slow, silent
from tagger.errors import InputError
from tagger.extraction.parser import Parser
from tagger.formats.catalogues.reading import read_catalogue
from tagger.isolation.overlap import overlapped
from tagger.services.intake.unpack import Input, files_in, noting_refusal, unpacked

Found = Catalogue | Extraction | InputError


def records_in(
    paths: Sequence[Path],
    report: IntakeReport,
    roles: Roles | None = None,
    languages: tuple[str, ...] = (),
    progress: Progress = silent,
) -> Iterator[tuple[Input, Record]]:
    """Reads the files as records, each with its input. A document's id is its path.

    `languages` are those for OCR. Reading starts with this call, and goes on in other processes
    while the caller is busy.
    """
    parser = Parser()

    def catalogue(given: Input, format_: CatalogueFormat) -> Catalogue | InputError:
        try:
            return read_catalogue(format_, given.file_name, given.content, roles, if_slow(progress))
        except InputError as error:
            return error

    def read(group: list[Input]) -> list[Found]:
        contents = [given.content for given in group if not given.format]
        texts = iter(parser.extract_each(contents, languages, if_slow(progress)))
        return [catalogue(each, each.format) if each.format else next(texts) for each in group]

    inputs = unpacked(files_in(paths), report.failures, progress)
    return _records(overlapped(read, inputs, lambda given: len(given.content)), report)


def _records(
    read: Iterable[tuple[Input, Found]], report: IntakeReport
) -> Iterator[tuple[Input, Record]]:
    for given, found in read:
        place = replace(given, content=b"")
        with noting_refusal(report.failures, given.name):
            if isinstance(found, InputError):
                raise found
            if isinstance(found, Extraction):
                report.notes += [f"{given.name}: {found.warning}"] * bool(found.warning)
                yield place, Record(given.name, found.text, subjects=given.subjects)
                continue
            if found.obstacle:
                raise InputError(found.obstacle)
            report.refuse(given.name, *found.problems)
            yield from ((place, record) for record in found.records)


def named_records(
    paths: Sequence[Path],
    report: IntakeReport,
    roles: Roles,
    languages: tuple[str, ...],
    progress: Progress = silent,
) -> list[Record]:
    """Reads the files as records, and names each document after its file.

    If two files share a name, documents go by their paths.
    """
    found = list(records_in(paths, report, roles, languages, progress))
    names = {given.name: given.file_name for given, _ in found}
    ambiguous = len(set(names.values())) < len(names)
    return [
        record if given.format or ambiguous else replace(record, id=given.file_name)
        for given, record in found
    ]


def all_records(paths: Sequence[Path]) -> list[Record]:
    """Reads the files as records, and refuses them all if one is bad.

    A score on the rest would pass for one on the whole.
    """
    report = IntakeReport()
    records = [record for _, record in records_in(paths, report)]
    if report.failures:
        raise InputError(str(report.failures[0]))
    return records
