"""Turns documents and concept names into vectors, encoding each only once."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

import torch
from torch import Tensor
from torch.nn.functional import normalize

from tagger.domain.documents import Text
from tagger.domain.progress import Progress, silent
from tagger.model.encoder.cache import Cache, TensorCache
from tagger.model.encoder.cache_files import COUNTS, EMBEDDINGS, STATES
from tagger.model.encoder.encoder import Encoder
from tagger.model.encoder.passages import (
    OPENING_CHARACTERS,
    PASSAGE_TOKENS,
    TITLE_CHARACTERS,
    TITLE_TOKENS,
    choose_passages,
)
from tagger.model.text.boilerplate import is_long, subject_matter

STATE_CACHE_BYTES = 4 * 2**30
COUNT_CACHE_BYTES = 2 * 2**30
HPTD_PASSAGES = 2
NAMES_AT_ONCE = 1024


@dataclass(frozen=True)
class EncodedText:
    vectors: Tensor  # two rows: the whole document, then its title or else its first passage
    states: Tensor | None  # layer, token, width: the opening passages, for HPTD


class CachedEncoder:
    """A frozen encoder that keeps its vectors and token states on disk."""

    fast = False

    def __init__(self, encoder: Encoder, cache: Path) -> None:
        self.encoder, self._key = encoder, encoder.digest + "-fast" * self.fast
        self.counts = Cache(cache / COUNTS, COUNT_CACHE_BYTES)
        self._embeddings = TensorCache(cache / EMBEDDINGS)
        self._states = TensorCache(cache / STATES, STATE_CACHE_BYTES)
        self._name_states: dict[str, Tensor] = {}

    def state_capacity(self, layers: Sequence[int]) -> int:
        """Works out how many documents' token states surely fit in the cache."""
        size = len(layers) * HPTD_PASSAGES * (PASSAGE_TOKENS + 2) * self.encoder.width * 2
        return int(0.9 * STATE_CACHE_BYTES / size)

    def encode(
        self, texts: Sequence[Text], layers: Sequence[int] = (), *, keep: bool = True
    ) -> list[EncodedText]:
        """Gives each text's vectors and its states at the `layers`, from the cache if it can.

        With `keep` off, nothing about the texts is written to disk.
        """
        keys = [
            f"{self._key} {'prose' if is_long(text) else 'text'} {text.fingerprint}"
            for text in texts
        ]
        at = f" {list(layers)}"
        vectors = self._embeddings.get(keys)
        states = self._states.get([key + at for key in keys]) if layers else {}
        missing = {
            key: text
            for key, text in zip(keys, texts, strict=True)
            if key not in vectors or (layers and key + at not in states)
        }
        encoded = self._encode(list(missing.values()), layers) if missing else []
        fresh = dict(zip(missing, encoded, strict=True))
        new_vectors = {key: pair[0] for key, pair in fresh.items() if key not in vectors}
        new_states = {key + at: pair[1] for key, pair in fresh.items() if layers}
        if keep:
            self._embeddings.put(new_vectors)
            self._states.put(new_states)
        vectors, states = vectors | new_vectors, states | new_states
        return [
            EncodedText(
                vectors[key].view(2, -1).float(),
                states[key + at].view(len(layers), -1, self.encoder.width) if layers else None,
            )
            for key in keys
        ]

    def _encode(self, texts: Sequence[Text], layers: Sequence[int]) -> list[tuple[Tensor, Tensor]]:
        chosen = [choose_passages(self.encoder, text) for text in texts]
        bodies = iter(self.encoder.encode([p for each in chosen for p in each.body], layers))
        titles = iter(self.encoder.encode([each.title for each in chosen if each.title]))
        results = []
        for passages in chosen:
            body = [next(bodies) for _ in passages.body]
            title = next(titles) if passages.title else body[0]
            # Earlier passages count for more: that is where documents say what they are about.
            whole = sum(
                (e.embedding / (1 + i / 2) for i, e in enumerate(body)), title.embedding / 3
            )
            vectors = normalize(torch.stack([whole, title.embedding])).half()
            results.append((vectors, torch.cat([e.states for e in body[:HPTD_PASSAGES]], 1)))
        return results

    def name_vectors(
        self, names: Sequence[str], progress: Progress = silent, *, keep: bool = True
    ) -> Tensor:
        """Gives a vector for each name. With `keep` off, new ones are not written to disk."""
        keys = {name: f"{self._key} name {name}" for name in names}
        vectors = self._embeddings.get(list(keys.values()))
        missing = sorted((name for name, key in keys.items() if key not in vectors), key=len)
        for start in range(0, len(missing), NAMES_AT_ONCE):
            progress("Reading concept names", start, len(missing))
            batch = missing[start : start + NAMES_AT_ONCE]
            found = self._encode_names(batch).half()
            fresh = {keys[name]: vector for name, vector in zip(batch, found, strict=True)}
            self._embeddings.put(fresh if keep else {})
            vectors |= fresh
        return torch.stack([vectors[keys[name]] for name in names])

    def _encode_names(self, names: Sequence[str]) -> Tensor:
        encodings = self.encoder.encode(self._name_tokens(names), apart=False)
        return torch.stack([each.embedding for each in encodings])

    def name_states(self, names: Sequence[str], layer: int) -> Tensor:
        """Gives the mean state of each name's own tokens as they enter the layer."""
        keys = [f"{self._key} state-{layer} {name}" for name in names]
        unknown = {
            k: name for k, name in zip(keys, names, strict=True) if k not in self._name_states
        }
        if unknown:
            self._name_states |= self._embeddings.get(list(unknown))
        missing = [key for key in unknown if key not in self._name_states]
        for batch in batched(missing, NAMES_AT_ONCE):
            tokens = self._name_tokens([unknown[key] for key in batch])
            states = (
                each.states[0].float() for each in self.encoder.encode(tokens, [layer], apart=False)
            )
            means = ((own[1:-1] if len(own) > 2 else own).mean(0).half() for own in states)
            self._embeddings.put(fresh := dict(zip(batch, means, strict=True)))
            self._name_states |= fresh
        return torch.stack([self._name_states[key] for key in keys]).float()

    def _name_tokens(self, names: Sequence[str]) -> list[list[int]]:
        return [tokens[:TITLE_TOKENS] for tokens in self.encoder.tokenize(names)]


class FastEncoder(CachedEncoder):
    """A cached encoder that skips the encoder's layers, and so has no token states."""

    fast = True

    def _encode(self, texts: Sequence[Text], layers: Sequence[int]) -> list[tuple[Tensor, Tensor]]:
        openings = [subject_matter(text)[:OPENING_CHARACTERS] for text in texts]
        parts = [
            part
            for text, opening in zip(texts, openings, strict=True)
            for title in [text.title[:TITLE_CHARACTERS]]
            for part in (f"{title} {opening}", title or opening[:TITLE_CHARACTERS])
        ]
        return [
            (pair, torch.empty(0))
            for pair in self.encoder.mean_token_embeddings(parts).half().split(2)
        ]

    def _encode_names(self, names: Sequence[str]) -> Tensor:
        return self.encoder.mean_token_embeddings(names)
