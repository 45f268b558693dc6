"""Tells who assigned a MARC record's subjects: by 883, or in UNIMARC by Tagger's note in 830."""

import re

import pymarc

# These are part of the format: records in catalogues hold them, so they are never reworded.
SIGNATURE = "Tagger: "
AUTOMATIC = f"{SIGNATURE}assigned automatically"


def link_numbers(field: pymarc.Field, kind: str = "p") -> set[str]:
    """Returns the numbers of a field's links ($8) of one kind: by default, of provenance."""
    links = (link.strip() for link in field.get_subfields("8"))
    return {re.split(r"[.\\]", link)[0].lstrip("0") for link in links if link.endswith(kind)}


def is_ours(note: pymarc.Field) -> bool:
    """Tells whether Tagger wrote a provenance note."""
    return (note.get("a") or "").startswith(SIGNATURE)


def says_machine_assigned(note: pymarc.Field) -> bool:
    """Tells whether a note says that a machine alone assigned the subject."""
    if note.tag == "883":
        return note.indicator1 == "0"
    return (note.get("a") or "").startswith(AUTOMATIC)


def is_machine_made(notes: list[pymarc.Field]) -> bool:
    """Tells whether a machine assigned a subject that no reviewer has since confirmed in Tagger."""
    confirmed = any(is_ours(note) and not says_machine_assigned(note) for note in notes)
    return any(map(says_machine_assigned, notes)) and not confirmed


class Provenance:
    """Finds the notes that say who assigned each of a record's subject fields."""

    def __init__(self, record: pymarc.Record) -> None:
        self._notes: dict[str, list[pymarc.Field]] = {}
        for note in record.get_fields("883"):
            for number in link_numbers(note):
                self._notes.setdefault(number, []).append(note)
        # UNIMARC has no links between fields, so the note ends in the subject's URI.
        self._by_uri = {
            note["a"].rpartition(" ")[2]: note for note in record.get_fields("830") if is_ours(note)
        }

    def of(self, field: pymarc.Field) -> list[pymarc.Field]:
        linked = [note for number in link_numbers(field) for note in self._notes.get(number, ())]
        return linked + [
            self._by_uri[uri] for uri in field.get_subfields("3") if uri in self._by_uri
        ]
