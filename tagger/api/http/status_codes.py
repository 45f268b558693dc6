"""The HTTP status of each expected failure."""

from tagger import errors

_STATUS = {
    errors.SignInError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.ConflictError: 409,
    errors.TooLargeError: 413,
    errors.InputError: 422,
    errors.RateLimitError: 429,
}


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 503)
