import pytest

from tagger.domain.accounts import OPERATOR, Role, User
from tagger.domain.training import JobKind, JobRequest
from tagger.errors import ForbiddenError, InputError, RateLimitError, SignInError
from tagger.services import accounts, demo, jobs, label_studio, library, models, schedule
from tagger.services.taxonomies import import_taxonomy
from tests.samples import PASSWORD, TAXONOMY


def test_the_setup_link_works_once(home):
    replaced, token = accounts.new_setup_token(home), accounts.new_setup_token(home)
    with pytest.raises(SignInError):
        accounts.create_first_admin(home, replaced, "admin", PASSWORD)
    with pytest.raises(InputError, match="password"):
        accounts.create_first_admin(home, token, "admin", "short")
    accounts.create_first_admin(home, token, "admin", PASSWORD)
    for guess in (token, ""):
        with pytest.raises(SignInError):
            accounts.create_first_admin(home, guess, "second", PASSWORD)
    assert accounts.new_setup_token(home) is None


def test_secrets_are_stored_only_as_hashes(home):
    accounts.add_user(home, OPERATOR, "Desk", Role.REVIEWER, PASSWORD)
    tokens = [
        accounts.SignIn(home)(" desk ", PASSWORD),
        accounts.add_api_token(home, OPERATOR, "DESK"),
    ]
    assert [accounts.user_of(home, token) for token in tokens] == [User("Desk", Role.REVIEWER)] * 2
    stored = b"".join(path.read_bytes() for path in home.folder.glob("tagger.db*"))
    assert b"Desk" in stored
    assert not any(secret.encode() in stored for secret in [PASSWORD, *tokens])


def test_guessing_is_limited(home):
    sign_in = accounts.SignIn(home)
    for _ in range(accounts.FAILURES_A_MINUTE):
        with pytest.raises(SignInError):
            sign_in("admin", "guess")
    with pytest.raises(RateLimitError):
        sign_in("admin", "guess")


def test_reviewers_cannot_administer(home, entry):
    server = label_studio.Server("http://127.0.0.1:1", "key")
    calls = [
        (accounts.add_user, "other", Role.ADMIN, PASSWORD),
        (accounts.add_api_token, "admin"),
        (accounts.list_users,),
        (import_taxonomy, "t.tsv", TAXONOMY),
        (demo.load_demo,),
        (demo.remove_demo,),
        (jobs.request_job, entry, JobRequest(JobKind.TRAIN)),
        (jobs.cancel_job, 1),
        (models.restore_model, entry, 0),
        (schedule.save_schedule, schedule.Schedule()),
        (library.discard_unreviewed, ["d"]),
        (label_studio.known_server,),
        (label_studio.save_server, server.url, server.key),
        (label_studio.push, entry, server),
    ]
    for service, *arguments in calls:
        with pytest.raises(ForbiddenError):
            service(home, User("desk", Role.REVIEWER), *arguments)
