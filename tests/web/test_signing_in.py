import re
from dataclasses import replace
from datetime import timedelta
from functools import partial

import pytest
from django.utils import timezone
from sesame.utils import get_token

from claims.planning.staff_import import import_staff
from claims.sheets.files.workbook import read_text
from claims.staff.access.links import invite, issue_link
from claims.staff.access.setup import setup_link
from claims.staff.models import Access, Membership, Person
from claims.staff.people import Details, change_phone, edit_member
from claims.swaps.people.leavers import deactivate
from notifications.models import Message
from tests.support.floor import Browser, words
from tests.support.together import together

INVALID_CODE = "That code is not right"


def ask_for_code(browser, phone, path="/signin/", **fields):
    return browser.post(path, {"phone": phone, **fields}, follow=True)


def code_for(floor, person):
    return re.search(r"code is (\d{6})", floor.text(person))[1]


def is_signed_in(browser):
    return browser.get("/mine/").status_code == 200


def sign_in(floor, person, **fields):
    browser = floor.browser()
    ask_for_code(browser, person.phone, **fields)
    browser.post("/signin/code/", {"code": code_for(floor, person)})
    return browser


@pytest.mark.parametrize("typed", ["(202) 555-0101", "202.555.0101", " 1-202-555-0101 "])
def test_a_texted_code_works_however_the_number_is_typed(floor, typed):
    browser = floor.browser()
    ask_for_code(browser, typed)

    browser.post("/signin/code/", {"code": code_for(floor, floor.maria)})

    assert "Maria Lopez" in browser.read("/me/")


def test_a_link_from_a_text_leads_on_to_its_shift(floor):
    posting, browser = floor.post(floor.maria), floor.browser()
    sign_in_page = browser.get(f"/p/{posting.number}/").url
    code_page = ask_for_code(browser, floor.denise.phone, **browser.form(sign_in_page))

    fields = browser.form(code_page.redirect_chain[-1][0])
    page = browser.tap("/signin/code/", fields | {"code": code_for(floor, floor.denise)})

    assert "Maria Lopez works it until" in page


def test_a_stranger_sees_what_a_nurse_sees_and_is_sent_nothing(floor):
    to_nurse = words(ask_for_code(floor.browser(), floor.maria.phone))
    to_stranger = words(ask_for_code(floor.browser(), "+12025550199"))

    assert to_stranger == to_nurse.replace(floor.maria.phone, "+12025550199")
    assert floor.texts("+12025550199") == []


def codes_other_than(code, count):
    return [f"{(int(code) + step) % 1_000_000:06}" for step in range(1, count + 1)]


def test_three_wrong_codes_end_the_attempt(floor):
    browser = floor.browser()
    ask_for_code(browser, floor.maria.phone)
    code = code_for(floor, floor.maria)
    first, *others = codes_other_than(code, 3)

    assert INVALID_CODE in browser.tap("/signin/code/", {"code": first})
    for guess in [*others, code]:
        browser.post("/signin/code/", {"code": guess})

    assert not is_signed_in(browser)


def test_a_code_lasts_ten_minutes(floor):
    browser = floor.browser()
    ask_for_code(browser, floor.maria.phone)
    code = code_for(floor, floor.maria)
    floor.wait(minutes=11)

    browser.post("/signin/code/", {"code": code})

    assert not is_signed_in(browser)


def test_a_code_is_never_shown_to_staff_and_is_blanked_once_sent(floor):
    ask_for_code(floor.browser(), floor.maria.phone)
    text = Message.objects.get()
    code = re.search(r"\d{6}", text.body)[0]

    assert code not in floor.browser(floor.pat).read(f"/units/{floor.unit.pk}/texts/{text.pk}/")
    floor.work()
    assert Message.objects.get().body == ""


def test_one_phone_is_not_flooded_with_codes(floor):
    for _ in range(4):
        page = words(ask_for_code(floor.browser(), floor.maria.phone))
        floor.work()
    assert "Too many tries" in page
    assert len(floor.texts(floor.maria)) == 3

    for _ in range(20):
        floor.wait(minutes=2)
        ask_for_code(floor.browser(), floor.maria.phone)
    assert len(floor.texts(floor.maria)) <= 7


def test_sixty_nurses_behind_one_address_all_get_in(floor):
    nurses = [floor.hire(f"Nurse {number}") for number in range(60)]

    assert all(is_signed_in(sign_in(floor, nurse)) for nurse in nurses)


