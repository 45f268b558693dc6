"""The features over HTTP."""

import time
from functools import partial

import httpx

from benchmarks.speed.features.inputs import TAXONOMY, Files, Inputs
from benchmarks.speed.homes import tag_over_http, tags_of, wait, warm_up
from benchmarks.speed.report import REPEATS, Timings, seconds, timed
from tagger.services.exports.exports import FORMATS


def _send(api: httpx.Client, route: str, files: Files) -> float:
    return seconds(partial(api.post, route, files=[("file", each) for each in files.items()]))


def without_model(inputs: Inputs) -> Timings:
    site, taxonomy = inputs.empty_home(), TAXONOMY.removesuffix(".tsv")
    with site.served_without_worker() as api:

        def get(route: str, repeats: int = REPEATS, **parameters: str) -> float:
            return seconds(partial(api.get, f"/api/{route}", params=parameters), repeats)

        def post(route: str, **body: object) -> float:
            return seconds(partial(api.post, f"/api/{route}", json=body))

        yield "Import the taxonomy", _send(api, "/api/taxonomies", inputs.taxonomy)
        for name, content in inputs.catalogues.items():
            yield f"Upload {name}", _send(api, "/api/uploads", {name: content})
        inputs.check_catalogues_are_in(site)
        yield "Store the text files", _send(api, "/api/uploads", inputs.files)
        yield "Store a record", post("records", text=inputs.concept_name)
        yield "List 100 documents", get("documents")
        yield "List 100 reviews", get("reviews")
        yield "Search for the commonest word", get("library", search=inputs.common_word)
        yield "Search for two words", get("library", search=inputs.concept_name)
        yield "Count a search by concept", get("library/counts", search=inputs.common_word)
        concepts = f"taxonomies/{taxonomy}/search"
        yield "Search the concepts", get(concepts, query=inputs.concept_name)
        yield "Take the queue's next document", post("queue/next", desk="benchmark")
        for name in FORMATS:
            yield f"Export {name}", get(f"export/{name}", repeats=1)
        yield "Export the taxonomy as SKOS", get("taxonomy/export", repeats=1, format="skos")
        yield "Add a concept", post("concept-edits", action="add", label="New", parent="c0")
        yield "Merge two branches", post("concept-edits", action="merge", id="c1", into="c2")
        selection = f"1-{inputs.size.records}"
        for action in ("bin", "restore"):
            yield f"{action.title()} a catalogue", post(f"library/{action}", documents=selection)


def with_model(inputs: Inputs) -> Timings:
    site = inputs.trained_home()
    token, started = site.token(), time.perf_counter()
    with site.served(token) as api:
        healthy = time.perf_counter() - started
        warm_up(api)
        warm = time.perf_counter() - started
        yield "Start, to `/health`", healthy
        yield "Start, to the first proposals", warm
        taken, (pdf,) = timed(partial(tag_over_http, api, inputs.pdf))
        yield "Upload text.pdf, to its proposals", taken
        yield "Draw a page of it", seconds(partial(api.get, f"/api/originals/{pdf}/pages/1"))
        taken, ids = timed(partial(tag_over_http, api, inputs.files))
        yield "Upload the text files, to their proposals", taken
        yield "Get a document", seconds(partial(tags_of, api, ids[0]), REPEATS)
        yield "Save a correction, to a near copy's new proposals", _correct(api, ids[0], inputs)

        def save() -> None:
            api.put(f"/api/documents/{ids.pop()}/tags", json={"tags": []})

        yield "Save a review", seconds(save, REPEATS)


def _correct(api: httpx.Client, original: str, inputs: Inputs) -> float:
    reprint = b"Reprinted. " + next(iter(inputs.files.values()))
    (copy,) = tag_over_http(api, {"copy.txt": reprint})
    unlikely = tags_of(api, copy)[-1]["id"]

    def correct() -> None:
        api.put(f"/api/documents/{original}/tags", json={"tags": [unlikely]})
        wait(lambda: any(tag["selected"] for tag in tags_of(api, copy) if tag["id"] == unlikely))

    return seconds(correct)
