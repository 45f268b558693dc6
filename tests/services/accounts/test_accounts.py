import sqlite3
from contextlib import closing, suppress
from datetime import timedelta

import pytest
from alembic import command, config
from argon2 import PasswordHasher
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import create_engine

from tagger.domain.accounts import OPERATOR, AccountRole, User
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.training.runs import TrainingRequest
from tagger.errors import (
    ConflictError,
    ForbiddenError,
    InputError,
    NotFoundError,
    RateLimitError,
    SignInError,
)
from tagger.resources import MIGRATIONS
from tagger.services import label_studio
from tagger.services.accounts import accounts, credentials, sign_in
from tagger.services.accounts.sign_in import Passwords
from tagger.services.documents import erasure
from tagger.services.home import Home
from tagger.services.intake import demo, extract
from tagger.services.jobs import job_list
from tagger.services.tagging import versions
from tagger.services.taxonomy.taxonomies import import_taxonomy
from tagger.services.training import requests, schedule
from tagger.settings import Settings
from tests.support.samples import PASSWORD, TAXONOMY

DESK, ADMIN = User("Desk", AccountRole.REVIEWER), User("admin", AccountRole.ADMIN)


@pytest.fixture
def passwords(home, monkeypatch):
    """DESK and ADMIN have accounts. Hashing is cheap, and the clock moves only by `wait`."""
    monkeypatch.setattr(credentials, "_hasher", PasswordHasher(1, 8, 1))
    for user in (DESK, ADMIN):
        accounts.add_user(home, OPERATOR, user.name, user.role, PASSWORD)
    waits = []
    passwords = Passwords(home, lambda: sum(waits))
    passwords.wait = waits.append
    return passwords


def guess(passwords, names, address):
    for name in names:
        with pytest.raises(SignInError):
            passwords.sign_in(name, "a guess", address)


def test_the_setup_link_works_once(home):
    replaced, token = accounts.new_setup_token(home), accounts.new_setup_token(home)
    with pytest.raises(SignInError):
        accounts.create_first_admin(home, replaced, "admin", PASSWORD)
    with pytest.raises(InputError, match="password"):
        accounts.create_first_admin(home, token, "admin", "short")
    accounts.create_first_admin(home, token, "admin", PASSWORD)
    for used in (token, ""):
        with pytest.raises(SignInError):
            accounts.create_first_admin(home, used, "second", PASSWORD)
    assert accounts.new_setup_token(home) is None


@pytest.mark.databases("sqlite")
def test_secrets_are_stored_only_as_hashes(home, passwords):
    tokens = [
        passwords.sign_in(" desk ", PASSWORD).token,
        accounts.add_api_token(home, OPERATOR, "DESK"),
    ]
    assert [accounts.user_of(home, token) for token in tokens] == [DESK] * 2
    stored = b"".join(path.read_bytes() for path in home.folder.glob("tagger.db*"))
    assert b"Desk" in stored
    assert not any(secret.encode() in stored for secret in [PASSWORD, *tokens])


def test_guessing_at_a_name_is_limited_but_keeps_no_known_browser_out(passwords):
    desk, admin = (passwords.sign_in(name, PASSWORD).mark for name in ("desk", "admin"))
    guess(passwords, ["DESK"] * sign_in.FOR_A_NAME, "192.0.2.1")
    for mark in ("", admin, "é"):
        with pytest.raises(RateLimitError):
            passwords.sign_in("desk", PASSWORD, "192.0.2.2", mark)
    passwords.sign_in("desk", PASSWORD, "192.0.2.1", desk)
    passwords.sign_in("admin", PASSWORD, "192.0.2.1")
    passwords.wait(60)
    passwords.sign_in("desk", PASSWORD, "192.0.2.2")


@pytest.mark.parametrize(
    ("address", "same", "most"),
    [
        ("192.0.2.1", "::ffff:192.0.2.1", sign_in.FROM_AN_ADDRESS),
        ("2001:db8::1", "2001:db8::2", sign_in.FROM_AN_ADDRESS),
        ("127.0.0.1", "::1", sign_in.FROM_THIS_MACHINE),
    ],
)
def test_guessing_at_many_names_is_limited_by_address(passwords, address, same, most):
    mark = passwords.sign_in("desk", PASSWORD).mark
    guess(passwords, map(str, range(most)), address)
    with pytest.raises(RateLimitError):
        passwords.sign_in("desk", PASSWORD, same)
    passwords.sign_in("desk", PASSWORD, same, mark)
    passwords.sign_in("desk", PASSWORD, "192.0.2.2")


def test_a_new_password_ends_the_other_sign_ins(home, passwords):
    here, there = (passwords.sign_in("desk", PASSWORD).token for _ in range(2))
    script = accounts.add_api_token(home, DESK, "Desk")
    with pytest.raises(InputError, match="8 to 1000"):
        passwords.change(DESK, PASSWORD, "short", here)
    passwords.change(DESK, PASSWORD, "second password", here)
    assert [accounts.user_of(home, each) for each in (here, there, script)] == [DESK, None, DESK]
    for _ in range(sign_in.FOR_A_NAME):
        with pytest.raises(SignInError, match="current password"):
            passwords.change(DESK, PASSWORD, "third password", here)
    with pytest.raises(RateLimitError):
        passwords.change(DESK, "second password", "third password", here)

    accounts.reset_password(home, ADMIN, "desk", "third password")
    assert accounts.user_of(home, here) is None
    passwords.sign_in("desk", "third password")
    with pytest.raises(InputError, match="your Account page"):
        accounts.reset_password(home, ADMIN, "ADMIN", "without the old one")