@pytest.mark.parametrize(
    ("who", "shared", "lasts"),
    [
        ("maria", {}, timedelta(days=365)),
        ("maria", {"shared": "on"}, timedelta(minutes=20)),
        ("grace", {"shared": "on"}, timedelta(hours=13)),
    ],
)
def test_how_long_a_session_lasts(floor, who, shared, lasts):
    browser, began = sign_in(floor, getattr(floor, who), **shared), timezone.now()

    floor.set_clock(began + lasts - timedelta(minutes=1))
    assert is_signed_in(browser)
    floor.set_clock(began + lasts + timedelta(minutes=1))
    assert not is_signed_in(browser)


def test_signing_out_ends_the_session(floor):
    browser = sign_in(floor, floor.maria)

    browser.post("/signout/")

    assert not is_signed_in(browser)


def test_a_new_phone_ends_sessions_and_the_code_sent_to_the_old_one(floor):
    signed_in, halfway = sign_in(floor, floor.maria), floor.browser()
    ask_for_code(halfway, floor.maria.phone)
    code = code_for(floor, floor.maria)

    change_phone(by=floor.grace, member=floor.member(floor.maria), phone="+12025550190")
    halfway.post("/signin/code/", {"code": code})

    assert not is_signed_in(signed_in)
    assert not is_signed_in(halfway)


def test_a_leaver_gets_no_code(floor):
    deactivate(by=floor.grace, member=floor.member(floor.maria))

    ask_for_code(floor.browser(), floor.maria.phone)

    assert floor.texts(floor.maria) == []


def test_a_first_visit_shows_the_choices_and_the_terms_without_blocking_anything(floor):
    posting = floor.post(floor.maria)
    browser = floor.browser(floor.choose(floor.denise, welcomed=False))

    page = browser.get("/")
    assert "Reply STOP to opt out" in words(page)
    assert f"/postings/{posting.number}/claim/" in page.text

    assert "Reply STOP to opt out" not in browser.tap("/me/welcomed/")


def test_try_again_leads_to_the_phone_form_and_an_unreal_number_is_pointed_out(floor):
    browser = floor.browser()

    assert "is not a real phone number" in words(ask_for_code(browser, "1-202-555-010"))
    assert "Your cell phone number" in browser.read("/signin/")

    ask_for_code(browser, floor.maria.phone)
    browser.post("/signin/code/", {"code": code_for(floor, floor.maria)})
    assert is_signed_in(browser)


def test_of_many_guesses_at_once_only_three_are_judged(committed_floor):
    floor, browser = committed_floor, committed_floor.browser()
    ask_for_code(browser, floor.maria.phone)
    code = code_for(floor, floor.maria)

    def guess(typed):
        twin = floor.browser()
        twin.cookies["sessionid"] = browser.cookies["sessionid"].value
        return twin.post("/signin/code/", {"code": typed})

    answers = together(*[partial(guess, wrong) for wrong in codes_other_than(code, 24)])

    assert sum(INVALID_CODE in answer.text for answer in answers) <= 3
    assert "After three wrong tries" in browser.tap("/signin/code/", {"code": code})
    assert not is_signed_in(browser)


def test_the_checkbox_for_a_shared_computer_outlasts_wrong_codes_and_the_session(floor):
    browser = floor.browser()
    ask_for_code(browser, floor.maria.phone, shared="on")

    for guess in "xyz":
        page = browser.post("/signin/code/", {"code": guess}, follow=True)

    assert "After three wrong tries" in page.text
    assert re.search('name="shared"[^>]* checked', page.text)
    assert "checked" in browser.get(issue_link(by=floor.pat, member=floor.member(floor.linh))).text


def test_each_dead_end_names_its_cause_and_a_stranger_reads_the_same(floor):
    def pages(phone):
        browser = floor.browser()
        asked = words(ask_for_code(browser, phone)).replace(phone, "")
        floor.wait(minutes=11)
        late = browser.tap("/signin/code/", {"code": "123456"})
        for _ in range(10):
            floor.wait(minutes=1)
            last = words(ask_for_code(browser, phone))
        return asked, late, last

    floor.reply(floor.maria, "STOP")
    asked, late, last = pages(floor.maria.phone)

    assert "If you ever replied STOP, first text START" in asked
    assert "That code has expired" in late
    assert "10 codes in a day" in last
    assert pages("+12025550199") == (asked, late, last)


