import pytest

from claims.hospital.models import Token, Webhook
from claims.hospital.tokens import make_token
from claims.hospital.webhooks import add_webhook
from claims.staff.access.links import issue_link
from claims.staff.changes import OPERATOR
from notifications.models import Subscription
from tests.support.floor import FRI, MON, THU
from tests.support.hospital import output_of, trail, who_is_in


def by_page(floor):
    admin = floor.browser(floor.supervisor(level="admin"))
    return admin.tap(f"/house/people/{floor.maria.pk}/act/", {"action": "offboard"})


def by_command(floor):
    return output_of("offboard", floor.maria.phone)


@pytest.mark.parametrize("offboard", [by_page, by_command])
def test_one_step_ends_everything_on_every_unit(floor, push_service, offboard):
    floor.also_works_on(floor.other_unit, floor.maria)
    marias, device = floor.browser(floor.maria), push_service.new_device()
    marias.post("/me/push/", device.subscription)
    assert Subscription.objects.exists()
    link = issue_link(by=OPERATOR, member=floor.member(floor.maria))
    working, here = floor.shift(floor.maria, MON), floor.shift(floor.maria)
    there, on_offer = floor.shift(floor.maria, THU, unit=floor.other_unit), floor.vacancy(FRI)

    assert "access has ended" in offboard(floor)

    floor.reply(floor.maria, f"TAKE {on_offer.number}")
    stranger = floor.browser()
    stranger.post(link)
    assert (who_is_in(marias), who_is_in(stranger), floor.status(on_offer)) == (None, None, "open")
    assert stranger.get(f"/feed/{floor.maria.feed_token}/shifts.ics").status_code == 404
    assert not Subscription.objects.exists()
    assert [floor.holder(shift) for shift in (working, here, there)] == [floor.maria, None, None]
    assert [shift.postings.get().status for shift in (here, there)] == ["open", "open"]
    assert sum("Maria Lopez" in entry for entry in trail("access")[-2:]) == 2
    assert "has already left" in by_command(floor)


def test_an_administrator_cannot_offboard_themselves(floor):
    sam = floor.supervisor(level="admin")
    browser = floor.browser(sam)

    page = browser.tap(f"/house/people/{sam.pk}/act/", {"action": "offboard"})

    assert "Another administrator must" in page
    assert who_is_in(browser) == sam


@pytest.fixture
def departing(floor):
    """An administrator who made a token and a webhook. The operator made another token."""
    person = floor.supervisor("Ada Admin", level="admin")
    make_token(by=person, name="Payroll")
    make_token(by=OPERATOR, name="Monitor")
    add_webhook(by=person, url="https://payroll.example.org/hook")
    return person


def what_is_connected():
    tokens = Token.objects.filter(revoked_at=None).values_list("name", flat=True)
    return [*sorted(tokens), *["webhook"] * Webhook.objects.count()]


@pytest.mark.parametrize("ends_them", ["with the offboarding", "afterward"])
def test_an_administrators_page_lists_what_they_connected_and_ends_it(
    floor, admin, departing, ends_them
):
    path = f"/house/people/{departing.pk}/"
    page = admin.read(path)
    assert [name in page for name in ("Payroll", "payroll.example.org", "Monitor")] == [1, 1, 0]

    if ends_them == "afterward":
        page = admin.tap(f"{path}act/", {"action": "offboard"})
        assert "These still work" in page
        assert "is no longer an administrator" in admin.read("/house/connections/")
        assert what_is_connected() == ["Monitor", "Payroll", "webhook"]
        admin.post(f"{path}act/", {"action": "disconnect"})
    else:
        admin.post(f"{path}act/", {"action": "offboard", "disconnect": "on"})

    assert what_is_connected() == ["Monitor"]
    departing.refresh_from_db()
    assert not departing.is_active


def test_the_command_and_the_staff_page_name_what_still_works(floor, admin, departing):
    member = departing.memberships.get()

    page = admin.tap(f"/units/{member.unit_id}/staff/{member.pk}/deactivate/")

    for said in [page, output_of("offboard", departing.phone)]:
        assert "the token “Payroll” and the webhook to payroll.example.org" in said
