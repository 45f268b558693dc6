"""The headings by which a table that Tagger exported is known again."""

NAMES, IDS, STATUS, TAGGED_BY = "subjects", "subject ids", "status", "tagged by"
REVIEWED = "reviewed"


def is_own(header: list[str]) -> bool:
    """Tells whether a header is that of a table which Tagger exported."""
    return {IDS, STATUS, TAGGED_BY} <= set(header)
