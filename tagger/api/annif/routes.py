"""The routes of Annif's REST protocol, with one project for each taxonomy."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import APIRouter, HTTPException, Path, Query, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from tagger.api.annif import messages
from tagger.api.http.waiting import WaitingRoom
from tagger.domain.documents import Text, typed_text
from tagger.errors import InputError, NotFoundError
from tagger.services import annif
from tagger.services.home import Home
from tagger.services.tagging.versions import find_model
from tagger.services.taxonomy.label_languages import label_languages
from tagger.services.taxonomy.taxonomies import (
    TaxonomyEntry,
    find_taxonomy,
    list_taxonomies,
    load_taxonomy,
)

PROTOCOL = messages.Info(title="Annif REST API", version="1.5.0")
FORM, MOST_FIELDS = "application/x-www-form-urlencoded", 1000
ProjectId = Annotated[str, Path(description="The taxonomy's name.", examples=["subjects"])]
_FORM_BODY = {
    "required": True,
    "content": {FORM: {"schema": messages.SuggestForm.model_json_schema()}},
}


def _read_form(body: bytes, content_type: str) -> messages.SuggestForm:
    """Parses and validates the form of a call for suggestions.

    FastAPI's own forms take an empty text for a missing one, and stop at 1 MB.
    """
    # Java's clients send Latin-1 unless told otherwise, and say so.
    charset = "latin-1" if "charset=iso-8859-1" in content_type else "utf-8"
    try:
        form = body.decode(charset, "replace")
        pairs = parse_qsl(form, True, encoding=charset, max_num_fields=MOST_FIELDS)
    except ValueError:
        raise InputError(f"The form has over {MOST_FIELDS:,} fields. Encode the text.") from None
    given = dict(pairs)
    names = [name for name, _ in pairs if name in messages.SuggestForm.model_fields]
    if len(names) > len(set(names)):
        raise InputError(f"The form has the field {max(names, key=names.count)} more than once.")
    try:
        return messages.SuggestForm.model_validate(given)
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None


def _text(document: messages.LooseDocument | messages.IndexedDocument) -> Text:
    return typed_text(document.metadata.get("title", ""), document.text)


def annif_routes(home: Home, room: WaitingRoom) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["Annif"])

    def entry_of(project_id: str) -> TaxonomyEntry:
        try:
            return find_taxonomy(home, project_id)
        except NotFoundError:
            raise NotFoundError(f"Project '{project_id}' not found") from None

    def vocab(entry: TaxonomyEntry) -> messages.Vocab:
        taxonomy = load_taxonomy(home, entry)
        languages, size = label_languages(taxonomy), len(taxonomy.concepts)
        return messages.Vocab(vocab_id=entry.name, languages=languages, size=size, loaded=True)

    def project(entry: TaxonomyEntry) -> messages.Project:
        model, own = find_model(home, entry), vocab(entry)
        return messages.Project(
            project_id=entry.name,
            name=entry.name,
            language=own.languages[0],
            backend=messages.Backend(backend_id=model.method),
            vocab=own,
            vocab_language=own.languages[0],
            is_trained=True,
            modification_time=model.created,
            metadata_fields=["title"],
        )

    def hits(
        project_id: str, texts: Sequence[Text], options: messages.Options
    ) -> list[list[annif.Hit]]:
        entry = entry_of(project_id)
        return annif.suggest(home, entry, texts, options.limit, options.threshold, options.language)

    @router.get("", include_in_schema=False)
    @router.get("/")
    async def show_info() -> messages.Info:
        """Names the protocol."""
        return PROTOCOL

    @router.get("/vocabs")
    def list_vocabs() -> messages.Vocabs:
        """One for each taxonomy."""
        return messages.Vocabs(vocabs=list(map(vocab, list_taxonomies(home))))

    @router.get("/projects")
    def list_projects() -> messages.Projects:
        """One for each taxonomy."""
        return messages.Projects(projects=list(map(project, list_taxonomies(home))))

    @router.get("/projects/{project_id}")
    def show_project(project_id: ProjectId) -> messages.Project:
        """A taxonomy with its live model."""
        return project(entry_of(project_id))

    @router.post("/projects/{project_id}/suggest", openapi_extra={"requestBody": _FORM_BODY})
    async def suggest(request: Request, project_id: ProjectId) -> messages.Results:
        """The best first. A concept yields its score to those below it that fit the text."""
        content_type = request.headers.get("content-type", FORM).lower()
        if content_type.partition(";")[0].strip() != FORM:
            raise HTTPException(415, f"Send the fields as {FORM}.")
        body = await request.body()

        def answer() -> messages.Results:
            form = _read_form(body, content_type)
            text = typed_text(form.metadata_title, form.text)
            return messages.Results(results=hits(project_id, [text], form)[0])

        return await room.run(answer)

    @router.post("/projects/{project_id}/suggest-batch")
    async def suggest_batch(
        project_id: ProjectId,
        body: messages.DocumentBatch,
        options: Annotated[messages.Options, Query()],
    ) -> list[messages.DocumentResults]:
        """The same for up to 32 documents, in their order."""
        found = await room.run(partial(hits, project_id, list(map(_text, body.documents)), options))
        return [
            messages.DocumentResults(document_id=document.document_id, results=results)
            for document, results in zip(body.documents, found, strict=True)
        ]

    @router.post("/projects/{project_id}/learn", status_code=204)
    def learn(
        request: Request, project_id: ProjectId, body: list[messages.IndexedDocument]
    ) -> None:
        """Stores each text, with its subjects as an imported review. It counts at once."""
        lessons = [(_text(each), [subject.uri for subject in each.subjects]) for each in body]
        annif.learn(home, request.state.user, entry_of(project_id), lessons)

    @router.post("/detect-language")
    def detect_language(body: messages.LanguageQuestion) -> messages.LanguageScores:
        """The likeliest of the candidates first."""
        scores = annif.language_scores(body.text, body.languages)
        return messages.LanguageScores(
            results=[messages.LanguageScore(language=code, score=score) for code, score in scores]
        )

    return router
