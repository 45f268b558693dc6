"""The routes that tag a text or a file, and store nothing."""

from fastapi import APIRouter, UploadFile
from pydantic import BaseModel, ConfigDict, Field

from tagger.api.http.fields import Body, TaxonomyName
from tagger.api.http.waiting import WaitingRoom
from tagger.domain import documents
from tagger.domain.tagging.suggestions import Suggestion
from tagger.extraction.parser import Parser
from tagger.files import read_limited
from tagger.services.home import Home
from tagger.services.intake import extract
from tagger.services.tagging import worker_client
from tagger.services.taxonomy.taxonomies import find_taxonomy


class LooseText(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"title": "Optics", "text": "How lenses bend light."}]}
    )
    title: str = ""
    text: str


class Suggested(BaseModel):
    tags: list[Suggestion] = Field(
        description="The ten best, and all of confidence 0.05 or more, ancestors included."
    )


class SuggestedForFile(Suggested):
    title: str = Field(examples=["Optics"])
    warning: str = Field(description="About what could not be read.", examples=[""])


def suggestion_routes(home: Home, room: WaitingRoom) -> APIRouter:
    router, parser = APIRouter(prefix="/api/suggestions", tags=["Suggestions"]), Parser()

    @router.post("")
    async def suggest_for_text(body: LooseText, taxonomy: TaxonomyName = None) -> Suggested:
        """Stores nothing. A stored document's suggestions are its `tags`."""

        def answer() -> Suggested:
            entry, text = find_taxonomy(home, taxonomy), documents.typed_text(body.title, body.text)
            return Suggested(tags=worker_client.suggest(home, entry, [text])[0])

        return await room.run(answer)

    @router.post("/file")
    async def suggest_for_file(file: UploadFile, taxonomy: TaxonomyName = None) -> SuggestedForFile:
        """Reads one document of any format, a scan too, and stores nothing."""

        def answer() -> SuggestedForFile:
            entry, content = find_taxonomy(home, taxonomy), read_limited(file.file)
            read = extract.read_unstored(home, parser, file.filename or "", content)
            (tags,) = worker_client.suggest(home, entry, [read.text])
            return SuggestedForFile(tags=tags, title=read.text.title, warning=read.warning)

        return await room.run(answer)

    return router
