"""Fits the default weights: those that training starts from, and those that serve before it.

    python tools/fit_default_combiner.py CORPUS_FOLDER...

Each folder holds taxonomy.tsv and train.jsonl.gz. The combiner sees every corpus at many numbers
of reviews, and with cut-down taxonomies, so that one set of weights suits a home at any stage.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
import torch
from safetensors.torch import save_file
from torch import Tensor

from tagger.domain.documents import Text
from tagger.domain.reviews import Example, side_of
from tagger.domain.taxonomy.concepts import Taxonomy
from tagger.formats.taxonomies.reading import read_taxonomy
from tagger.model.encoder.cached import CachedEncoder
from tagger.model.encoder.encoder import Encoder
from tagger.model.quick.augmentation import augment
from tagger.model.quick.combiner import DEFAULT_WEIGHTS, STARTER_WEIGHTS, Combiner
from tagger.model.quick.features import Candidates
from tagger.model.quick.stage import QuickStage
from tagger.model.runtime.devices import choose_device
from tagger.model.runtime.hierarchy import Hierarchy
from tagger.model.runtime.threads import in_batches
from tagger.services.intake.unstored import all_records
from tagger.settings import DEFAULT_ENCODER

RECORDS = 3500
REVIEW_COUNTS = (0, 0, 0, 1, 3, 10, 10, 30, 30, 100, 100, 300, 300, 1000, 3000)
CUT_DOWN_REVIEW_COUNTS = (0, 5, 30, 300)
ONE_TAG_REVIEW_COUNTS = (5, 20, 100, 500)
OTHER_LENGTH_REVIEW_COUNTS = (0, 0, 10, 100, 1000)
NEW_CONCEPT_REVIEW_COUNTS = (30, 300, 2000)
AUGMENTED_REVIEW_COUNTS = (10, 100, 1000)
OUTSIDER_REVIEW_COUNTS = (0, 0, 10, 30, 100, 300)
SMALL_TAXONOMY_REVIEW_COUNTS = (0,) * 14 + (2, 2, 5, 5, 10, 10)
SHORT_CHARACTERS = 1500
BRIEF_CHARACTERS = 150
SCORED = 256
STEPS = 2000
SHIFT = 0.2


@dataclass(frozen=True)
class Episode:
    """Documents as a home with a certain number of reviews would see them."""

    candidates: Candidates
    gold: Tensor


def load_corpus(folder: Path) -> tuple[Taxonomy, list[Example]]:
    taxonomy = read_taxonomy("taxonomy.tsv", (folder / "taxonomy.tsv").read_bytes())
    records = all_records([folder / "train.jsonl.gz"])[:RECORDS]
    return taxonomy, [
        Example(record.id, record.text, record.labels or (), side_of(record.text))
        for record in records
    ]


def episodes(
    taxonomy: Taxonomy, examples: list[Example], cached: CachedEncoder
) -> Iterator[Episode]:
    """Yields a corpus's episodes, for many numbers of reviews and many kinds of home."""
    chance = random.Random(0)
    roots = [id_ for id_, depth in taxonomy.depth.items() if depth == 1]
    some_roots = set(chance.sample(roots, len(roots) * 2 // 3))
    cut_down = [
        {id_ for id_, depth in taxonomy.depth.items() if depth <= 1},
        {id_ for id_, depth in taxonomy.depth.items() if depth <= 2},
        {id_ for id_ in taxonomy.concepts if taxonomy.path(id_)[0] in some_roots},
    ]
    plans: list[tuple[set[str], Sequence[int], int]]
    plans = [(set(taxonomy.concepts), REVIEW_COUNTS, SCORED)]
    plans += [(kept, CUT_DOWN_REVIEW_COUNTS, SCORED // 2) for kept in cut_down]
    plans.append((set(taxonomy.concepts), ONE_TAG_REVIEW_COUNTS, SCORED))
    for kept, counts, scored in plans:
        tree = Taxonomy(concept for id_, concept in taxonomy.concepts.items() if id_ in kept)
        tags = 1 if counts is ONE_TAG_REVIEW_COUNTS else None
        labelled = [
            replace(example, labels=tuple(taxonomy.with_ancestors(example.labels[:tags]) & kept))
            for example in examples
        ]
        for count in counts:
            reviews = chance.sample(labelled, min(count, len(labelled)))
            yield episode(
                QuickStage(Hierarchy(tree), cached), reviews, chance.sample(labelled, scored)
            )
    for count in AUGMENTED_REVIEW_COUNTS:
        quick = QuickStage(Hierarchy(taxonomy), cached)
        quick.remember(examples[:count])
        augmented, parts = augment(quick, examples[: 2 * SCORED])
        found = Candidates.join(parts)
        yield Episode(found, quick.hierarchy.gold_and_known(augmented, found.concepts)[0])
    for count in NEW_CONCEPT_REVIEW_COUNTS:
        yield with_new_concepts(taxonomy, examples, count, cached, chance)
    for count in OUTSIDER_REVIEW_COUNTS:
        yield with_outsiders(taxonomy, examples, count, cached, chance)
    # Libraries review abstracts and then upload whole papers, and the other way round.
    spare, rest = examples[:SCORED], examples[SCORED:]
    resized = [other_length(example, spare, taxonomy, chance) for example in spare]
    for count in OTHER_LENGTH_REVIEW_COUNTS:
        yield episode(QuickStage(Hierarchy(taxonomy), cached), rest[:count], resized)


def with_new_concepts(
    taxonomy: Taxonomy,
    examples: list[Example],
    count: int,
    cached: CachedEncoder,
    chance: random.Random,
) -> Episode:
    """Makes an episode in which some leaves came after the reviews.

    Documents that have them are favoured: a library adds a concept because it has use for it.
    """
    inner = taxonomy.ancestors(taxonomy.concepts)
    used = sorted({label for example in examples for label in example.labels} - inner)
    new = set(chance.sample(used, min(20, len(used) // 5)))
    tree = Taxonomy(replace(c, since=1 + (c.id in new)) for c in taxonomy.concepts.values())
    weights = [1 + 5 * bool(new & set(example.labels)) for example in examples]
    reviews = [
        replace(example, labels=tuple(taxonomy.with_ancestors(example.labels) - new))
        for example in examples[:count]
    ]
    scored = chance.choices(examples, weights, k=SCORED)
    return episode(QuickStage(Hierarchy(tree), cached), reviews, scored)


def with_outsiders(
    taxonomy: Taxonomy,
    examples: list[Example],
    count: int,
    cached: CachedEncoder,
    chance: random.Random,
) -> Episode:
    """Makes an episode of a special library, which gets subjects beyond those it has reviewed."""
    roots = taxonomy.levels()[0]
    own = set(chance.sample(roots, len(roots) // 2))
    tree = Taxonomy(c for c in taxonomy.concepts.values() if taxonomy.path(c.id)[0] in own)
    cut = [replace(e, labels=tuple(filter(tree.__contains__, e.labels))) for e in examples]
    inside, outside = [e for e in cut if e.labels], [e for e in cut if not e.labels]
    scored = inside[-SCORED // 2 :] + outside[: SCORED // 4]
    return episode(QuickStage(Hierarchy(tree), cached), inside[:count], scored)


def first_tries(
    taxonomy: Taxonomy, examples: list[Example], cached: CachedEncoder
) -> Iterator[Episode]:
    """Yields episodes of a handful of concepts under their roots.

    They are tried on texts about them, half of which are brief.
    """
    chance = random.Random(0)
    uses = Counter(label for example in examples for label in example.labels)
    common = [label for label, _ in uses.most_common(150) if taxonomy.depth[label] > 1]
    for number, count in enumerate(SMALL_TAXONOMY_REVIEW_COUNTS):
        root_of = {
            id_: taxonomy.path(id_)[0] for id_ in chance.sample(common, chance.randint(5, 20))
        }
        leaves = [replace(taxonomy.concepts[id_], parents=(root,)) for id_, root in root_of.items()]
        tree = Taxonomy([*(taxonomy.concepts[root] for root in root_of.values()), *leaves])
        inside = [
            replace(
                example,
                text=Text("", example.text.opening(BRIEF_CHARACTERS))
                if number % 2
                else example.text,
                labels=tuple(sorted(taxonomy.with_ancestors(example.labels) & set(tree.concepts))),
            )
            for example in examples
            if root_of.keys() & set(example.labels)
        ]
        scored = chance.choices(inside[:64], k=SCORED // 2)
        yield episode(QuickStage(Hierarchy(tree), cached), inside[:count], scored)


def other_length(
    example: Example, others: list[Example], taxonomy: Taxonomy, chance: random.Random
) -> Example:
    """Cuts a long text short. Lengthens a short one with texts that mostly share its tags."""
    body = example.text.body
    if len(body) > 3 * SHORT_CHARACTERS:
        return replace(example, text=replace(example.text, body=body[:SHORT_CHARACTERS]))
    own = taxonomy.with_ancestors(example.labels)
    weights = [(0.3 + len(own & taxonomy.with_ancestors(other.labels))) ** 4 for other in others]
    weights[others.index(example)] = 0
    more = [other.text.body for other in chance.choices(others, weights, k=chance.randint(4, 30))]
    return replace(example, text=replace(example.text, body="\n".join([body, *more])))


def episode(quick: QuickStage, reviews: list[Example], scored: list[Example]) -> Episode:
    quick.remember(reviews)
    batches = in_batches(scored)
    candidates = Candidates.join([quick.held_out_candidates(batch) for batch in batches])
    gold, _ = quick.hierarchy.gold_and_known(scored, candidates.concepts)
    return Episode(candidates, gold)


def fit(all_episodes: Sequence[Episode]) -> Combiner:
    torch.manual_seed(0)
    chance = random.Random(0)
    features = torch.cat([each.candidates.features[:32].flatten(0, 1) for each in all_episodes])
    combiner = Combiner(features.shape[1])
    combiner.mean, combiner.spread = features.mean(0), features.std(0).clamp(min=1e-3)
    optimiser = torch.optim.AdamW(combiner.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=STEPS)
    sizes = [len(each.gold) for each in all_episodes]
    for _ in range(STEPS):
        optimiser.zero_grad()
        for each in chance.choices(all_episodes, sizes, k=8):
            rows = torch.randint(len(each.gold), [16])
            gold, found = each.gold[rows], each.candidates[rows]
            # Shifting a document's features keeps the weights from recognising its corpus.
            shift = SHIFT * combiner.spread * torch.randn(len(rows), 1, len(combiner.spread))
            loss = combiner.loss(
                replace(found, features=found.features + shift), gold, torch.ones_like(gold)
            )
            # A corpus with many tags a document must not outweigh the others.
            (loss / each.gold.sum(1).mean().clamp(min=2)).backward()
        optimiser.step()
        schedule.step()
    return combiner


@click.command(help=__doc__)
@click.argument("corpora", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--cache", type=Path, required=True, help="A folder for embeddings.")
def main(corpora: tuple[Path, ...], cache: Path) -> None:
    cached = CachedEncoder(Encoder(DEFAULT_ENCODER, choose_device(), cache=cache), cache)
    loaded = list(map(load_corpus, corpora))
    general = [each for corpus in loaded for each in episodes(*corpus, cached)]
    small = [each for corpus in loaded for each in first_tries(*corpus, cached)]
    save_file(fit(general).state_dict(), DEFAULT_WEIGHTS)
    save_file(fit(general + small).state_dict(), STARTER_WEIGHTS)


if __name__ == "__main__":
    main()
