from datetime import time

from claims.rules.needs import Need
from claims.staff.models import Unit
from shiftswap.web.manage.settings.rule_forms import RulesForm


def rules_page(floor, **changes):
    shown = RulesForm(None, floor.unit)
    values = {field.name: field.value() for field in shown}
    fields = {name: value for name, value in values.items() if str(value) not in {"None", "False"}}
    return floor.browser(floor.pat).tap(floor.url("rules/"), fields | changes)


def stored(floor):
    return Unit.objects.get(pk=floor.unit.pk)


def test_saving_the_page_as_it_is_changes_nothing(floor):
    assert "Saved." in rules_page(floor)
    assert stored(floor).rules == {}


def test_the_page_has_every_setting_and_keeps_only_what_differs(floor):
    rules_page(floor, rest_hours="11", overtime="review", week_day="2027-03-01", week_time="07:00")

    assert stored(floor).rules == {
        "rest_hours": 11,
        "overtime": "review",
        "workweek_starts": "2027-03-01T07:00",
    }


def test_a_firm_limit_cannot_be_stricter_than_the_soft_one(floor):
    page = rules_page(floor, least_rest_hours="11", most_stretch_hours="10")

    assert "is 11, so the minimum hours of rest cannot be 10." in page
    assert "is 10, so the maximum hours straight cannot be 12.5." in page
    assert stored(floor).rules == {}


def test_a_need_for_the_weekend_takes_those_days_from_the_everyday_one(floor):
    browser, fields = floor.browser(floor.pat), {"who": "role:RN", "start": "07:00", "end": "19:00"}

    browser.post(floor.url("needs/"), fields | {"count": 8, "weekdays": range(7)})
    browser.post(floor.url("needs/"), fields | {"count": 6, "weekdays": [5, 6]})

    assert [Need.of(need) for need in stored(floor).needs] == [
        Need(8, time(7), time(19), role="RN", weekdays=(0, 1, 2, 3, 4)),
        Need(6, time(7), time(19), role="RN", weekdays=(5, 6)),
    ]
    assert "6 RN 7a – 7p," in browser.read(floor.url("needs/"))


def test_a_qualification_keeps_one_spelling_and_can_be_removed(floor):
    floor.qualify(floor.linh, "ACLS")
    browser, member_page = (
        floor.browser(floor.pat),
        floor.url(f"staff/{floor.member(floor.maria).pk}/"),
    )

    browser.post(f"{member_page}qualify/", {"name": "acls", "last_day": "2027-06-30"})
    assert floor.member(floor.maria).qualifications == {"ACLS": "2027-06-30"}

    browser.post(f"{member_page}unqualify/", {"name": "ACLS"})
    assert floor.member(floor.maria).qualifications == {}
