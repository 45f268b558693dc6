"""Builds small office files and EPUBs around given markup."""

import io
import struct
import zipfile

from tagger.extraction.reading import extract

OOXML = "http://schemas.openxmlformats.org"
RELATIONS = f"{OOXML}/officeDocument/2006/relationships"
WORD = f"{OOXML}/wordprocessingml/2006/main"
STRICT_WORD = "http://purl.oclc.org/ooxml/wordprocessingml/main"
OTHER_NAMESPACES = (
    f'xmlns:r="{RELATIONS}" xmlns:mc="{OOXML}/markup-compatibility/2006" '
    f'xmlns:a="{OOXML}/drawingml/2006/main" xmlns:p="{OOXML}/presentationml/2006/main" '
    'xmlns:wps="http://schemas.microsoft.com/office/word/2010/wordprocessingShape"'
)
ODF_NAMESPACES = " ".join(
    f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{prefix}{ending}:1.0"'
    for prefix, ending in [("draw", "ing")]
    + [(name, "") for name in ("office", "text", "table", "style", "presentation")]
)
DUBLIN_CORE = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'


def read(content):
    return extract(content.encode() if isinstance(content, str) else content, (), lambda *_: None)


def lines(content):
    return [line for line in read(content).text.body.split("\n") if line]


def packed(members, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def relations(*targets):
    """Each is a type and a target, and they have the ids r0, r1 and so on."""
    listed = "".join(
        f'<Relationship Id="r{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{OOXML}/package/2006/relationships">{listed}</Relationships>'


def _open_xml(main, title, members):
    return packed(
        {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": relations(("officeDocument", main)),
            "docProps/core.xml": f"<core {DUBLIN_CORE}><dc:title>{title}</dc:title></core>",
            **members,
        }
    )


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, properties=""):
    return f"<w:p>{run(text, properties)}</w:p>"


def docx(body, title="", namespace=WORD, doctype="", **parts):
    """`parts` are footnotes, endnotes, header and comments."""

    def part(root, inner):
        return f'<w:{root} xmlns:w="{namespace}" {OTHER_NAMESPACES}>{inner}</w:{root}>'

    targets = [("image", "media/scan.png"), *((name, f"{name}.xml") for name in parts)]
    members = {
        "word/document.xml": doctype + part("document", f"<w:body>{body}</w:body>"),
        "word/_rels/document.xml.rels": relations(*targets),
        "word/media/scan.png": b"pixels",
        **{f"word/{name}.xml": part(name, inner) for name, inner in parts.items()},
    }
    return _open_xml("word/document.xml", title, members)


def shape(text, placeholder=""):
    role = f'<p:ph type="{placeholder}"/>' if placeholder else ""
    body = f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody>"
    return f"<p:sp><p:nvSpPr><p:nvPr>{role}</p:nvPr></p:nvSpPr>{body}</p:sp>"


def pptx(*slides, notes="", title=""):
    """The slides' files are numbered backwards, and the notes are the first slide's."""

    def part(root, shapes):
        tree = f"<p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>"
        return f"<p:{root} {OTHER_NAMESPACES}>{tree}</p:{root}>"

    names = [f"slide{len(slides) - number}.xml" for number in range(len(slides))]
    ids = "".join(f'<p:sldId r:id="r{number}"/>' for number in range(len(slides)))
    members = {
        "ppt/presentation.xml": (
            f"<p:presentation {OTHER_NAMESPACES}><p:sldIdLst>{ids}</p:sldIdLst></p:presentation>"
        ),
        "ppt/_rels/presentation.xml.rels": relations(*(("slide", f"slides/{n}") for n in names)),
        f"ppt/slides/_rels/{names[0]}.rels": relations(("notesSlide", "../notesSlides/n.xml")),
        "ppt/notesSlides/n.xml": part("notes", notes),
        **{f"ppt/slides/{n}": part("sld", s) for n, s in sorted(zip(names, slides, strict=True))},
    }
    return _open_xml("ppt/presentation.xml", title, members)


def odf(body, kind="text", styles="", manifest="<manifest/>"):
    content = (
        f"<office:document-content {ODF_NAMESPACES}>"
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    mimetype = f"application/vnd.oasis.opendocument.{kind}"
    return packed({"mimetype": mimetype, "content.xml": content, "META-INF/manifest.xml": manifest})


def epub(chapters, title="Tides", guide="", encrypted=""):
    """A chapter named "nav" is the navigation page, and one of None is missing."""
    items = "".join(
        f'<item id="c{n}" href="{name.replace(" ", "%20")}.xhtml" properties="{name}"/>'
        for n, name in enumerate(chapters)
    )
    spine = "".join(f'<itemref idref="c{n}"/>' for n in range(len(chapters)))
    members = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": (
            '\n<?xml version="1.0"?><container><rootfile full-path="book/all.opf"/></container>'
        ),
        "book/all.opf": (
            f'<package xmlns="http://www.idpf.org/2007/opf" {DUBLIN_CORE}>'
            f"<metadata><dc:title>{title}</dc:title></metadata><manifest>{items}</manifest>"
            f"<spine>{spine}</spine><guide>{guide}</guide></package>"
        ),
    }
    for name, body in sorted(chapters.items()):
        if body is not None:
            members[f"book/{name}.xhtml"] = f"<html><head><title/></head><body>{body}</body></html>"
    if encrypted:
        members["META-INF/encryption.xml"] = f'<e><CipherReference URI="{encrypted}"/></e>'
    return packed(members)


def compound_file(stream):
    """The container of the old Office formats, with one empty stream."""
    free, end, table = 0xFFFFFFFF, 0xFFFFFFFE, 0xFFFFFFFD

    def entry(name, kind, child):
        spelled = f"{name}\0".encode("utf-16-le")
        fields = (spelled, len(spelled), kind, 1, free, free, child, end)
        return struct.pack("<64sHBBIII36xI8x", *fields)

    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H6x10I", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0, 0
    )
    unused = struct.pack("<68x3I48x", free, free, free)
    directory = entry("Root Entry", 5, 1) + entry(stream, 2, free) + 2 * unused
    sectors = header, struct.pack("<2I", table, end), directory
    return b"".join(sector.ljust(512, b"\xff") for sector in sectors)
