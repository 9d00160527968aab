import pytest
from django.core.management import call_command

from tests.support.floor import NIGHT, THU, WED, Program


@pytest.fixture
def path(floor):
    return f"/api/v1/units/{floor.unit.pk}/coverage"


def test_there_is_an_item_for_each_stretch_of_each_role_and_pages_cover_them_once(floor, path):
    call_command("configure_unit", "4 West", "--need=RN 7a-7p 2")
    floor.shift(floor.maria), floor.shift(floor.keisha, role="CNA"), floor.vacancy(WED, NIGHT)
    floor.shift(floor.denise, WED, "07:00-11:00"), floor.shift(floor.linh, WED, "11:00-15:00")
    program, period = floor.program(), {"from": WED, "to": THU}

    whole = program.read(path, **period)

    assert [tuple(item.values()) for item in whole["items"]] == [
        ("RN", "2027-03-03T07:00:00-05:00", "2027-03-03T15:00:00-05:00", 2, 2),
        ("CNA", "2027-03-03T07:00:00-05:00", "2027-03-03T19:00:00-05:00", 1, 1),
        ("RN", "2027-03-03T15:00:00-05:00", "2027-03-03T19:00:00-05:00", 2, 1),
        ("RN", "2027-03-03T19:00:00-05:00", "2027-03-04T07:00:00-05:00", 1, 0),
        ("RN", "2027-03-04T07:00:00-05:00", "2027-03-04T19:00:00-05:00", 2, 0),
    ]
    assert list(whole["items"][0]) == ["role", "start", "end", "needed", "scheduled"]
    first = program.read(path, limit=1, **period)
    rest = program.read(path, limit=4, after=first["next"], **period)
    assert (first["items"] + rest["items"], rest["next"]) == (whole["items"], None)


def test_a_night_is_cut_at_the_periods_midnights_when_the_clocks_change(floor, path):
    floor.shift(floor.maria, WED.replace(day=13), NIGHT)

    [item] = floor.program().read(path, **{"from": "2027-03-14", "to": "2027-03-14"})["items"]

    assert (item["start"], item["end"]) == (
        "2027-03-14T00:00:00-05:00",
        "2027-03-14T07:00:00-04:00",
    )


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ("from=soon", "from"),
        ("from=2027-03-04&to=2027-03-03", "to"),
        ("from=2027-01-01&to=2028-01-02", "to"),
        ("from=0001-01-01&to=2027-03-03", "from"),
        ("from=2027-03-03&to=2027-03-03&after=x", "after"),
    ],
)
def test_a_bad_query_names_its_field(floor, path, query, field):
    response = floor.program().get(f"{path}?{query}")

    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, field)


def test_the_period_is_the_next_two_weeks_by_default(floor, path):
    call_command("configure_unit", "4 West", "--need=RN 7a-7p 2")

    days = [item["start"][:10] for item in floor.program().read(path)["items"]]

    assert (days[0], days[-1]) == ("2027-03-01", "2027-03-14")


def test_it_needs_a_token_for_that_unit(floor, path):
    period = {"from": WED, "to": WED}

    assert Program().get(path, period).status_code == 401
    assert floor.program(units=[floor.other_unit]).get(path, period).status_code == 404
