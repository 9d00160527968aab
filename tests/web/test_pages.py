import re
from datetime import timedelta

import pytest
from django.core.cache import caches
from django.db import connection
from django.template import Context, Template
from django.test.utils import CaptureQueriesContext

from claims.floating.floats import float_nurse
from claims.roster.unit_rules import add_need
from claims.rules.needs import Need
from claims.staff.changes import OPERATOR
from claims.staff.units import add_unit, change_unit, role_named
from claims.swaps.assignments import cancel_shift
from notifications.queue.presence import check_in
from tests.support.floor import DAY, FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED, Browser, times, words

HTMX = {"HX-Request": "true"}


def freshness(response):
    return re.search(r'data-freshness="([^"]+)"', response.text)[1]


def test_a_card_says_what_it_does_to_the_nurses_week(floor):
    for day in (MON, TUE, THU):
        floor.shift(floor.denise, day)
    floor.post(floor.maria, SAT)

    assert "36 h → 48 h, adds 8 h overtime" in floor.browser(floor.denise).read("/")


def test_what_a_nurse_cannot_take_is_folded_below_with_its_reason_and_no_button(floor):
    posting = floor.post(floor.maria)

    response = floor.browser(floor.keisha).get("/")

    assert "1 more that you can't take" in words(response)
    assert "This shift is for the RN role, not CNA." in words(response)
    assert f"/postings/{posting.number}/claim/" not in response.text


def test_a_unit_can_use_the_24_hour_clock(floor):
    change_unit(by=floor.pat, unit=floor.unit, settings={"clock_24h": True})
    floor.post(floor.maria, WED, NIGHT)

    assert "Wed 19:00 – Thu 07:00 · 12 h" in floor.browser(floor.denise).read("/")


def test_open_takes_few_queries_however_many_postings_it_shows(
    floor, django_assert_max_num_queries
):
    for days in range(30):
        floor.post(floor.maria, WED + timedelta(days=days))

    for person in [floor.denise, floor.grace]:
        browser = floor.browser(person)
        with django_assert_max_num_queries(10):
            assert browser.get("/").text.count("<article") == 30


