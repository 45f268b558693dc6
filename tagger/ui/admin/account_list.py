"""The Accounts tab: everyone's accounts and API tokens."""

import streamlit as st

from tagger.domain.accounts import AccountRole
from tagger.services.accounts import accounts
from tagger.ui.frame.api_tokens import list_tokens
from tagger.ui.frame.password_field import new_password_field
from tagger.ui.frame.rows import row_actions, rows
from tagger.ui.frame.times import local_time
from tagger.ui.frame.visit import Visit, errors_shown, escape_markdown, rerun_with

COLUMNS = {"Name": 3, "Role": 2, "Last sign-in": 2, "": 4.2}
ROLES = {
    AccountRole.REVIEWER: "Uploads, reviews, searches and exports",
    AccountRole.ADMIN: "Also edits taxonomies, trains, and manages accounts",
}


def draw(visit: Visit) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown("**Accounts**", width="stretch")
        if st.button("Add account", type="primary"):
            _add(visit)
    _accounts(visit)
    st.markdown("**Everyone's API tokens**")
    list_tokens(visit, None)


def _accounts(visit: Visit) -> None:
    home, actor, refusal = visit.home, visit.user, st.container()
    for account, cells in rows("accounts", COLUMNS, accounts.list_accounts(home, actor)):
        (name, role, seen, last), user = cells, account.user
        name.text(user.name + " (you)" * (user == actor))
        role.markdown(user.role.capitalize() + " :red-badge[Disabled]" * account.disabled)
        seen.text(local_time(account.last_sign_in))
        if user == actor:  # one slip would shut them out of this page
            continue
        actions, other = (
            row_actions(last),
            AccountRole.REVIEWER if user.is_admin else AccountRole.ADMIN,
        )
        if actions.button("Reset password", key=f"reset-{account.pk}"):
            _reset(visit, user.name)
        # The keys name the action, so that a click on a stale row never does the opposite.
        switch = "Enable" if account.disabled else "Disable"
        changed = actions.button(f"Make {other}", key=f"{other}-{account.pk}", width=120)
        switched = actions.button(switch, key=f"{switch}-{account.pk}", width=76)
        with refusal, errors_shown():
            if changed:
                accounts.change_role(home, actor, user.name, other)
                rerun_with(f"{user.name} now has the role {other}.")
            if switched:
                accounts.set_disabled(home, actor, user.name, not account.disabled)
                rerun_with(f"{switch}d {user.name}.")


@st.dialog("Add an account")
def _add(visit: Visit) -> None:
    with st.form("account", border=False):
        name = st.text_input("Name", autocomplete="off")
        password = new_password_field("Password")
        role = st.radio("Role", list(ROLES), 0, str.capitalize, captions=list(ROLES.values()))
        if st.form_submit_button("Add", type="primary"):
            with errors_shown():
                accounts.add_user(visit.home, visit.user, name, role, password)
                rerun_with(f"Added {name}.")


@st.dialog("Reset a password")
def _reset(visit: Visit, name: str) -> None:
    st.write(f"This signs {escape_markdown(name)} out everywhere. Their API tokens keep working.")
    with st.form("reset", border=False):
        password = new_password_field("New password")
        if st.form_submit_button("Reset", type="primary"):
            with errors_shown():
                accounts.reset_password(visit.home, visit.user, name, password)
                rerun_with(f"{name} has a new password.")
