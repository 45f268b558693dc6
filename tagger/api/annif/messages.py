"""What Annif's clients send and expect, under the names of its protocol."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from tagger.api.http.fields import Body, Moment
from tagger.services.annif import Hit

MOST_DOCUMENTS, MOST_LANGUAGES = 32, 5
_EXAMPLE = "How lenses bend light."


class Info(BaseModel):
    title: str = Field(examples=["Annif REST API"])
    version: str = Field(description="The release of Annif whose protocol this is.")


class Vocab(BaseModel):
    vocab_id: str = Field(examples=["subjects"])
    languages: list[str] = Field(examples=[["en"]])
    size: int = Field(examples=[141])
    loaded: bool


class Vocabs(BaseModel):
    vocabs: list[Vocab]


class Backend(BaseModel):
    backend_id: str = Field(description="The live model's method.", examples=["hptd"])


class Project(BaseModel):
    project_id: str = Field(examples=["subjects"])
    name: str = Field(examples=["subjects"])
    language: str = Field(examples=["en"])
    backend: Backend
    vocab: Vocab
    vocab_language: str = Field(examples=["en"])
    is_trained: bool = Field(description="Always true: Tagger suggests without training.")
    modification_time: Moment | None = Field(description="When the live model was made.")
    metadata_fields: list[str] = Field(examples=[["title"]])


class Projects(BaseModel):
    projects: list[Project]


class Options(BaseModel):
    limit: int = Field(10, ge=0, lt=2**31, description="The most results to give.")
    threshold: float = Field(0, ge=0, le=1, description="The lowest score to give.")
    language: str = Field("", description="That of the labels: one of the vocabulary's.")


class SuggestForm(Options):
    text: str = Field(examples=[_EXAMPLE])
    metadata_title: str = ""


class Results(BaseModel):
    results: list[Hit]


class DocumentResults(Results):
    document_id: str | None = Field(examples=["doc-1"])


class _Worded(Body):
    metadata: dict[str, str] = Field({}, description="Only `title` is read.")


class LooseDocument(_Worded):
    text: str
    document_id: str | None = None


class DocumentBatch(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"documents": [{"text": _EXAMPLE, "document_id": "1"}]}]}
    )
    documents: list[LooseDocument] = Field(max_length=MOST_DOCUMENTS)


class Subject(Body):
    uri: str = Field(examples=["urn:tagger:concept:subjects:535"])


class IndexedDocument(_Worded):
    text: str = Field("", examples=[_EXAMPLE])
    subjects: list[Subject] = Field([], description="Without any, the text is passed over.")


class LanguageQuestion(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"text": _EXAMPLE, "languages": ["en", "fi"]}]}
    )
    text: str
    languages: list[Annotated[str, Field(min_length=2, max_length=3)]] = Field(
        min_length=1, max_length=MOST_LANGUAGES
    )


class LanguageScore(BaseModel):
    language: str | None = Field(description="Null for any other.", examples=["en"])
    score: float


class LanguageScores(BaseModel):
    results: list[LanguageScore]
