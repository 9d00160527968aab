"""SCIM as the standard has it and as Entra sends it, with its limits and errors."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from claims.hospital.tokens import make_token
from claims.staff.changes import OPERATOR
from shiftswap.api.scim import storage
from tests.support.directory import CORE, ENTERPRISE, USERS, is_active
from tests.support.hospital import give_id

MANAGER_ID = "2819c223-7f76-453a-919d-413861904646"


def test_scim2_tester_finds_no_fault(floor, wsgi_app):
    from scim2_client.engines.wsgi import WSGISCIMClient
    from scim2_tester import check_server

    headers = {"Authorization": f"Bearer {make_token(by=OPERATOR, name='All', can_write=True)}"}
    client = WSGISCIMClient(wsgi_app, base_url="http://testserver/scim/v2", headers=headers)

    results = check_server(client, seed=1)

    faults = [result for result in results if result.status.name not in {"SUCCESS", "SKIPPED"}]
    assert [(fault.title, fault.reason) for fault in faults] == []
    assert sum(result.status.name == "SUCCESS" for result in results) > 50


def test_a_user_is_found_by_name_in_any_case_and_cannot_be_added_twice(floor, directory):
    directory.add("Maria@mercy.local")
    directory.add("denise@mercy.local")

    found = directory.program.read(USERS, filter='userName eq "maria@MERCY.local"')
    again = directory.send(USERS, {"schemas": [CORE], "userName": "maria@mercy.local"})

    assert [user["userName"] for user in found["Resources"]] == ["Maria@mercy.local"]
    assert (again.status_code, again.json()["scimType"]) == (409, "uniqueness")


def has_manager(directory, user, manager_id, asking='id eq "{}" and manager eq "{}"'):
    user_id = user.rpartition("/")[2]
    found = directory.program.read(
        USERS, filter=asking.format(user_id, manager_id), attributes="id"
    )
    ids = [resource["id"] for resource in found.get("Resources", [])]
    assert ids in ([], [user_id])
    return bool(ids)


@pytest.mark.parametrize(
    "operation",
    [
        {"path": "manager", "value": [{"$ref": f"{USERS}/{MANAGER_ID}", "value": MANAGER_ID}]},
        {"path": f"{ENTERPRISE}:manager", "value": MANAGER_ID},
        {"value": {f"{ENTERPRISE}:manager": MANAGER_ID}},
        {"value": {ENTERPRISE: {"manager": {"value": MANAGER_ID, "displayName": "Pat"}}}},
    ],
)
def test_entra_looks_up_a_manager_and_then_sets_and_removes_it(directory, operation):
    user = directory.add("maria")
    assert not has_manager(directory, user, MANAGER_ID)

    directory.patch(user, {"op": "Add", **operation})

    assert has_manager(directory, user, MANAGER_ID)
    assert not has_manager(directory, user, "someone else")
    assert directory.program.read(user)[ENTERPRISE] == {"manager": {"value": MANAGER_ID}}
    directory.patch(user, {"op": "Remove", "path": "manager", "value": [{"value": MANAGER_ID}]})
    assert not has_manager(directory, user, MANAGER_ID)


@pytest.mark.parametrize(
    "asking",
    [
        'id eq "{}" and manager eq "{}"',
        'Manager eq "{1}" and ID eq "{0}"',
        f'id eq "{{}}" and {ENTERPRISE}:manager eq "{{}}"',
        "id eq {} and manager eq {}",
    ],
)
def test_looking_up_a_manager_loads_one_account(directory, monkeypatch, asking):
    user, _ = (directory.add(name, **{ENTERPRISE: {"manager": MANAGER_ID}}) for name in "ab")
    loaded, as_user = [], storage._as_user
    monkeypatch.setattr(storage, "_as_user", lambda row: loaded.append(row) or as_user(row))

    assert has_manager(directory, user, MANAGER_ID, asking)
    assert not has_manager(directory, f"{USERS}/nobody", MANAGER_ID)
    assert len(loaded) == 1


def test_a_filter_keeps_its_quoted_words_and_its_alternatives(directory):
    directory.add("nurse manager 1")
    directory.add("denise")

    either = 'userName eq "nurse manager 1" or userName eq "denise"'

    assert directory.program.read(USERS, filter=either)["totalResults"] == 2


@pytest.mark.parametrize(
    ("path", "value", "emails_left"),
    [
        ("emails", [{"value": "work@mercy.local"}], ["home@mercy.local"]),
        ("emails", "work@mercy.local", ["home@mercy.local"]),
        ('emails[type eq "work"].value', "work@mercy.local", ["home@mercy.local"]),
        ("displayName", "Maria Lopez", ["work@mercy.local", "home@mercy.local"]),
        ("title", "RN", ["work@mercy.local", "home@mercy.local"]),
        ("roles", [{"$ref": None, "value": "RN"}], ["work@mercy.local", "home@mercy.local"]),
    ],
)
def test_a_remove_with_a_value_does_not_stop_a_deactivation(
    floor, directory, path, value, emails_left
):
    give_id(floor.maria, "maria")
    emails = [{"type": kind, "value": f"{kind}@mercy.local"} for kind in ["work", "home"]]
    user = directory.add("maria", displayName="Maria Lopez", emails=emails)

    directory.patch(
        user,
        {"op": "Remove", "path": path, "value": value},
        {"op": "Replace", "path": "active", "value": "False"},
    )

    stored = directory.program.read(user)
    assert not is_active(floor.maria)
    assert [email["value"] for email in stored["emails"] if "value" in email] == emails_left
    assert ("displayName" in stored) == (path != "displayName")


def test_a_patch_may_have_as_many_operations_as_the_limit(directory):
    directory.patch(directory.add("maria"), *[{"op": "Add", "path": "title", "value": "RN"}] * 100)


LONG_REMOVAL = {"op": "Remove", "path": "emails", "value": ["a"] * 101}
LONG_FILTER = " or ".join(['userName eq "a"'] * 100)


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "limit"),
    [
        ("PATCH", "/nobody", {"Operations": ["never parsed"] * 101}, 413, "100"),
        ("PATCH", "/nobody", {"operations": [{"op": "remove", "path": "a"}] * 5000}, 413, "100"),
        ("PATCH", "/nobody", {"Operations": [{"op": "add", "value": "a" * 20_000}]}, 413, "20,000"),
        ("PATCH", "/nobody", {"Operations": [LONG_REMOVAL]}, 413, "100"),
        ("POST", "", {"userName": "a", "emails": [{"value": "a"}] * 5000}, 413, "50,000"),
        ("GET", f"?filter={LONG_FILTER}", None, 400, "1,000"),
        ("POST", "/.search", {"Filter": LONG_FILTER}, 400, "1,000"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_request_past_a_limit_is_refused_first(directory, method, path, body, status, limit):
    with CaptureQueriesContext(connection) as statements:
        response = directory.send(USERS + path, body, method)

    assert (response.status_code, response.json()["status"]) == (status, str(status))
    assert f" {limit} " in response.json()["detail"]
    assert not [query for query in statements if "advisory" in query["sql"]]


@pytest.mark.parametrize(
    ("method", "path", "body", "status"),
    [
        ("POST", USERS, b"{", 400),
        ("POST", USERS, b"\xff", 400),
        ("POST", USERS, b"[]", 400),
        ("POST", USERS, b"[" * 50_000, 400),
        ("POST", USERS, f'{{"schemas": ["{CORE}"], "userName": "a\\u0000"}}', 400),
        ("POST", USERS, f'{{"schemas": ["{CORE}"], "userName": "a\\ud800"}}', 400),
        ("POST", USERS, b" " * 3_000_000, 413),
        ("PATCH", f"{USERS}/nobody", b"[]", 400),
        ("PATCH", f"{USERS}/nobody", b'{"Operations": 1}', 400),
        ("PATCH", f"{USERS}/nobody", b'{"Operations": [1, {"op": 1, "path": 1}]}', 400),
        ("POST", f"{USERS}/.search", b'{"filter": 1}', 400),
        ("GET", f"{USERS}?filter=((", b"", 400),
        ("GET", f"{USERS}?startIndex={10**30}&count={10**30}", b"", 200),
        ("GET", f"{USERS}/nobody", b"", 404),
        ("GET", "/scim/v2/Groups", b"", 404),
        ("GET", "/scim/", b"", 404),
    ],
    ids=lambda value: str(value)[:20],
)
@pytest.mark.logs_errors
def test_bad_input_is_answered_in_scims_own_form(directory, method, path, body, status):
    response = directory.program.generic(method, path, body, "application/scim+json")

    assert (response.status_code, response["Content-Type"]) == (status, "application/scim+json")
