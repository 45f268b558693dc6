"""Walks every public service. A new one fails here until it is classified."""

import sqlite3
from contextlib import closing, suppress
from importlib import import_module

import pytest

from tagger.domain.accounts import OPERATOR, SCHEDULER, AccountRole, User
from tagger.domain.documents import Record, Text
from tagger.domain.intake import IntakeReport
from tagger.domain.jobs import JobKind, JobState
from tagger.domain.queue import DEFAULT_ORDER, QueueView
from tagger.domain.taxonomy.edits import Add
from tagger.domain.training.quality import PrecisionCut
from tagger.domain.training.runs import TrainingRequest
from tagger.errors import ForbiddenError, TaggerError
from tagger.services.accounts import accounts
from tagger.services.accounts.sign_in import Passwords
from tagger.services.intake.add import Intake
from tagger.services.intake.unpack import File, unpacked
from tagger.services.label_studio import Server, projects, servers
from tagger.services.taxonomy import concept_requests
from tagger.services.taxonomy.taxonomies import find_taxonomy
from tagger.services.training import requests
from tagger.services.training.schedule import Schedule
from tagger.storage import auto_accept
from tests.access.reach import PREFIX, public_services, used_by
from tests.api.clients import new_home
from tests.support.records import add_rows
from tests.support.samples import PASSWORD, STARS, TAXONOMY, json_lines

OUTSIDE_THE_ADMIN_PAGE = "ui/navigation.py", "ui/pages", "ui/frame"
DESK, CHIEF = User("desk", AccountRole.REVIEWER), User("chief", AccountRole.ADMIN)


def names(table):
    """Each line is a module and its services. With `*`, it is all those that take no actor."""
    found = set()
    for module, *listed in map(str.split, table.strip().splitlines()):
        if listed == ["*"]:
            own = (name.rpartition(".") for name, acts in public_services().items() if not acts)
            listed = [name for where, _, name in own if where == module]
        found |= {f"{module}.{name}" for name in listed}
    return found


# These four tables hold the services that take no actor, so who gets them depends on who calls.
FOR_THE_GUARD = names("""
    accounts.accounts awaits_setup create_first_admin user_of cookie_name
    accounts.sign_in Passwords sign_out
    home Home
    label_studio.trees served_tree
""")
FOR_ANYONE_SIGNED_IN = names("""
    annif suggest language_scores
    documents.bin move_to_bin restore
    documents.lookup failed_documents find_document document_text original_path
    exports.choices preferences_of
    exports.exports find_format start_export Export
    intake.extract read_unstored
    intake.unpack noting_refusal unpacked Input
    intake.watching status
    label_studio.configuring reaches_annotators
    library.automatic_tags withdraw_automatic
    library.browsing matching_keys documents_after reviews_after list_page count_view
    library.facets list_facets stored_language
    library.status_counts count_documents
    review.desk open_sheet document_history
    review.queue release
    review.reviews DocumentView view_document
    tagging.versions find_model
    tagging.worker_client suggest
    tagging.worker_report worker_report
    taxonomy.concept_lists uri_of find_concept concepts_after search_concepts
    taxonomy.concept_requests list_requests
    taxonomy.concepts overview concept_details retired_concepts taxonomy_history
    taxonomy.files export_taxonomy
    taxonomy.label_languages label_languages
    taxonomy.revisions load_taxonomy
    taxonomy.taxonomies list_taxonomies find_taxonomy find_taxonomy_if_any
    training.requests request_of
""")
FOR_THE_ADMIN_PAGE = names("""
    auto_accept.policy PossiblePromises is_broken
    intake.ocr chosen_languages installed_languages other_languages held_scans long_scans
    tagging.versions model_history
    training.requests latest_job
    training.schedule Schedule NextRun load_schedule next_runs
    upkeep.backup_schedule load
""")
# For commands, the worker and other services.
FOR_NO_PAGE_OR_ROUTE = names("""
    accounts.accounts new_setup_token
    accounts.credentials *
    auto_accept.policy possible_promises blind_agreement
    auto_accept.run *
    documents.bin rescore_in_all_taxonomies take_out
    documents.cache_erasure *
    documents.erasure remove_unused_files
    exports.choices tagged_keys chosen_keys
    exports.items *
    exports.label_studio_tasks *
    home has_database existing_home
    intake.catalogues distinct
    intake.extract warm_up unread_ids read_document read_documents read_all read_in_turn
    intake.ocr languages_in_use release_held_scans
    intake.records with_id
    intake.store_file file_id restore_if_binned
    intake.unpack files_in is_container
    intake.unstored *
    intake.watched_files *
    intake.watching check_folder save_status Watcher
    jobs.job_list worker_jobs
    jobs.running *
    label_studio.batches *
    label_studio.changes *
    label_studio.client *
    label_studio.configuring checked_tree_address configure
    label_studio.duplicates *
    label_studio.matching *
    label_studio.projects *
    label_studio.pulling PullReport
    label_studio.pushing PushReport
    label_studio.servers checked_address
    label_studio.trees new_tree_url key_hash
    library.automatic_tags accept_unread
    library.current_tags *
    review.disputes *
    review.reviews find_tagging
    tagging.backlog taxonomies_to_score Backlog
    tagging.examples current_review_pks reviewed_documents examples
    tagging.live_models *
    tagging.rescoring *
    tagging.versions starter_model make_live
    tagging.worker_client listen ask
    tagging.worker_report update_worker_report
    taxonomy.label_languages language_code label_in
    taxonomy.removal finish_deletions
    taxonomy.revisions remember current
    training.comparing *
    training.evaluating *
    training.held_out *
    training.labelled_sets *
    training.new_model *
    training.promotion *
    training.run *
    training.schedule request_due_jobs
    transactions in_turns for_keys
    upkeep.backup_schedule BackupSchedule save back_up_if_due
    upkeep.backups *
    upkeep.doctor *
    upkeep.postgresql *
    upkeep.tidying *
""")
# Steps in another service's transaction. Their actor is only the author that they record.
STEPS = {
    "taxonomy.editing.store",
    "intake.imported_reviews.import_reviews",
    "taxonomy.revisions.raise_revision",
}

