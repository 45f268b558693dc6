"""Expected failures. Each message names the cause and, where there is one, the remedy."""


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
