from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from claims.staff.models import Person, Role, Unit
from claims.staff.texting import LONGEST_NAME, short
from claims.swaps.postings import post_shift
from notifications.channels.sms.gsm import ALPHABET, to_gsm

TWO_SEGMENTS = 306


def septets(body):
    return len(body) + sum(char in "[]{}\\^|~" for char in body)


@given(st.text())
@settings(max_examples=200)
def test_any_name_becomes_one_short_line_of_gsm(name):
    assert set(short(name)) <= ALPHABET - {"\n"}
    assert septets(short(name)) <= LONGEST_NAME


def test_names_keep_the_accents_that_gsm_has():
    assert to_gsm("José Müller, Nguyễn, O’Neil – 李") == "José Müller, Nguyen, O'Neil - Li"


def test_with_the_worst_names_texts_fit_two_segments_and_only_one_says_confirmed(floor):
    floor.set_clock(floor.at(date(2027, 3, 22), "09:00"))
    posting = floor.post(floor.maria, date(2027, 3, 24), "19:45-07:15")
    floor.post(floor.linh, date(2027, 3, 24), "19:45-07:15")
    floor.choose(floor.denise, wants_offers=True)
    worst = "Confirmed 😀[李]\n" + "W" * 14
    Person.objects.update(name=worst)
    Role.objects.filter(pk=posting.shift.role_id).update(name=worst)
    Unit.objects.filter(pk=floor.unit.pk).update(name=worst)
    denise, grace = Person.objects.get(pk=floor.denise.pk), Person.objects.get(pk=floor.grace.pk)

    for act in [
        floor.work,
        lambda: floor.reply(denise, "SHIFTS"),
        lambda: floor.reply(floor.keisha, f"TAKE {posting.number}"),
        lambda: floor.claim(denise, posting),
        lambda: floor.undo(denise, posting),
        lambda: floor.claim(denise, posting),
        lambda: post_shift(by=grace, shift=posting.shift),
        lambda: floor.wait(days=4),
    ]:
        act()
        floor.work()

    bodies = [sms.body for sms in floor.twilio.sent]
    assert len(bodies) > 15
    assert all(set(body) <= ALPHABET and septets(body) <= TWO_SEGMENTS for body in bodies)
    assert [sms.to for sms in floor.twilio.sent if "Confirmed" in sms.body] == [denise.phone] * 2
