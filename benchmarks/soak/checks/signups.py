"""These checks are about self-scheduling (P18)."""

from collections import defaultdict
from datetime import timedelta

from benchmarks.soak.checks.findings import Findings, Tally, grouped
from benchmarks.soak.checks.history import MOVES_HOURS, holdings
from benchmarks.soak.evidence import Evidence
from benchmarks.soak.journal import DONE, REFUSED, PickTap
from benchmarks.soak.reading import SCHEDULE_IS_OUT, moved_days
from benchmarks.soak.staff import ZONE
from benchmarks.soak.turn import Row
from claims.staff.formats.local_time import Span, joined

ADDS_TIME_OFF = {"days_off_approved", "leave"}
NEARBY = timedelta(days=2)


def no_crew_is_overfilled(evidence: Evidence) -> Findings:
    yield from evidence.journal.overfilled
    for picks in grouped(evidence.picks, "spots_id").values():
        first = picks[0]
        crew, needed = (
            f"{first.role} at {first.starts_at}",
            evidence.needs[first.role, _hour(first)],
        )
        if len(picks) > needed:
            yield f"{len(picks)} people picked {crew}, which needs {needed}."
        if len(picks) != first.picked:
            yield f"{len(picks)} people picked {crew}, and it counts {first.picked}."
        yield Tally("full crews" if len(picks) == needed else "other crews")


def picks_are_what_nurses_were_told(evidence: Evidence) -> Findings:
    """A pick stands if and only if its nurse was last told so, unless something released it."""
    picks = {(row.person_id, row.signup_id, row.day): _hour(row) for row in evidence.picks}
    signups, taps = {signup.id for signup in evidence.signups}, defaultdict(list)
    for tap in evidence.journal.picks:
        if tap.outcome != REFUSED or _met_an_outage(evidence, tap):
            taps[tap[:3]].append(tap)
    for key in picks.keys() - taps.keys():
        yield f"Person {key[0]} has a pick on {key[2]} that they were never told of."
    events = defaultdict(list)
    for event in evidence.events:
        for person in {event.person_id, event.giver_id, event.taker_id}:
            events[person].append(event)
    for key, attempts in taps.items():
        *earlier, last = sorted(attempts, key=lambda tap: tap.during[1])
        is_clear = last.outcome == DONE and all(tap.during[1] < last.during[0] for tap in earlier)
        if not is_clear or last.signup not in signups or evidence.journal.may_be_lost(*last.during):
            continue
        yield Tally("picks and days given up")
        is_released = key not in picks and any(_may_release(row, last) for row in events[key[0]])
        if picks.get(key) != last.hour and not is_released:
            yield f"Person {key[0]} was told one thing about {key[2]}, and has another."


def _met_an_outage(evidence: Evidence, tap: PickTap) -> bool:
    """A tap that is sent again after an outage may be refused because it had worked."""
    since, until = tap.during
    return any(out.began <= until and since <= out.ended for out in evidence.journal.outages)


def _may_release(event: Row, tap: PickTap) -> bool:
    """Time off, leaving, and gaining hours nearby each give up a pick."""
    if event.at.timestamp() < tap.during[0]:
        return False
    if event.kind in {"leave_removed", *ADDS_TIME_OFF}:  # A removal can be undone.
        return event.first <= tap.day <= event.last
    if event.kind in MOVES_HOURS:
        return event.kind == "traded" or abs(event.starts_at.date() - tap.day) <= NEARBY
    return event.kind == "member_left"


def moved_picks_are_counted_and_told(evidence: Evidence) -> Findings:
    owners, picks = evidence.owners(), grouped(evidence.picks, "signup_id")
    announcements = {
        (owners.get(text.recipient), found[1]): text
        for text in evidence.texts
        if text.channel == "sms" and (found := SCHEDULE_IS_OUT.search(text.body.partition(": ")[2]))
    }
    for signup in evidence.signups:
        if not signup.published_at:
            continue
        yield Tally("periods published")
        hours = _hours_as_published(evidence, signup)
        for pick in picks[signup.id]:
            who = f"The pick of person {pick.person_id} on {pick.day}"
            is_moved = not any(span.covers(pick) for span in joined(hours[pick.person_id]))
            if is_moved != pick.is_moved:
                yield f"{who} {'moved' if is_moved else 'stayed'}, and is counted otherwise."
            text = announcements.get((pick.person_id, f"{signup.first:%b} {signup.first.day}"))
            if not text or is_moved != (pick.day in moved_days(text.body, text.created_at)):
                yield f"{who} {'moved' if is_moved else 'stayed'}, and no text says so."
            yield Tally("picks moved" if is_moved else "picks kept")


def _hours_as_published(evidence: Evidence, signup: Row) -> dict[int, list[Span]]:
    """Return each person's hours on the unit, as the publishing transaction left them."""
    latest, version = {}, None
    for revision in evidence.revisions:
        if revision.unit_id == signup.unit_id:
            if revision.at >= signup.published_at:
                version = version or revision.version
                if revision.version > version:
                    break
            latest[revision.whole_id] = revision
    hours, merged = defaultdict(list), evidence.merged()
    for revision in latest.values():
        for holder, spans in holdings(revision, merged).items():
            hours[holder] += spans
    return hours


def _hour(pick: Row) -> int:
    return pick.starts_at.astimezone(ZONE).hour
