"""A served home with the sample taxonomy, and a client that is signed in."""

from contextlib import contextmanager

import httpx

from tagger.domain.accounts import OPERATOR
from tagger.services.accounts import accounts
from tagger.services.taxonomy.taxonomies import import_taxonomy
from tests.support.samples import PASSWORD, TAXONOMY


def new_home(stock, tmp_path_factory):
    home = stock.new_home(tmp_path_factory.mktemp("api") / "home")
    import_taxonomy(home, OPERATOR, "subjects.tsv", TAXONOMY)
    return home


def bearer(home, name, role):
    accounts.add_user(home, OPERATOR, name, role, PASSWORD)
    return {"Authorization": f"Bearer {accounts.add_api_token(home, OPERATOR, name)}"}


@contextmanager
def client_of(home, serving, role):
    headers = bearer(home, "desk", role)
    with (
        serving(home.folder) as server,
        httpx.Client(base_url=server.url, headers=headers, timeout=200) as client,
    ):
        yield client
