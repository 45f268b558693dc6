"""Times and durations, as a reader would say them."""

from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import streamlit as st


def local_time(stored: datetime | None, otherwise: str = "None recorded") -> str:
    """Formats a stored time in the browser's time zone."""
    if stored is None:
        return otherwise
    zone: tzinfo
    try:
        zone, mark = ZoneInfo(st.context.timezone or ""), ""
    except ZoneInfoNotFoundError, ValueError, OSError:
        zone, mark = UTC, " UTC"
    local = stored.replace(tzinfo=UTC).astimezone(zone)
    return f"{local.day} {local:%b %Y, %H:%M}{mark}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, seconds):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 90 * 60 else f"{seconds / 3600:.1f} h"
