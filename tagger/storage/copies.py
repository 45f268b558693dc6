"""Finds a text's near copies among the stored documents, with a bounded amount of work.

A document is filed under a few of its sketch's smallest hashes, which a near copy is almost sure to
share. A hash that many documents are filed under is boilerplate, and the next one is used instead.
"""

import json
import struct
from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from tagger.domain.copies import NEAR_COPY, Sketch, resemblance, sketch
from tagger.domain.documents import Text
from tagger.storage.schema.documents import documents, sketch_keys, sketches, texts

KEYS = 8  # hashes that a document is filed under
CROWD = 8  # documents under a hash that make it boilerplate
MOST_READ = 32  # documents under a hash; a text that is all boilerplate has to join a crowd
HASHES_AT_ONCE = 16

# Plain SQL, because an import runs these for every record.
_FILED_UNDER = f"""
    SELECT (
        SELECT group_concat(document_pk) FROM (
            SELECT document_pk FROM {sketch_keys.name} WHERE hash = wanted.value
            ORDER BY document_pk LIMIT {MOST_READ}
        )
    ) FROM json_each(?) AS wanted ORDER BY wanted.key
"""
_SKETCHES = f"""
    SELECT document_pk, hashes FROM {sketches.name}
    WHERE document_pk IN (SELECT value FROM json_each(?))
"""
_INSERT_SKETCH = f"INSERT INTO {sketches.name} (document_pk, hashes) VALUES (?, ?)"
_INSERT_KEYS = (
    f"INSERT INTO {sketch_keys.name} (document_pk, hash) SELECT ?, value FROM json_each(?)"
)


@dataclass(frozen=True)
class _Lookup:
    keys: list[int]  # to file the sketch under
    candidates: list[int]


def _pack(hashes: Sketch) -> bytes:
    return struct.pack(f"<{len(hashes)}I", *hashes)


def _unpack(packed: bytes) -> Sketch:
    return list(struct.unpack(f"<{len(packed) // 4}I", packed))


def _look_up(connection: sa.Connection, hashes: Sketch) -> _Lookup:
    rare: list[int] = []
    crowded: list[int] = []
    candidates: set[str] = set()
    crowds = Counter[str]()
    for start in range(0, len(hashes), HASHES_AT_ONCE):
        some = hashes[start : start + HASHES_AT_ONCE]
        rows = connection.exec_driver_sql(_FILED_UNDER, (json.dumps(some),)).all()
        for hash_, (listed,) in zip(some, rows, strict=True):
            pks = listed.split(",") if listed else ()
            if len(pks) < CROWD:
                rare.append(hash_)
                candidates.update(pks)
            else:
                crowded.append(hash_)
                crowds.update(pks)
        if len(rare) >= KEYS:
            break
    # One common pair of words says nothing, unless it is all that the text has.
    candidates.update(pk for pk, shared in crowds.items() if shared >= min(2, len(hashes)))
    return _Lookup([*rare, *crowded][:KEYS], list(map(int, candidates)))


def _closest_first(connection: sa.Connection, hashes: Sketch, candidates: list[int]) -> list[int]:
    """The candidates that are near copies. Of equally close ones, the oldest comes first."""
    if not candidates:
        return []
    own, found = set(hashes), []
    for pk, packed in connection.exec_driver_sql(_SKETCHES, (json.dumps(candidates),)).all():
        other = _unpack(packed)
        # This bounds the resemblance from above, and is several times as quick.
        if len(own.intersection(other)) / len(own) >= NEAR_COPY:
            found.append((-resemblance(hashes, other), pk))
    return [pk for negated, pk in sorted(found) if -negated >= NEAR_COPY]


def _file(connection: sa.Connection, document_pk: int, hashes: Sketch, keys: list[int]) -> None:
    connection.exec_driver_sql(_INSERT_SKETCH, (document_pk, _pack(hashes)))
    connection.exec_driver_sql(_INSERT_KEYS, (document_pk, json.dumps(keys)))


def add(connection: sa.Connection, document_pk: int, hashes: Sketch) -> int | None:
    """Stores a document's sketch, and returns its closest near copy if it has one."""
    lookup = _look_up(connection, hashes)
    _file(connection, document_pk, hashes, lookup.keys)
    return next(iter(_closest_first(connection, hashes, lookup.candidates)), None)


def near_copies(connection: sa.Connection, document_pk: int) -> list[int]:
    """The other stored near copies, closest first. Of hundreds, only the older ones are found."""
    own = connection.exec_driver_sql(_SKETCHES, (json.dumps([document_pk]),)).first()
    hashes = _unpack(own.hashes) if own else []
    others = [pk for pk in _look_up(connection, hashes).candidates if pk != document_pk]
    return _closest_first(connection, hashes, others)


def add_missing(connection: sa.Connection) -> None:
    """Sketches the texts that were stored without. Their sides stay as they are."""
    sketched = sa.select(sketches.c.document_pk)
    missing = sa.select(texts.c.document_pk).where(texts.c.document_pk.not_in(sketched))
    stored = sa.select(documents.c.title, texts.c.body).join(texts)
    stored = stored.where(documents.c.pk == sa.bindparam("document"))
    for pk in connection.scalars(missing.order_by(texts.c.document_pk)).all():
        hashes = sketch(Text(*connection.execute(stored, {"document": pk}).one()))
        _file(connection, pk, hashes, _look_up(connection, hashes).keys)
