"""Names the formats that are not read as documents, and says what to do with each."""

import re
from zipfile import ZipFile

from tagger.errors import InputError

SAVE_AS = "Save it as PDF, DOCX or plain text."
LOCKED = "It is password-protected. Add a copy saved without the password."
_WORKBOOK = "It is a workbook, not a document. Add it as a catalogue, or save it as PDF."
_OLD_WORD = "It cannot be read: old Word .doc format not supported. Save it as DOCX or PDF."
_DESCRIBE = "Add a transcript or a description instead."

_SIGNATURES = {
    rb"\Z": "It is empty. Copy or download it again.",
    rb"AT&TFORM": "It is a DjVu file. Convert it to PDF.",
    rb"\x04?%!(PS|\s)|\xc5\xd0\xd3\xc6": "It is a PostScript file. Convert it to PDF.",
    rb"\xf7\x02\x01\x83": "It is a DVI file. Convert it to PDF.",
    rb"\xffWPC": f"It is a WordPerfect file. {SAVE_AS}",
    rb"\xdb\xa5-\0": _OLD_WORD,
    rb".{60}BOOKMOBI": "It is a Kindle (MOBI) book. Convert it to EPUB.",
    rb"ITSF\x03\0": "It is a CHM help file. Convert it to PDF.",
    rb"Rar!\x1a\x07": "It is a RAR archive. Unpack it, and add its files.",
    rb"7z\xbc\xaf": "It is a 7z archive. Unpack it, and add its files.",
    rb".{257}ustar(\0| {2}\0)": "It is a tar archive. Unpack it, and add its files.",
    rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": (
        "It is compressed (gzip, bzip2, xz or zstd). Unpack it, and add the result."
    ),
    rb"\d{5}[a-z][a-z].{5}\d{5}.{7}\d{12,}\x1e": (
        "It holds MARC records, not a document. Add it as a catalogue."
    ),
    rb"\0...ftyp(hei[cx]|mif1|avif)": "It is a HEIC or AVIF picture. Save it as JPEG or PNG.",
    rb"ID3[\x02-\x04]|fLaC[\0\x80]|OggS\0|\xff[\xfb\xf3\xf2]"
    rb"|RIFF....WAVE|FORM....AIF|\0...ftypM4[AB]": (f"It is an audio file. {_DESCRIBE}"),
    rb"\0...ftyp|\x1aE\xdf\xa3|RIFF....AVI |\0\0\x01\xba|0&\xb2u\x8ef": (
        f"It is a video file. {_DESCRIBE}"
    ),
    rb"\x7fELF|MZ.{61}\0|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe": (
        "It is a program, not a document. Leave it out."
    ),
}

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_OLD_FORMATS = {
    "doc": _OLD_WORD,
    "ppt": "It cannot be read: old PowerPoint .ppt format not supported. Save it as PPTX or PDF.",
    "xlsx": "It is an old Excel .xls workbook, not a document. Save it as PDF.",
}


def check_signature(content: bytes) -> None:
    """Refuses a file whose first bytes show a format that is not read as a document."""
    if content.startswith(_COMPOUND_FILE):
        raise InputError(_compound_file(content))
    for signature, message in _SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            raise InputError(message)


def _compound_file(content: bytes) -> str:
    """Says why a compound file is refused.

    It is the container of the old Office formats, and of the new ones once they are encrypted.
    """
    import anydoc

    if old := _OLD_FORMATS.get(anydoc.format_from_bytes(content) or ""):
        return old
    if "EncryptedPackage".encode("utf-16-le") in content:
        return LOCKED
    return f"It is an Outlook message, or in another old Office format. {SAVE_AS}"


def refusal_of_package(archive: ZipFile, kind: str) -> InputError:
    """Makes the refusal for a ZIP archive that is no document. `kind` is its `package_format`."""
    names = archive.namelist()
    if kind in ("xlsx", "ods"):
        return InputError(_WORKBOOK)
    if kind:
        return InputError(f"It is a drawing, an XPS file or a similar office file. {SAVE_AS}")
    if any(name.endswith((".iwa", "Index.zip", "index.apxl", "Version.plist")) for name in names):
        return InputError("It is an Apple Pages, Keynote or Numbers file. Export it as PDF.")
    if "encrypted-package" in names:
        return InputError(LOCKED)
    return InputError("It is a ZIP file, not one document. Unpack it, and add its files.")
