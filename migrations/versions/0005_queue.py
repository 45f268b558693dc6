"""The review queue gains its orders and claims, and stored documents their languages."""

import re
from collections import defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"

LOT = "document_pk * 2654435761 % 4294967296"
VARIETIES = {
    "ary": "ar",
    "arz": "ar",
    "wuu": "zh",
    "yue": "zh",
    "pcm": "en",
    "hbo": "he",
    "nb": "no",
}


def _owner(column: str, owner: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{owner}.pk", name=op.f(f"fk_claims_{column}"), ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=False)


def _language(identifier: Any, text: str) -> str:
    """Detects it as release 0.6.0 did, so that this revision does the same in every release."""
    whole = re.sub(r"\.[. ]{4,}", " ", text)
    sample = "".join(
        whole[at : at + 200] for at in range(0, len(whole), max(200, -(-len(whole) // 8)))
    )
    if sum(map(str.isalpha, sample)) < 20:
        return ""
    shares: dict[str, float] = defaultdict(float)
    for code, share in identifier.rank(sample):
        shares[VARIETIES.get(code, code)] += float(share)
    best, confidence = next(iter(shares.items()))
    return best if confidence >= 0.7 and best != "zxx" else ""


def _fill_languages() -> None:
    op.execute("UPDATE documents SET language = replace(lower(language), '_', '-')")
    connection = op.get_bind()
    unknown = "FROM documents JOIN texts ON document_pk = pk WHERE language = ''"
    if not connection.exec_driver_sql(f"SELECT 1 {unknown}").first():
        return
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # slow to load

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    texts = connection.exec_driver_sql(f"SELECT pk, title || ' ' || body {unknown}")
    found = [(_language(identifier, text), pk) for pk, text in texts]
    connection.exec_driver_sql("UPDATE documents SET language = ? WHERE pk = ?", found)


def upgrade() -> None:
    _fill_languages()
    op.add_column("batches", sa.Column("token", sa.Text()))
    op.create_index(op.f("ix_batches_token"), "batches", ["token"])
    op.create_table(
        "claims",
        _owner("document_pk", "documents"),
        _owner("taxonomy_pk", "taxonomies"),
        sa.Column("desk", sa.Text(), nullable=False),
        sa.Column("holder", sa.Text(), nullable=False),
        sa.Column("expires", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("document_pk", "taxonomy_pk", name=op.f("pk_claims")),
        sa.UniqueConstraint("desk", name=op.f("uq_claims_desk")),
    )
    op.add_column("taggings", sa.Column("certainty", sa.Float()))
    op.execute("""
        UPDATE taggings SET certainty = (
            SELECT coalesce(2 * sum(ticked * confidence) / (total(ticked) + total(confidence)), 0)
            FROM (
                SELECT json_extract(value, '$.selected') AS ticked,
                    json_extract(value, '$.confidence') AS confidence
                FROM proposals, json_each(suggestions) WHERE pk = proposal_pk
            )
        )
        WHERE proposal_pk IS NOT NULL
    """)
    op.create_index(
        "ix_taggings_certainty", "taggings", ["taxonomy_pk", "queued", "certainty", "document_pk"]
    )
    op.create_index(
        "ix_taggings_audit",
        "taggings",
        ["taxonomy_pk", "queued", "audit", "document_pk"],
        sqlite_where=sa.text("audit = 1"),
    )
    op.add_column("taggings", sa.Column("lot", sa.Integer(), sa.Computed(LOT, persisted=False)))
    op.create_index(
        "ix_taggings_lot", "taggings", ["taxonomy_pk", "queued", "lot", "document_pk", "certainty"]
    )
