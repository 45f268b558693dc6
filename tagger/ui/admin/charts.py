"""The charts of the Admin page. Every point is a share with its 95% interval."""

from collections.abc import Mapping, Sequence
from typing import Any

import altair as alt
import streamlit as st

from tagger.domain.training.quality import Estimate

# Each has a contrast of 3:1 or more on both themes' backgrounds.
COLOURS = ["#0d9488", "#d97706", "#6366f1"]
GUIDE = "#7d828b"
HEIGHT, ROW_HEIGHT, LABEL_WIDTH = 290, 28, 200
SHARES = alt.Scale(domain=[0, 1])

Row = dict[str, Any]


def point(series: str, estimate: Estimate, **fields: object) -> Row:
    """Makes a chart's row for an estimate. The fields are its place, and what its tooltip tells."""
    shares = {"Value": estimate.value, "From": estimate.low, "To": estimate.high}
    return {"Measure": series, **fields, **shares}


def percent_axis() -> alt.Axis:
    return alt.Axis(format=".0%", tickCount=5)


def _base(rows: Sequence[Row]) -> alt.Chart:
    series = list(dict.fromkeys(row["Measure"] for row in rows))
    legend = alt.Legend(orient="top", title=None, symbolOpacity=1, offset=4)
    colour = alt.Color("Measure:N", scale=alt.Scale(domain=series, range=COLOURS))
    colour = colour.legend(legend if len(series) > 1 else None)
    tooltip = [
        alt.Tooltip(f"{name}:Q", format=".1%") if isinstance(value, float) else f"{name}:N"
        for name, value in rows[0].items()
        if not name.startswith("_")
    ]
    chart: alt.Chart = alt.Chart({"values": rows}).encode(color=colour, tooltip=tooltip)
    return chart


def dots(rows: Sequence[Row], x: alt.X, title: str | None, *, joined: bool = True) -> Any:
    """Makes a chart of dots with whiskers.

    Without `joined`, the series stand side by side at each place.
    """
    base = _base(rows).encode(x=x)
    if not joined:
        base = base.encode(xOffset=alt.XOffset("Measure:N", sort=None))
    y = alt.Y("Value:Q", title=title, scale=SHARES, axis=percent_axis())
    whiskers = base.mark_rule(opacity=0.55, strokeWidth=2).encode(y="From:Q", y2="To:Q")
    line = [base.mark_line(strokeWidth=1.5).encode(y=y)] if joined else []
    return alt.layer(*line, base.mark_circle(size=60, opacity=1).encode(y=y), whiskers)


def bands(rows: Sequence[Row], x: alt.X, title: str | None) -> Any:
    """Makes a chart of lines, each within a band that shows its interval."""
    base = _base(rows).encode(x=x)
    scale = alt.Scale(zero=False, domainMax=1)
    y = alt.Y("Value:Q", title=title, scale=scale, axis=percent_axis())
    return alt.layer(
        base.mark_line(strokeWidth=2).encode(y=y),
        base.mark_area(opacity=0.13).encode(y="From:Q", y2="To:Q"),
        base.mark_circle(size=24, opacity=1).encode(y=y),
    )


def ranking(rows: Sequence[Row], name: str, title: str) -> Any:
    """Makes a chart with one line for each row, in their order, with its "Counts".

    Rows may share a name.
    """
    numbered = [row | {"_line": f"{number:02}{row[name]}"} for number, row in enumerate(rows)]
    label = "slice(datum.value, 2)"
    axis = alt.Axis(labelExpr=label, labelLimit=LABEL_WIDTH, labelOverlap=False, labelFlush=False)
    base = _base(numbered).encode(y=alt.Y("_line:N", title=None, axis=axis))
    x = alt.X("Value:Q", title=title, scale=SHARES, axis=percent_axis())
    whiskers = base.mark_rule(opacity=0.55, strokeWidth=2).encode(x="From:Q", x2="To:Q")
    counts = base.mark_text(align="left", dx=10, fontSize=12).encode(
        x=alt.value("width"), text="Counts:N", color=alt.value(GUIDE)
    )
    chart = base.mark_circle(size=60, opacity=1).encode(x=x) + whiskers + counts
    return chart.properties(height=alt.Step(ROW_HEIGHT))


def guide(points: Sequence[Mapping[str, object]], **channels: str) -> alt.Chart:
    """Makes a dashed line to read the others against.

    With one channel it crosses the whole chart.
    """
    chart = alt.Chart({"values": points})
    mark = chart.mark_rule if len(channels) == 1 else chart.mark_line
    drawn: alt.Chart = mark(color=GUIDE, strokeDash=[4, 4], strokeWidth=1.5).encode(**channels)
    return drawn


def show(chart: Any, description: str) -> None:
    """Draws a chart on the page. The description is what a screen reader says."""
    if chart.height is alt.Undefined:
        chart = chart.properties(height=HEIGHT)
    st.altair_chart(chart.properties(description=description), width="stretch")
