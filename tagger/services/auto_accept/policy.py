"""The admin's side of automatic acceptance: promising a precision, and seeing it checked."""

from dataclasses import dataclass

from tagger.domain.accounts import User
from tagger.domain.training.quality import Agreement, PrecisionCut
from tagger.errors import InputError
from tagger.model.evaluation.metrics import outcome_of
from tagger.model.evaluation.precision_cuts import TagOverlap, agreement, cut_for, cuts
from tagger.services.home import Home
from tagger.services.library.automatic_tags import withdraw_automatic
from tagger.services.taxonomy.taxonomies import TaxonomyEntry, load_taxonomy
from tagger.services.training.held_out import HeldOut, as_example, held_out
from tagger.storage import auto_accept
from tagger.storage.auto_accept import Promise as Promise
from tagger.storage.auto_accept import PromiseState as PromiseState
from tagger.storage.review import reviews

PRECISIONS, SAMPLES = range(50, 100), range(1, 101)  # percent
MOST_AWAITED = 100  # blind reviews. Acceptance waits there, so that it cannot outrun its check.
NEWEST_BLIND = 300  # so that a good past cannot hide a bad present


@dataclass(frozen=True)
class PossiblePromises:
    """The precisions that the live model's held-out reviews allow an admin to promise."""

    basis: HeldOut
    cuts: list[PrecisionCut]

    def cut_for(self, precision: int) -> PrecisionCut | None:
        return cut_for(self.cuts, precision)

    @property
    def highest(self) -> int:
        """The highest precision that can be promised, in percent."""
        return int(100 * self.cuts[0].assured) if self.cuts else 0


@dataclass(frozen=True)
class AutoAcceptStatus:
    possible: PossiblePromises | None  # None if the live model has not been measured
    promises: list[Promise]  # newest first
    awaited: int  # blind reviews


@dataclass(frozen=True)
class PromiseRecord:
    """How one promise has fared."""

    accepted: int
    unread: int  # of those, the ones that nobody has reviewed or is going to
    blind: Agreement


def possible_promises(home: Home, entry: TaxonomyEntry) -> PossiblePromises | None:
    basis = held_out(home, entry)
    return PossiblePromises(basis, cuts(basis.ratings)) if basis else None


def blind_agreement(home: Home, entry: TaxonomyEntry, promise: Promise) -> Agreement:
    """Measures how well a promise's automatic tags agree with its newest blind reviews."""
    taxonomy = load_taxonomy(home, entry)
    with home.database.read() as connection:
        pairs = auto_accept.blind_pairs(connection, promise, NEWEST_BLIND)
        found = reviews.by_pk(connection, [pk for pair in pairs for pk in pair])
    outcomes = (
        outcome_of(taxonomy, as_example(found[blind]), taxonomy.with_ancestors(found[own].labels))
        for own, blind in pairs
    )
    return agreement([TagOverlap.of(taxonomy, outcome) for outcome in outcomes])


def is_broken(promise: Promise, blind: Agreement) -> bool:
    """Says whether even the top of the blind reviews' interval is below the promised precision."""
    return 100 * blind.precision.high < promise.precision


def current_status(home: Home, actor: User, entry: TaxonomyEntry) -> AutoAcceptStatus:
    actor.require_admin()
    possible = possible_promises(home, entry)
    with home.database.read() as connection:
        made = auto_accept.history(connection, entry.pk)
        return AutoAcceptStatus(possible, made, auto_accept.count_awaited(connection, entry.pk))


def count_passing(home: Home, actor: User, entry: TaxonomyEntry, cut: PrecisionCut) -> int:
    """Counts the waiting documents whose proposal is certain enough for the cut."""
    actor.require_admin()
    with home.database.read() as connection:
        return len(auto_accept.keys_certain_enough(connection, entry, cut.certainty))


def promise_record(
    home: Home, actor: User, entry: TaxonomyEntry, promise: Promise
) -> PromiseRecord:
    actor.require_admin()
    blind = blind_agreement(home, entry, promise)
    with home.database.read() as connection:
        unread = len(auto_accept.unread(connection, promise))
        return PromiseRecord(auto_accept.count_accepted(connection, promise), unread, blind)


def switch_on(home: Home, actor: User, entry: TaxonomyEntry, precision: int, sample: int) -> None:
    """Switches automatic acceptance on, with a precision and a blind sample, both in percent.

    The promise replaces any other, and gets blind reviews of its own.
    """
    actor.require_admin()
    for name, value, allowed in [("precision", precision, PRECISIONS), ("sample", sample, SAMPLES)]:
        if value not in allowed:
            raise InputError(
                f"The {name} is a whole percentage from {allowed[0]} to {allowed[-1]}."
            )
    possible = possible_promises(home, entry)
    if possible is None or possible.cut_for(precision) is None:
        raise InputError(
            f"The held-out reviews do not show that the live model reaches {precision}%. "
            "Name a lower precision, or review more and recalibrate."
        )
    with home.database.write() as connection:
        auto_accept.add(connection, entry.pk, actor.name, precision, sample)


def switch_off(home: Home, actor: User, entry: TaxonomyEntry) -> None:
    actor.require_admin()
    with home.database.write() as connection:
        auto_accept.end(connection, entry.pk, PromiseState.ENDED)


def withdraw(home: Home, actor: User, entry: TaxonomyEntry, promise: Promise) -> int:
    """Sends a promise's unread documents back to the review queue, and counts them."""
    actor.require_admin()
    with home.database.read() as connection:
        keys = auto_accept.unread(connection, promise)
    return len(withdraw_automatic(home, entry, keys))
