"""Automatic acceptance: accepts the surest proposals unread, at a precision that is promised."""
