import re
import time
from urllib.parse import parse_qs, urlsplit

import pytest

from claims.staff.access.links import issue_link
from claims.staff.models import Person
from claims.swaps.people.leavers import deactivate
from shiftswap.runtime.doctor import CheckFailed, check_sign_on
from tests.support.floor import words
from tests.support.hospital import give_id, trail, who_is_in

NOT_LINKED = "not linked to anyone in ShiftSwap"
LINKED_ALREADY = "A different hospital account is already linked"
LINK = "/me/hospital-account/"


@pytest.mark.parametrize(
    ("subject", "claims"),
    [("E100", {}), ("opaque", {"hospital_id": " e100 "}), ("pairwise", {"oid": "e100"})],
)
def test_a_hospital_id_signs_in_and_leads_to_the_requested_page(floor, provider, subject, claims):
    give_id(floor.maria, "E100")
    provider.knows(subject, **claims)
    browser = floor.browser()

    back = browser.get(provider.way_back(browser, subject, "/signin/hospital/?next=/mine/"))

    assert (back["Location"], who_is_in(browser)) == ("/mine/", floor.maria)
    assert trail("sign-in") == ["Maria Lopez signed in by single sign-on."]


@pytest.mark.parametrize("onward", ["https://elsewhere.example/", "//elsewhere.example/"])
def test_it_never_leads_on_to_another_site(floor, provider, onward):
    give_id(floor.maria, "e100")
    browser = floor.browser()

    back = browser.get(provider.way_back(browser, "e100", f"/signin/hospital/?next={onward}"))

    assert back["Location"] == "/"


@pytest.mark.parametrize(
    "wrong",
    [
        {"iss": "https://elsewhere.example"},
        {"aud": "another-app"},
        {"nonce": "another"},
        {"exp": 1},
        {"auth_time": 1},
        {"auth_time": None},
    ],
    ids=lambda wrong: next(iter(wrong)),
)
def test_a_token_with_a_wrong_claim_is_refused(floor, provider, wrong):
    give_id(floor.maria, "e100")
    provider.overrides, browser = wrong, floor.browser()

    assert "We could not sign you in" in provider.sign_in(browser, "e100")

    assert who_is_in(browser) is None
    assert len(trail("failure")) == 1


def test_a_way_back_works_once_and_only_with_its_state_in_its_browser(floor, provider):
    give_id(floor.maria, "e100")
    marias, another = floor.browser(), floor.browser()
    back = provider.way_back(marias, "e100")

    assert another.get(back).status_code == 403
    assert marias.get(re.sub("state=[^&]+", "state=wrong", back)).status_code == 403
    assert (who_is_in(marias), who_is_in(another)) == (None, None)
    assert marias.get(back).status_code == 302
    assert "started in another browser" in words(marias.get(back))


def test_turning_back_at_the_provider_says_so_and_logs_its_reason(floor, provider, caplog):
    assert "was canceled" in provider.sign_in(floor.browser(), "e100", action="deny")

    [line] = [record for record in caplog.records if hasattr(record, "error_description")]
    assert line.error_code == "access_denied"
    assert "denied" in line.error_description


@pytest.mark.parametrize("start", ["/signin/hospital/", "/signin/hospital/?shared=1", LINK])
def test_a_denial_on_a_shared_computer_ends_the_previous_session(floor, provider, start):
    browser = floor.browser()
    browser.post(issue_link(by=floor.pat, member=floor.member(floor.maria)), {"shared": "on"})

    page = provider.sign_in(browser, "e200", start, action="deny")

    assert "Maria" not in page
    assert who_is_in(browser) is None


def test_leaving_a_shared_computer_for_the_provider_ends_the_previous_session(floor, provider):
    """The provider may deny the next person on a page of its own, and never send them back."""
    browser = floor.browser(floor.maria)

    browser.get("/signin/hospital/?shared=1")

    assert who_is_in(browser) is None


def test_on_a_nurses_own_phone_a_denied_link_or_a_stray_address_ends_nothing(floor, provider):
    browser = floor.browser(floor.maria)

    provider.sign_in(browser, "e100", LINK, action="deny")
    browser.get("/signin/hospital/back/?error=access_denied")

    assert who_is_in(browser) == floor.maria


def test_a_name_phone_or_employee_id_matches_nobody_and_no_account_is_made(floor, provider):
    floor.unit.memberships.filter(person=floor.maria).update(employee_id="e100")
    provider.knows("e100", name="Maria Lopez", phone_number=floor.maria.phone, hospital_id="e100")
    browser, people = floor.browser(), Person.objects.count()

    assert NOT_LINKED in provider.sign_in(browser, "e100")

    assert (who_is_in(browser), Person.objects.count()) == (None, people)


def test_an_ambiguous_match_is_no_match(floor, provider):
    give_id(floor.maria, "subject")
    give_id(floor.denise, "e200")
    provider.knows("subject", hospital_id="e200")
    browser = floor.browser()

    assert "more than one person" in provider.sign_in(browser, "subject")
    assert who_is_in(browser) is None


