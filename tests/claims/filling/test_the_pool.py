import pytest

from claims.roster.unit_rules import set_pool
from claims.staff.changes import OPERATOR
from claims.staff.refusals import Code
from claims.swaps.filling.vacancies import widen
from claims.swaps.people.leavers import deactivate
from tests.support.floor import NIGHT, TUE
from tests.support.refusals import refused


class TestThePool:
    @pytest.fixture
    def faye(self, floor, east):
        floor.fill(widen_minutes=60)
        set_pool(by=floor.pat, unit=floor.unit, invites_pool=True, sisters=[])
        return floor.employ(floor.hire("Faye Pool", unit=east, offers=True), employment="pool")

    def test_after_the_set_time_a_pool_nurse_is_offered_it_wins_it_and_can_undo(
        self, floor, faye, east
    ):
        staff = floor.hire("Stan Staff", unit=east, offers=True)
        posting, browser = floor.vacancy(), floor.browser(faye)
        floor.wait(minutes=59)
        assert floor.texts(faye) == []
        assert browser.post(f"/postings/{posting.number}/claim/").status_code == 404

        floor.wait(minutes=1)

        assert floor.text(faye).startswith("4 West: Open RN shift Wed Mar 3")
        assert "RN · Open shift · 4 West" in browser.read("/")
        assert floor.texts(staff) == []
        floor.reply(faye, f"TAKE {posting.number}")
        assert "Confirmed" in floor.text(faye)
        assert "Your shift on 4 West" in browser.read(f"/p/{posting.number}/")
        assert "Claim undone" in browser.tap(f"/postings/{posting.number}/undo/")

    def test_the_rules_judge_a_nurse_across_their_units(self, floor, faye, east):
        floor.shift(faye, TUE, NIGHT, unit=east)
        widen(by=floor.grace, posting=(posting := floor.vacancy()))

        with refused(Code.RULE, naming=["24 h", "Tue Mar 2 7p – Wed 7p"]):
            floor.claim(faye, posting)
        assert floor.texts(faye) == []

    def test_a_sister_units_nurse_can_wait_for_approval_and_their_number_stays_private(
        self, floor, east
    ):
        with refused(Code.NOT_YOURS):
            set_pool(by=floor.pat, unit=floor.unit, invites_pool=False, sisters=[east])
        set_pool(by=OPERATOR, unit=floor.unit, invites_pool=False, sisters=[east])
        floor.rules(review_all=True)
        posting = floor.vacancy()
        calls = floor.browser(floor.grace).get(f"/p/{posting.number}/", follow=True).text
        assert "Olive Other" in calls
        assert floor.outsider.phone not in calls

        claim = floor.claim(floor.outsider, posting)
        floor.reply(floor.grace, f"APPROVE {claim.request_number}")

        assert floor.holder(posting) == floor.outsider

    def test_a_nurses_own_posting_never_widens(self, floor, faye):
        posting = floor.post(floor.maria)
        floor.wait(hours=2)

        assert floor.texts(faye) == []
        with refused(Code.NOT_YOURS):
            floor.claim(faye, posting)

    def test_when_a_guest_leaves_the_hospital_their_shifts_here_are_vacant(self, floor, faye, east):
        widen(by=floor.grace, posting=(posting := floor.vacancy()))
        floor.claim(faye, posting)

        deactivate(by=floor.outsider, member=east.memberships.get(person=faye))

        assert floor.holder(posting) is None
