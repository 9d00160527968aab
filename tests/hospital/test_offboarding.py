import pytest

from claims.staff.changes import OPERATOR
from claims.staff.links import issue_link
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
    hers, device = floor.browser(floor.maria), push_service.new_device()
    hers.post("/me/push/", device.subscription)
    assert Subscription.objects.exists()
    link = issue_link(by=OPERATOR, member=floor.member(floor.maria))
    working, here = floor.shift(floor.maria, MON), floor.shift(floor.maria)
    there, on_offer = floor.shift(floor.maria, THU, unit=floor.other_unit), floor.vacancy(FRI)

    assert "access has ended" in offboard(floor)

    floor.reply(floor.maria, f"TAKE {on_offer.number}")
    stranger = floor.browser()
    stranger.post(link)
    assert (who_is_in(hers), who_is_in(stranger), floor.status(on_offer)) == (None, None, "open")
    assert stranger.get(f"/feed/{floor.maria.feed_token}/shifts.ics").status_code == 404
    assert not Subscription.objects.exists()
    assert [floor.holder(one) for one in (working, here, there)] == [floor.maria, None, None]
    assert [one.postings.get().status for one in (here, there)] == ["open", "open"]
    assert sum("Maria Lopez" in one for one in trail("access")[-2:]) == 2
    assert "has left already" in by_command(floor)


def test_an_administrator_cannot_offboard_herself(floor):
    sam = floor.supervisor(level="admin")
    browser = floor.browser(sam)

    page = browser.tap(f"/house/people/{sam.pk}/act/", {"action": "offboard"})

    assert "Another administrator must" in page
    assert who_is_in(browser) == sam
