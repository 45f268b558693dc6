"""What became of the files and records that were added."""

from dataclasses import dataclass, field
from itertools import islice


@dataclass(frozen=True)
class Stored:
    id: str
    is_new: bool
    restored: bool = False  # from the bin


@dataclass
class Report:
    """Adds up what happened to the inputs of one command or upload."""

    added: int = 0
    known: int = 0
    restored: int = 0
    reviews: int = 0
    disputed: int = 0
    failures: list[str] = field(default_factory=list)
    unknown_labels: dict[str, None] = field(default_factory=dict)

    def count(self, stored: Stored) -> None:
        self.added += stored.is_new
        self.restored += stored.restored
        self.known += not (stored.is_new or stored.restored)

    def counts(self) -> dict[str, int]:
        others = {
            "already stored": self.known,
            "restored from the bin": self.restored,
            "imported as reviewed": self.reviews,
            "sent to the review queue, as the labels differ from the review here": self.disputed,
            "refused": len(self.failures),
        }
        return {"added": self.added} | {what: n for what, n in others.items() if n}

    def summary(self) -> str:
        return ", ".join(f"{n:,} {what}" for what, n in self.counts().items()) + "."

    def warning(self) -> str:
        if not self.unknown_labels:
            return ""
        examples = ", ".join(map(repr, islice(self.unknown_labels, 10)))
        return (
            f"Labels that are no concept id were left out ({len(self.unknown_labels):,}, such as "
            f"{examples}). A record with no other label does not count as reviewed."
        )
