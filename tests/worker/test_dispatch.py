from concurrent.futures import ThreadPoolExecutor

import pytest

from tagger.domain.accounts import OPERATOR
from tagger.errors import CancelledError
from tagger.services.intake import extract, store_file
from tagger.worker import dispatch
from tests.support.samples import SHIPS, STARS

pytestmark = pytest.mark.databases


def test_work_that_keeps_failing_rests_and_holds_up_no_other(home, parser, monkeypatch, caplog):
    monkeypatch.setattr(dispatch, "AFTER_ERROR_SECONDS", 600)
    bad, good = (store_file.add_file(home, OPERATOR, "a", t.encode()).id for t in (STARS, SHIPS))
    reader, tried = ThreadPoolExecutor(1), []

    def read(id_):
        tried.append(id_)
        if id_ == bad:
            raise OSError("The disk is full.")
        extract.read_document(home, parser, id_)

    def waiting():
        if (ids := extract.unread_ids(home, 9)) == [bad]:
            raise CancelledError
        return [(reader, read, (id_,)) for id_ in ids]

    with reader, pytest.raises(CancelledError):
        dispatch.dispatch(home, waiting)
    assert tried == [bad, good]
    assert "The disk is full." in caplog.text
