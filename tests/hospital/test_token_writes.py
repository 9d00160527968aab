"""The audit trail records what each token changed, and finds offboardings."""

import pytest

from claims.hospital.audit_search import search_audit
from claims.hospital.models import Token
from claims.staff.audit import AuditEntry
from tests.support.directory import CORE, USERS, Directory
from tests.support.floor import MON, SUN
from tests.support.hospital import give_id, output_of


def writes(name):
    """Return what the newest token with this name did, and the entries that say so."""
    who = f"The token “{name}” (#{Token.objects.filter(name=name).latest('pk').pk}) "
    entries = AuditEntry.objects.filter(topic="token", says__startswith=who).order_by("pk")
    return {entry.says.removeprefix(who): entry for entry in entries}


def publish(floor, program, name="Maria Lopez", **options):
    start, end = (moment.isoformat() for moment in floor.span(SUN))
    roster = {
        "from": str(MON),
        "to": str(SUN),
        "shifts": [{"name": name, "start": start, "end": end}],
    }
    return program.send(f"/api/v1/units/{floor.unit.pk}/roster", roster | options).status_code


def test_publishing_is_recorded_with_its_token_unit_and_address(floor):
    floor.program(can_write=True)  # an older token with the same name

    publish(floor, floor.program(can_write=True))

    [(did, entry)] = writes("Payroll").items()
    assert (
        did == "published the schedule for Mon Mar 1 to Sun Mar 7: 1 added, 0 changed, 0 removed."
    )
    assert (entry.unit, entry.address) == ("4 West", "127.0.0.1")
    number = f"#{Token.objects.latest('pk').pk}"
    assert "made the token" in search_audit(floor.unit.clock, q=number).last().says


def test_a_dry_run_and_a_refused_write_are_not_recorded(floor):
    program = floor.program(can_write=True)

    assert publish(floor, program, dry_run=True) == 200
    assert publish(floor, program, name="Nobody Known") == 422
    assert publish(floor, program, seen="outdated") == 409

    assert writes("Payroll") == {}


def test_marking_a_change_as_entered_is_recorded_once(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    program, change = floor.program(can_write=True), floor.unit.revisions.latest("pk").pk

    for _ in range(2):
        program.send(f"/api/v1/units/{floor.unit.pk}/changes/{change}/entered")

    assert list(writes("Payroll")) == [
        f"marked change {change}, to shift {posting.shift_id}, as entered."
    ]
    assert AuditEntry.objects.filter(says__contains="as entered").count() == 1


def test_each_scim_write_is_recorded_without_the_users_personal_details(floor):
    give_id(floor.maria, "maria")
    directory = Directory(floor)

    user = directory.add("maria")
    assert directory.send(USERS, {"schemas": [CORE], "userName": "maria"}).status_code == 409
    directory.patch(user, {"op": "add", "path": "emails", "value": [{"value": "m@mercy.local"}]})
    directory.set_active(user, False)
    directory.set_active(user, True)
    directory.send(user, method="DELETE")

    maria = "the directory user maria (Maria Lopez)."
    assert {did: entry.changes for did, entry in writes("Directory").items()} == {
        f"added {maria}": ["active: nothing → on", "user name: nothing → maria"],
        f"changed {maria} It changed emails.": [],
        f"changed {maria} They are locked out for offboarding.": ["active: on → off"],
        f"changed {maria} They are let back in.": ["active: off → on"],
        f"deleted {maria} They are locked out for offboarding.": [
            "active: on → nothing",
            "user name: maria → nothing",
        ],
    }


@pytest.mark.parametrize("word", ["offboard", "Offboarded", "off-boarding"])
def test_a_search_finds_offboardings_however_they_were_done(floor, admin, word):
    admin.tap(f"/house/people/{floor.denise.pk}/act/", {"action": "offboard"})
    output_of("offboard", floor.linh.phone)
    give_id(floor.maria, "maria")
    directory = Directory(floor)
    directory.set_active(directory.add("maria"), False)

    found = [entry.says for entry in search_audit(floor.unit.clock, q=word)]

    names = ["“Directory”", "Maria Lopez", "Linh Nguyễn", "Denise Carter"]
    assert all(name in says for name, says in zip(names, found, strict=True))
    page = admin.read(f"/house/audit/?q={word}+linh")
    assert (found[2] in page, found[3] in page) == (True, False)
