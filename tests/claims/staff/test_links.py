import re

import pytest

from claims.staff.access.links import issue_link
from claims.staff.changes import OPERATOR
from claims.staff.models import Access, Event
from claims.staff.refusals import NotYours
from tests.support.together import together


def link_for(floor, person, by=OPERATOR):
    return issue_link(by=by, member=floor.member(person))


def test_looking_at_a_link_does_not_spend_it_and_signing_in_does(floor):
    link, browser = link_for(floor, floor.maria), floor.browser()
    floor.browser().head(link)
    assert "Hello, Maria Lopez" in floor.browser().read(link)

    assert "Open shifts" in browser.tap(link)

    assert floor.browser().post(link).status_code == 410


def test_of_several_who_use_a_link_at_once_one_gets_in(committed_floor):
    link = link_for(committed_floor, committed_floor.maria)

    answers = together(*[lambda: committed_floor.browser().post(link).status_code] * 6)

    assert sorted(answers) == [302, 410, 410, 410, 410, 410]


def test_a_link_lasts_seven_days(floor):
    link = link_for(floor, floor.maria)

    floor.wait(days=6, hours=23)
    assert floor.browser().get(link).status_code == 200
    floor.wait(hours=2)
    assert floor.browser().get(link).status_code == 410


@pytest.mark.parametrize(("onward", "lands"), [("/mine/", "/mine/"), ("//example.org/", "/")])
def test_a_link_leads_on_only_within_the_site(floor, onward, lands):
    assert floor.browser().post(f"{link_for(floor, floor.maria)}?next={onward}").url == lands


def test_a_charge_nurse_shows_a_qr_code_and_the_history_says_so(floor):
    path = f"/units/{floor.unit.pk}/staff/{floor.member(floor.maria).pk}/qr/"

    assert 'class="qr"' in floor.browser(floor.grace).post(path).text
    assert Event.objects.last().summary == "Grace Kim made a sign-in link for Maria Lopez."


def test_a_link_never_gives_its_maker_more_access_than_they_have(floor):
    other_charge = floor.hire("Ruth Abebe", access=Access.CHARGE)
    floor.also_works_on(floor.other_unit, floor.linh)

    for person in [floor.pat, other_charge, floor.linh]:
        with pytest.raises(NotYours):
            link_for(floor, person, by=floor.grace)


def test_the_printed_sheet_has_a_code_for_each_newcomer_and_texts_nobody(floor):
    browser = floor.browser(floor.pat)
    floor.browser(floor.maria)

    sheet = browser.post(f"/units/{floor.unit.pk}/staff/qr/").text

    assert sheet.count('class="qr"') == 4
    assert "Maria Lopez" not in sheet
    assert floor.texts(floor.denise) == []


def test_an_invitation_signs_its_reader_in(floor):
    floor.browser(floor.pat).post(f"/units/{floor.unit.pk}/staff/invitations/")

    [link] = re.findall(r"http\S+", floor.text(floor.maria))

    assert "Open shifts" in floor.browser().tap(link)


@pytest.mark.parametrize("to_one", [False, True])
def test_an_invitation_form_sent_again_hours_later_sends_nothing(floor, to_one):
    browser, staff = floor.browser(floor.pat), f"/units/{floor.unit.pk}/staff/"
    page = f"{staff}{floor.member(floor.maria).pk}/" if to_one else f"{staff}invitations/"
    action = f"{page}invite/" if to_one else ""
    fields = browser.form(page, action)
    browser.post(action or page, fields)
    assert len(floor.texts(floor.maria)) == 1
    hired_since = floor.hire("Nora New")
    floor.wait(hours=5)

    assert "already sent" in browser.tap(action or page, fields)

    assert floor.texts(floor.maria) == floor.texts(hired_since) == []


def test_a_printed_code_outlasts_joining_a_second_unit_as_a_nurse(floor):
    link = link_for(floor, floor.maria, by=floor.grace)

    floor.also_works_on(floor.other_unit, floor.maria)

    assert floor.browser().post(link).status_code == 302


def test_a_scheduler_is_told_when_more_access_ends_an_unused_code(floor):
    link = link_for(floor, floor.maria, by=floor.grace)
    maria = {"name": floor.maria.name, "phone": floor.maria.phone, "role": "RN"}

    page = floor.browser(floor.outsider).tap(
        f"/units/{floor.other_unit.pk}/staff/new/", maria | {"access": Access.CHARGE}
    )

    assert floor.browser().post(link).status_code == 410
    assert "Maria Lopez's unused QR code or sign-in link no longer works" in page


@pytest.mark.parametrize("pasted_as", ["{}", " Sign in within 7 days: {} Msg & data rates "])
def test_a_link_can_be_pasted_into_an_app_that_links_do_not_open(floor, pasted_as):
    link, browser = link_for(floor, floor.maria), floor.browser()

    assert "Hello, Maria Lopez" in browser.tap("/signin/link/", {"link": pasted_as.format(link)})
    assert "not a sign-in link" in browser.tap("/signin/link/", {"link": "https://example.org/"})
    assert "Hello, Maria Lopez" in browser.tap("/signin/link/", {"link": f"{link[:-1]}."})
    assert "incomplete" in browser.tap("/signin/link/", {"link": link[:-8]})
