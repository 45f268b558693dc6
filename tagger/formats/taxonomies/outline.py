"""Makes concepts of the places in a tree, for files that give a hierarchy by position or path."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from tagger.domain.taxonomy.concepts import Concept, check_size
from tagger.errors import TooLargeError
from tagger.formats.taxonomies.draft import Draft, Earlier, joined
from tagger.settings import MAX_DEPTH

# Names that mean nothing without their parent.
_RELATIVE = re.compile(
    r"(others?|general(ities|ia)?|misc(ellaneous|ellany|\.)?|various|unspecified|unknown)"
    r"( (topics|works|subjects|aspects))?|not elsewhere classified|none of the above.*"
    r"|allgemein(es)?|sonstiges?|andere|autres?|divers|généralités|otr[oa]s|generalidades"
    r"|altro|outros|overige?|algemeen|övrigt|muut?|прочее|другое|其他",
    re.IGNORECASE,
)


class Repeats(Enum):
    """What a name in two places means in a kind of file, unless the file shows otherwise."""

    SAME = auto()
    MOSTLY_DIFFER = auto()
    DIFFER = auto()  # whatever the file shows


@dataclass(eq=False, slots=True)
class Place:
    """One position in a file's tree. Several places may turn out to be one concept."""

    name: str
    where: str
    parent: Place | None
    depth: int
    concept: Concept | None = None  # what the file says of it; any part may be empty
    children: dict[str, Place] = field(default_factory=dict)
    id: str = ""


class Outline:
    """A tree of names as a file gives it, before its places become concepts."""

    def __init__(self) -> None:
        self.top = Place("", "", None, 0)
        self._places: list[Place] = []  # parents first
        self._named: dict[str, list[Place]] = defaultdict(list)

    def place(self, parent: Place, name: str, where: str, concept: Concept | None = None) -> Place:
        """Finds or adds a place below a parent.

        Siblings of one name are one place, unless they have different ids.
        """
        found = parent.children.get(key := name.casefold())
        known = found.concept if found else None
        if not found or (known and concept and known.id and concept.id not in ("", known.id)):
            if parent.depth == MAX_DEPTH:
                raise TooLargeError(f"{where} lies more than {MAX_DEPTH} levels deep.")
            found = parent.children[key] = Place(name, where, parent, parent.depth + 1, concept)
            self._places.append(found)
            self._named[name].append(found)
            check_size(len(self._named))
        elif concept:
            found.concept = joined(known, concept) if known else concept
        return found

    def add_to(self, draft: Draft, repeats: Repeats) -> None:
        """Gives each place an id, and adds it to the draft as a concept."""
        repeated = {name: own for name, own in self._named.items() if len(own) > 1}
        apart = _told_apart(repeated, repeats)
        given = {name: {_given_id(each) for each in own} - {""} for name, own in repeated.items()}
        apart |= {name for name, ids in given.items() if len(ids) > 1}
        unlinked = set()
        for place in self._places:
            assert place.parent
            above = place.parent.id
            place.id = _given_id(place)
            if not place.id and place.name not in apart:
                place.id = min(given.get(place.name, ()), default="")
            if not place.id or (place.id not in draft.earlier and place.name in draft.earlier):
                place.id = _id_by_name(place, above, place.name in apart, draft) or place.id
            if not _given_id(place) and place.name in repeated:
                unlinked.add(place.name)
            concept = place.concept or Concept("", "")
            label = concept.label or ("" if place.id in draft.concepts else place.name)
            parents = (above,) if above else ()
            draft.add(replace(concept, id=place.id, label=label, parents=parents), place.where)
        if same := [n for n in repeated if n in unlinked and n not in apart]:
            draft.warnings.append(
                f"A name in several places was read as one concept ({len(same):,} in all, such "
                f"as {same[0]!r}). To tell two of one name apart, rename one or give them ids."
            )


def _given_id(place: Place) -> str:
    return place.concept.id if place.concept else ""


def _told_apart(repeated: dict[str, list[Place]], repeats: Repeats) -> set[str]:
    """Picks the repeated names that stand for different concepts.

    A branch that is written out twice shows a polyhierarchy. Two that differ show namesakes.
    """
    relative = set(filter(_RELATIVE.fullmatch, repeated))
    copies, namesakes = 0, set()
    for name in repeated.keys() - relative:
        places = repeated[name]
        branches = [each.children.keys() for each in places if each.children]
        nested = any(each.parent and each.parent.name == name for each in places)
        if nested or any(branches[0].isdisjoint(each) for each in branches[1:]):
            namesakes.add(name)
        elif len(branches) > 1:
            copies += 1
    if repeats is Repeats.SAME:
        shared = copies >= len(namesakes)
    else:
        shared = repeats is Repeats.MOSTLY_DIFFER and copies > 0 and not namesakes
    return relative | namesakes if shared else set(repeated)


def _id_by_name(place: Place, above: str, has_namesakes: bool, draft: Draft) -> str:
    """Makes a place's id from its name, and for a later namesake from its parent's id too.

    A place keeps the id that it had.
    """
    earlier: Earlier = draft.earlier
    name, qualified = place.name, f"{above} > {place.name}".lstrip()
    if qualified in earlier:
        return qualified
    if not has_namesakes:
        return name
    holder = draft.concepts.get(name)
    parents = earlier.get(name, holder.parents if holder else None)
    if parents is None or above in (parents or ("",)):
        return name
    return place.id or qualified
