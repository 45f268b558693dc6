"""Draws the training loss and the held-out measure of a run, by epoch."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from tagger.domain.training.runs import Curve, Method

HEIGHT = 190
COLOUR = "#0d9488"  # shows in both themes
AVERAGED_POINTS = 10
_LINE = {"type": "line", "color": COLOUR}


def show_curve(curve: Curve, method: Method) -> None:
    epochs = max(epoch for epoch, _ in [*curve.losses, *curve.merits])
    training, held_out = st.columns(2)
    with training:
        st.markdown("Training loss, with its moving average")
        mean = {"op": "mean", "field": "value", "as": "mean"}
        averaged = {
            "mark": _LINE,
            "transform": [{"window": [mean], "frame": [1 - AVERAGED_POINTS, 0]}],
            "encoding": {"y": {"field": "mean"}},
        }
        raw = {"mark": _LINE | {"opacity": 0.35, "strokeWidth": 1}}
        _chart("Training loss", curve.losses, epochs, [raw, averaged])
    # The merit is what early stopping goes by: HPTD's negated loss, or a published method's F1.
    name, scale = ("Held-out loss", -1) if method.uses_quick_stage else ("Held-out F1", 100)
    with held_out:
        if not curve.merits:
            st.markdown(name)
            st.caption("It is measured once a whole epoch is done.")
            return
        st.markdown(f"{name}, with the best epoch ringed")
        best = max(curve.merits, key=lambda point: point[1])[0]
        ring = {
            "mark": {"type": "point", "size": 180, "color": COLOUR},
            "transform": [{"filter": {"field": "epoch", "equal": best}}],
        }
        points = [(epoch, scale * merit) for epoch, merit in curve.merits]
        _chart(name, points, epochs, [{"mark": _LINE | {"point": {"color": COLOUR}}}, ring])


def _chart(
    name: str, points: Sequence[Sequence[float]], epochs: float, layers: list[dict[str, Any]]
) -> None:
    x = {"field": "epoch", "type": "quantitative", "title": "Epochs"}
    y = {"field": "value", "type": "quantitative", "title": None}
    encoding = {
        "x": x | {"scale": {"domain": [0, epochs]}, "axis": {"tickCount": 5, "format": "~g"}},
        "y": y | {"scale": {"zero": False}, "axis": {"tickCount": 4}},
        "tooltip": [x | {"format": ".2~f"}, y | {"title": name, "format": ".4~g"}],
    }
    st.vega_lite_chart(
        [{"epoch": epoch, "value": value} for epoch, value in points],
        {"layer": layers, "encoding": encoding},
        height=HEIGHT,
        alt=f"{name}: from {points[0][1]:.3g} to {points[-1][1]:.3g} in {epochs:.1f} epochs",
    )
