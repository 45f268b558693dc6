"""Finds a text's near copies among the stored documents, with a bounded amount of work.

A document is filed under a few of its sketch's smallest hashes, two of which a near copy is almost
sure to share. A hash that many documents are filed under is boilerplate, and the next one is used
instead.
"""

import struct
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import batched, chain

import sqlalchemy as sa

from tagger.domain.copies import NEAR_COPY, Sketch, resemblance, sketch
from tagger.domain.documents import Text
from tagger.storage.schema.documents import documents, sketch_keys, sketches, texts
from tagger.storage.sql.key_lists import GIVEN_KEYS, among, key_table, numbers

KEYS = 8  # hashes that a document is filed under
CROWD = 8  # documents under a hash that make it boilerplate
MOST_READ = 32  # documents under a hash; a text that is all boilerplate has to join a crowd
HASHES_AT_ONCE = 16
MISSING_AT_ONCE = 100

_WANTED = numbers(key_table(GIVEN_KEYS))
_UNDER = sa.select(sketch_keys.c.document_pk).where(sketch_keys.c.hash == _WANTED)
_UNDER = _UNDER.correlate_except(sketch_keys)
_OLDEST = _UNDER.order_by(sketch_keys.c.document_pk).limit(MOST_READ).subquery()
_JOINED = sa.select(sa.func.aggregate_strings(sa.cast(_OLDEST.c.document_pk, sa.Text), ","))
_FILED_UNDER = sa.select(_WANTED, _JOINED.scalar_subquery()).where(_UNDER.exists())
_SKETCHES = sketches.select().where(among(sketches.c.document_pk, GIVEN_KEYS))


def _pack(hashes: Sketch) -> bytes:
    return struct.pack(f"<{len(hashes)}I", *hashes)


def _unpack(packed: bytes) -> Sketch:
    return list(struct.unpack(f"<{len(packed) // 4}I", packed))


class _Index:
    """The part of the stored keys that some sketches need, read for all of them at once."""

    def __init__(self, connection: sa.Connection, expected: Iterable[Sketch]) -> None:
        self._connection = connection
        self._filed: dict[int, tuple[int, ...]] = {}
        self._read(chain.from_iterable(each[:HASHES_AT_ONCE] for each in expected))

    def _read(self, hashes: Iterable[int]) -> None:
        if unread := sorted(set(hashes).difference(self._filed)):
            self._filed.update(dict.fromkeys(unread, ()))
            for hash_, joined in self._connection.execute(_FILED_UNDER, {"keys": unread}).all():
                self._filed[hash_] = tuple(map(int, joined.split(",")))

    def look_up(self, hashes: Sketch) -> tuple[list[int], set[int]]:
        """Finds the keys to file the sketch under, and the documents that may be near copies."""
        rare, crowded, filed = list[int](), list[int](), self._filed
        for start in range(0, len(hashes), HASHES_AT_ONCE):
            self._read(some := hashes[start : start + HASHES_AT_ONCE])
            for hash_ in some:
                (rare if len(filed[hash_]) < CROWD else crowded).append(hash_)
            if len(rare) >= KEYS:
                break
        shared = Counter(chain.from_iterable(map(filed.__getitem__, rare + crowded)))
        # One common pair of words says nothing, unless it is all that the text has.
        fewest = min(2, len(hashes))
        candidates = {pk for pk, count in shared.items() if count >= fewest}
        return [*rare, *crowded][:KEYS], candidates

    def note(self, document_pk: int, keys: Iterable[int]) -> None:
        for key in keys:
            if len(self._filed[key]) < MOST_READ:
                self._filed[key] += (document_pk,)


def _packed(connection: sa.Connection, pks: Iterable[int]) -> dict[int, bytes]:
    return dict(connection.execute(_SKETCHES, {"keys": sorted(pks)}).all())


def _near(
    connection: sa.Connection, sketched: Mapping[int, Sketch], candidates: Mapping[int, set[int]]
) -> dict[int, list[int]]:
    """Picks each one's near copies from its candidates: closest first, and of equals the oldest."""
    packed, near = _packed(connection, set[int]().union(*candidates.values())), {}
    for pk, hashes in sketched.items():
        own, found = set(hashes if candidates[pk] else ()), []
        for candidate in candidates[pk]:
            other = _unpack(packed[candidate])
            # This bounds the resemblance from above, and is several times as quick.
            if len(own.intersection(other)) / len(own) >= NEAR_COPY:
                found.append((-resemblance(hashes, other), candidate))
        near[pk] = [each for negated, each in sorted(found) if -negated >= NEAR_COPY]
    return near


def add(connection: sa.Connection, sketched: Mapping[int, Sketch]) -> dict[int, int]:
    """Stores documents' sketches in order. Returns each one's closest earlier near copy, if any."""
    index, candidates, filed = _Index(connection, sketched.values()), {}, []
    for pk, hashes in sketched.items():
        keys, candidates[pk] = index.look_up(hashes)
        index.note(pk, keys)
        filed += [{"hash": key, "document_pk": pk} for key in keys]
    rows = [{"document_pk": pk, "hashes": _pack(hashes)} for pk, hashes in sketched.items()]
    connection.execute(sketches.insert(), rows)
    if filed:
        connection.execute(sketch_keys.insert(), filed)
    return {pk: near[0] for pk, near in _near(connection, sketched, candidates).items() if near}


def near_copies(connection: sa.Connection, pks: Collection[int]) -> dict[int, list[int]]:
    """Finds each document's near copies, closest first. Of hundreds, it finds the older ones."""
    stored = _packed(connection, pks)
    sketched = {pk: _unpack(stored.get(pk, b"")) for pk in pks}
    index = _Index(connection, sketched.values())
    others = {pk: index.look_up(hashes)[1] - {pk} for pk, hashes in sketched.items()}
    return _near(connection, sketched, others)


def add_missing(connection: sa.Connection) -> None:
    """Sketches the texts that were stored without a sketch. Their sides stay as they are."""
    key = texts.c.document_pk
    missing = sa.select(key).where(key.not_in(sa.select(sketches.c.document_pk))).order_by(key)
    stored = sa.select(key, documents.c.title, texts.c.body).join_from(texts, documents)
    pks = connection.scalars(missing).all()
    for batch in batched(pks, MISSING_AT_ONCE):
        some = stored.where(among(key, batch)).order_by(key)
        add(connection, {pk: sketch(Text(*text)) for pk, *text in connection.execute(some)})
