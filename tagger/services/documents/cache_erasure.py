"""Takes erased texts out of the encoder's cache, of which each machine has its own."""

from collections.abc import Iterable

from tagger.domain.documents import WORD, Text
from tagger.files import write_whole
from tagger.model.encoder import cache_files
from tagger.services.home import Home
from tagger.storage import options

_COUNT = "erasures"


def forget(home: Home, texts: Iterable[Text]) -> None:
    """Takes texts and their words out of this machine's cache, and notes them for the others."""
    fingerprints, words = set[str](), set[str]()
    for text in texts:
        fingerprints.add(text.fingerprint)
        words.update(map(str.lower, WORD.findall(f"{text.title} {text.body}")))
    cache_files.forget(home.settings.cache, fingerprints, words.__contains__)
    if home.database.is_shared:
        with home.database.write() as connection:
            options.put(connection, _COUNT, count := (options.get(connection, _COUNT) or 0) + 1)
            options.put(connection, f"{_COUNT} {count}", sorted(fingerprints))


def catch_up(home: Home) -> None:
    """Takes what other machines have erased out of this machine's cache.

    They tell no words, so all single words go.
    """
    marker = home.settings.local / _COUNT
    done = int(marker.read_bytes()) if marker.exists() else 0
    with home.database.read() as connection:
        count = options.get(connection, _COUNT) or 0
        lists = [options.get(connection, f"{_COUNT} {n + 1}") for n in range(done, count)]
    if lists:
        cache_files.forget(home.settings.cache, set().union(*lists), lambda name: " " not in name)
        write_whole(marker, str(count).encode())
