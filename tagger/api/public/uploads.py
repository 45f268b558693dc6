"""The Upload page's route, which takes documents, catalogues and ZIP files of both."""

from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, UploadFile
from pydantic import BaseModel, Field, Json

from tagger.api.http.fields import TaxonomyName
from tagger.api.public.batches import NamedBatch
from tagger.domain.catalogues.contents import CatalogueFormat, Role
from tagger.files import read_limited
from tagger.services.home import Home
from tagger.services.intake import unpack
from tagger.services.intake.add import CataloguePreview, Intake

# The others leave nothing to choose.
MAPPED = (CatalogueFormat.TABLE, CatalogueFormat.MARC, CatalogueFormat.MARCXML)
LISTED = 10_000


class Uploaded(BaseModel):
    counts: dict[str, int] = Field(examples=[{"added": 2, "imported as reviewed": 1}])
    problems: list[str]
    notes: list[str]
    previews: list[dict[str, Any]]


def _file(upload: UploadFile) -> unpack.File:
    content = read_limited(upload.file)
    return unpack.File(upload.filename or "", lambda: content)


def _shortened(preview: CataloguePreview) -> dict[str, Any]:
    totals = {"refused": len(preview.problems), "unmatched": len(preview.misses)}
    short = replace(preview, misses=preview.misses[:LISTED], problems=preview.problems[:LISTED])
    return vars(short) | totals


def upload_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Documents"])

    @router.post("/uploads")
    def add_any_input(
        request: Request,
        file: list[UploadFile],
        batch: NamedBatch,
        taxonomy: TaxonomyName = None,
        preview: bool = False,
        only: Annotated[str | None, Form()] = None,
        columns: Annotated[Json[dict[Role, list[str]]] | None, Form()] = None,
    ) -> Uploaded:
        """Also catalogues and ZIP files. A file that cannot be used is listed in `problems`.

        With `preview`, tables and MARC are only shown. `only` names one file in a ZIP file.
        `columns` chooses a catalogue's columns, as in `{"title": ["Name"]}`.
        """
        intake, previews = Intake(home, request.state.user, taxonomy, batch), []
        report = intake.report
        for given in unpack.unpacked(list(map(_file, file)), [] if only else report.failures):
            with unpack.noting_refusal(report.failures, given.name):
                if only not in (None, given.name):
                    continue
                if preview and given.format in MAPPED:
                    previews.append(_shortened(intake.preview(given, columns)))
                else:
                    intake.add(given, columns)
        return Uploaded(
            counts=report.counts(),
            problems=list(map(str, report.failures[:LISTED])),
            notes=list(filter(None, [*report.notes[:LISTED], report.warning()])),
            previews=previews,
        )

    return router
