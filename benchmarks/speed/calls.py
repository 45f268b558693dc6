"""Calls for suggestions a second, beside Annif's own server."""

from benchmarks.annif_client import CLIENTS, annif_server, calls_a_second
from benchmarks.speed.annif import TITLES, trained_annif
from benchmarks.speed.features.inputs import Inputs
from benchmarks.speed.homes import warm_up
from benchmarks.speed.report import Report, figure
from benchmarks.speed.unseen import Unseen


def race(inputs: Inputs, unseen: Unseen, report: Report) -> None:
    """No server gets a text twice."""

    def texts() -> dict[int, list[str]]:
        return {clients: unseen.texts(inputs.size.files) for clients in (1, CLIENTS)}

    def row(server: str, endpoint: str, given: dict[int, list[str]], as_json: bool = False) -> None:
        rates = {
            f"Calls/s, {clients} at a time": figure(calls_a_second(endpoint, own, clients, as_json))
            for clients, own in given.items()
        }
        report.row({"Suggestions for an abstract": server} | rates)

    site, for_both = inputs.trained_home(), texts()
    with site.served(token := site.token()) as api:
        warm_up(api)
        (project,) = api.get("/v1/projects").json()["projects"]
        address = str(api.base_url).replace("://", f"://:{token}@")
        row("Tagger, `/api/suggestions`", f"{address}/api/suggestions", texts(), as_json=True)
        row("Tagger, `/v1`", f"{address}/v1/projects/{project['project_id']}/suggest", for_both)
    folder, project = trained_annif(inputs.plan, inputs.corpus, inputs.size.reviews)
    with annif_server(folder) as address:
        row(f"`annif run`, {TITLES[project]}", f"{address}/v1/projects/{project}/suggest", for_both)
