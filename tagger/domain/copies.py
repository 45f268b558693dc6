"""Recognises near copies: texts that share most of their pairs of adjacent words."""

from itertools import pairwise

from xxhash import xxh32_intdigest

from tagger.domain.documents import Text, spaced

SKETCH_SIZE = 128
NEAR_COPY = 0.7
Sketch = list[int]


def sketch(text: Text) -> Sketch:
    """Lists the smallest hashes of the text's word pairs, in order: a sample that copies share."""
    words = spaced(f"{text.title} {text.body}".casefold()).encode().split()
    pairs = map(b" ".join, pairwise(words)) if len(words) > 1 else words
    return sorted(set(map(xxh32_intdigest, pairs)))[:SKETCH_SIZE]


def resemblance(one: Sketch, other: Sketch) -> float:
    """Estimates the share of all their word pairs that both texts have."""
    sample = sorted({*one, *other})[:SKETCH_SIZE]
    return len(set(one).intersection(other, sample)) / max(1, len(sample))
