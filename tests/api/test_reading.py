import csv

import pytest
from django.core.management import CommandError

from claims.hospital.models import Token
from claims.swaps.absences.sick_calls import record_sick_call
from tests.support.floor import FRI, MON, NIGHT, THU, WED, Program
from tests.support.hospital import output_of, trail
from tests.support.sitemap import everything_stored


def at(floor, path):
    return f"/api/v1/units/{floor.unit.pk}/{path}"


def test_shifts_are_the_exports_rows_with_employee_ids(floor):
    floor.unit.memberships.filter(person=floor.denise).update(employee_id="E200")
    floor.claim(floor.denise, floor.post(floor.maria), part=floor.span(WED, "15:00-19:00"))
    floor.vacancy(THU, NIGHT)

    items = floor.program().read(at(floor, "shifts"))["items"]

    rows = list(csv.DictReader(output_of("export_roster", "--unit", "4 West").splitlines()))
    listed = [{column: str(item[column]) for column in rows[0]} for item in items]
    assert sorted(listed, key=str) == sorted(rows, key=str)
    assert {item["name"]: item["employee_id"] for item in items}["Denise Carter"] == "E200"


def test_a_period_is_by_the_units_days_and_pages_cover_it_once(floor):
    _, *wanted, _ = (floor.shift(floor.maria, day, NIGHT).pk for day in [MON, WED, THU, FRI])
    program, query = floor.program(), {"from": WED, "to": THU, "limit": 1}

    first = program.read(at(floor, "shifts"), **query)
    last = program.read(at(floor, "shifts"), **query, after=first["next"])

    assert [item["id"] for item in first["items"] + last["items"]] == wanted
    assert last["next"] is None


def test_postings_are_those_that_can_be_claimed_now(floor):
    posted, vacancy = floor.post(floor.maria), floor.vacancy(THU)
    floor.claim(floor.denise, floor.post(floor.linh, FRI))

    items = floor.program().read(at(floor, "postings"))["items"]

    found = [(item["number"], item["giver_id"]) for item in items]
    assert found == [(posted.number, floor.maria.pk), (vacancy.number, None)]


def test_nothing_gives_out_a_phone_a_note_or_a_reason(floor):
    floor.post(floor.maria, note="School play")
    record_sick_call(by=floor.grace, shift=floor.shift(floor.denise, THU), reason="Migraine")
    program = floor.program()

    everything = "".join(
        program.get(at(floor, path)).text for path in ["staff", "shifts", "postings", "changes"]
    )

    assert "Denise Carter" in everything
    assert not [secret for secret in ["555", "School", "Migraine", "sick"] if secret in everything]


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("shifts?from=soon", "from"),
        ("shifts?from=2027-03-05&to=2027-03-04", "to"),
        ("shifts?to=9999-12-31", "to"),
        ("staff?limit=1001", "limit"),
        ("staff?after=x", "after"),
        ("changes?after=1", "after"),
    ],
)
def test_a_bad_query_names_its_field(floor, path, field):
    response = floor.program().get(at(floor, path))

    assert (response.status_code, response.json()["errors"][0]["field"]) == (422, field)


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/api/v1/", 404),
        ("GET", "/api/v2/units", 404),
        ("GET", "/api/v1/units/99999999999999999999/staff", 404),
        ("GET", "/api/v1/units?after=%00", 400),
        ("DELETE", "/api/v1/units", 405),
        ("POST", "/metrics", 405),
    ],
)
def test_an_unknown_route_is_answered_in_json(floor, method, path, status):
    response = floor.program().generic(method, path)

    assert response.status_code == status
    assert response.json()["errors"][0]["message"]


@pytest.mark.logs_errors
def test_a_server_error_is_answered_in_json(floor, monkeypatch):
    monkeypatch.delattr("shiftswap.api.rest.reading.Lister")
    program = floor.program()
    program.raise_request_exception = False

    response = program.get(at(floor, "shifts"))

    assert (response.status_code, response.json()["errors"][0]["code"]) == (500, "failed")


def test_a_token_is_stored_hashed_and_ends_when_it_is_revoked(floor):
    [secret] = output_of("api_token", "Payroll", "--unit", "4 West").splitlines()
    program = Program(headers={"Authorization": f"Bearer {secret}"})
    assert [unit["name"] for unit in program.read("/api/v1/units")["items"]] == ["4 West"]
    assert secret not in str([everything_stored(), [*Token.objects.values()], trail("token")])

    output_of("revoke_token", "payroll")

    assert program.get("/api/v1/units").status_code == 401
    assert trail("failure") == ["A program sent an invalid token."]
    with pytest.raises(CommandError, match="No active token"):
        output_of("revoke_token", "payroll")


def test_each_token_has_its_own_allowance_for_each_minute(floor, settings):
    settings.API_REQUESTS_PER_MINUTE = 2
    busy, other = floor.program(), floor.program("Other")

    answers = [busy.get("/api/v1/units") for _ in range(3)]

    assert [answer.status_code for answer in answers] == [200, 200, 429]
    assert answers[-1]["Retry-After"] == "60"
    assert other.get("/api/v1/units").status_code == 200
    floor.wait(minutes=1)
    assert busy.get("/api/v1/units").status_code == 200
