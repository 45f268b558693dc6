import pymupdf
import pytest

from tagger.extraction.pdf.pdf_files import locate
from tests.support.samples import SHIPS, STARS

LINES = [SHIPS, STARS[:40], STARS[40:], "The ferry left again."]


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_passage_is_boxed_line_by_line(rotation, tmp_path):
    document = pymupdf.open()
    page = document.new_page(width=1000, height=500)
    for number, line in enumerate(LINES, 1):
        page.insert_text((100, 100 * number), line)
    page.set_rotation(rotation)
    document.save(path := tmp_path / "page.pdf")
    boxes = locate(path, 1, STARS.upper().replace(",", ""))
    # Turned clockwise, the lines run from right to left.
    baselines = [1 - left if rotation else top + height for left, top, _, height in boxes]
    assert baselines == pytest.approx([0.4, 0.6], abs=0.01)
    assert [box[rotation // 90] for box in boxes] == pytest.approx([0.1, 0.1], abs=0.01)
    assert locate(path, 1, "None of these words left any trace at all") == []


def test_a_passage_within_a_line_without_spaces(tmp_path):
    document = pymupdf.open()
    page = document.new_page(width=1000, height=500)
    page.insert_text((100, 100), "天文学家用新的望远镜观测彗星", fontname="china-s", fontsize=10)
    document.save(path := tmp_path / "page.pdf")
    ((left, _, width, _),) = locate(path, 1, "望远镜观测")
    assert (left, width) == pytest.approx((0.17, 0.05), abs=0.001)