@pytest.mark.parametrize(
    ("path", "reader", "ceiling"),
    [("/board/", "grace", 18), ("/mine/", "denise", 24), ("/house/", "sam", 12)],
)
def test_a_busy_page_stays_under_its_ceiling(
    floor, django_assert_max_num_queries, path, reader, ceiling
):
    floor.sam = floor.supervisor()
    add_need(by=OPERATOR, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
    for week in range(8):
        floor.shift(floor.denise, TUE + timedelta(weeks=week))
        floor.post(floor.denise, SUN + timedelta(weeks=week))
        floor.claim(floor.denise, floor.post(floor.maria, THU + timedelta(weeks=week)))
        floor.post(floor.linh, FRI + timedelta(weeks=week))
        floor.vacancy(WED + timedelta(weeks=week))
    browser = floor.browser(getattr(floor, reader))

    with django_assert_max_num_queries(ceiling):
        assert browser.get(path).status_code == 200


def queries_for(browser, path):
    caches["local"].clear()
    with CaptureQueriesContext(connection) as queries:
        page = browser.get(path)
    return len(queries), words(page)


def test_house_takes_as_many_queries_for_six_units_as_for_two(floor):
    def staff(unit):
        add_need(by=OPERATOR, unit=unit, need=Need(2, *times(DAY), role="RN"))
        floor.shift(floor.hire(f"Nurse of {unit.name}", unit=unit), MON, unit=unit)
        floor.shift(None, WED, unit=unit)

    browser = floor.browser(floor.supervisor())
    staff(floor.unit), staff(floor.other_unit)
    with_two, _ = queries_for(browser, "/house/")

    for zone in ["Chicago", "Denver", "Los_Angeles", "Anchorage"]:
        staff(add_unit(by=OPERATOR, name=zone, timezone=f"America/{zone}"))
    with_six, page = queries_for(browser, "/house/")

    assert with_six == with_two
    assert page.count("RN 1/2") == page.count("1 open shift this week") == 6


def test_the_board_takes_as_many_queries_for_five_approvals_as_for_one(floor):
    def request(week):
        nurse, day = floor.hire(f"Nurse {'ABCDE'[week]}"), FRI + timedelta(weeks=week)
        for days_before in (1, 2, 3):
            floor.shift(nurse, day - timedelta(days=days_before))
        floor.claim(nurse, floor.post(floor.maria, day))

    floor.rules(review_all=True)
    browser = floor.browser(floor.grace)
    request(0)
    with_one, _ = queries_for(browser, "/board/")

    for week in range(1, 5):
        request(week)
    with_five, page = queries_for(browser, "/board/")

    assert with_five == with_one
    assert page.count("Needs approval · request") == page.count("36 h → 48 h") == 5


def test_each_approval_counts_the_nurses_other_requests_but_not_itself(floor):
    floor.rules(review_all=True)
    for day in (MON, TUE, WED):
        floor.shift(floor.denise, day)
    for day in (FRI, SAT):
        floor.claim(floor.denise, floor.post(floor.maria, day))

    assert floor.browser(floor.grace).read("/board/").count("Their week: 48 h → 60 h") == 2


def test_only_pages_that_run_the_rules_anyway_come_with_the_open_count(floor):
    floor.post(floor.maria), floor.post(floor.maria, FRI)
    browser, two = floor.browser(floor.grace), '<b class="count">2</b>'
    paths = ["/", "/mine/", "/board/", "/schedule/", "/me/"]

    assert [path for path in paths if two in browser.get(path).text] == paths[:2]
    assert browser.get("/open-count/").text == "2"


def test_a_floated_nurses_pages_refresh_when_the_other_unit_changes(floor):
    sam, east = floor.supervisor(), floor.other_unit
    role_named(east, "RN")
    away = float_nurse(by=sam, shift=floor.shift(floor.maria), to=east)
    floated, colleague = floor.browser(floor.maria), floor.browser(floor.denise)
    seen = {browser: {"seen": freshness(browser.get("/mine/"))} for browser in (floated, colleague)}
    assert "5 East" in floated.read("/mine/")

    cancel_shift(by=floor.outsider, shift=away.to_shift)

    assert "No upcoming shifts" in floated.get("/mine/", seen[floated], headers=HTMX).text
    assert colleague.get("/mine/", seen[colleague], headers=HTMX).status_code == 204
    assert floated.get(f"/units/{east.pk}/schedule/").status_code == 404


def test_a_kept_template_refuses_a_model(floor):
    template = Template('{% include_cached "board/posted.html" unit=unit %}')

    with pytest.raises(TypeError):
        template.render(Context({"unit": floor.unit}))


def test_an_unchanged_poll_is_empty_and_costs_at_most_two_queries(
    floor, django_assert_max_num_queries
):
    browser = floor.browser(floor.grace)
    for path in ["/", "/board/"]:
        seen = {"seen": freshness(browser.get(path))}
        with django_assert_max_num_queries(2):
            assert browser.get(path, seen, headers=HTMX).status_code == 204

        floor.vacancy()
        assert browser.get(path, seen, headers=HTMX).status_code == 200


def test_a_winning_claim_takes_at_most_eighteen_statements(
    committed_floor, django_assert_max_num_queries
):
    floor = committed_floor
    posting, browser = floor.post(floor.maria), floor.browser(floor.denise)
    path = f"/postings/{posting.number}/claim/"
    form = browser.form("/", path)

    with django_assert_max_num_queries(18):  # BEGIN and COMMIT among them
        assert "It's yours" in words(browser.post(path, form, headers=HTMX))


def test_a_card_that_two_nurses_see_alike_still_carries_keys_of_its_own(floor):
    path = f"/postings/{floor.post(floor.maria).number}/claim/"
    browsers = [Browser(enforce_csrf_checks=True), Browser(enforce_csrf_checks=True)]
    for browser, person in zip(browsers, [floor.denise, floor.linh], strict=True):
        browser.force_login(person)

    forms = [browser.form("/", path) for browser in browsers]

    for browser, form in zip(browsers, forms, strict=True):
        assert browser.post(path, form).status_code == 302
    assert forms[0]["form_key"] != forms[1]["form_key"]


def test_a_card_is_drawn_again_when_anything_on_it_changes(floor):
    floor.post(floor.maria, SAT)
    browser = floor.browser(floor.denise)
    assert "Sat 7a – 7p · 12 h RN · Maria Lopez Your week: 0 h → 12 h" in browser.read("/")

    floor.choose(floor.maria, name="Maria Ruiz")
    assert "RN · Maria Ruiz Your week: 0 h" in browser.read("/")
    floor.shift(floor.denise, TUE)
    assert "12 h → 24 h" in browser.read("/")
    change_unit(by=floor.pat, unit=floor.unit, settings={"clock_24h": True})
    assert "Sat 07:00 – 19:00" in browser.read("/")
    floor.also_works_on(floor.other_unit, floor.denise)
    assert "Maria Ruiz · 4 West" in browser.read("/")


def test_a_poll_is_answered_afresh_each_minute(floor):
    browser = floor.browser(floor.grace)
    seen = {"seen": freshness(browser.get("/board/"))}
    floor.wait(minutes=1)

    assert browser.get("/board/", seen, headers=HTMX).status_code == 200


def test_a_poll_cannot_be_used_to_read_another_units_posting(floor):
    posting = floor.post(floor.maria)

    shown = {"shown": f"posting-{posting.number}"}

    assert "Maria" not in floor.browser(floor.outsider).get("/", shown, headers=HTMX).text


def test_my_shifts_shows_what_was_picked_up_and_not_what_was_given_away(floor):
    floor.claim(floor.denise, floor.post(floor.maria))

    assert "Picked up from Maria Lopez" in floor.browser(floor.denise).read("/mine/")
    assert "No upcoming shifts" in floor.browser(floor.maria).read("/mine/")


def test_a_shift_tells_its_history_in_order(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    floor.undo(floor.denise, posting)
    floor.claim(floor.linh, posting)

    page = floor.browser(floor.keisha).read(f"/p/{posting.number}/")

    assert re.search(
        "RN Linh Nguyễn .*Scheduled for Maria Lopez.*Maria Lopez posted"
        ".*Denise Carter took.*Denise Carter gave back.*Linh Nguyễn took",
        page,
    )


def test_at_two_on_tuesday_the_board_shows_mondays_night(floor):
    floor.shift(floor.linh, MON, NIGHT)
    floor.shift(floor.maria, TUE)
    floor.set_clock(floor.at(TUE, "02:00"))

    page = floor.browser(floor.grace).read("/board/")

    assert "On now RN 1 of 1 7p–7a Linh Nguyễn" in page
    assert "Next, from Tue Mar 2 7a RN 1 of 1 7a–7p Maria Lopez" in page
    assert "Mon Mar 1 – RN 1/1" in page


def test_the_board_shows_a_hole_until_it_is_filled(floor):
    floor.shift(floor.maria, FRI)
    vacancy = floor.vacancy(FRI)
    browser = floor.browser(floor.grace)
    assert "Open RN shift Fri Mar 5 7a – 7p" in browser.read("/board/")
    assert "Fri Mar 5 RN 1/2 1 RN short" in browser.read("/board/")

    floor.claim(floor.denise, vacancy)

    assert "Nothing needs you right now" in browser.read("/board/")
    assert "Fri Mar 5 RN 2/2" in browser.read("/board/")


def test_a_new_vacancy_starts_out_in_the_commonest_role(floor):
    floor.also_works_on(floor.other_unit, floor.keisha, role="CNA")
    aide = floor.hire("Ada Aide", role="CNA", unit=floor.other_unit).memberships.get()

    page = floor.browser(floor.outsider).get(f"/units/{floor.other_unit.pk}/vacancies/new/")

    assert f'value="{aide.role_id}" class="toggles" required id="id_role_1" checked' in page.text


def test_a_withdrawn_vacancy_is_still_a_gap_until_it_is_canceled(floor):
    vacancy = floor.vacancy(FRI)
    browser = floor.browser(floor.grace)
    browser.tap(f"/postings/{vacancy.number}/withdraw/")
    assert "Open RN shift, not posted" in browser.read("/board/")

    cancel_shift(by=floor.grace, shift=vacancy.shift)

    assert "Open RN shift" not in browser.read("/board/")


def test_without_twilio_texts_go_to_the_console_and_the_board_says_so(floor, settings, capsys):
    settings.SENDERS = {"sms": "notifications.channels.sms.console.ConsoleSender"}
    floor.claim(floor.denise, floor.post(floor.maria))
    floor.work()
    check_in()

    assert "Text to ...0102: 4 West: Confirmed." in capsys.readouterr().out
    assert "Twilio is not set up" in floor.browser(floor.grace).read("/board/")


def test_a_card_whose_claim_was_undone_still_warns_of_its_overtime(floor):
    for day in [MON, TUE, THU]:
        floor.shift(floor.denise, day)
    posting = floor.post(floor.maria, FRI)
    floor.claim(floor.denise, posting)

    card = floor.browser(floor.denise).tap(f"/postings/{posting.number}/undo/", headers=HTMX)

    assert "You are not working this shift. It would add 8 h of overtime." in card
