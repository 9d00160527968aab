"""Whether each person's texts, read in order, leave her believing what the schedule says."""

from contextlib import suppress
from datetime import timedelta

from benchmarks.soak.checks.findings import Limit, Tally, grouped
from benchmarks.soak.reading import Says, Statement, Unreadable, read
from claims.staff.formats.local_time import Span, joined

# Two shifts of hers may share this much, so news of one says nothing of the other.
HANDOVER = timedelta(minutes=30)
FIRST_ROSTER = "(the roster that she began with)"


class Belief:
    """What she was last told about each of her hours on each unit, and by which text."""

    def __init__(self, units):
        self.told = {unit: [] for unit in units}

    def hear(self, statement, text):
        for unit, told in self.told.items():
            if says := statement.about(unit):
                kept = [
                    (hours, *rest)
                    for earlier, *rest in told
                    for hours in _less(earlier, statement.hours)
                ]
                self.told[unit] = [*kept, (statement.hours, says, text)]

    def mistakes(self, unit, works, ahead):
        """The hours ahead in which she is wrong, whether she works them, and the text to blame."""
        told = [(part, *rest) for hours, *rest in self.told[unit] if (part := hours.within(ahead))]
        for hours, says, text in told:
            if says == Says.ON:
                yield from ((one, False, text) for one in hours.without(*works))
        not_off = [hours for hours, says, _ in told if says != Says.OFF]
        for shift in filter(None, (one.within(ahead) for one in works)):
            for missed in shift.without(*not_off):
                blame = [text for hours, _, text in told if hours.within(missed)]
                if missed.length > HANDOVER or not blame:
                    yield missed, True, blame[-1] if blame else "(none)"


def _less(hours, other):
    """Most are apart, and `without` is too slow to ask of them all."""
    is_apart = hours.ends_at <= other.starts_at or other.ends_at <= hours.starts_at
    return [hours] if is_apart else hours.without(other)


def texts_leave_her_believing_the_schedule(evidence):
    ahead = Span(evidence.now, evidence.now + timedelta(days=365))
    before, after = (grouped(one, "holder") for one in (evidence.before, evidence.schedule))
    arrived = grouped(evidence.arrived[evidence.arrived_before :], "to")
    flagged = grouped((one for one in evidence.texts if one.id in evidence.on_boards), "recipient")
    for person in evidence.people.values():
        belief = Belief(evidence.units.values())
        for shift in before[person.id]:
            belief.hear(Statement(Says.ON, evidence.units[shift.unit], shift.hours), FIRST_ROSTER)
        for sms in arrived[person.phone]:
            try:
                statements = read(sms.body, sms.at)
            except Unreadable:
                yield f"The soak cannot read this text: {sms.body}"
                continue
            yield Tally("texts read")
            for statement in statements:
                belief.hear(statement, sms.body)
        to_phone_about = [
            one.hours
            for text in flagged[person.phone]
            for one in _statements_in(text.body, evidence.now)
        ]
        for unit, name in evidence.units.items():
            works = joined(one.hours for one in after[person.id] if one.unit == unit)
            yield from _count(belief.told[name], ahead) if unit == person.unit else ()
            for hours, does_work, text in belief.mistakes(name, works, ahead):
                if not hours.without(*to_phone_about):
                    yield Limit("misled by a lost text, which the board says to phone her about")
                    continue
                truth = "works" if does_work else "does not work"
                yield f"{person.name} {truth} {hours.stored()} on {name}, but last read: {text}"


def no_text_comes_after_newer_news(evidence):
    """Or she was misled for a time, even if a still later text happened to put it right."""
    for hers in grouped(evidence.arrived[evidence.arrived_before :], "to").values():
        earlier = []
        for sms in hers:
            statements = _statements_in(sms.body, sms.at)
            for newer, its_statements in earlier:
                if newer.text_id > sms.text_id and _contradict(statements, its_statements):
                    yield f"Text {sms.text_id}, “{sms.body}”, came after “{newer.body}”"
            earlier.append((sms, statements))


def _contradict(statements, others):
    units = {one.unit for one in [*statements, *others]}
    beliefs = Belief(units), Belief(units)
    for belief, said in zip(beliefs, [statements, others], strict=True):
        for statement in said:
            belief.hear(statement, "")
    return any(
        {says, other_says} == {Says.ON, Says.OFF}
        and (shared := hours.within(other))
        and shared.length > HANDOVER
        for unit in units
        for hours, says, _ in beliefs[0].told[unit]
        for other, other_says, _ in beliefs[1].told[unit]
    )


def _statements_in(body, sent_at):
    with suppress(Unreadable):  # which is reported once, as her texts are read
        return read(body, sent_at)
    return []


def _count(told, ahead):
    for hours, says, text in told:
        if hours.within(ahead) and text != FIRST_ROSTER:
            is_vague = says == Says.SEE_THE_SITE
            yield Tally(
                "stretches that a text left to the site" if is_vague else "beliefs compared"
            )
