"""A call-off is a request, which a person accepts (P17)."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.management import call_command

from claims.floating.float_list import floaters
from claims.floating.floats import float_nurse
from claims.floating.send_home_list import whom_to_send_home
from claims.records.absences import sick_hours
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.changes import OPERATOR
from claims.staff.models import Access, SignOnRequired
from claims.staff.refusals import Code
from claims.staff.units import change_unit
from claims.swaps.absences.call_offs import accept_call_off, call_off, withdraw_call_off
from claims.swaps.absences.sick_calls import record_sick_call
from claims.swaps.assignments import cancel_shift
from claims.swaps.models import CallOff, Posting
from claims.swaps.people.merging import merge_people
from claims.swaps.people.orientation import set_orientation
from claims.swaps.postings import post_shift
from claims.swaps.time_zones import correct_time_zone
from notifications.models import Worker
from tests.support.floor import DAY, FRI, MON, NIGHT, TUE, WED, times
from tests.support.refusals import refused
from tests.support.twilio import ACCEPT, UNAVAILABLE, refuse

DESK = "(202) 555-0100"
PHONE_NOW = f"Call {DESK} now."


@pytest.fixture
def waiting(floor, marias):
    request = call_off(by=floor.maria, shift=marias)
    floor.clear_texts()
    return request


def accept(floor, request, by=None, **options):
    return accept_call_off(by=by or floor.grace, request=request, unit=floor.unit, **options)


def board(floor, person=None, unit=None):
    return floor.browser(person or floor.grace).read(f"/units/{(unit or floor.unit).pk}/board/")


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


def test_after_ten_minutes_everyone_is_alerted_and_the_nurse_is_told_to_phone(floor, waiting):
    supervisor, administrator = floor.supervisor(), floor.supervisor("Ada Admin", "admin")
    floor.wait(minutes=9, seconds=59)
    assert floor.texts(floor.maria) == floor.texts(floor.pat) == floor.texts(supervisor) == []

    floor.wait(hours=1)

    assert floor.text(floor.maria) == (
        f"4 West: Nobody has answered your call-off for Tue Mar 2 7a-7p. {PHONE_NOW} You are not "
        "off until a charge nurse accepts."
    )
    for person in floor.grace, floor.pat, supervisor, administrator:
        assert "Needs an answer: Maria Lopez can't work" in floor.text(person)
    assert floor.texts(floor.outsider) == []
    assert "1 call-off waiting" in floor.browser(supervisor).read("/house/")

    floor.reply(supervisor, f"APPROVE {waiting.number}")

    assert "accepted your call-off" in floor.text(floor.maria)
    assert "Sam Super accepted Maria Lopez's call-off" in floor.text(floor.pat)


def test_the_pages_say_to_phone_after_ten_minutes_though_no_timer_ran(floor, waiting):
    floor.set_clock(waiting.made_at + timedelta(minutes=10))

    assert PHONE_NOW in floor.browser(floor.maria).read("/mine/")
    assert "Nobody has answered" in floor.browser(floor.maria).read(f"/call-offs/{waiting.pk}/")


def test_with_no_worker_the_nurse_is_told_to_phone_at_once_and_the_call_off_is_kept(floor, marias):
    Worker.objects.all().delete()

    page = floor.browser(floor.maria).tap(f"/shifts/{marias.pk}/call-off/")

    assert f"Call {DESK} now The charge nurse may not get our text." in page
    assert "can't come in" in board(floor)
    assert PHONE_NOW in floor.text(floor.maria)
    assert "APPROVE" in floor.text(floor.grace)


@pytest.mark.parametrize("trouble", ["no phone", "STOP"])
def test_if_the_charge_nurse_cannot_be_reached_the_others_are_asked_at_once(floor, marias, trouble):
    if trouble == "STOP":
        floor.reply(floor.grace, "STOP")
    else:
        floor.choose(floor.grace, phone=None)

    floor.reply(floor.maria, "SICK")

    assert PHONE_NOW in floor.text(floor.maria)
    assert "APPROVE" in floor.text(floor.pat)


def test_if_the_alert_is_refused_the_nurse_is_told_within_half_a_minute(floor, marias):
    floor.twilio.will(refuse(21614))
    floor.reply(floor.maria, "SICK")
    floor.clear_texts()

    floor.wait(seconds=30)

    assert PHONE_NOW in floor.text(floor.maria)
    assert "APPROVE" in floor.text(floor.pat)


@pytest.mark.logs_errors
def test_with_twilio_down_the_page_says_to_phone_and_no_stale_text_follows(floor, marias):
    floor.twilio.otherwise = lambda: UNAVAILABLE
    request = call_off(by=floor.maria, shift=marias)
    floor.wait(seconds=30)
    assert PHONE_NOW in floor.browser(floor.maria).read("/mine/")

    accept(floor, request)
    floor.twilio.otherwise = lambda: ACCEPT
    for _ in range(3):
        floor.wait(minutes=1), floor.work("sweep")

    assert "accepted your call-off" in floor.text(floor.maria)
    assert not [text for text in floor.texts(floor.grace) if "APPROVE" in text]


def test_a_call_off_whose_webhook_was_lost_is_still_used(floor, marias):
    floor.twilio.receive(floor.maria.phone, "SICK")
    floor.wait(minutes=45)

    floor.work("poll_replies")

    assert "APPROVE" in floor.text(floor.grace)
    assert PHONE_NOW in floor.text(floor.maria)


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


def test_with_single_sign_on_required_the_alert_links_to_the_board(floor, marias):
    SignOnRequired.objects.create()
    request = call_off(by=floor.maria, shift=marias)
    assert floor.text(floor.grace).endswith(floor.url("board/"))

    floor.reply(floor.grace, f"APPROVE {request.number}")

    assert floor.holder(marias) == floor.maria


def test_an_ordinary_sick_call_accepts_it_and_its_undo_does_not_bring_it_back(
    floor, marias, waiting
):
    record_sick_call(by=floor.grace, shift=marias)
    assert "accepted your call-off" in floor.text(floor.maria)

    floor.undo_change()

    assert "Nothing needs you" in board(floor)
    assert "put back on the shift" in floor.browser(floor.maria).read(f"/call-offs/{waiting.pk}/")
    floor.reply(floor.maria, "sick")
    assert CallOff.objects.filter(status="waiting").count() == 1


def test_it_waits_only_while_the_nurse_has_the_shift(floor, marias, waiting):
    posting = post_shift(by=floor.maria, shift=marias)
    floor.wait(minutes=8)
    floor.claim(floor.denise, posting)
    floor.wait(minutes=8)
    assert "Call-off" not in board(floor)
    assert sum("needs no answer" in text for text in floor.texts(floor.grace)) == 1
    with refused(Code.CHANGED, naming="Maria Lopez"):
        accept(floor, waiting)

    floor.undo(floor.denise, posting)

    assert "Maria Lopez can't come in" in board(floor)
    floor.wait(seconds=30)
    assert PHONE_NOW in floor.texts(floor.maria)[-1]


def test_nobody_is_woken_about_a_shift_that_was_canceled(floor, marias, waiting):
    cancel_shift(by=floor.grace, shift=marias)
    floor.clear_texts()

    floor.wait(minutes=11)

    assert floor.texts(floor.maria) == floor.texts(floor.pat) == []


def test_it_covers_what_is_left_of_a_split_shift_but_not_a_separate_one(floor, marias):
    night = floor.shift(floor.maria, TUE, NIGHT)
    posting = post_shift(by=floor.maria, shift=marias)
    request = call_off(by=floor.maria, shift=marias)
    floor.claim(floor.denise, posting, part=floor.span(TUE, "07:00-11:00"))

    accept(floor, request)

    assert floor.roster()[2:] == [
        "Denise Carter: Tue Mar 2 7a – 11a",
        "Vacant: Tue Mar 2 11a – 7p",
        "Maria Lopez: Tue Mar 2 7p – Wed 7a",
    ]
    assert floor.holder(night) == floor.maria


@pytest.mark.parametrize("floated", ["before", "after"])
def test_it_follows_a_float_and_either_unit_can_accept(floor, marias, floated):
    supervisor, part = floor.supervisor(), floor.span(TUE, "13:00-19:00")
    if floated == "after":
        floor.reply(floor.maria, "SICK")
    float_nurse(by=supervisor, shift=marias, to=floor.other_unit, part=part)
    if floated == "before":
        floor.reply(floor.maria, "SICK")
        assert "on 4 West and 5 East" in floor.text(floor.outsider)
    assert "Maria Lopez can't come in" in board(floor)
    assert "7a – 1p · RN on 4 West" in board(floor, floor.outsider, floor.other_unit)

    floor.reply(floor.outsider, f"APPROVE {CallOff.objects.get().number}")

    assert not floor.maria.shifts.standing().exists()
    assert sorted(Posting.objects.values_list("unit__name", flat=True)) == ["4 West", "5 East"]
    assert "Call-off" not in board(floor)


def test_after_a_float_the_new_unit_is_texted_and_is_the_one_to_phone(floor, marias, waiting):
    change_unit(by=OPERATOR, unit=floor.other_unit, settings={"desk_phone": "+12025550190"})
    float_nurse(by=floor.supervisor(), shift=marias, to=floor.other_unit)

    floor.wait(minutes=2)

    assert floor.text(floor.outsider).startswith("5 East: Maria Lopez can't work")
    floor.reply(floor.grace, f"APPROVE {waiting.number}")
    assert "now on 5 East, whose charge nurse must accept" in floor.text(floor.grace)
    floor.wait(minutes=8)
    assert "Call (202) 555-0190 now" in floor.texts(floor.maria)[-1]


def test_a_nurse_who_is_calling_off_is_not_offered_work_or_suggested_for_it(floor, marias):
    floor.fill(low_census=True)
    on_call, role = floor.shift(floor.denise, TUE, kind="on call"), marias.role
    requests = [call_off(by=shift.holder, shift=shift) for shift in (marias, on_call)]
    floor.clear_texts()

    vacancy = floor.vacancy(TUE)

    grace = floor.browser(floor.grace)
    assert floor.texts(floor.denise) == []
    assert "Call in Denise" not in grace.read(f"/shifts/{vacancy.shift_id}/")
    assert not floaters(floor.other_unit, role, floor.span(TUE), [floor.unit], requests[0].made_at)
    assert not whom_to_send_home(floor.unit, [SimpleNamespace(pk=marias.pk)], requests[0].made_at)
    withdraw_call_off(by=floor.denise, request=requests[1])
    floor.wait(minutes=11), floor.work("wake_idle_offers")
    assert any("TAKE" in text for text in floor.texts(floor.denise))


def test_cancel_turns_texts_off_so_the_board_shows_it_beside_the_call_off(floor, marias):
    call_off(by=floor.denise, shift=floor.shift(floor.denise, FRI))

    floor.reply(floor.denise, "cancel")

    assert "Unread text · 4:30a Denise Carter cancel" in board(floor)


def test_the_card_says_who_would_lose_their_preceptor(floor, marias, waiting):
    set_orientation(by=floor.pat, member=floor.member(floor.linh), until=FRI, preceptor=floor.maria)
    floor.shift(floor.linh, TUE, kind="orientation")

    assert "This leaves Linh Nguyễn without a preceptor." in board(floor)


def test_a_guest_calls_off_to_the_unit_that_they_were_floated_to(floor, marias):
    float_nurse(by=floor.supervisor(), shift=marias, to=floor.other_unit)
    floor.clear_texts()
    there, maria = floor.maria.shifts.standing().get(), floor.browser(floor.maria)
    assert "Can't come in" in maria.read(f"/shifts/{there.pk}/")

    maria.tap(f"/shifts/{there.pk}/call-off/")

    assert floor.text(floor.outsider).startswith("5 East: Maria Lopez can't work")
    assert floor.texts(floor.grace) == []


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


def test_it_survives_a_merge_and_a_corrected_time_zone(floor, marias):
    second = floor.hire("Maria L", access=Access.NURSE)
    request = call_off(by=second, shift=floor.shift(second, WED, "07:00-09:00"))
    merge_people(by=floor.pat, kept=floor.maria, absorbed=second)
    correct_time_zone(by=floor.pat, unit=floor.unit, zone="America/Los_Angeles")
    floor.clear_texts()

    floor.reply(floor.grace, f"APPROVE {request.number}")

    assert "Maria Lopez's call-off for Wed Mar 3 7a-9a" in floor.texts(floor.grace)[0]
