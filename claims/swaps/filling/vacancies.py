"""A charge nurse can help fill an open shift by adding an incentive or widening its audience."""

from collections.abc import Iterable
from decimal import Decimal

from claims.roster.parts import remaining_hours
from claims.rules.filling import Filling
from claims.staff.changes import Actor, Change, changing
from claims.staff.events import Kind
from claims.staff.formats.local_time import Hours
from claims.staff.formats.money import show_amount, show_incentive
from claims.staff.formats.names import read_name
from claims.staff.models import Access
from claims.staff.refusals import AlreadyDone, Code, Refusal
from claims.swaps.filling.bids import withdraw_duplicate_bids
from claims.swaps.filling.offers import wave_timer
from claims.swaps.models import LABEL_LENGTH, Portion, Posting
from notifications.queue.timers import bring_forward

LARGEST_AMOUNT = Decimal(10_000)


def set_incentive(*, by: Actor, posting: Posting, label: str, amount: Decimal) -> None:
    """Set the incentive for the hours of a vacancy and its twins.

    The amount can only go up, so nobody wins less than they were shown. The raise is spread over
    the hours that are left, and adds nothing to the shift's other hours.
    """
    with changing(posting.unit_id, by=by, access=Access.CHARGE) as change:
        unit, (posting, still_open) = change.unit, _reload_open_vacancy(change, posting)
        incentive = read_incentive(change, posting, label, amount)
        if (incentive.label, amount) == (posting.incentive_label, posting.incentive_amount):
            raise AlreadyDone("The shift already has that incentive.")
        if amount <= posting.incentive_amount:
            raise Refusal(
                Code.BAD_INPUT,
                f"The incentive is {show_amount(posting.incentive_amount, unit.phone_region)}, "
                "and can only be raised. If that was a mistake, withdraw the post and post the "
                "shift again.",
            )
        added = incentive._replace(amount=amount - posting.incentive_amount)
        add_portion(Posting.objects.in_families_of(*still_open) | posting.group(), added)
        posting.refresh_from_db()
        withdraw_duplicate_bids(posting)
        says = show_incentive(incentive.label, amount, unit.phone_region)
        _offer_again(change, still_open, Kind.INCENTIVE, incentive=says)


def add_portion(postings: Iterable[Posting], added: Portion) -> None:
    """Raise an incentive. Closed postings need it too, since their numbers lead to these hours."""
    raised = list(postings)
    for posting in raised:
        posting.portions = [*posting.portions, added]
    columns = ["incentive_portions", "incentive_label", "incentive_amount"]
    Posting.objects.bulk_update(raised, columns)


def read_incentive(change: Change, hours: Hours, label: str, amount: Decimal) -> Portion:
    """Check what a charge nurse typed, and return it as an amount for the hours that are left."""
    unit = change.unit
    if not Filling.of(unit.filling).incentives:
        raise Refusal(Code.NOT_OFFERED, f"{unit.name} has not turned on incentives.")
    label = read_name(label, what="label", longest=LABEL_LENGTH)
    if not 0 < amount <= LARGEST_AMOUNT:
        most = show_amount(LARGEST_AMOUNT, unit.phone_region)
        raise Refusal(Code.BAD_INPUT, f"The amount must be above zero, and at most {most}.")
    return Portion(*remaining_hours(hours, change.now), label, amount)


def widen(*, by: Actor, posting: Posting) -> None:
    """Offer a vacancy to the pool and sister units now, ahead of the unit's set time."""
    with changing(posting.unit_id, by=by, access=Access.CHARGE) as change:
        posting, still_open = _reload_open_vacancy(change, posting)
        if not change.unit.widens:
            raise Refusal(
                Code.NOT_OFFERED,
                (
                    f"{change.unit.name} does not share open shifts with the float pool or other "
                    "units."
                ),
            )
        if not (narrow := [twin for twin in still_open if not twin.is_widened(change.now)]):
            raise AlreadyDone("This shift is already offered outside the unit.")
        posting.group().update(widens_at=change.now)
        _offer_again(change, narrow, Kind.WIDENED)


def _reload_open_vacancy(change: Change, posting: Posting) -> tuple[Posting, list[Posting]]:
    """Reload the vacancy under the lock, and return it with the open postings in its group."""
    posting = posting.reloaded()
    still_open = list(posting.group().claimable(change.now).order_by("pk"))
    if not posting.is_public_vacancy or posting not in still_open:
        raise Refusal(Code.CHANGED, "This shift is no longer open, so nothing was changed.")
    return posting, still_open


def _offer_again(change: Change, postings: list[Posting], kind: Kind, **facts: str) -> None:
    for posting in postings:
        change.record(kind, posting, shift_id=posting.shift_id, facts=facts)
    bring_forward(*(wave_timer(posting, change.now) for posting in postings))
