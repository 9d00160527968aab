"""These texts are about postings: offers, warnings, and what became of a posting."""

from dataclasses import replace
from datetime import datetime

from claims.roster.parts import remaining_hours
from claims.rules.filling import Filling
from claims.staff.changes import Change
from claims.staff.formats.local_time import Hours, Span
from claims.staff.formats.phones import show_phone
from claims.staff.models import Person, Unit
from claims.staff.texting import By, short
from claims.swaps.models import Claim, Posting
from claims.swaps.texts import News, incentive_of, job_of, link_to, routine, when, when_and_job
from notifications.terms import Importance

OFFER, URGENT_OFFER, WARNING, SILENCE = "offer", "urgent offer", "warning", "nobody to text"
ALL_CLEAR, POSTED_FOR_YOU = "all clear", "posted for you"
OFFERS = {OFFER, URGENT_OFFER}


def offer(
    change: Change,
    posting: Posting,
    to: Person,
    *,
    urgent: bool,
    again: bool,
    count: int,
    is_on_call: bool = False,
) -> News:
    """Return the text that offers a posting.

    `again` means that this person was offered it before someone else took it. `count` is the number
    of open postings in its group.
    """
    unit, number, link = change.unit, posting.number, link_to(posting)
    role, hours = job_of(posting.shift), when(unit, remaining_hours(posting, change.now))
    if posting.wants_trade and posting.giver:
        says, how = f"{short(posting.giver.name)} wants to trade {hours} ({role}).", f" See {link}"
    else:
        hours += f" ({count} open)" if count > 1 else ""
        says = f"{role} shift {hours} is open again." if again else f"Open {role} shift {hours}."
        says = f"{'Urgent: ' * urgent}{says}{incentive_of(unit, posting)}"
        says += " You are on call, and are asked first." * is_on_call
        how = f" Reply TAKE {number}"
        if posting.is_bidding(change.now) and posting.phase_ends_at:
            says += f" Bids close {unit.clock.moment(posting.phase_ends_at)}."
            how += " to bid"
        if not posting.giver_id and Filling.of(unit.filling).has_call_order:
            how += f", NO {number} to decline,"
        how += f" or see {link}"
    news = routine(to, posting, URGENT_OFFER if urgent else OFFER, says, how)
    return replace(news, urgent=urgent, by=By.EITHER)


def warning(unit: Unit, posting: Posting, to: Person) -> News:
    hours, role = when(unit, Span.of(posting)), job_of(posting.shift)
    if to == posting.giver:
        says = f"Nobody has taken your {when(unit, posting)} shift yet. It is still yours."
    elif posting.giver:
        says = f"Nobody has taken {short(posting.giver.name)}'s {hours} ({role}) shift yet."
    else:
        says = f"The open {role} shift {hours} is still unfilled."
    news = routine(to, posting, WARNING, says, f" See {link_to(posting)}")
    return replace(news, useful_until=posting.starts_at)


def silence(
    change: Change,
    posting: Posting,
    to: Person,
    first: Person | None,
    texts_go_at: datetime | None,
    is_on_call: bool,
) -> News:
    unit, role = change.unit, job_of(posting.shift)
    says = (
        f"We can't text anyone right now about {when(unit, remaining_hours(posting, change.now))} "
        f"({role})."
    )
    if first:
        says += f" Call {short(first.name)} first{' (on call)' * is_on_call}"
        says += f": {show_phone(first.phone, unit.phone_region)}." if first.phone else "."
    if texts_go_at:
        says += f" Texts start {unit.clock.moment(texts_go_at)}."
    return replace(routine(to, posting, SILENCE, says, f" See {link_to(posting)}"), urgent=True)


def all_clear(unit: Unit, posting: Posting, claims: list[Claim], to: Person) -> News:
    by_whom = short(claims[0].taker.name) if len(claims) == 1 else "several people"
    says = f"{when_and_job(unit, posting, posting.shift)} is now covered by {by_whom}."
    last = max(claims, key=lambda claim: claim.ends_at)  # an earlier part may be over by now
    return News(
        to, last.posting.shift, ALL_CLEAR, says, Importance.ROUTINE, topic=last.posting.topic
    )


def expired(unit: Unit, posting: Posting) -> News:
    says = (
        f"Nobody took {when(unit, posting)}. You still work that shift. The charge nurse can see "
        "this."
    )
    return News(posting.giver, posting.shift, "expired", says, hours=posting)


def posted_on_behalf(change: Change, posting: Posting) -> News:
    says = (
        f"{short(change.by.name)} posted your {when(change.unit, posting)} shift for you. "
        "It is still yours until someone takes it."
    )
    return routine(posting.giver, posting, POSTED_FOR_YOU, says)


def withdrawn_on_behalf(change: Change, posting: Posting, hours: Hours) -> News:
    says = (
        f"{short(change.by.name)} withdrew the post for {when(change.unit, hours)}. You still "
        "work that shift."
    )
    return News(posting.giver, posting.shift, "withdrawn", says, hours=hours)
