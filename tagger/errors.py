"""Expected failures. Each message names the cause and, where there is one, the remedy."""

import errno

DISK_FULL = "Free some space on that disk, and try again. What was saved before is safe."
NOT_WRITABLE = "Give the account that runs Tagger the right to write there, on a writable disk."
OUT_OF_MEMORY = "Close other programs, or choose a smaller encoder or the method quick."


def explained(error: Exception) -> str:
    """Adds the remedy to a failure of a disk. Tagger's own errors have theirs already."""
    if not isinstance(error, OSError):
        return str(error)
    remedies = dict.fromkeys([errno.ENOSPC, errno.EDQUOT], DISK_FULL) | {errno.EROFS: NOT_WRITABLE}
    remedies[errno.EACCES] = "Give the account that runs Tagger the right to use it."
    place = f": {error.filename}" if error.filename else ""
    return f"{error.strerror or error}{place}. {remedies.get(error.errno or 0, '')}".strip()


class TaggerError(Exception):
    """A failure that is shown to the user as it is, with no traceback."""


class InputError(TaggerError):
    """A file or value cannot be used."""


class TooLargeError(InputError):
    """The input is past a stated limit."""


class UnreadScanError(InputError):
    """A scan holds writing that the OCR languages in use cannot read. Others may."""


class InapplicableError(InputError):
    """A setting means nothing for the chosen method or encoder."""


class NotFoundError(TaggerError):
    """The named thing does not exist."""


class ConflictError(TaggerError):
    """Someone else changed the same thing first."""


class ForbiddenError(TaggerError):
    """The account's role does not allow this."""


class SignInError(TaggerError):
    """The credentials are wrong or missing."""


class RateLimitError(TaggerError):
    """Too many attempts in a short time."""


class CancelledError(TaggerError):
    """Running work was asked to stop."""


class EncoderError(TaggerError):
    """The encoder cannot be found, downloaded or loaded."""
