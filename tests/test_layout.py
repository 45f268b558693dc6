"""What docs/development.md says of the layout, and import-linter cannot check."""

import ast
import pkgutil
from collections import Counter, defaultdict

from tagger.domain.jobs import JobKind
from tagger.worker.job_process import FUNCTIONS
from tests.support.servers import ROOT

MOST_MODULES = 20
# The OpenAPI description fixes the names in these folders, most of which mirror a plain value.
PUBLISHED = ("tagger/api/public/", "tagger/api/annif/")


def modules(*packages):
    found = (path for package in packages for path in (ROOT / package).rglob("*.py"))
    return [path.relative_to(ROOT) for path in found if not path.name.startswith("__")]


def test_no_folder_is_a_pile():
    sizes = Counter(path.parent for path in modules("tagger", "tests", "benchmarks"))
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}


def test_no_two_public_classes_share_a_name():
    homes = defaultdict(list)
    for path in modules("tagger"):
        for node in ast.parse((ROOT / path).read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not path.as_posix().startswith(PUBLISHED):
                homes[node.name].append(path)
    assert {name: own for name, own in homes.items() if own[1:] and name[0] != "_"} == {}


def test_every_kind_of_job_has_its_function():
    assert all(callable(pkgutil.resolve_name(FUNCTIONS[kind])) for kind in JobKind)