def test_a_disabled_account_has_no_way_in(home, passwords):
    tokens = passwords.sign_in("desk", PASSWORD).token, accounts.add_api_token(home, DESK, "Desk")
    accounts.set_disabled(home, ADMIN, "desk", True)
    assert [accounts.user_of(home, token) for token in tokens] == [None, None]
    with pytest.raises(ForbiddenError, match="disabled"):
        passwords.sign_in("desk", PASSWORD)
    guess(passwords, ["desk"], "")
    accounts.set_disabled(home, ADMIN, "desk", False)
    assert [accounts.user_of(home, token) for token in tokens] == [None, DESK]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(
    st.lists(
        st.tuples(st.sampled_from(["Desk", "admin"]), st.sampled_from([*AccountRole, True, False]))
    )
)
def test_an_active_admin_always_remains(home, passwords, changes):
    for name, value in changes:
        change = accounts.change_role if isinstance(value, AccountRole) else accounts.set_disabled
        with suppress(ConflictError):
            change(home, OPERATOR, name, value)
        assert any(each.is_active_admin for each in accounts.list_accounts(home, OPERATOR))


def test_api_tokens_are_listed_with_their_last_use_and_revoked(home, passwords, monkeypatch):
    passwords.sign_in("desk", PASSWORD)
    token = accounts.add_api_token(home, DESK, "Desk", " nightly\nimport ")
    accounts.add_api_token(home, ADMIN, "admin")

    def own():
        (only,) = accounts.list_api_tokens(home, DESK, "Desk")
        return only

    assert (own().label, own().last_used) == ("nightly import", None)
    accounts.user_of(home, token)
    first = own().last_used
    accounts.user_of(home, token)
    assert own().last_used == first
    monkeypatch.setattr(accounts, "USE_NOTED_EVERY", timedelta(0))
    accounts.user_of(home, token)
    assert own().last_used > first

    admins, desks = accounts.list_api_tokens(home, ADMIN)
    with pytest.raises(ForbiddenError):
        accounts.revoke_api_token(home, DESK, admins.pk)
    accounts.revoke_api_token(home, DESK, desks.pk)
    assert accounts.user_of(home, token) is None
    with pytest.raises(NotFoundError):
        accounts.revoke_api_token(home, ADMIN, desks.pk)


def test_tokens_of_an_earlier_release_keep_working(tmp_path):
    alembic, engine = config.Config(), create_engine(f"sqlite:///{tmp_path / 'tagger.db'}")
    alembic.set_main_option("script_location", str(MIGRATIONS))
    with engine.begin() as alembic.attributes["connection"]:
        command.upgrade(alembic, "0003")
    engine.dispose()
    then, tokens = "2026-01-02 03:04:05.000000", {"script": None, "cookie": "2999-01-01 00:00:00"}
    with closing(sqlite3.connect(tmp_path / "tagger.db")) as old, old:
        old.execute(
            "INSERT INTO users (pk, created, name, folded_name, role, password_hash) "
            "VALUES (1, ?, 'Desk', 'desk', 'reviewer', 'x')",
            [then],
        )
        old.executemany(
            "INSERT INTO tokens (created, user_pk, hash, expires) VALUES (?, 1, ?, ?)",
            [(then, credentials.digest(token), expires) for token, expires in tokens.items()],
        )
    home = Home(Settings(tmp_path))
    assert [accounts.user_of(home, token) for token in tokens] == [DESK, DESK]
    assert [each.label for each in accounts.list_api_tokens(home, OPERATOR)] == [""]
    assert str(accounts.list_accounts(home, OPERATOR)[0].last_sign_in) == "2026-01-02 03:04:05"


def test_a_locked_out_admin_is_helped_by_commands(home, passwords, run):
    run("user", "password", "admin", "--password-stdin", stdin="a new password\n")
    passwords.sign_in("admin", "a new password")
    assert "only active admin" in run("user", "disable", "admin", code=1).stderr
    run("user", "role", "desk", "admin")
    assert run("user", "list").stdout.splitlines()[1] == "Desk\tadmin\tactive\t-"
    token = run("token", "add", "desk", "--label", "import").stdout.strip()
    number, owner, label, _, used = run("token", "list").stdout.strip().split("\t")
    assert (owner, label, used) == ("Desk", "import", "-")
    run("token", "revoke", number)
    assert accounts.user_of(home, token) is None


def test_reviewers_cannot_administer(home, entry):
    server = label_studio.Server("http://127.0.0.1:1", "key")
    calls = [
        (accounts.add_user, "other", AccountRole.ADMIN, PASSWORD),
        (accounts.list_accounts,),
        (accounts.change_role, "Desk", AccountRole.ADMIN),
        (accounts.set_disabled, "admin", True),
        (accounts.reset_password, "admin", PASSWORD),
        (accounts.add_api_token, "admin"),
        (accounts.list_api_tokens,),
        (accounts.list_api_tokens, "admin"),
        (import_taxonomy, "t.tsv", TAXONOMY),
        (demo.load_demo,),
        (demo.remove_demo,),
        (requests.request_job, entry, TrainingRequest(JobKind.TRAIN)),
        (job_list.cancel_job, 1),
        (job_list.find_job, 1),
        (job_list.count_jobs, list(JobState)),
        (job_list.list_jobs, list(JobState), range(1)),
        (requests.retry_job, 1),
        (extract.retry_reading, ["d"]),
        (versions.restore_model, entry, 0),
        (schedule.save_schedule, schedule.Schedule()),
        (erasure.discard_unreviewed, ["d"]),
        (label_studio.known_server,),
        (label_studio.save_server, server.url, server.key),
        (label_studio.push, entry, server),
    ]
    for service, *arguments in calls:
        with pytest.raises(ForbiddenError):
            service(home, DESK, *arguments)
