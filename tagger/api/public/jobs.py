"""The routes that start, follow and cancel training and calibration."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, Path, Request
from pydantic import BaseModel, ConfigDict, Field

from tagger.api.http import fields
from tagger.api.http.fields import (
    LARGEST,
    PAGE_SIZE,
    Cursor,
    Limit,
    Moment,
    Page,
    TaxonomyName,
    page_of,
)
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.training.runs import Method, ThresholdMode, TrainingRequest
from tagger.services.home import Home
from tagger.services.jobs import job_list
from tagger.services.taxonomy.taxonomies import find_taxonomy, list_taxonomies
from tagger.services.training import requests

MOST_MINUTES = 7 * 24 * 60
JobId = Annotated[int, Path(ge=0, le=LARGEST, examples=[1])]


class _Run(fields.Body):
    # A misspelt setting would otherwise go unnoticed for a whole run.
    model_config = ConfigDict(extra="forbid")
    force: bool = Field(False, description="Promote even a worse model.")


class Training(_Run):
    kind: Literal["train"]
    method: Method = Field(TrainingRequest.method, strict=False)
    minutes: float = Field(
        TrainingRequest.minutes, gt=0, le=MOST_MINUTES, description="Of fine-tuning."
    )


class Calibration(_Run):
    kind: Literal["calibrate"]
    mode: Annotated[ThresholdMode, Field(strict=False)] | None = Field(
        None, description="By default, the live model's."
    )


class Job(BaseModel):
    id: int = Field(examples=[1])
    taxonomy: str = Field(examples=["subjects"])
    kind: JobKind
    method: Method | None = Field(description="Null for a calibration.")
    state: JobState
    stage: str = Field(examples=["Calibrating"])
    fraction: float = Field(description="How far the stage is, from 0 to 1.")
    error: str = Field(examples=[""])
    model_version: int | None = Field(description="That of the model which it made.")
    requested_by: str = Field(examples=["admin"])
    created: Moment
    started: Moment | None
    ended: Moment | None


class JobPage(Page[Job, int]):
    pass


def job_routes(home: Home) -> APIRouter:
    router = APIRouter(prefix="/api/jobs", tags=["Jobs"])

    def described(*found: job_list.Job) -> list[Job]:
        names: dict[int | None, str] = {each.pk: each.name for each in list_taxonomies(home)}
        return [
            Job(
                **vars(job),
                id=job.pk,
                taxonomy=names.get(job.taxonomy_pk, ""),
                method=requests.request_of(job).method if job.kind is JobKind.TRAIN else None,
            )
            for job in found
        ]

    @router.get("")
    def list_jobs(request: Request, cursor: Cursor = 0, limit: Limit = PAGE_SIZE) -> JobPage:
        """For admins. Those of all taxonomies, newest first."""
        found = job_list.jobs_before(home, request.state.user, cursor, limit + 1)
        rows, last, more = page_of(found, limit, cursor, lambda job: job.pk)
        return JobPage(items=described(*rows), cursor=last, more=more)

    @router.post("", status_code=202)
    def start_job(
        request: Request,
        body: Annotated[
            Training | Calibration,
            Body(discriminator="kind", examples=[{"kind": "train", "method": "quick"}]),
        ],
        taxonomy: TaxonomyName = None,
    ) -> Job:
        """For admins. A taxonomy has one run at a time."""
        wanted = TrainingRequest(JobKind(body.kind), **body.model_dump(exclude={"kind"}))
        entry = find_taxonomy(home, taxonomy)
        return described(requests.request_job(home, request.state.user, entry, wanted))[0]

    @router.get("/{id}")
    def get_job(request: Request, id: JobId) -> Job:
        """For admins. It has ended once it is `done`, `failed` or `cancelled`."""
        return described(job_list.find_job(home, request.state.user, id))[0]

    @router.post("/{id}/cancel")
    def cancel_job(request: Request, id: JobId) -> Job:
        """For admins. One that has ended stays as it is."""
        job_list.cancel_job(home, request.state.user, id)
        return get_job(request, id)

    return router
