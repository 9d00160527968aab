import re
from datetime import timedelta

import pytest
from django.utils import timezone

from claims.staff.people import change_phone
from claims.swaps.leavers import deactivate
from notifications.models import Message
from tests.support.floor import words

INVALID_CODE = "That is not the code"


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
def test_a_code_by_text_signs_her_in_however_she_types_her_number(floor, typed):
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

    assert "It is Maria Lopez's" in page


def test_a_stranger_sees_what_a_nurse_sees_and_is_sent_nothing(floor):
    to_nurse = words(ask_for_code(floor.browser(), floor.maria.phone))
    to_stranger = words(ask_for_code(floor.browser(), "+12025550199"))

    assert to_stranger == to_nurse.replace(floor.maria.phone, "+12025550199")
    assert floor.texts("+12025550199") == []


def test_three_wrong_codes_end_the_attempt(floor):
    browser = floor.browser()
    ask_for_code(browser, floor.maria.phone)
    code = code_for(floor, floor.maria)
    wrong = f"{(int(code) + 1) % 1_000_000:06}"

    assert INVALID_CODE in browser.tap("/signin/code/", {"code": wrong})
    for guess in [wrong, wrong, code]:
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


def test_a_new_phone_ends_her_sessions_and_the_code_sent_to_the_old_one(floor):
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


def test_her_first_visit_shows_her_choices_and_the_terms_without_blocking_anything(floor):
    posting = floor.post(floor.maria)
    browser = floor.browser(floor.choose(floor.denise, welcomed=False))

    page = browser.get("/")
    assert "Reply STOP to opt out" in words(page)
    assert f"/postings/{posting.number}/claim/" in page.text

    assert "Reply STOP to opt out" not in browser.tap("/me/welcomed/")
