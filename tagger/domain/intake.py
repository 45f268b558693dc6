"""What became of the files and records that were added."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tagger.domain.catalogues.matching import MatchCounts, MissCause


@dataclass(frozen=True)
class Stored:
    """The document that an input was stored as, or was found to be already."""

    id: str
    is_new: bool
    restored: bool = False  # from the bin
    size: int = field(default=0, compare=False)  # of a file, in bytes


class Refusal(NamedTuple):
    name: str  # of what was refused, or of the file that holds it
    cause: str

    def __str__(self) -> str:
        return f"{self.name}: {self.cause}"


@dataclass
class IntakeReport:
    """Adds up what happened to the inputs of one command or upload."""

    added: int = 0
    known: int = 0
    repeated: int = 0
    restored: int = 0
    reviews: int = 0
    disputed: int = 0
    failures: list[Refusal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tally: MatchCounts = field(default_factory=MatchCounts)

    def refuse(self, name: str, *causes: str) -> None:
        self.failures += (Refusal(name, cause) for cause in causes)

    def count(self, stored: Stored) -> None:
        self.added += stored.is_new
        self.restored += stored.restored
        self.known += not (stored.is_new or stored.restored)

    def counts(self) -> dict[str, int]:
        """Gives the figures of the summary by their wording. Only "added" is given when zero."""
        others = {
            "already stored": self.known,
            "repeated in the file": self.repeated,
            "restored from the bin": self.restored,
            "imported as reviewed": self.reviews,
            "sent to the review queue, as the labels differ from the review here": self.disputed,
            "refused": len(self.failures),
        }
        return {"added": self.added} | {what: n for what, n in others.items() if n}

    def summary(self) -> str:
        return ", ".join(f"{n:,} {what}" for what, n in self.counts().items()) + "."

    def warning(self) -> str:
        """Words a warning about the subjects that matched no concept, or gives "" for none."""
        if not (misses := self.tally.misses):
            return ""
        examples = ", ".join(
            repr(subject[:80]) + ("" if cause is MissCause.UNKNOWN else f" ({cause})")
            for (subject, cause), _ in misses.most_common(10)
        )
        return (
            f"Subjects without a match in the taxonomy were left out ({len(misses):,}), such as "
            f"{examples}. A record with no other subject does not count as reviewed."
        )
