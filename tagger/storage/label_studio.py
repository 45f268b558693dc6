"""A taxonomy's projects in Label Studio, the keys to its tree, and what tasks are made from."""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field

import sqlalchemy as sa

from tagger.domain.tagging.suggestions import Suggestion
from tagger.storage.schema.label_studio import studio_projects, tree_keys
from tagger.storage.schema.reviews import proposals


@dataclass
class ProjectLink:
    """What is remembered of one project. Times are ISO text, by Label Studio's clock."""

    pk: int = 0
    marker: str = ""  # in its description, to find it if the reply to its creation is lost
    id: int | None = None
    created: str = ""  # a server that was set up anew can reuse the id for someone else's project
    revision: int = 0  # of the tree that was last written
    trees: list[str] = field(default_factory=list)  # digests of those that we may have left there
    replaced: list[tuple[str, int]] = field(default_factory=list)  # until when a revision showed
    model_version: str = ""  # that was last set
    unanswered_since: float = 0  # of a request that the server may still be working on
    size_when_done: int = 0  # the project's tasks and predictions, once that has finished

    def is_same(self, other: ProjectLink) -> bool:
        """Says whether both links are to the same project."""
        return (self.id, self.created) == (other.id, other.created)


def links(connection: sa.Connection, taxonomy_pk: int) -> list[ProjectLink]:
    """Lists the links to the taxonomy's projects, newest first."""
    query = studio_projects.select().filter_by(taxonomy_pk=taxonomy_pk)
    rows = connection.execute(query.order_by(studio_projects.c.pk.desc()))
    return [ProjectLink(**row.state | {"pk": row.pk}) for row in rows]


def linked_elsewhere(connection: sa.Connection, taxonomy_pk: int, link: ProjectLink) -> bool:
    """Says whether the link's project belongs to another taxonomy."""
    query = sa.select(studio_projects.c.state).where(studio_projects.c.taxonomy_pk != taxonomy_pk)
    return any(link.is_same(ProjectLink(**state)) for state in connection.scalars(query))


def save_link(connection: sa.Connection, taxonomy_pk: int, link: ProjectLink) -> None:
    values = {"taxonomy_pk": taxonomy_pk, "state": asdict(link)}
    if link.pk:
        connection.execute(studio_projects.update().filter_by(pk=link.pk), values)
    else:
        insert = studio_projects.insert().returning(studio_projects.c.pk)
        link.pk = connection.execute(insert, values).scalar_one()


def remove_link(connection: sa.Connection, link: ProjectLink) -> None:
    connection.execute(studio_projects.delete().filter_by(pk=link.pk))


def add_key(connection: sa.Connection, taxonomy_pk: int, hash_: str) -> None:
    connection.execute(tree_keys.insert().values(taxonomy_pk=taxonomy_pk, hash=hash_))


def taxonomy_of_key(connection: sa.Connection, hash_: str) -> int | None:
    pk: int | None = connection.scalar(sa.select(tree_keys.c.taxonomy_pk).filter_by(hash=hash_))
    return pk


def count_keys(connection: sa.Connection, taxonomy_pk: int) -> int:
    query = sa.select(sa.func.count()).where(tree_keys.c.taxonomy_pk == taxonomy_pk)
    return connection.execute(query).scalar_one()


def remove_keys(connection: sa.Connection, taxonomy_pk: int, hash_: str | None = None) -> int:
    """Removes one key to the taxonomy's tree, or by default all, and counts them."""
    delete = tree_keys.delete().filter_by(taxonomy_pk=taxonomy_pk)
    return connection.execute(delete.filter_by(hash=hash_) if hash_ else delete).rowcount


def bare_proposals(
    connection: sa.Connection, pks: Collection[int | None]
) -> dict[int | None, tuple[int, list[Suggestion]]]:
    """Loads each proposal's model version and suggestions, without the evidence."""
    query = sa.select(proposals.c.pk, proposals.c.model_version, proposals.c.suggestions)
    return {
        pk: (
            version,
            [Suggestion(s["id"], s["label"], s["confidence"], s["selected"]) for s in all_],
        )
        for pk, version, all_ in connection.execute(query.where(proposals.c.pk.in_(pks)))
    }
