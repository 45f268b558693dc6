"""The Admin page. Only its open tab runs, and the address keeps that tab over a reload."""

import streamlit as st

from tagger.services.upkeep import backup_schedule
from tagger.ui.admin import account_list, jobs, scans, scheduling, training
from tagger.ui.frame.links import PageId, link_to
from tagger.ui.frame.visit import Visit, errors_shown, escape_markdown


def draw(visit: Visit) -> None:
    # Their plotting libraries take a second to load, which no other page should wait for.
    from tagger.ui.admin import auto_accept, quality, thresholds

    visit.user.require_admin()
    if (backups := backup_schedule.load(visit.home)) and backups.fault:
        st.error(escape_markdown(backups.fault))
    of_a_taxonomy = {
        "Training": training.draw,
        "Quality": quality.draw,
        "Thresholds": thresholds.draw,
        "Automatic acceptance": auto_accept.draw,
    }
    of_the_home = {
        "Schedule": scheduling.draw,
        "Jobs": jobs.draw,
        "Scans": scans.draw,
        "Accounts": account_list.draw,
    }
    parts = of_a_taxonomy | of_the_home
    tabs = st.tabs(list(parts), key="tab", bind="query-params")
    name, tab = next((name, tab) for name, tab in zip(parts, tabs, strict=True) if tab.open)
    with tab, errors_shown():
        if name in of_a_taxonomy and not visit.taxonomy_name:
            link_to(PageId.TAXONOMY, "There is no model until there is a taxonomy. Import one.")
        else:
            parts[name](visit)
