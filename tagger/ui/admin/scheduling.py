"""The Schedule tab: what will run next and why, and the rules for it."""

from dataclasses import replace

import streamlit as st

from tagger.domain.jobs import JobKind
from tagger.domain.training.runs import Method
from tagger.services.tagging import versions
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, list_taxonomies
from tagger.services.training import requests
from tagger.services.training.schedule import (
    EARLY_REVIEWS,
    FIRST_TRAINING,
    MAX_HOURS,
    NextRun,
    Schedule,
    load_schedule,
    next_runs,
    save_schedule,
)
from tagger.services.upkeep import backup_schedule
from tagger.ui.admin.methods import METHODS, training_fields
from tagger.ui.frame.times import local_time
from tagger.ui.frame.visit import Visit, counted, errors_shown, escape_markdown, rerun_with


def draw(visit: Visit) -> None:
    rules, outlook = st.columns([3, 2], gap="medium", border=True)
    with outlook:
        _outlook(visit)
        st.markdown("**Backups**")
        unplanned = "None are scheduled. On the server, run `tagger backup FOLDER --every 24`."
        backups = backup_schedule.load(visit.home)
        st.markdown(escape_markdown(str(backups)) if backups else unplanned)
    with rules, errors_shown():
        _rules(visit)


def _rules(visit: Visit) -> None:
    saved = load_schedule(visit.home)
    enabled = st.toggle("Learn on a schedule", saved.enabled, key="enabled")
    st.markdown("**Training**")
    train_after, train_hours = _when("train", "trainings", saved.train_after, saved.train_hours)
    request = training_fields("scheduled", saved.request(JobKind.TRAIN))
    early = st.checkbox(
        f"Train early: at {FIRST_TRAINING} reviews and whenever they have doubled, whatever the "
        f"numbers above say, until a training has had {EARLY_REVIEWS}",
        saved.early,
        key="early",
        disabled=not request.method.uses_quick_stage,
    )
    st.markdown("**Recalibration**")
    after, hours = _when(
        "recalibrate", "recalibrations", saved.calibrate_after, saved.calibrate_hours
    )
    chosen = replace(
        saved,
        enabled=enabled,
        method=request.method,
        encoder=request.encoder or "",
        train_minutes=request.minutes,
        train_after=train_after,
        train_hours=train_hours,
        early=early,
        calibrate_after=after,
        calibrate_hours=hours,
    )
    for entry in list_taxonomies(visit.home) if enabled else []:
        _warn_of_replacing(visit, entry, chosen)
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Save schedule", type="primary"):
            save_schedule(visit.home, visit.user, chosen)
            rerun_with("The schedule is saved.")
        if chosen != saved:
            st.caption("Not saved yet")


def _when(verb: str, runs: str, reviews: int, hours: float) -> tuple[int, float]:
    left, right = st.columns([3, 2])
    return (
        left.number_input(f"New reviews to {verb}", 1, value=reviews, key=verb),
        right.number_input(
            f"Hours between {runs}", 0.0, float(MAX_HOURS), float(hours), 1.0, "%g", key=runs
        ),
    )


def _warn_of_replacing(visit: Visit, entry: TaxonomyEntry, schedule: Schedule) -> None:
    live, method = versions.find_model(visit.home, entry), Method(schedule.method)
    if not live.version:
        return
    if live.method is not method:
        old, new = METHODS[live.method], METHODS[method]
    elif schedule.encoder and schedule.encoder != live.encoder:
        old, new = f"on {live.encoder}", f"one on {schedule.encoder}"
    else:
        return
    st.warning(
        escape_markdown(
            f"The live model of {entry.name} is {old}. A scheduled training replaces it with "
            f"{new}, unless that measures worse."
        )
    )


@st.fragment(run_every=3)
def _outlook(visit: Visit) -> None:
    visit.user.require_admin()
    saved, entries = load_schedule(visit.home), list_taxonomies(visit.home)
    st.markdown("**What runs next**")
    if not (saved.enabled and entries):
        st.write(
            "Nothing: there is no taxonomy." if saved.enabled else "Nothing: the schedule is off."
        )
        return
    for entry in entries:
        if len(entries) > 1:
            st.markdown(f"*{escape_markdown(entry.name)}*")
        job = requests.latest_job(visit.home, entry)
        busy = bool(job and job.is_active)
        train, calibrate = next_runs(visit.home, entry, saved)
        calibration = "part of that training." if train.due else _awaited(calibrate, busy)
        st.markdown(
            f"- **Training ({METHODS[Method(saved.method)]}):** {_awaited(train, busy)}\n"
            f"- **Recalibration:** {calibration}"
        )
    st.caption(
        "Reviews and hours count from the last attempt, also one that failed or was cancelled. "
        "Nothing runs while Tagger is stopped."
    )


def _awaited(plan: NextRun, busy: bool) -> str:
    new, needed, early = plan.new_reviews, plan.needed, plan.needed_early
    if plan.due:
        why = "" if new >= needed and not plan.not_before else ", as an early training"
        start = "when the present run has ended" if busy else "within a minute"
        return f"due{why}, with {counted(new, 'new review')}. It starts {start}."

    def more(target: int) -> str:
        return f"after {counted(target - new, 'more review')}"

    if new >= needed:
        regular = f"on {local_time(plan.not_before)}, as it has {counted(new, 'new review')}"
    else:
        wait = f", but not before {local_time(plan.not_before)}" if plan.not_before else ""
        regular = more(needed) + wait
    if early is not None and early < needed:
        regular = f"{more(early)}, as an early training"
    elif early is not None and plan.not_before:
        regular += f"; or {more(early)}, as an early training"
    return f"{regular}."
