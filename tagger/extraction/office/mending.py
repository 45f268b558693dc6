"""Rewrites what the office converter would drop or let through, before it sees a file."""

import re

from lxml import etree

from tagger.errors import InputError
from tagger.markup import Element

_ODF = "{urn:oasis:names:tc:opendocument:xmlns:%s:1.0}"
TEXT, STYLE = _ODF % "text", _ODF % "style"
_DRAW, _OFFICE = _ODF % "drawing", _ODF % "office"

_RTF_UNSEEN = re.compile(
    rb"(?<!\\)\\(?:deleted|v)(?![a-z\d])(?:[^\\{}]|\\(?!plain|v0|deleted0|(?:par|cell|row)\b).)*+",
    re.DOTALL,
)
# Tables become lines, since it loses the text of nested ones that are not closed properly.
_RTF_LAYOUT = re.compile(rb"(?<!\\)\\(?:(?:nest)?(cell|row)|(intbl|itap)\d*|(shptxt))(?![a-z\d])")
_RTF_FLATTENED = {
    b"cell": rb"\tab",
    b"row": rb"\par",
    b"intbl": rb"\itap0",
    b"itap": rb"\itap0",
    b"shptxt": rb"\shptxt\line",
}
# A word with ruby is the last argument of a field: EQ \o\ad(\s\up 9(ruby),word).
_RTF_RUBY = re.compile(
    rb"\\field[^{}]{,80}(\{)\s*\\\*\s*\\fldinst"
    rb"((?:(?!\\field)[^(])*+\([^()]*+\([^()]*+\)[^(),;]*+[,;])([^()]*+)\)"
)
_RTF_STATE = re.compile(rb"(\\(?!u-?\d)[a-z]+-?\d*|[{}])|\\.", re.DOTALL)
_RTF_BINARY = re.compile(rb"(?<!\\)\\bin(\d{1,10}) ?")
_RTF_DEFAULT_FONT = re.compile(rb"\\deff(\d+)")
_RTF_CODE_PAGE = re.compile(rb"\\(mac|pca?|ansicpg\d+)(?![a-z\d])")
_RTF_BYTES = re.compile(rb"\\u-?\d+ ?\\'\w\w|((?:\\'[0-9a-fA-F]{2})+)")
_RARE_CODE_PAGES = {
    b"mac": "mac_roman",
    b"pc": "cp437",
    b"pca": "cp850",
    b"ansicpg10000": "mac_roman",
    b"ansicpg10007": "mac_cyrillic",
    b"ansicpg65001": "utf-8",
    **{b"ansicpg%d" % number: f"cp{number}" for number in (437, 850, 852, 866)},
}


def word_prefix(root: Element) -> str:
    """Returns the namespace of a Word part's tags, in braces.

    Strict Open XML has the same names in another namespace.
    """
    return f"{{{etree.QName(root).namespace}}}"


def mend_docx(root: Element) -> None:
    w = word_prefix(root)
    if root.find(f".//{w}altChunk") is not None:
        raise InputError("Its text is in a part that only Word converts. Save it again in Word.")
    for hidden in root.findall(f".//{w}r/{w}rPr/{w}vanish"):
        if hidden.get(f"{w}val") not in ("0", "false", "off"):
            _empty(hidden, f"{w}r")
    for prompt in root.findall(f".//{w}showingPlcHdr"):  # "Click here to enter text"
        _empty(prompt, f"{w}sdt")
    # Formatting is most of a file, and would count against the converter's limits.
    etree.strip_elements(root, f"{w}rPr", f"{w}sdtPr", f"{w}sdtEndPr", f"{w}rt")
    # It skips table rows inside these.
    etree.strip_tags(root, f"{w}sdt", f"{w}sdtContent", f"{w}customXml")
    for element in root.findall(f".//{w}ruby") + root.findall(f".//{w}noBreakHyphen"):
        text = "".join(element.itertext(f"{w}t", with_tail=False)) if len(element) else "-"
        element.clear()
        element.tag, element.text = f"{w}t", text


def _empty(element: Element, enclosing: str) -> None:
    if (found := next(element.iterancestors(enclosing), None)) is not None:
        found.clear()


def mend_odf(root: Element) -> None:
    unseen = (
        f"{_OFFICE}annotation",
        f"{TEXT}ruby-text",
        "{*}desc",
        _ODF % "svg-compatible" + "title",
    )
    etree.strip_elements(root, *unseen, with_tail=False)
    etree.strip_tags(root, f"{TEXT}numbered-paragraph")
    styles = root.iterfind(f"{_OFFICE}automatic-styles/*/*[@{TEXT}display='none']/..")
    hiding = {style.get(f"{STYLE}name", "") for style in styles}
    for element in list(root.iter(f"{TEXT}section", f"{TEXT}p", f"{TEXT}span")):
        if element.get(f"{TEXT}display") == "none" or element.get(f"{TEXT}style-name") in hiding:
            element.clear(keep_tail=True)
    if (body := root.find(f"{_OFFICE}body/{_OFFICE}text")) is None:
        etree.strip_elements(root, f"{TEXT}page-number", with_tail=False)  # a slide's "<number>"
        return
    # A shape's paragraphs would run into the sentence that it is anchored in.
    for shape in body.findall(f".//{_DRAW}*[{TEXT}p]"):
        if shape.tag not in (f"{_DRAW}text-box", f"{_DRAW}image"):
            box = etree.Element(f"{_DRAW}text-box")
            box.extend(list(shape))
            shape.tag = f"{_DRAW}frame"
            shape.append(box)
    for anchored_to_page in body.findall(f"{_DRAW}*"):
        anchored_to_page.addprevious(paragraph := etree.Element(f"{TEXT}p"))
        paragraph.append(anchored_to_page)


def _without_binary(content: bytes) -> bytes:
    """Empties an RTF file's binary data, as a picture's raw bytes would pass for control words."""
    pieces, at = [], 0
    while found := _RTF_BINARY.search(content, at):
        pieces.append(content[at : found.start()])
        at = found.end() + int(found[1])
    return b"\\bin1 \0".join([*pieces, content[at:]])


def _without_ruby(field: re.Match[bytes]) -> bytes:
    opening, instruction, word = field.groups()
    if rb"\\up" not in instruction or b"fldrslt" in field[0]:
        return field[0]
    # The word's font and code page may be set before it.
    return opening + b"".join(_RTF_STATE.findall(instruction)) + b"{}" + word


def mend_rtf(content: bytes) -> bytes:
    content = _RTF_UNSEEN.sub(b"", _without_binary(content))
    content = _RTF_RUBY.sub(_without_ruby, content)
    content = _RTF_LAYOUT.sub(lambda found: _RTF_FLATTENED[b"".join(found.groups(b""))], content)
    content = _RTF_DEFAULT_FONT.sub(rb"\g<0>\\f\1", content, count=1)
    declared = _RTF_CODE_PAGE.findall(content, 0, 200)
    if not (encoding := _RARE_CODE_PAGES.get(declared[-1]) if declared else None):
        return content

    def as_unicode(found: re.Match[bytes]) -> bytes:
        if not found[1]:  # the stand-in for a character that is given in Unicode too
            return found[0]
        text = bytes.fromhex(found[1].replace(b"\\'", b"").decode()).decode(encoding, "ignore")
        return b"{\\uc0%b}" % b"".join(b"\\u%d" % ord(character) for character in text)

    return _RTF_BYTES.sub(as_unicode, content)
