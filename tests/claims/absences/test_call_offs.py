"""A call-off is a request, which a charge nurse accepts or its nurse withdraws."""

import pytest
from django.core.management import call_command

from claims.records.absences import sick_hours
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.staff.units import change_unit
from claims.swaps.absences.call_offs import call_off, withdraw_call_off
from claims.swaps.models import CallOff, Posting
from tests.claims.absences.steps import DESK, accept, board
from tests.support.floor import DAY, FRI, MON, TUE, times
from tests.support.refusals import refused


def test_sick_approve_and_take_cover_a_shift_and_nobody_opens_a_page(floor, marias):
    floor.shift(floor.denise, TUE, kind="on call")

    floor.reply(floor.maria, "SICK")

    number = CallOff.objects.get().number
    assert floor.text(floor.maria) == (
        "4 West: We told the charge nurse that you can't work Tue Mar 2 7a-7p. You are not off "
        f"until they accept. No answer in 10 min? Call {DESK}. Mistake? Reply UNDO {number}."
    )
    assert floor.text(floor.grace) == (
        f"4 West: Maria Lopez can't work Tue Mar 2 7a-7p (RN). Reply APPROVE {number} to take them "
        "off and offer the shift, or call (202) 555-0101."
    )
    assert floor.texts(floor.pat) == floor.texts(floor.denise) == []
    assert floor.holder(marias) == floor.maria
    assert f"Message staff Call-off {number} · sent 4:30a Maria Lopez can't come in" in board(floor)
    assert "RN 1 of 1 7a–7p Maria Lopez calling off" in board(floor)

    floor.reply(floor.grace, f"approve {number}")

    posting = Posting.objects.get()
    assert floor.text(floor.maria) == (
        "4 West: Grace Kim accepted your call-off and took you off Tue Mar 2 7a-7p. You are not "
        "working that shift."
    )
    assert floor.text(floor.grace) == (
        "4 West: You accepted Maria Lopez's call-off for Tue Mar 2 7a-7p. It is open as shift "
        f"{posting.number}."
    )
    assert f"TAKE {posting.number}" in floor.text(floor.denise)
    assert "Call-off" not in board(floor)
    assert "Open RN shift, starts soon" in board(floor)

    floor.reply(floor.denise, f"TAKE {posting.number}")

    assert "Confirmed" in floor.text(floor.denise)
    assert "Nothing needs you" in board(floor)
    assert "RN 1 of 1 7a–7p Denise Carter" in board(floor)
    floor.clear_texts()
    floor.wait(minutes=30)
    assert floor.texts(floor.maria) == floor.texts(floor.pat) == []


def test_two_taps_call_off_and_one_accepts(floor, marias):
    maria, grace = floor.browser(floor.maria), floor.browser(floor.grace)
    path = f"/shifts/{marias.pk}/call-off/"
    assert f'href="{path}"' in maria.get("/mine/").text
    form = maria.form(path)

    page = maria.tap(path, form)
    maria.tap(path, form), maria.tap(path)

    assert f"You are not off until they accept. No answer by 4:40a? Call {DESK}." in page
    number = CallOff.objects.get().number
    assert len(floor.texts(floor.grace)) == 1
    assert "Call-off sent. You are not off" in maria.read("/mine/")
    action = floor.url(f"call-offs/{number}/accept/")
    assert "Maria Lopez is out. The shift is open." in grace.tap(
        action, grace.form("/board/", action)
    )
    assert "You are off Grace Kim accepted" in maria.read(f"/call-offs/{number}/")
    assert "You are off Tue Mar 2 7a – 7p." in maria.read("/mine/")
    assert "You already accepted" in grace.tap(action)


