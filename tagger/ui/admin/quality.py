"""The Quality tab: how good the models are."""

import altair as alt
import streamlit as st

from tagger.domain.training.quality import FEW_REVIEWS, Diagnosis, Estimate, Performance
from tagger.services.training import quality
from tagger.ui.admin import charts
from tagger.ui.admin.figures import interval, show_basis, show_figure, show_share, show_unmeasured
from tagger.ui.frame.visit import Visit, counted

MOST_DOTS = 60


def draw(visit: Visit) -> None:
    found = quality.diagnose_live_model(visit.home, visit.user, visit.entry)
    if found:
        show_basis(visit, found[0])
        show_performance(found[1].overall)
    else:
        show_unmeasured(visit)
    left, right = st.columns(2, border=True)
    with left:
        _over_reviews(visit)
    with right:
        _acceptance(visit)
    if found:
        places = [*st.columns(2, border=True), *st.columns(2, border=True)]
        for place, part in zip(places, (_levels, _calibration, _weakest, _confused), strict=True):
            with place:
                part(found[1])


def measures_of(found: Performance) -> dict[str, Estimate]:
    return {"Precision": found.precision, "Recall": found.recall, "F1": found.f1}


def show_performance(found: Performance, before: Performance | None = None) -> None:
    meanings = {
        "Precision": "Of the proposed tags, the share that the review has. Ancestors count.",
        "Recall": "Of the review's tags, the share that was proposed. Ancestors count.",
        "F1": "Micro-F1: the harmonic mean of precision and recall.",
    }
    *places, last = st.columns(4)
    for place, (name, estimate) in zip(places, measures_of(found).items(), strict=True):
        show_share(place, name, estimate, meanings[name], measures_of(before or found)[name])
    show_figure(
        last,
        "Tags per document",
        f"{found.tags_per_document:.2f}",
        f"{found.untagged:.0%} of documents get none",
        "The most specific proposed tags, without their ancestors.",
    )


def _heading(title: str, caption: str) -> None:
    with st.container(gap=None):
        st.markdown(f"**{title}**")
        st.caption(caption)


def _over_reviews(visit: Visit) -> None:
    title = "Quality over reviews"
    models = quality.judged_models(visit.home, visit.user, visit.entry)
    if not models:
        _heading(title, "No run has been judged yet. Each training or recalibration adds a point.")
        return
    old = " Models of earlier releases have no range." * any(not model.f1 for model in models)
    _heading(
        title,
        "Each run's F1 at its tuned thresholds, on the reviews held out at the time. "
        f"Those grow, so the points are not the same test.{old}",
    )
    rows = []
    for model in sorted(models, key=lambda each: not (each.verdict and each.verdict.promote)):
        assert model.verdict and model.verdict.new
        f1 = model.verdict.new.micro / 100
        facts = {"Version": model.version, "Reviews": model.reviews}
        facts |= {"Held out": model.verdict.documents}
        series = "Promoted" if model.verdict.promote else "Not promoted"
        rows.append(charts.point(series, model.f1 or Estimate(f1, f1, f1, 0), **facts))
    axis = alt.Axis(format=",d", tickMinStep=1, tickCount=5)
    x = alt.X("Reviews:Q", scale=alt.Scale(zero=True, nice=True), axis=axis)
    charts.show((charts.dots if len(rows) <= MOST_DOTS else charts.bands)(rows, x, "F1"), title)


def _acceptance(visit: Visit) -> None:
    title = "How often proposals are accepted"
    found = quality.acceptance_over_time(visit.home, visit.user, visit.entry)
    if found is None:
        _heading(title, "No review has answered a proposal yet. Imported ones do not count.")
        return
    unchanged = found.overall.unchanged
    few = " That is too few to say much." * (unchanged.count < FEW_REVIEWS)
    _heading(
        title,
        f"Saved unchanged: {unchanged.value:.1%} ({interval(unchanged)}) of "
        f"{counted(unchanged.count, 'first review')}.{few} "
        "Imports, automatic tags and blind reviews do not count.",
    )
    name = found.period.capitalize()
    rows = [
        charts.point(series, share, **{name: f"{each.start}", "Reviews": share.count})
        for each in found.periods
        for series, share in [("Unchanged", each.unchanged), ("No tag removed", each.none_removed)]
    ]
    axis = alt.Axis(labelAngle=0, labelFlush=False, labelOverlap="greedy", labelSeparation=12)
    x = alt.X(f"{name}:O", title=f"{name}s with reviews (UTC)", axis=axis)
    charts.show(charts.dots(rows, x, "Share of reviews"), title)


def _levels(found: Diagnosis) -> None:
    title = "Per level"
    _heading(title, f"Level 1 holds the roots. Macro-F1 over all levels is {found.macro_f1:.1%}.")
    rows = [
        charts.point(name, share, Level=level, **{"Tags in reviews": each.recall.count})
        for level, each in found.levels.items()
        for name, share in measures_of(each).items()
        if share.count
    ]
    if rows:
        scale = alt.Scale(paddingInner=0.5, paddingOuter=0.4)
        x = alt.X("Level:O", axis=alt.Axis(labelAngle=0), scale=scale)
        charts.show(charts.dots(rows, x, None, joined=False), title)


def _calibration(found: Diagnosis) -> None:
    title = "Calibration"
    if found.calibration_error is None:
        _heading(title, "No suggestion has a confidence of 10% or more.")
        return
    count = counted(sum(each.correct.count for each in found.reliability), "suggestion")
    _heading(
        title,
        f"Dots below the dashed line are overconfident. On {count} of 10% or more, the mean gap "
        f"is {100 * found.calibration_error:.1f} points, part of which is chance.",
    )
    rows = [
        charts.point("Right", e.correct, Confidence=e.confidence, Suggestions=e.correct.count)
        for e in found.reliability
    ]
    x = alt.X("Confidence:Q", scale=charts.SHARES, axis=charts.percent_axis())
    ideal = [{"Confidence": end, "Value": end} for end in (0, 1)]
    diagonal = charts.guide(ideal, x="Confidence:Q", y="Value:Q")
    charts.show(charts.dots(rows, x, "Share that was right") + diagonal, title)


def _weakest(found: Diagnosis) -> None:
    title = "Weakest concepts"
    if not found.weakest:
        _heading(title, "No concept with two mistakes or more lies below the overall F1.")
        return
    _heading(title, "Below the overall F1, with two mistakes or more; the surest come first.")
    rows = [
        charts.point(
            "F1",
            each.f1,
            Concept=each.label,
            Id=each.id,
            Counts=f"{each.found} found, {each.missed} missed, {each.wrong} wrong",
            **{"Reviews to learn from": each.examples},
        )
        for each in found.weakest
    ]
    charts.show(charts.ranking(rows, "Concept", "F1"), title)


def _confused(found: Diagnosis) -> None:
    title = "Most confused pairs"
    if not found.confused:
        _heading(title, "No concept was proposed in place of another more than once.")
        return
    _heading(title, "Held-out documents in which one was missed and the other wrongly proposed.")
    most = found.confused[0].documents
    st.dataframe(
        [
            {"Review has": e.reviewed, "Proposed": e.ticked, "Times": e.documents, "Of": e.out_of}
            for e in found.confused
        ],
        row_height=charts.ROW_HEIGHT,
        column_config={
            "Review has": st.column_config.TextColumn(width=160),
            "Proposed": st.column_config.TextColumn(width=160),
            "Times": st.column_config.ProgressColumn(format="%d", max_value=most, width=90),
            "Of": st.column_config.NumberColumn(width=50, help="Reviews that have the first"),
        },
    )
