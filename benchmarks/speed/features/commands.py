"""The features on the command line. Each command is timed whole."""

from benchmarks.speed.features.inputs import TAXONOMY, Inputs
from benchmarks.speed.report import REPEATS, Timings
from tagger.domain.training.runs import Method
from tagger.services.exports.exports import FORMATS


def without_model(inputs: Inputs) -> Timings:
    site = inputs.empty_home()
    given = inputs.saved(inputs.taxonomy | inputs.catalogues | inputs.documents)
    yield "`taxonomy import`, TSV", site.time("taxonomy", "import", given / TAXONOMY)
    yield "`taxonomy show`", site.time("taxonomy", "show")
    skos = "taxonomy", "export", "--format", "skos", "--output", given / "skos.ttl"
    yield "`taxonomy export`, SKOS", site.time(*skos)
    other = inputs.empty_home()
    yield "`taxonomy import`, SKOS", other.time("taxonomy", "import", given / "skos.ttl")
    for name in inputs.catalogues:
        yield f"`add {name}`", site.time("add", given / name)
    inputs.check_catalogues_are_in(site)
    yield "`add`, the text files", site.time("add", inputs.saved(inputs.files))
    yield "`add text.pdf`", site.time("add", given / "text.pdf")
    yield "`status`", site.time("status", repeats=REPEATS)
    for name in inputs.documents:
        yield f"`extract {name}`", site.time("extract", given / name)
    for name, kind in FORMATS.items():
        output = inputs.saved({}) / kind.file_name
        yield f"`export {name}`", site.time("export", name, "--output", output)
    search = "--search", inputs.common_word
    yield "`export csv --search`", site.time("export", "csv", *search)


def with_model(inputs: Inputs) -> Timings:
    site = inputs.trained_home()
    yield "`suggest text.pdf`", site.time("suggest", inputs.saved(inputs.pdf))
    yield "`suggest`, the text files", site.time("suggest", inputs.saved(inputs.files))
    yield "`eval`", site.time("eval")
    yield "`calibrate`", site.time("calibrate")
    yield "`train --method quick`", site.train(Method.QUICK)
    comparing = "compare", "--method", Method.QUICK, "--output", inputs.saved({})
    yield "`compare --method quick`", site.time(*comparing)
