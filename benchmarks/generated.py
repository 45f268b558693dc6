"""A made-up collection of any size. Words and concepts follow Zipf's law."""

import random
from itertools import accumulate
from typing import Any

VOCABULARY, WORDS_A_TEXT, WORDS_A_TITLE = 60_000, 150, 7
ROOTS, CHILDREN = 20, 7
TOPIC_WORDS, TOPICAL_SHARE = 8, 0.15


class Zipf:
    def __init__(self, items: list[str], chance: random.Random) -> None:
        self.items, self._chance = chance.sample(items, len(items)), chance
        self._weights = list(accumulate(1 / rank for rank in range(1, len(items) + 1)))

    def draw(self, count: int) -> list[str]:
        return self._chance.choices(self.items, cum_weights=self._weights, k=count)


class Collection:
    """Each concept has words of its own, its name among them, which its records favour."""

    def __init__(self, concepts: int) -> None:
        self.chance = chance = random.Random(0)
        syllables = [start + end for start in "bdfgklmnprstv" for end in "aeiouéö"]
        made = (chance.choices(syllables, k=chance.randint(2, 5)) for _ in range(VOCABULARY))
        self.words = Zipf(list(dict.fromkeys(map("".join, made))), chance)
        self._topics = {
            f"c{number}": chance.sample(self.words.items, TOPIC_WORDS) for number in range(concepts)
        }
        self.subjects = Zipf(list(self._topics), chance)

    def label(self, id_: str) -> str:
        return _phrase(self._topics[id_][:2])

    def taxonomy(self) -> bytes:
        rows = ["id\tparent\tlabel\tlabel_fr\tsynonyms\tnotation\tnote"]
        for number, (id_, own) in enumerate(self._topics.items()):
            parent = f"c{(number - ROOTS) // CHILDREN}" if number >= ROOTS else ""
            names = self.label(id_), _phrase(own[2:4]), _phrase(own[4:6])
            note = " ".join(own) if number % 4 == 0 else ""
            rows.append("\t".join([id_, parent, *names, f"{number / 100:06.2f}", note]))
        return "\n".join(rows).encode()

    def record(self, id_: str, *, reviewed: bool) -> dict[str, Any]:
        labels = sorted(set(self.subjects.draw(2)))
        return {
            "id": id_,
            "title": _phrase(self._about(labels, WORDS_A_TITLE)),
            "text": " ".join(self._about(labels, WORDS_A_TEXT)),
            "lang": self.chance.choice(["en", "en", "de", "fr"]),
        } | ({"labels": labels} if reviewed else {})

    def records(self, numbers: range) -> list[dict[str, Any]]:
        """A fifth of them are reviewed."""
        return [self.record(f"d{number}", reviewed=number % 5 == 0) for number in numbers]

    def _about(self, labels: list[str], length: int) -> list[str]:
        words, topic = self.words.draw(length), [w for id_ in labels for w in self._topics[id_]]
        for place in self.chance.sample(range(length), round(TOPICAL_SHARE * length)):
            words[place] = self.chance.choice(topic)
        return words


def _phrase(words: list[str]) -> str:
    return " ".join(words).capitalize()
