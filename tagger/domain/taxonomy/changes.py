"""Says in words how concepts differ between two revisions."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum

from tagger.domain.taxonomy.concepts import Concept, Muted, Taxonomy

MOST_NAMES_LISTED = 5
_MUTED = {
    Muted.NO: "Suggested again",
    Muted.CONCEPT: "Never suggested",
    Muted.BRANCH: "Never suggested, nor anything below it",
}


class ChangeKind(StrEnum):
    CONFLICT = "conflict"  # between a release and an edit made here
    RETIRED = "retired"
    MERGED = "merged"
    ADDED = "added"
    REINSTATED = "reinstated"
    RENAMED = "renamed"
    MOVED = "moved"
    EDITED = "edited"


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    id: str
    label: str
    detail: str


def changes_between(old: Taxonomy, new: Taxonomy, ids: Iterable[str]) -> list[Change]:
    pairs = ((old.everything.get(id_), new.everything[id_]) for id_ in ids)
    return [
        Change(kind, after.id, after.label, detail)
        for before, after in pairs
        if before != after
        for kind, detail in _differences(before, after, old, new)
    ]


def quoted(names: Iterable[str]) -> str:
    """Lists the first few names in quotation marks, and says how many more there are."""
    given = [f"“{name}”" for name in names]
    more = len(given) - MOST_NAMES_LISTED
    return ", ".join(given[:MOST_NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def place(taxonomy: Taxonomy, concept: Concept) -> str:
    """Says where a concept stands: under which parents, or at the top level."""
    parents = quoted(map(taxonomy.label, concept.parents))
    return f"under {parents}" if parents else "at the top level"


def in_language(what: str, code: str) -> str:
    return f"{what} ({code})" if code else what


def _differences(
    before: Concept | None, after: Concept, old: Taxonomy, new: Taxonomy
) -> Iterator[tuple[ChangeKind, str]]:
    if after.retired:
        if before and after.merged_into and after.merged_into != before.merged_into:
            yield ChangeKind.MERGED, f"Merged into “{new.label(after.merged_into)}”"
        elif before and (not before.retired or before.merged_into != after.merged_into):
            yield ChangeKind.RETIRED, "Retired"
    elif before is None:
        yield ChangeKind.ADDED, f"Added {place(new, after)}"
    elif before.retired:
        yield ChangeKind.REINSTATED, f"Reinstated {place(new, after)}"
    else:
        if before.label != after.label:
            yield ChangeKind.RENAMED, f"Renamed from “{before.label}” to “{after.label}”"
        if set(before.parents) != set(after.parents):
            yield ChangeKind.MOVED, f"Now {place(new, after)}; it was {place(old, before)}"
        elif before.parents != after.parents:
            yield (
                ChangeKind.EDITED,
                f"Its first broader concept is now “{new.label(after.parents[0])}”",
            )
        yield from ((ChangeKind.EDITED, detail) for detail in _wording(before, after))


def _wording(before: Concept, after: Concept) -> Iterator[str]:
    for code in _differing(before.labels, after.labels):
        was, now = before.labels.get(code, ""), after.labels.get(code, "")
        if (was, now) != (before.label, after.label):
            yield _replaced(in_language("Name", code), was, now)
    for code in _differing(before.synonyms, after.synonyms):
        had, has = before.synonyms.get(code, []), after.synonyms.get(code, [])
        for verb, names, others in (("added", has, had), ("removed", had, has)):
            if listed := quoted(name for name in names if name not in others):
                yield f"{in_language('Synonyms', code)} {verb}: {listed}"
    for code in _differing(before.notes, after.notes):
        was, now = before.notes.get(code, ""), after.notes.get(code, "")
        yield _replaced(in_language("Scope note", code), was, now)
    if before.notation != after.notation:
        yield _replaced("Notation", before.notation, after.notation)
    if before.muted != after.muted:
        yield _MUTED[Muted(after.muted)]


def _differing(before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    return [code for code in {**before, **after} if before.get(code) != after.get(code)]


def _replaced(what: str, was: str, now: str) -> str:
    if was and now:
        return f"{what} changed from “{was}” to “{now}”"
    return f"{what} added: “{now}”" if now else f"{what} removed: “{was}”"