def test_no_cover_needed_posts_nothing(floor, marias, waiting):
    add_need(by=OPERATOR, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
    page = floor.browser(floor.grace).tap(
        floor.url(f"call-offs/{waiting.number}/accept/"), {"no_cover": 1}
    )

    assert "No open shift was posted. The crew's RN need is now 1." in page
    assert not Posting.objects.exists()
    assert "accepted your call-off" in floor.text(floor.maria)
    assert len(sick_hours(floor.unit, floor.span(TUE))) == 1


@pytest.mark.parametrize("how", ["UNDO", "undo {number}", "tap"])
def test_the_nurse_can_withdraw_it_until_it_is_accepted(floor, marias, waiting, how):
    if how == "tap":
        floor.browser(floor.maria).tap(f"/call-offs/{waiting.number}/withdraw/")
    else:
        floor.reply(floor.maria, how.format(number=waiting.number))

    assert "is withdrawn. You still work Tue Mar 2 7a-7p." in floor.text(floor.maria)
    assert "Maria Lopez withdrew their call-off" in floor.text(floor.grace)
    with refused(Code.CHANGED, naming="withdrawn"):
        accept(floor, waiting)
    floor.wait(minutes=11)
    assert floor.texts(floor.maria) == floor.texts(floor.pat) == []
    assert "Nothing needs you" in board(floor)


def test_once_it_is_accepted_undo_says_to_phone(floor, waiting):
    accept(floor, waiting)
    floor.clear_texts()

    floor.reply(floor.maria, "UNDO")

    assert f"already accepted that call-off. To work after all, call {DESK}" in floor.text(
        floor.maria
    )


def test_a_charge_nurse_can_close_it_but_not_deny_it_by_text(floor, marias, waiting):
    floor.reply(floor.grace, f"DENY {waiting.number}")
    assert "still waiting. Call (202) 555-0101" in floor.text(floor.grace)

    floor.browser(floor.grace).tap(floor.url(f"call-offs/{waiting.number}/close/"))

    assert "Grace Kim closed your call-off" in floor.text(floor.maria)
    assert floor.holder(marias) == floor.maria


@pytest.mark.parametrize("body", ["ok", "yes", "APPROVE", "👍", "NO {number}", "TAKE {number}"])
def test_a_vague_answer_from_the_charge_nurse_accepts_nothing(floor, marias, waiting, body):
    floor.reply(floor.grace, body.format(number=waiting.number))

    assert f"still waiting. Reply APPROVE {waiting.number}" in floor.text(floor.grace)
    assert floor.holder(marias) == floor.maria


def test_only_a_charge_nurse_of_the_unit_accepts_and_never_their_own(floor, marias, waiting):
    for person in floor.maria, floor.denise, floor.outsider:
        floor.reply(person, f"APPROVE {waiting.number}")
        assert "You have no request number" in floor.text(person)
    own = call_off(by=floor.grace, shift=floor.shift(floor.grace, FRI))

    with refused(Code.OWN_CHANGE):
        accept(floor, own)
    assert "APPROVE" in floor.text(floor.pat)
    assert floor.holder(marias) == floor.maria


def test_accepting_just_after_the_start_counts_none_of_the_shift_as_worked(floor, waiting):
    floor.set_clock(floor.at(TUE, "07:20"))

    floor.reply(floor.grace, f"APPROVE {waiting.number}")

    assert not floor.maria.shifts.standing().exists()
    assert any("do not count as worked" in text for text in floor.texts(floor.grace))


def test_hours_into_the_shift_only_the_board_can_say_whether_they_came(floor, waiting):
    floor.set_clock(floor.at(TUE, "12:00"))
    with refused(Code.CHANGED, naming="7a"):
        accept(floor, waiting)
    assert "Count the whole shift as missed" in board(floor)

    accept(floor, waiting, never_came=False)

    assert "Maria Lopez: Tue Mar 2 7a – 12p" in floor.roster()


def test_a_nurse_who_goes_home_sick_keeps_the_hours_worked(floor, marias):
    floor.set_clock(floor.at(TUE, "13:00"))

    accept(floor, call_off(by=floor.maria, shift=marias))

    assert floor.roster()[2:] == ["Maria Lopez: Tue Mar 2 7a – 1p", "Vacant: Tue Mar 2 1p – 7p"]
    assert "You are off Tue Mar 2 1p – 7p." in floor.browser(floor.maria).read("/mine/")


def test_a_call_off_is_refused_for_a_shift_that_is_over_or_someone_elses(floor, marias):
    over = floor.shift(floor.maria, MON)
    with refused(Code.TOO_LATE, naming="over"):
        call_off(by=floor.maria, shift=over)
    with refused(Code.CHANGED, naming="not your shift"):
        call_off(by=floor.denise, shift=marias)
    with refused(Code.CHANGED):
        call_off(by=floor.maria, shift=marias, seen="an older state")
    assert "This shift is over." in floor.browser(floor.maria).tap(f"/shifts/{over.pk}/call-off/")


def test_a_nurse_cannot_keep_waking_the_charge_nurse(floor, marias):
    for _ in range(5):
        withdraw_call_off(by=floor.maria, request=call_off(by=floor.maria, shift=marias))

    with refused(Code.LIMIT, naming=["NOT recorded", DESK]):
        call_off(by=floor.maria, shift=marias)


def test_a_unit_can_require_a_phone_call(floor, marias):
    call_command("configure_unit", "4 West", "--call-offs", "off", "--desk-phone", "202 555 0190")
    page = floor.browser(floor.maria).get("/mine/").text

    floor.reply(floor.maria, "SICK")

    assert 'href="tel:+12025550190"' in page
    assert "/call-off/" not in page
    assert (
        "NOT recorded. 4 West takes call-offs only by phone. Call (202) 555-0190 now."
        in floor.text(floor.maria)
    )
    assert "only by phone" in floor.browser(floor.maria).tap(f"/shifts/{marias.pk}/call-off/")
    assert not CallOff.objects.exists()
    assert "Maria Lopez Tue Mar 2 7a – 7p SICK" in board(floor)
    with refused(Code.BAD_INPUT, naming="desk phone"):
        change_unit(by=OPERATOR, unit=floor.unit, settings={"desk_phone": ""})


def test_coworkers_learn_nothing_of_it(floor, marias, waiting):
    viewer = floor.browser(floor.supervisor(level="view"))
    denise = floor.browser(floor.denise)
    pages = [
        denise.read(path) for path in ["/", f"/shifts/{marias.pk}/", f"/days/{TUE}/", "/schedule/"]
    ]
    pages += [viewer.read("/house/"), viewer.read(floor.url("history/"))]
    floor.claim(floor.denise, accept(floor, waiting))
    pages.append(denise.read(f"/shifts/{marias.pk}/"))

    assert not [page for page in pages if "call-off" in page.lower() or "calling off" in page]
    assert denise.get(f"/call-offs/{waiting.number}/").status_code == 404
    assert "Maria Lopez sent a call-off" in floor.browser(floor.grace).read(f"/shifts/{marias.pk}/")
