"""The languages that scans are read in, and the scans that are held for another."""

from collections.abc import Sequence
from dataclasses import dataclass

from tagger.domain.accounts import User
from tagger.errors import InputError
from tagger.extraction.ocr import languages as ocr_languages
from tagger.extraction.ocr.languages import LANGUAGES, Language
from tagger.extraction.ocr.languages import install_command as install_command
from tagger.services.home import Home
from tagger.storage import options
from tagger.storage.documents import documents, scans, unread_files

_CHOSEN, _LAST_IN_USE = "ocr_languages", "ocr_languages_last_in_use"


@dataclass(frozen=True)
class Installed:
    code: str
    name: str
    in_use: bool


def chosen_languages(home: Home) -> tuple[str, ...]:
    """Returns the chosen OCR languages. It is empty unless the admin has narrowed them."""
    with home.database.read() as connection:
        return tuple(options.get(connection, _CHOSEN) or ())


def languages_in_use(home: Home) -> tuple[str, ...]:
    return ocr_languages.in_use(chosen_languages(home))


def installed_languages(home: Home) -> list[Installed]:
    used = languages_in_use(home)
    found = map(ocr_languages.language, ocr_languages.installed())
    return [Installed(each.code, each.name, each.code in used) for each in found]


def other_languages() -> list[Language]:
    """Lists the OCR languages that are not installed."""
    installed = ocr_languages.installed()
    return [each for each in LANGUAGES.values() if each.code not in installed]


def choose_languages(home: Home, actor: User, typed: Sequence[str]) -> int:
    """Chooses the OCR languages, and counts the held scans that are read again.

    An empty choice means all, also those installed later.
    """
    actor.require_admin()
    codes = list(dict.fromkeys(map(_installed_code, typed)))
    with home.database.write() as connection:
        options.put(connection, _CHOSEN, codes or None)
    return release_held_scans(home)


def _installed_code(typed: str) -> str:
    installed, word = ocr_languages.installed(), typed.casefold().replace("-", "_")
    for each in (*map(ocr_languages.language, installed), *LANGUAGES.values()):
        if word in (each.code.casefold(), each.iso, each.name.casefold()):
            if each.code in installed:
                return each.code
            raise InputError(f"{each.name} is not installed. Run `{install_command([each.code])}`.")
    raise InputError(f"{typed!r} is no language for OCR. Installed: {', '.join(installed)}.")


def release_held_scans(home: Home) -> int:
    """Hands the held scans back to the worker if the languages have changed, and counts them."""
    used = list(languages_in_use(home))
    with home.database.read() as connection:
        if options.get(connection, _LAST_IN_USE) == used:
            return 0
    with home.database.write() as connection:
        options.put(connection, _LAST_IN_USE, used)
        return scans.release(connection)


def held_scans(home: Home, limit: int) -> list[documents.Document]:
    with home.database.read() as connection:
        return scans.held(connection, limit)


def long_scans(home: Home, limit: int) -> list[documents.Document]:
    """Lists the scans that the worker reads apart from other files."""
    with home.database.read() as connection:
        return unread_files.oldest(connection, limit, long=True)