ENTRY, PROMISE = object(), object()  # stand for the home's own
STUDIO = Server("http://127.0.0.1:1", "key")


def take_in(home, actor):
    given = File("r.jsonl", lambda: json_lines([{"text": actor.name, "labels": ["music"]}]))
    Intake(home, actor).add(*unpacked([given], []))


def change_password(home, actor):
    Passwords(home).change(actor, PASSWORD, PASSWORD, "")


# The rest take an actor. Each has the arguments that follow it, or a function that calls it.
FOR_REVIEWERS = {
    "annif.learn": (ENTRY, [(Text("", "Tunes"), ["urn:tagger:concept:subjects:music"])]),
    "library.automatic_tags.accept_proposals": (ENTRY, [1]),
    "intake.catalogues.store_records": (
        ENTRY,
        "r.jsonl",
        [Record("a", Text("", "A"))],
        IntakeReport(),
    ),
    "taxonomy.concept_requests.request_concept": (ENTRY, "Zoology"),
    "review.corrections.correct_text": ("d", 0, "Comets", None),
    "intake.store_file.add_file": ("a.txt", b"One"),
    "intake.store_file.add_document": ("b.txt", b"Two"),
    "intake.add.Intake": take_in,
    "review.queue.hand_out": (ENTRY, "tab", QueueView(DEFAULT_ORDER)),
    "review.queue.hold": (ENTRY, "tab", "d"),
    "intake.records.add_record": (ENTRY, Record("b", Text("", "B")), None),
    "intake.records.store_all": (ENTRY, [Record("c", Text("", "C"))]),
    "review.reviews.save_review": (ENTRY, "d", ["astronomy"]),
    "accounts.sign_in.Passwords.change": change_password,
}
# A reviewer has these for their own account only. These arguments are for somebody else's.
FOR_OWNERS = {
    "accounts.accounts.add_api_token": ("other",),
    "accounts.accounts.list_api_tokens": ("other",),
    "accounts.accounts.revoke_api_token": (1,),
}
FOR_ADMINS = {
    "auto_accept.policy.current_status": (ENTRY,),
    "auto_accept.policy.count_passing": (ENTRY, PrecisionCut(0.9, 0.9, None, None)),
    "auto_accept.policy.promise_record": (ENTRY, PROMISE),
    "auto_accept.policy.switch_on": (ENTRY, 90, 10),
    "auto_accept.policy.switch_off": (ENTRY,),
    "auto_accept.policy.withdraw": (ENTRY, PROMISE),
    "accounts.accounts.add_user": ("new", AccountRole.ADMIN, PASSWORD),
    "accounts.accounts.list_accounts": (),
    "accounts.accounts.change_role": ("desk", AccountRole.ADMIN),
    "accounts.accounts.set_disabled": ("other", True),
    "accounts.accounts.reset_password": ("other", PASSWORD),
    "documents.erasure.erase": ([1],),
    "taxonomy.concept_requests.accept_request": (ENTRY, 1, "music"),
    "taxonomy.concept_requests.decline_request": (ENTRY, 2, "Too narrow."),
    "taxonomy.editing.preview_edit": (ENTRY, Add("Geology")),
    "taxonomy.editing.edit_concept": (ENTRY, Add("Geology")),
    "exports.choices.save_preferences": (ENTRY, {"marc_field": "084"}),
    "jobs.job_list.add_job": (JobKind.TRAIN, None, {}),
    "jobs.job_list.find_job": (1,),
    "jobs.job_list.count_jobs": (list(JobState),),
    "jobs.job_list.list_jobs": (list(JobState), range(1)),
    "jobs.job_list.jobs_before": (None, 1),
    "training.requests.cancel_scheduled_jobs": (ENTRY,),
    "jobs.job_list.cancel_job": (1,),
    "training.requests.retry_job": (1,),
    "training.requests.request_job": (ENTRY, TrainingRequest(JobKind.TRAIN)),
    "intake.extract.retry_reading": (["d"],),
    "label_studio.configuring.offered_tree_address": (ENTRY, "http://127.0.0.1:8501"),
    "label_studio.pulling.pull": (ENTRY, STUDIO),
    "label_studio.pushing.push": (ENTRY, STUDIO),
    "label_studio.servers.known_server": (),
    "label_studio.servers.save_server": (STUDIO.url, STUDIO.key),
    "label_studio.trees.count_tree_keys": (ENTRY,),
    "label_studio.trees.revoke_tree_keys": (ENTRY,),
    "documents.erasure.discard_unreviewed": (["d"],),
    "tagging.versions.restore_model": (ENTRY, 0),
    "intake.ocr.choose_languages": (["eng"],),
    "training.quality.diagnose_live_model": (ENTRY,),
    "training.quality.judged_models": (ENTRY,),
    "training.quality.acceptance_over_time": (ENTRY,),
    "training.schedule.save_schedule": (Schedule(enabled=False),),
    "training.thresholds.preview_leans": (ENTRY,),
    "training.thresholds.apply_lean": (ENTRY, 1),
    "taxonomy.taxonomies.import_taxonomy": ("more.tsv", TAXONOMY),
    "taxonomy.taxonomies.rename_taxonomy": (ENTRY, "subjects"),
    "intake.demo.load_demo": (),
    "intake.demo.remove_demo": (),
    "taxonomy.removal.delete_taxonomy": (ENTRY, "subjects"),
}


