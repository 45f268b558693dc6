import pytest

from tagger.domain.documents import Text
from tagger.extraction.language import detect_language, normal_code
from tests.support.samples import STARS

GERMAN = "Die Fähre verließ mit der Flut den Hafen und fuhr am alten Leuchtturm vorbei. "


@pytest.mark.parametrize(
    ("body", "language"),
    [
        (STARS, "en"),
        (GERMAN, "de"),
        (STARS * 10 + GERMAN * 200, "de"),
        ("天文学家用新的望远镜观测彗星，并测量了行星的轨道。", "zh"),
        ("استخدم علماء الفلك تلسكوبًا جديدًا لمتابعة مذنب وقياس مدارات الكواكب.", "ar"),
        ("Der Hafen", ""),
        ("12 345 6789 " * 50, ""),
        ("x=f(y); return {a:b[0]};" * 9, ""),
    ],
    ids=lambda value: value[:12],
)
def test_a_language_is_named_only_without_doubt(body, language):
    assert detect_language(Text("", body)) == language


@pytest.mark.parametrize(
    ("code", "names"),
    [
        ("en", ["en", "EN", "eng", "en_GB", "en-US", " English ", "English (US)"]),
        ("de", ["ger", "deu", "de_DE.UTF-8", "german"]),
        ("zh", ["chi", "zh-Hant-TW"]),
        ("el", ["gre", "Greek"]),
        ("grc", ["grc"]),
        ("", ["", "und", "mul", "zxx", "other", "|||", "   ", "*", "N/A"]),
    ],
)
def test_a_language_has_one_code(code, names):
    assert {normal_code(name) for name in names} == {code}
