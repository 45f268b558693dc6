"""Recognises images, RTF and PDF by their bytes."""

import re

IMAGE = re.compile(
    rb"\x89PNG\r\n|\xff\xd8\xff|II[*+]\0|MM\0[*+]|GIF8[79]a|RIFF....WEBP|BM....\0{4}..\0\0"
    rb"|\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    re.DOTALL,
)
RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?=\{\\rtf)")
_PDF_END = re.compile(rb"startxref\s+\d+\s+%%EOF[\s\0]*\Z")
_PDF_OBJECT = re.compile(rb"\d 0 obj\s*<<")


def is_pdf(content: bytes) -> bool:
    """Tells whether a file is a PDF.

    Viewers accept stray bytes before the header, but a text may also quote it.
    """
    if content.startswith(b"%PDF-") or _PDF_END.search(content[-1024:]):
        return True
    return b"%PDF-" in content[:1024] and bool(_PDF_OBJECT.search(content))
