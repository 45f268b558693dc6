"""The headings by which a table that Tagger exported is known again."""

NAMES, IDS, STATUS, TAGGED_BY = "subjects", "subject ids", "status", "tagged by"
REVIEWED = "reviewed"


def is_own(header: list[str]) -> bool:
    return {IDS, STATUS, TAGGED_BY} <= set(header)
