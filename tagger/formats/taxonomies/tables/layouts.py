"""Reads a taxonomy from a table with a header, in whichever way its columns give the hierarchy."""

from dataclasses import replace

from tagger.domain.taxonomy.concepts import check_size
from tagger.errors import InputError
from tagger.formats.tables.sheets import Table
from tagger.formats.taxonomies.cells import value
from tagger.formats.taxonomies.draft import Draft, Earlier
from tagger.formats.taxonomies.headings import level_of, meanings
from tagger.formats.taxonomies.tables import depths, levels, links
from tagger.formats.taxonomies.tables.columns import Columns, find_columns
from tagger.formats.taxonomies.tables.paths import find_separator, split_path

NO_HEADER = (
    "No header row was found. Name the columns id, parent and label, "
    "or level 1, level 2 and so on, or path."
)


def read(table: Table, draft: Draft) -> None:
    table = replace(table, rows=[row for row in table.rows if not _is_comment(row[1])])
    own, tiers = find_columns(table)
    if not (own.labels or tiers or "path" in own.single):
        raise InputError(NO_HEADER)
    _find_id_column(table, own)
    _check_rows(table, own, tiers)
    paths = _paths(table, own, tiers, draft)
    _keep_stored_ids(table, own, paths, draft.earlier)
    numbers = None if own.parents or paths else depths.numbers(table, own)
    if not numbers:
        own.single.pop("depth", None)
    _report_unused(table, [own, *tiers], draft)
    if numbers:
        depths.read(table, own, numbers, draft)
    elif paths and not own.parents:
        levels.read(table, own, paths, draft)
    else:
        links.read(table, own, paths, draft)
    links.resolve(table, own, draft)
    for id_, concept in draft.concepts.items():
        if not concept.label:
            draft.concepts[id_] = links.with_main_label(concept, own, draft.places[id_])


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") and not any(cells[1:])


def _find_id_column(table: Table, own: Columns) -> None:
    """Takes the column that the parents name as the ids, whatever its heading, if none is known."""
    if own.id is None and own.parents:
        parents = {value(cells[own.parents[0]]) for _, cells in table.rows} - {""}
        others = set(range(len(table.header))) - own.positions()
        for at in [*own.labels.values(), *sorted(others)]:
            if 2 * len(parents & {value(cells[at]) for _, cells in table.rows}) > len(parents):
                if at in others and not level_of(table.header[at]):
                    own.id = own.single["id"] = at
                break


def _keep_stored_ids(table: Table, own: Columns, paths: list[levels.Path], stored: Earlier) -> None:
    """Makes a release take its ids from the column that the stored ones came from."""

    def matches(at: int) -> int:
        return sum(value(cells[at]) in stored for _, cells in table.rows)

    if stored and own.id is not None and not matches(own.id):
        most = len(table.rows) / 2
        others = [at for at in (*own.codes(), *own.labels.values()) if matches(at) > most]
        if others or sum(path[-1][0] in stored for path in paths if path) > most:
            own.id = next(iter(others), None)


def _check_rows(table: Table, own: Columns, tiers: list[Columns]) -> None:
    if own.id is not None:
        check_size(len({cells[own.id] for _, cells in table.rows}))
    checked = own.parents + [at for each in (own, *tiers) for at in each.codes()]
    if table.grid.sheet:
        checked += [at for each in (own, *tiers) for at in each.labels.values()]
    for row in table.rows:
        if problem := table.problem(row, checked):
            raise InputError(problem)


def _paths(table: Table, own: Columns, tiers: list[Columns], draft: Draft) -> list[levels.Path]:
    """Lists each row's path from the top, or none at all if the table gives no paths."""
    if tiers:
        own.single.pop("path", None)
        return levels.level_paths(table, tiers, strict=not own.parents)
    certain = "path" in own.single
    if not certain and (own.parents or "uri" in own.single or list(own.labels) != [None]):
        return []
    column = own.single["path"] if certain else own.labels[None]
    cells = [value(row[column]) for _, row in table.rows]
    vague = not certain and meanings(table.header[column])[0].rare  # such as "Category"
    separator = find_separator(cells, "path" if certain else "" if vague else "label")
    if not certain:
        stored = any(separator in cell and draft.earlier.get(cell) == () for cell in cells)
        if not separator or stored or "depth" in own.single:
            return []
        own.single["path"] = own.labels.pop(None)
    return [[(name, None) for name in split_path(cell, separator)] for cell in cells]


def _report_unused(table: Table, groups: list[Columns], draft: Draft) -> None:
    used = {at for columns in groups for at in columns.positions()}
    for at, heading in enumerate(table.header):
        if at not in used and (heading or any(cells[at] for _, cells in table.rows)):
            column = (
                f"The column {heading!r}" if heading else f"Column {at + 1} has no heading, and"
            )
            draft.warnings.append(f"{column} was not used.")
    for sheet in table.other_sheets:
        draft.warnings.append(f"The sheet {table.grid.sheet!r} was read, and {sheet!r} was not.")
