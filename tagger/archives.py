"""Opens ZIP and gzip files within the limits. Office files and EPUBs are ZIP files too."""

import gzip
import io
import zipfile
import zlib

from tagger.errors import InputError, TooLargeError
from tagger.files import read_limited
from tagger.settings import MAX_UNPACKED_BYTES, MAX_ZIP_MEMBERS

_DAMAGE = (zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError, NotImplementedError)
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_OFFICE_FOLDERS = {"word": "docx", "ppt": "pptx", "xl": "xlsx"}
_MEDIA_TYPES = {
    b"application/epub+zip": "epub",
    b"application/vnd.oasis.opendocument.text": "odt",
    b"application/vnd.oasis.opendocument.presentation": "odp",
    b"application/vnd.oasis.opendocument.spreadsheet": "ods",
    b"application/vnd.oasis.opendocument": "odf",
}


def is_zip(content: bytes) -> bool:
    return content.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def open_zip(content: bytes) -> zipfile.ZipFile:
    """Opens a ZIP file, and refuses one that is damaged, too large or packed by a rare method.

    The sizes that it declares can be trusted: zipfile reads no further.
    """
    # Counted in the bytes, since listing millions of members would itself take minutes.
    if content.count(b"PK\x01\x02") > MAX_ZIP_MEMBERS:
        raise TooLargeError(f"It holds more than {MAX_ZIP_MEMBERS:,} files. Split it.")
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
    except _DAMAGE as error:
        raise InputError("It is damaged or cut short, and cannot be unpacked.") from error
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise TooLargeError(f"It unpacks to more than {MAX_UNPACKED_BYTES // 2**30} GB. Split it.")
    # zipfile unpacks bzip2 and LZMA whole, whatever size they declare. Bit 0 marks a password.
    if any(m.compress_type not in _METHODS and not m.flag_bits & 1 for m in archive.infolist()):
        raise InputError("It is packed by a rare method. Pack it again as an ordinary ZIP file.")
    return archive


def read_member(archive: zipfile.ZipFile, member: str | zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as file:
            return read_limited(file)
    except KeyError:
        raise InputError(f"It is damaged: its part {member} is missing.") from None
    except _DAMAGE as error:
        raise InputError(f"It cannot be unpacked: {error}.") from None
    except RuntimeError:
        raise InputError("It is password-protected. Pack it again without a password.") from None


def package_format(archive: zipfile.ZipFile) -> str:
    """Gives the usual suffix of a document packed as a ZIP file, or "" for a ZIP of other files."""
    names = set(archive.namelist())
    if "[Content_Types].xml" in names:
        folders = {name.partition("/")[0] for name in names}
        return next((kind for top, kind in _OFFICE_FOLDERS.items() if top in folders), "opc")
    declared = read_member(archive, "mimetype") if "mimetype" in names else b""
    found = (kind for start, kind in _MEDIA_TYPES.items() if declared.startswith(start))
    return next(found, "epub" if "META-INF/container.xml" in names else "")


def without_gzip(content: bytes) -> bytes:
    """Unpacks gzip content within the size limit, and returns any other content as it is."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        return read_limited(gzip.GzipFile(fileobj=io.BytesIO(content)))  # type: ignore[arg-type]
    except _DAMAGE as error:
        raise InputError(f"It cannot be unpacked: {error}.") from None
