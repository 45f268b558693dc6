"""Reads Markdown, and tells it from plain text."""

import html
import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

from tagger.domain.documents import Extraction
from tagger.extraction.finishing import finish
from tagger.extraction.text import hypertext
from tagger.extraction.titles import usable

_FRONT_MATTER = re.compile(
    r"\A\s*(---|\+\+\+) *\n(?=(?:#.*\n|\n)*+[\w-]+ *[:=])((?:.*\n)*?)(?:\1|\.\.\.) *$", re.MULTILINE
)
_TITLE = re.compile(r"^title *[:=] *(?:[>|]-?)?(.*(?:\n +\S.*)*)", re.MULTILINE | re.IGNORECASE)
_SURE_SIGN = re.compile(
    r"\A#{1,6} +[^\s#][^\n]*\n(?!# )"
    r"|\]\((?:https?:|[#./]|[\w%/-]++[.#]\w)[^()\s]*+[) ]"
    r"|^```[\w +-]*$|^\[[^\]\n]*[a-zA-Z][^\]\n]{,80}\]: +<?https?:"
    r"|^\|? *:?-{3,}+:? *\| *:?-{3}",
    re.MULTILINE,
)
# Plain text has one of these now and then.
_WEAK_SIGN = re.compile(
    r"(?<=\n\n)#{1,6} \w[^\n]*\n(?!# )|(?<![\w*])\*\*\w[^*\n]*+\*\*(?!\*)|\]\[\w*\]|\[\^\w+\]"
)
# Every sign has one of these, which are far quicker to look for.
_MARKS = ("#", "](", "]:", "][", "[^", "```", "---", "+++", "**")
# Common extensions that the parser lacks: footnote marks, attributes, fenced divs and templates.
_EXTENSIONS = re.compile(
    r"\[\^[\w-]+\]:?|\{:? ?[#.][\w-][^{}\n]*\}|^:::.*|\{%[^{}\n]*%\}|\{\{[<%][^{}\n]*\}\}",
    re.MULTILINE,
)


def is_markdown(start: str) -> bool:
    if not any(mark in start for mark in _MARKS):
        return False
    sure = _FRONT_MATTER.match(start) or _SURE_SIGN.search(start)
    return bool(sure) or len(_WEAK_SIGN.findall(start)) > 1


def read_markdown(text: str) -> Extraction:
    text, title = "\n".join(text.splitlines()), ""
    if front := _FRONT_MATTER.match(text):
        stated = _TITLE.search(front[2])
        text, title = text[front.end() :], stated[1].strip().strip("\"'") if stated else ""
    parser = MarkdownIt("js-default", {"html": True})
    parser.add_render_rule("html_inline", _inline_tag)
    page = hypertext.parse(parser.render(_EXTENSIONS.sub("", text)))
    # Badges or a menu may stand above the heading.
    heading = page.xpath("body/*[position()<4]/descendant-or-self::h1")
    title = title or (hypertext.text_of(heading[0]) if heading else "")
    return finish(hypertext.text_of(page), usable(title))


def _inline_tag(_renderer: object, tokens: list[Token], index: int, *_: object) -> str:
    """Renders an inline tag: HTML's own are dropped, except `<br>`, and others become text.

    A sentence that mentions `<title>` must not hide the rest, and `<name>` is a word.
    """
    tag = tokens[index].content
    name = re.split(r"[\s/>]", tag.lstrip("</").lower(), maxsplit=1)[0]
    if name in hypertext.TAGS or not name[:1].isalpha():
        return tag if name == "br" else ""
    return html.escape(tag)