@pytest.fixture
def home(stock, tmp_path_factory, monkeypatch):
    def unreachable(server):
        raise TaggerError("Label Studio does not answer.")

    for module in (projects, servers):
        monkeypatch.setattr(module, "connected", unreachable)
    entry = find_taxonomy(home := new_home(stock, tmp_path_factory))
    for user in (DESK, CHIEF, User("other", AccountRole.REVIEWER)):
        accounts.add_user(home, OPERATOR, user.name, user.role, PASSWORD)
    accounts.add_api_token(home, OPERATOR, "other")
    add_rows(home, [{"id": "d", "text": STARS}])
    for label in ("Songs", "Ferns"):
        concept_requests.request_concept(home, OPERATOR, entry, label)
    requests.request_job(home, SCHEDULER, entry, TrainingRequest(JobKind.TRAIN))
    with home.database.write() as connection:
        auto_accept.add(connection, entry.pk, CHIEF.name, 90, 10)
    yield home
    home.database.engine.dispose()


def call(home, actor, name, arguments):
    if callable(arguments):
        return arguments(home, actor)
    entry, (module, _, function) = find_taxonomy(home, "subjects"), name.rpartition(".")
    with home.database.read() as connection:
        (promise,) = auto_accept.history(connection, entry.pk)
    given = [entry if a is ENTRY else promise if a is PROMISE else a for a in arguments]
    return getattr(import_module(PREFIX + module), function)(home, actor, *given)


def refused(home, actor, calls):
    """Other failures pass, as this home has no trained model and no Label Studio."""
    found = set()
    for name, arguments in calls.items():
        with suppress(TaggerError):
            try:
                call(home, actor, name, arguments)
            except ForbiddenError:
                found.add(name)
    return found


def test_every_service_is_classified_once():
    without = [*FOR_THE_GUARD, *FOR_ANYONE_SIGNED_IN, *FOR_THE_ADMIN_PAGE, *FOR_NO_PAGE_OR_ROUTE]
    with_actor = [*STEPS, *FOR_REVIEWERS, *FOR_OWNERS, *FOR_ADMINS]
    assert dict.fromkeys(without, False) | dict.fromkeys(with_actor, True) == public_services()
    assert len(without) + len(with_actor) == len(public_services())


def test_no_page_or_route_names_a_service_that_is_not_for_it():
    used, open_to_reviewers = used_by("api", "ui"), used_by("api", *OUTSIDE_THE_ADMIN_PAGE)
    assert {name: used[name] for name in used.keys() & (FOR_NO_PAGE_OR_ROUTE | STEPS)} == {}
    assert FOR_THE_ADMIN_PAGE & open_to_reviewers.keys() == set()
    assert used.keys() >= FOR_THE_ADMIN_PAGE


def test_a_reviewer_is_refused_before_anything_is_written(home):
    calls = FOR_OWNERS | FOR_ADMINS
    with closing(sqlite3.connect(home.settings.database_file)) as database:
        before = list(database.iterdump())
        assert refused(home, DESK, calls) == set(calls)
        assert list(database.iterdump()) == before
    for name, arguments in FOR_REVIEWERS.items():
        call(home, DESK, name, arguments)
    accounts.add_api_token(home, DESK, DESK.name)
    (own,) = accounts.list_api_tokens(home, DESK, DESK.name)
    accounts.revoke_api_token(home, DESK, own.pk)


def test_an_admin_is_refused_nothing(home):
    for name, arguments in (FOR_REVIEWERS | FOR_OWNERS).items():
        call(home, CHIEF, name, arguments)
    assert refused(home, CHIEF, FOR_ADMINS) == set()
