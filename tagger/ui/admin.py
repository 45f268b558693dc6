"""The Admin page."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from tagger.domain.accounts import Role
from tagger.domain.training import Method
from tagger.services import accounts, schedule
from tagger.services.worker_report import worker_report
from tagger.ui import retraining
from tagger.ui.activity import show_worker
from tagger.ui.links import link_to
from tagger.ui.visit import Visit, counted, errors_shown, plain


def draw(visit: Visit) -> None:
    # Their plotting libraries take a second to load, which no other page should wait for.
    from tagger.ui import acceptance, quality, thresholds

    visit.user.require_admin()
    of_a_taxonomy = {
        "Training": _training,
        "Quality": quality.draw,
        "Thresholds": thresholds.draw,
        "Automatic acceptance": acceptance.draw,
    }
    parts = of_a_taxonomy | {"Schedule": _schedule, "Accounts": _accounts}
    tabs = st.tabs(list(parts), key="tab", bind="query-params")
    name, tab = next((name, tab) for name, tab in zip(parts, tabs, strict=True) if tab.open)
    with tab, errors_shown():
        if name in of_a_taxonomy and not visit.taxonomy_name:
            link_to("Taxonomy", "There is no model until there is a taxonomy. Import one.")
        else:
            parts[name](visit)


def _training(visit: Visit) -> None:
    _device(visit)
    retraining.draw(visit)


@st.fragment(run_every=2)
def _device(visit: Visit) -> None:
    visit.user.require_admin()
    report = worker_report(visit.home)
    st.markdown(f"**Device:** {plain(report.device) or 'the worker is starting'}")
    if report.advice:
        st.warning(plain(report.advice))
    show_worker(visit)


def _schedule(visit: Visit) -> None:
    saved, methods = schedule.load_schedule(visit.home), list(Method)
    if visit.taxonomy_name:
        new = schedule.reviews_since_training(visit.home, visit.entry)
        st.write(f"{counted(new, 'new review')} since the last training.")
    with st.form("schedule", width=720):
        # Without a key, a field is a new widget once its saved value changes, and drops an edit.
        enabled = st.toggle("Learn on a schedule", saved.enabled, key="enabled")
        train, calibrate = st.columns(2, gap="medium")
        train.markdown("**Fine-tuning**")
        calibrate.markdown("**Recalibration**")
        chosen = schedule.Schedule(
            enabled=enabled,
            train_after=_reviews(train, "New reviews to train", saved.train_after),
            train_hours=_hours(train, "Hours between trainings", saved.train_hours),
            train_minutes=retraining.minutes_input(train, "Minutes for each", saved.train_minutes),
            method=train.selectbox(
                "Scheduled method",
                methods,
                methods.index(Method(saved.method)),
                format_func=retraining.METHODS.__getitem__,
                key="method",
            ),
            calibrate_after=_reviews(
                calibrate, "New reviews to recalibrate", saved.calibrate_after
            ),
            calibrate_hours=_hours(
                calibrate, "Hours between recalibrations", saved.calibrate_hours
            ),
        )
        if st.form_submit_button("Save schedule"):
            schedule.save_schedule(visit.home, visit.user, chosen)
            st.success("Saved.")


def _reviews(place: DeltaGenerator, label: str, value: int) -> int:
    return place.number_input(label, 1, value=value, key=label)


def _hours(place: DeltaGenerator, label: str, value: float) -> float:
    return place.number_input(label, 0.0, 8760.0, float(value), 1.0, format="%g", key=label)


def _accounts(visit: Visit) -> None:
    listing, adding = st.columns(2, gap="large")
    with adding, st.form("account", clear_on_submit=True):
        name = st.text_input("Name", autocomplete="off")
        password = st.text_input("Password", type="password", autocomplete="new-password")
        role = st.radio("Role", [Role.REVIEWER, Role.ADMIN], horizontal=True)
        if st.form_submit_button("Add account"):
            with errors_shown():
                accounts.add_user(visit.home, visit.user, name, role, password)
                st.success(f"Added {plain(name)}.")
    users = accounts.list_users(visit.home, visit.user)
    listing.dataframe([{"Name": user.name, "Role": user.role.value} for user in users])
