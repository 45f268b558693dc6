"""Reads rows that spell out their way from the top: in one cell, or in one column a level."""

from dataclasses import replace

from tagger.domain.taxonomy.concepts import Concept
from tagger.errors import InputError
from tagger.formats.tables.sheets import Table
from tagger.formats.taxonomies.cells import is_code, value
from tagger.formats.taxonomies.draft import Draft, joined, shown_language
from tagger.formats.taxonomies.outline import Outline, Repeats
from tagger.formats.taxonomies.tables.columns import Columns

Step = tuple[str, Concept | None]  # a name or code, and what the level's other columns say
Path = list[Step]


def level_paths(table: Table, tiers: list[Columns], *, strict: bool) -> list[Path]:
    """Reads each row's path from the level columns.

    An empty cell before a filled one repeats the row above.
    """
    lone = [min(each.positions()) if len(each.positions()) == 1 else None for each in tiers]
    paths: list[Path] = []
    path: Path = []
    for number, cells in table.rows:
        steps = [
            _step(tier, cells) if at is None else (cells[at] and value(cells[at]), None)
            for tier, at in zip(tiers, lone, strict=True)
        ]
        while steps and not steps[-1][0]:
            steps.pop()
        start = next((depth for depth, (name, _) in enumerate(steps) if name), 0)
        if strict and (start > len(path) or not all(name for name, _ in steps[start:])):
            raise InputError(f"{table.place(number)} skips a level.")
        path = path[:start] + [step for step in steps if step[0]]
        paths.append(path)
    return paths


def read(table: Table, own: Columns, paths: list[Path], draft: Draft) -> None:
    concepts = [own.concept(cells) for _, cells in table.rows]
    ends = [path[-1][0] for path in paths if path]
    coded = bool(own.labels) and all(map(is_code, ends))
    only_above = _ends_above(concepts, paths, coded)
    outline = Outline()
    for (number, _), concept, path in zip(table.rows, concepts, paths, strict=True):
        where = table.place(number)
        if only_above or not path:
            if name := _name(concept):
                path = [*path, (name, None)]
            elif not path:
                raise InputError(f"{where} has no label.")
        place = outline.top
        for name, details in path[:-1]:
            place = outline.place(place, name, where, details)
        name, details = path[-1]
        concept = joined(concept, details) if details else concept
        if coded and not only_above:
            concept = replace(concept, id=concept.id or name, notation=concept.notation or name)
        if coded or name == concept.id:
            concept = replace(concept, label=_name(concept))
        outline.place(place, name, where, concept)
    outline.add_to(draft, Repeats.MOSTLY_DIFFER if "path" in own.single else Repeats.SAME)


def _name(concept: Concept) -> str:
    return concept.label or concept.labels.get(shown_language(concept.labels), "")


def _step(tier: Columns, cells: list[str]) -> Step:
    concept = tier.concept(cells)
    return _name(concept) or concept.id, concept


def _ends_above(concepts: list[Concept], paths: list[Path], coded: bool) -> bool:
    """Tells whether the paths lead only to each row's parent, with its name in another column."""
    names: dict[tuple[str, ...], set[str]] = {}
    named = itself = 0
    for concept, path in zip(concepts, paths, strict=True):
        if path and (name := _name(concept)):
            named += 1
            own = (concept.id, concept.notation, *concept.names)
            itself += path[-1][0].casefold() in map(str.casefold, own)
            names.setdefault(tuple(step for step, _ in path), set()).add(name)
    if 2 * itself >= named:
        return False
    shared = sum(len(each) for each in names.values() if len(each) > 1)
    return 2 * shared > named or (not coded and any(each.label for each in concepts))
