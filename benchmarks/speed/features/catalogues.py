"""Generated catalogues in the common formats. Each has reviewed records of its own."""

import csv
import io
from typing import Any
from uuid import UUID

import pymarc

from benchmarks.generated import Collection
from tests.support.files.catalogues import marc
from tests.support.samples import json_lines


def in_each_format(collection: Collection, count: int) -> dict[str, bytes]:
    """By file name."""

    def records(kind: str) -> list[dict[str, Any]]:
        return [collection.record(f"{kind}{number}", reviewed=True) for number in range(count)]

    def as_marc(record: dict[str, Any]) -> pymarc.Record:
        subjects = (f"650  7$a{collection.label(id_)}$2local" for id_ in record["labels"])
        title, text = f"245 00$a{record['title']}", f"520   $a{record['text']}"
        made: pymarc.Record = marc(f"001 {record['id']}", title, text, *subjects)
        return made

    table = csv.writer(dspace := io.StringIO())
    table.writerow(["id", "collection", "dc.title", "dc.description.abstract", "dc.subject"])
    for number, each in enumerate(records("item"), 1):
        subjects = "||".join(map(collection.label, each["labels"]))
        table.writerow([UUID(int=number), "123456789/1", each["title"], each["text"], subjects])
    xml = b"".join(map(pymarc.record_to_xml, map(as_marc, records("xml"))))
    return {
        "records.jsonl": json_lines(records("json")),
        "dspace.csv": dspace.getvalue().encode(),
        "marc.mrc": b"".join(as_marc(each).as_marc() for each in records("marc")),
        "marc.xml": b'<collection xmlns="http://www.loc.gov/MARC21/slim">%s</collection>' % xml,
    }