def test_a_leaver_is_refused(floor, provider):
    give_id(floor.maria, "e100")
    deactivate(by=floor.pat, member=floor.member(floor.maria))
    browser = floor.browser()

    assert "access to ShiftSwap has ended" in provider.sign_in(browser, "e100")
    assert who_is_in(browser) is None


def test_an_id_given_out_again_does_not_open_the_first_owners_record(floor, provider):
    give_id(floor.maria, "e100")
    for subject in ["first", "second"]:
        provider.knows(subject, hospital_id="e100")
    provider.sign_in(floor.browser(), "first")
    browser = floor.browser()

    assert LINKED_ALREADY in provider.sign_in(browser, "second")
    assert who_is_in(browser) is None


def test_a_nurse_links_an_account_from_me_and_nobody_else_can_take_it(floor, provider):
    marias, denises, later = (
        floor.browser(floor.maria),
        floor.browser(floor.denise),
        floor.browser(),
    )
    assert "Link my hospital account" in marias.read("/me/")

    assert "Your hospital account is linked" in provider.sign_in(marias, "abc", LINK)
    assert "is linked to someone else" in provider.sign_in(denises, "abc", LINK)

    provider.sign_in(later, "abc")
    assert (who_is_in(later), who_is_in(denises)) == (floor.maria, floor.denise)


def test_an_administrator_removes_a_wrong_link_and_its_sessions_end(floor, provider):
    marias, admin = floor.browser(floor.maria), floor.browser(floor.supervisor(level="admin"))
    provider.sign_in(marias, "abc", LINK)

    admin.tap(f"/house/people/{floor.maria.pk}/act/", {"action": "unlink"})

    assert who_is_in(marias) is None
    assert NOT_LINKED in provider.sign_in(floor.browser(), "abc")


def test_the_provider_is_always_told_to_ask_for_credentials(floor, provider):
    asked = parse_qs(urlsplit(floor.browser().get("/signin/hospital/")["Location"]).query)

    assert (asked["prompt"], asked.get("max_age")) == (["login"], None)
    assert asked["code_challenge_method"] == ["S256"]


@pytest.mark.parametrize("age", [30, 240])
def test_a_provider_that_reuses_the_last_nurses_session_signs_nobody_in(floor, provider, age):
    give_id(floor.maria, "e100")
    provider.overrides, browser = {"auth_time": int(time.time()) - age}, floor.browser()

    assert "did not ask who you are" in provider.sign_in(browser, "e100")
    assert who_is_in(browser) is None


def test_on_a_shared_computer_the_session_is_short(floor, provider):
    give_id(floor.maria, "e100")
    browser = floor.browser()
    provider.sign_in(browser, "e100", "/signin/hospital/?shared=1")
    assert who_is_in(browser) == floor.maria

    floor.wait(minutes=21)

    assert who_is_in(browser) is None


def test_a_board_left_open_cannot_be_linked_to_the_next_nurses_account(floor, provider):
    def sign_in():
        browser.post(issue_link(by=floor.pat, member=floor.member(floor.grace)), {"shared": "on"})

    browser = floor.browser()
    sign_in()
    floor.wait(minutes=6)

    assert "sign in as yourself" in words(browser.get(LINK, follow=True))

    sign_in()
    assert "Your hospital account is linked" in provider.sign_in(browser, "grace", LINK)
    floor.wait(minutes=6)
    assert LINKED_ALREADY in provider.sign_in(browser, "maria", LINK)


def test_someone_who_is_refused_is_not_offered_the_last_nurses_session(floor, provider):
    browser = floor.browser(floor.maria)

    page = browser.get(provider.way_back(browser, "stranger", "/signin/hospital/?next=/mine/"))

    assert "Maria" not in page.text
    assert 'href="/signin/?next=%2Fmine%2F"' in page.text
    assert who_is_in(browser) is None


@pytest.mark.logs_errors
def test_while_the_provider_is_down_there_is_a_plain_page_and_sessions_go_on(floor, provider):
    give_id(floor.maria, "e100")
    marias, halfway = floor.browser(), floor.browser()
    provider.sign_in(marias, "e100")
    back = provider.way_back(halfway, "e100")
    assert "The provider answers" in check_sign_on()

    provider.stop()

    for response in [floor.browser().get("/signin/hospital/"), halfway.get(back)]:
        assert response.status_code == 503
        assert "Hospital sign-in is not responding" in words(response)
    assert who_is_in(marias) == floor.maria
    with pytest.raises(CheckFailed, match="no usable answer"):
        check_sign_on()


def test_with_no_provider_it_shows_nowhere(floor):
    pages = floor.browser().read("/signin/") + floor.browser(floor.maria).read("/me/")

    assert "hospital account" not in pages.lower()
    assert floor.browser().get("/signin/hospital/").status_code == 404
