"""Suggestions for texts and files that are not stored. The worker's loaded model makes them."""

from collections.abc import Sequence

from tagger.domain.documents import Extraction, Text, storable
from tagger.domain.tagging.suggestions import Suggestion
from tagger.errors import InputError
from tagger.extraction.parser import Parser
from tagger.formats.catalogues.detection import catalogue_format
from tagger.services.home import Home
from tagger.services.intake.ocr import chosen_languages
from tagger.services.intake.unpack import is_container
from tagger.services.tagging.worker_client import Question, ask
from tagger.services.taxonomy.taxonomies import TaxonomyEntry


def typed_text(title: str, body: str) -> Text:
    """As a record with them would be read."""
    return Text(storable(title).strip(), storable(body).strip())


def suggest(
    home: Home, entry: TaxonomyEntry, texts: Sequence[Text], *, flat: bool = False
) -> list[list[Suggestion]]:
    worded = [text for text in texts if not text.is_empty]
    answers = iter(ask(home, Question(entry.pk, worded, flat)) if worded else [])
    return [[] if text.is_empty else next(answers) for text in texts]


def read_document(home: Home, parser: Parser, name: str, content: bytes) -> Extraction:
    if not content:
        raise InputError("It is empty.")
    if is_container(content) or catalogue_format(name, content):
        raise InputError("It holds several files or records. Send one document at a time.")
    return parser.extract(content, chosen_languages(home))
