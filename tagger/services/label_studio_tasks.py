"""Documents as Label Studio's tasks."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tagger.domain.documents import KEPT, ReadState, Text
from tagger.formats import label_studio
from tagger.services.exported import exported_batches
from tagger.services.home import Home
from tagger.services.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.storage import proposals


def label_studio_tasks(
    home: Home, entry: TaxonomyEntry, keys: Sequence[int], states: Collection[ReadState] = KEPT
) -> Iterator[label_studio.Json]:
    taxonomy = load_taxonomy(home, entry)
    for batch in exported_batches(home, entry, keys, states):
        with home.database.read() as connection:
            pks = [each.proposal_pk for each in batch]
            answered = [proposals.find(connection, pk) if pk else None for pk in pks]
        for each, proposal in zip(batch, answered, strict=True):
            title = each.record.text.title or each.name
            yield label_studio.task(
                taxonomy,
                replace(each.record, text=Text(title, each.record.text.body or title)),
                proposal.suggestions if proposal else (),
                proposal.model_version if proposal else None,
                each.automatic,
            )
