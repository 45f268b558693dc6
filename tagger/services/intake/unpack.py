"""Unpacks what users bring, and tells documents from catalogues."""

import re
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tagger.archives import is_zip, open_zip, package_format, read_member, without_gzip
from tagger.domain.catalogues.contents import CatalogueFormat
from tagger.domain.catalogues.subjects import Subject
from tagger.domain.intake import Refusal
from tagger.domain.progress import Progress, silent
from tagger.errors import InputError, TooLargeError
from tagger.files import CLUTTER, read_file
from tagger.formats.catalogues.annif import read_subjects
from tagger.formats.catalogues.detection import catalogue_format, is_subject_file
from tagger.settings import MAX_UNPACKED_BYTES, MAX_ZIP_MEMBERS, MAX_ZIP_NESTING

# The uploader's JavaScript runs this pattern too, to send such a file with its document.
SUBJECT_FILE = re.compile(r"\.(key|tsv)$", re.IGNORECASE)
_UTF_8_NAME = 0x800


@dataclass(frozen=True)
class File:
    """A file whose content is loaded only when it is needed."""

    name: str  # with its folders, and the ZIP files around it
    load: Callable[[], bytes]


@dataclass(frozen=True)
class Input:
    """One unpacked file, which is either a document or a catalogue."""

    name: str
    content: bytes
    format: CatalogueFormat | None  # None for a document
    subjects: tuple[Subject, ...] = ()  # from a file beside the document

    @property
    def file_name(self) -> str:
        return re.split(r"[\\/]", self.name)[-1]


def files_in(paths: Sequence[Path]) -> list[File]:
    """Lists the files at the paths. Folders stand for the files in them, hidden ones apart."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        inside = [each for each in sorted(path.rglob("*")) if each.is_file()]
        visible = [each for each in inside if _is_visible(each.relative_to(path).parts)]
        if not visible:
            raise InputError(f"The folder {path} holds no files.")
        files += visible
    return [File(str(path), partial(read_file, path)) for path in files]


@contextmanager
def noting_refusal(failures: list[Refusal], name: str) -> Iterator[None]:
    """Lists an `InputError` as the refusal of the named file, so that the others can go on."""
    try:
        yield
    except InputError as error:
        failures.append(Refusal(name, str(error)))


def unpacked(
    files: Sequence[File], failures: list[Refusal], progress: Progress = silent
) -> Iterator[Input]:
    """Yields the documents and catalogues in the files, with archives unpacked.

    It holds one file in memory at a time, with the ZIP files around it.
    """
    return _inputs(files, failures, progress, None, 0)


def is_container(content: bytes) -> bool:
    """Says whether it is a ZIP file of other files, and not an office file or an e-book."""
    return is_zip(content) and not package_format(open_zip(content))


@dataclass
class _Allowance:
    """What a ZIP file, with all those packed inside it, may still unpack to."""

    bytes: int = MAX_UNPACKED_BYTES
    members: int = MAX_ZIP_MEMBERS

    def spend(self, size: int, members: int = 0) -> None:
        self.bytes, self.members = self.bytes - size, self.members - members
        if self.is_spent:
            raise TooLargeError(
                f"With the archives in it, the ZIP file unpacks to more than "
                f"{MAX_UNPACKED_BYTES // 2**30} GB or {MAX_ZIP_MEMBERS:,} files. Split it."
            )

    @property
    def is_spent(self) -> bool:
        return min(self.bytes, self.members) < 0


def _inputs(
    files: Sequence[File],
    failures: list[Refusal],
    progress: Progress,
    outer: _Allowance | None,
    depth: int,
) -> Iterator[Input]:
    companions = _companions(files)
    taken = {companion.name for own in companions.values() for companion in own}
    for number, file in enumerate(files):
        if outer and outer.is_spent:
            return
        if file.name in taken:
            continue
        progress("Reading files", number, len(files))
        with noting_refusal(failures, file.name):
            allowance, packed = outer or _Allowance(), file.load()
            content, name = without_gzip(packed), file.name
            if content is not packed:
                allowance.spend(len(content))
                name = re.sub(r"(?i)\.gz$", "", name)
            if is_container(content):
                members = _members(name, content, allowance, depth)
                yield from _inputs(members, failures, progress, allowance, depth + 1)
            elif own := companions.get(file.name):
                companion = max(own, key=lambda each: each.name.lower().endswith(".tsv"))
                yield Input(name, content, None, read_subjects(companion.load()))
            else:
                yield Input(name, content, catalogue_format(name, content))


def _companions(files: Sequence[File]) -> dict[str, list[File]]:
    """Finds each document's subject files. Annif keeps those of a.txt in a.tsv, a.key or both."""
    documents = {f.name[:-4]: f for f in files if f.name.lower().endswith((".txt", ".pdf"))}
    found: dict[str, list[File]] = {}
    for file in files:
        if SUBJECT_FILE.search(file.name) and (document := documents.get(file.name[:-4])):
            with suppress(InputError):  # it is then listed under its own name
                if is_subject_file(file.name, file.load()):
                    found.setdefault(document.name, []).append(file)
    return found


def _members(name: str, content: bytes, allowance: _Allowance, depth: int) -> list[File]:
    if depth >= MAX_ZIP_NESTING:
        raise TooLargeError(f"ZIP files are nested more than {MAX_ZIP_NESTING} deep. Unpack them.")
    archive = open_zip(content)
    listed = archive.infolist()
    allowance.spend(sum(each.file_size for each in listed), len(listed))
    if listed and all(each.flag_bits & 1 for each in listed if not each.is_dir()):
        read_member(archive, max(listed, key=lambda each: each.flag_bits & 1))  # names the cause
    members = [
        File(f"{name}/{path}", partial(read_member, archive, each))
        for each in listed
        if not (path := _member_path(each)).endswith("/")
        and _is_visible([part for part in path.split("/") if part.strip(".")])
    ]
    if not members:
        raise InputError("It holds no files.")
    return sorted(members, key=lambda file: file.name)


def _member_path(member: zipfile.ZipInfo) -> str:
    path = member.filename
    if not member.flag_bits & _UTF_8_NAME:
        with suppress(UnicodeError):  # macOS and Linux write UTF-8 without saying so
            path = path.encode("cp437").decode()
    return path.replace("\\", "/")


def _is_visible(parts: Sequence[str]) -> bool:
    return not any(map(CLUTTER.match, parts))
