import csv
import re

import pytest
from django.db import DatabaseError, transaction

from claims.roster.unit_rules import set_pool
from claims.staff.access.links import issue_link
from claims.staff.audit import MOST_FAILURES_A_MINUTE, AuditEntry
from claims.staff.changes import OPERATOR
from claims.staff.models import Access
from claims.swaps.people.merging import merge_people
from tests.support.floor import Program, words
from tests.support.hospital import output_of, trail


def as_csv(browser, **search):
    lines = b"".join(browser.get("/house/audit.csv", search).streaming_content).decode()
    return list(csv.DictReader(lines.splitlines(keepends=True)))


def test_sign_ins_and_failures_are_kept_with_their_address_and_no_secret(floor, admin):
    browser = floor.browser()
    browser.post("/signin/", {"phone": floor.maria.phone})
    code = re.search(r"code is (\d{6})", floor.text(floor.maria))[1]
    browser.post("/signin/code/", {"code": "wrong"})
    browser.post("/signin/code/", {"code": code})
    link = issue_link(by=floor.pat, member=floor.member(floor.denise))
    floor.browser().post(link)
    floor.browser().post(link)
    floor.browser().post("/signin/recover/", {"code": "wrong"})

    signed_in, failed = as_csv(admin, topic="sign-in"), as_csv(admin, topic="failure")

    assert [row["person_id"] for row in signed_in] == [str(floor.denise.pk), str(floor.maria.pk)]
    assert [row["address"] for row in failed] == ["127.0.0.1"] * 3
    assert not [secret for secret in [code, link.split("/")[-2]] if secret in str(as_csv(admin))]


def test_a_change_of_settings_has_its_old_and_new_values(floor, admin):
    floor.rules(review_all=True)

    [row] = as_csv(admin, topic="settings", q="4 west review")

    assert (row["unit"], row["old_and_new"]) == ("4 West", "review all: off → on")
    assert "review all: off → on" in admin.read("/house/audit/?q=review&first=2027-03-01")
    assert "Nothing matches" in admin.read("/house/audit/?q=review&first=2027-03-02")


def test_grants_tokens_and_exports_are_kept(floor, admin):
    output_of("grant", floor.maria.phone, "view")
    secret = re.search(r"sst_\S+", admin.tap("/house/tokens/new/", {"name": "Payroll"}))[0]
    Program(headers={"Authorization": f"Bearer {secret}"}).read("/api/v1/units")
    floor.browser(floor.grace).get(floor.url("roster.csv"))
    as_csv(admin)

    assert as_csv(admin, topic="access")[0]["old_and_new"] == "access: none → view"
    assert trail("token") == [
        "Sam Super made the token “Payroll”, to read every unit.",
        "The token “Payroll” was used for the first time today (UTC).",
    ]
    assert [entry.partition(" downloaded ")[0] for entry in trail("export")[:2]] == [
        "Grace Kim",
        "Sam Super",
    ]
    assert secret not in admin.read("/house/connections/")


def test_everyone_with_raised_access_is_on_one_page(floor, admin):
    floor.supervisor("Vera Viewer", level="view")

    page = admin.read("/house/access/")

    listed = page.partition("Change hospital-wide access")[0]
    assert all(name in listed for name in ["Grace Kim", "Pat Okafor", "Olive Other", "Vera Viewer"])


def test_a_name_stays_text_in_the_page_and_the_spreadsheet(floor, admin):
    floor.browser(floor.hire("=HYPERLINK(1) <b>", access=Access.CHARGE)).get(
        floor.url("roster.csv")
    )

    assert as_csv(admin, q="HYPERLINK", topic="export")[0]["what"].startswith("'=HYPERLINK")
    assert "=HYPERLINK(1) <b>" in words(admin.get("/house/audit/"))


def test_one_address_cannot_fill_the_trail(floor):
    stranger = Program(headers={"Authorization": "Bearer wrong"})

    for _ in range(MOST_FAILURES_A_MINUTE + 5):
        stranger.get("/metrics")

    assert len(trail("failure")) == MOST_FAILURES_A_MINUTE


@pytest.mark.parametrize("edit", [lambda rows: rows.update(says=""), lambda rows: rows.delete()])
def test_the_database_refuses_to_change_an_entry(floor, admin, edit):
    with pytest.raises(DatabaseError), transaction.atomic():
        edit(AuditEntry.objects.all())


def test_a_merge_is_kept_with_its_year(floor, admin):
    merge_people(by=floor.pat, kept=floor.maria, absorbed=floor.hire("Maria Lopes"))

    page = admin.read("/house/audit/?topic=merge")

    assert "“Maria Lopes”, into Maria Lopez. Mon Mar 1, 2027 " in page


def test_sister_units_are_named(floor, admin):
    set_pool(by=OPERATOR, unit=floor.unit, invites_pool=False, sisters=[floor.other_unit])

    [row] = as_csv(admin, q="sisters")

    assert row["old_and_new"] == f"sisters: nothing → {floor.other_unit.name}"


@pytest.mark.parametrize(
    ("search", "says"),
    [
        ("first=0027-03-01", "Check the year"),
        ("first=2027-03-02&last=2027-03-01", "before the start date"),
    ],
)
def test_a_mistaken_search_is_no_empty_file(admin, search, says):
    page = words(admin.get(f"/house/audit.csv?{search}", follow=True))

    assert says in page
    assert "Nothing matches" not in page
    assert trail("export") == []
