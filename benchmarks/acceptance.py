"""Checks automatic acceptance's promises: FOLDER is a trained home, and TEST has other records."""

from pathlib import Path

import click

from tagger.domain.queue import certainty
from tagger.formats.reports.markdown import Row, table
from tagger.model.evaluation.metrics import outcome_of
from tagger.model.evaluation.precision_cuts import TagOverlap, agreement
from tagger.services.auto_accept.policy import possible_promises
from tagger.services.home import Home
from tagger.services.tagging.live_models import LiveModels
from tagger.services.taxonomy.taxonomies import find_taxonomy, load_taxonomy
from tagger.services.training.labelled_sets import read_labelled_set
from tagger.settings import load_settings

PROMISED = range(50, 100, 5)
existing = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__)
@click.argument("folder", type=existing)
@click.argument("test", type=existing)
def main(folder: Path, test: Path) -> None:
    home = Home(load_settings(folder))
    entry = find_taxonomy(home)
    taxonomy, possible = load_taxonomy(home, entry), possible_promises(home, entry)
    if possible is None:
        raise click.ClickException("The live model has not been measured. Train one.")
    examples = read_labelled_set(test.name, [test], entry, taxonomy).examples
    suggested = LiveModels(home).suggester(entry).suggest([e.text for e in examples], stored=True)
    tried = [
        (certainty(tags), outcome_of(taxonomy, example, (t.id for t in tags if t.selected)))
        for example, tags in zip(examples, suggested, strict=True)
    ]
    rows: list[Row] = []
    for promised in PROMISED:
        if cut := possible.cut_for(promised):
            found = agreement([TagOverlap.of(taxonomy, o) for c, o in tried if c >= cut.certainty])
            rows.append(
                {
                    "Promised": promised,
                    "Share, held out": 100 * cut.share.value,
                    "Share, test": 100 * found.documents / len(tried),
                    "Precision, test": 100 * found.precision.value,
                    "Recall, test": 100 * found.recall.value,
                }
            )
    held = len(possible.basis.ratings.documents)
    click.echo(f"{held} held-out reviews assure {possible.highest}% at most.\n\n{table(rows)}")


if __name__ == "__main__":
    main()
