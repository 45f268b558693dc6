"""A text as the words that the quick stage reads."""

from dataclasses import dataclass

from tagger.domain.documents import WORD, Text
from tagger.model.text.boilerplate import prose
from tagger.model.text.stems import stem

TITLE_REPEATS = 2
TITLE_WORDS = 25  # of the opening, which stands in for a missing title
LEAD_WORDS = 40
SAMPLED_WORDS = 2000


@dataclass(frozen=True)
class Wording:
    """A text's words or stems."""

    title: list[str]
    body: list[str]

    @classmethod
    def of(cls, text: Text) -> Wording:
        return cls(WORD.findall(text.title), [word for each in prose(text) for word in each.words])

    def stemmed(self) -> Wording:
        return Wording(list(map(stem, self.title)), list(map(stem, self.body)))

    @property
    def whole(self) -> list[str]:
        """All the words, with the title's repeated so that they count for more."""
        return self.title * TITLE_REPEATS + self.body

    @property
    def heading(self) -> list[str]:
        """The title's words, or else the opening ones."""
        return self.title or self.body[:TITLE_WORDS]

    @property
    def lead(self) -> list[str]:
        """The first words, from the title on."""
        return (self.title + self.body[:LEAD_WORDS])[:LEAD_WORDS]

    @property
    def sample(self) -> str:
        """Enough of the words, in lower case, to tell the language by."""
        return " ".join((self.title + self.body[:SAMPLED_WORDS])[:SAMPLED_WORDS]).lower()
