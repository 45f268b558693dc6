"""The routes that stream an export, and tell how each one ended."""

import secrets
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import chain
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Depends, Form, Path, Query, Request
from fastapi.responses import Response, StreamingResponse

from tagger.api.http import fields
from tagger.api.http.fields import TaxonomyName
from tagger.domain.exporting import ExportChoice
from tagger.domain.library import selected_keys
from tagger.errors import NotFoundError, TaggerError
from tagger.services.exports.exports import FORMATS, find_format, start_export
from tagger.services.home import Home
from tagger.services.taxonomy.taxonomies import find_taxonomy

KEPT_REPORTS = 200
_TOKEN = "^[A-Za-z0-9-]{1,64}$"


@dataclass
class ExportReport:
    state: Literal["running", "done", "failed"] = "running"
    summary: str = ""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Asked:
    request: Request
    name: Annotated[str, Path(description="The format.", json_schema_extra={"enum": [*FORMATS]})]
    automatic: Annotated[bool, Query(description="Whether to add automatic tags.")] = False
    taxonomy: TaxonomyName = None
    # A page cannot read a download's headers, so it names the report itself.
    report: Annotated[str | None, Query(pattern=_TOKEN, include_in_schema=False)] = None


def _choice(
    ids: Annotated[list[str] | None, Query(alias="id", description="Only these.")] = None,
    batch: Annotated[str, Query(description="Only this batch, by name or number.")] = "",
    branch: Annotated[str, Query(description="Only this branch, by id, name or path.")] = "",
    search: Annotated[str, Query(description="Only what the Library's search finds.")] = "",
    since: Annotated[datetime | None, Query(description="Only those tagged since.")] = None,
) -> ExportChoice:
    return ExportChoice(tuple(ids or ()), batch, branch, search, since)


def export_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["Exports"])
    reports: dict[tuple[str, str], ExportReport] = {}  # by user and token, the oldest first
    lock = threading.Lock()

    def download(asked: _Asked, documents: ExportChoice | Sequence[int]) -> Response:
        token, report = asked.report or secrets.token_hex(8), ExportReport()
        headers = {"Tagger-Report": f"/api/export-reports/{token}", "Cache-Control": "no-store"}
        with lock:
            reports[asked.request.state.user.name, token] = report
            if len(reports) > KEPT_REPORTS:
                del reports[next(iter(reports))]

        def chunks() -> Iterator[bytes]:
            failure = "It was broken off."
            try:
                entry = find_taxonomy(home, asked.taxonomy)
                export = start_export(home, entry, asked.name, documents, automatic=asked.automatic)
                file_name = quote(f"{entry.name}-{export.format.file_name}")
                headers["Content-Disposition"] = f"attachment; filename*=UTF-8''{file_name}"
                yield from export.chunks
                report.summary, report.notes = export.summary(), export.notes.lines()
                report.state = "done"
            except TaggerError as error:
                failure = str(error)
                raise
            finally:
                if report.state == "running":
                    report.summary, report.state = f"The export failed. {failure}", "failed"

        # A failure up to the first chunk has its own status. A later one cuts the connection.
        first = next(rest := chunks())
        media_type = find_format(asked.name).media_type
        return StreamingResponse(chain([first], rest), 200, headers, media_type)

    @router.get("/export/{name}", response_class=Response, responses=fields.download("*/*"))
    def export(
        asked: Annotated[_Asked, Depends()], choice: Annotated[ExportChoice, Depends(_choice)]
    ) -> Response:
        """Streams the reviewed documents. The header Tagger-Report names the export's report."""
        return download(asked, choice)

    # The Library's own. A form, so that the browser streams the reply to disk.
    @router.post("/export/{name}", include_in_schema=False)
    def export_selection(
        asked: Annotated[_Asked, Depends()], documents: Annotated[str, Form()]
    ) -> Response:
        """Streams the documents with these keys, such as "3 7-12", whatever their status."""
        return download(asked, selected_keys(documents))

    @router.get("/export-reports/{token}")
    def export_report(request: Request, token: str) -> ExportReport:
        """Whether one of your recent exports ended well, and what it left out."""
        if report := reports.get((request.state.user.name, token)):
            return report
        raise NotFoundError("There is no such export, or it is too long ago.")

    return router
