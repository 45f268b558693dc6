import pytest

from tagger.domain.accounts import OPERATOR
from tagger.domain.documents import Text
from tagger.services.documents import bin, erasure
from tagger.services.intake import extract, store_file
from tagger.services.review import reviews
from tagger.storage.documents import corrections
from tagger.storage.tagging import review_versions
from tests.support.proposals import propose, ticked
from tests.support.samples import SHIPS, STARS

pytestmark = pytest.mark.databases


def test_the_stamp_changes_with_the_lessons_and_not_with_proposals(
    home, entry, add_records, parser
):
    def state():
        with home.database.read() as connection:
            return review_versions.stamp(connection, entry.pk), review_versions.current(
                connection, entry.pk
            )

    def correct():
        with home.database.write() as connection:
            corrections.record(connection, 2, "someone", Text("", "old"), Text("", "new"))

    add_records([{"id": id_, "text": STARS, "labels": ["astronomy"]} for id_ in "abc"])
    file = store_file.add_file(home, OPERATOR, "ships.txt", SHIPS.encode())
    reviews.save_review(home, OPERATOR, entry, file.id, [])
    for change in (
        lambda: extract.read_document(home, parser, file.id),
        lambda: reviews.save_review(home, OPERATOR, entry, "a", ["botany"]),
        lambda: bin.move_to_bin(home, [2]),
        lambda: (bin.restore(home, [2]), bin.move_to_bin(home, [3])),
        lambda: bin.restore(home, [3]),
        lambda: erasure.erase(home, OPERATOR, bin.move_to_bin(home, [3])),
        correct,
    ):
        before = state()
        change()
        after = state()
        assert (after[0] != before[0], after[1] != before[1]) == (True, True)
    add_records([{"id": "new", "text": SHIPS}])
    propose(home, entry, "new", [ticked("botany")])
    assert state() == after