@pytest.mark.parametrize("made_by_the_first_release", [False, True])
def test_a_link_dies_when_its_owner_gains_access(floor, made_by_the_first_release):
    member = floor.member(floor.maria)
    link = issue_link(by=floor.grace, member=member)
    if made_by_the_first_release:
        member = Membership.objects.create(
            person=Person.objects.create(name="Old Hand"), unit=floor.unit, role=member.role
        )
        link = f"/link/{get_token(member.person)}/"
    assert floor.browser().get(link).status_code == 200

    promoted = replace(Details.of(member), access=Access.SCHEDULER)
    edit_member(by=floor.pat, member=member, details=promoted)

    assert floor.browser().post(link).status_code == 410


def test_a_new_phone_ends_the_calendar_link(floor):
    feed = f"/feed/{floor.maria.feed_token}/shifts.ics"

    change_phone(by=floor.grace, member=floor.member(floor.maria), phone="+12025550190")

    assert floor.browser().get(feed).status_code == 404


def recovery_code_on(page):
    return re.search(r"(?:\w{4}-){4}\w{4}", page)[0]


def test_set_up_gives_a_recovery_code_that_works_once(db):
    browser = Browser()
    unit = {"name": "4 West", "timezone": "UTC", "phone_region": "US"}
    scheduler = {"your_name": "Pat", "your_phone": "000-000-0000", "your_role": "RN"}
    page = browser.tap(setup_link(), unit | scheduler)
    code = recovery_code_on(page)
    assert "is not a real phone number" in page
    assert code not in browser.read("/manage/")
    browser.post("/signout/")

    assert "now used up" in browser.tap(
        "/signin/recover/", {"code": code.lower().replace("-", " ")}
    )
    assert is_signed_in(browser)
    assert "recovery code is not valid" in Browser().tap("/signin/recover/", {"code": code})


def test_a_new_recovery_code_or_a_new_phone_ends_the_last(floor):
    pat = floor.browser(floor.pat)
    first, second = (recovery_code_on(pat.tap("/me/recovery-code/")) for _ in range(2))
    assert "recovery code is not valid" in floor.browser().tap("/signin/recover/", {"code": first})

    change_phone(by=floor.pat, member=floor.member(floor.pat), phone="+12025550190")

    assert "recovery code is not valid" in floor.browser().tap("/signin/recover/", {"code": second})
    assert "You don't have one yet." in floor.browser(Person.objects.get(pk=floor.pat.pk)).read(
        "/me/"
    )


def test_correcting_their_own_number_gives_a_scheduler_a_new_recovery_code(floor):
    pat, member = floor.browser(floor.pat), floor.member(floor.pat)
    pat.tap("/me/recovery-code/")
    form = {"name": floor.pat.name, "phone": "202-555-0190", "role": "RN", "access": member.access}

    code = recovery_code_on(pat.tap(floor.url(f"staff/{member.pk}/"), form))

    assert "now used up" in floor.browser().tap("/signin/recover/", {"code": code})


def test_a_scheduler_is_warned_of_codes_and_invitations_that_can_reach_nobody(floor, settings):
    settings.PUBLIC_URL = "http://127.0.0.1:8000"
    settings.SENDERS = {"sms": "notifications.channels.sms.console.ConsoleSender"}
    pat = floor.browser(floor.pat)

    assert "127.0.0.1:8000, which no phone can open" in pat.tap(floor.url("staff/qr/"))
    invited = pat.tap(floor.url("staff/invitations/"))
    assert "Nobody was texted" in invited
    assert "on their way" not in invited
    assert not Membership.objects.exclude(invited_at=None).exists()


def test_an_invitation_names_the_organization(floor, settings):
    settings.ORGANIZATION = "Example General Hospital"

    invite(by=floor.pat, unit=floor.unit)

    assert floor.text(floor.maria).startswith("4 West: Example General Hospital staff swap shifts")


@pytest.mark.parametrize("typed", ["1-202-555-010", "000-000-0000"])
def test_a_number_that_cannot_be_real_is_kept_with_a_warning(floor, typed):
    person = {"name": "Nina New", "phone": typed, "role": "RN", "access": 1}
    rows = read_text(f"name,phone,role\nNina New,{typed},RN")

    assert "not a real phone number" in floor.browser(floor.pat).tap(
        floor.url("staff/new/"), person
    )
    assert "Row 2: +1" in str(import_staff(by=floor.pat, unit=floor.unit, sheets=rows))


@pytest.mark.parametrize("path", ["/", "/mine/", "/schedule/", "/terms/"])
def test_every_page_on_a_shared_computer_says_whose_account_is_open(floor, path):
    assert "Signed in as Maria Lopez" in sign_in(floor, floor.maria, shared="on").read(path)
    assert "Signed in as" not in sign_in(floor, floor.maria).read(path)
