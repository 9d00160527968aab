"""An orientee works beside a preceptor, and is neither counted nor offered the floor."""

from datetime import date

import pytest

from claims.floating.floats import float_nurse
from claims.staff.refusals import Code
from claims.swaps.people.orientation import set_orientation
from claims.swaps.postings import post_shift
from claims.swaps.trades.actions import accept_trade, propose_trade
from tests.support.floor import FRI, SAT, THU, TUE, WED
from tests.support.refusals import refused

SEPARATES = "Leaves Linh Nguyễn without their preceptor."


def orient(floor, until, preceptor=None):
    member = floor.member(floor.linh)
    return set_orientation(by=floor.pat, member=member, until=until, preceptor=preceptor)


@pytest.fixture
def preceptors_shift(floor):
    """Linh is orienting with Maria through Thursday, and both work on Wednesday."""
    floor.shift(floor.linh)
    orient(floor, THU, floor.maria)
    return floor.shift(floor.maria)


def test_shifts_are_orientation_through_the_last_day_and_follow_it_when_it_moves(floor):
    for day in (TUE, THU, SAT):
        floor.shift(floor.linh, day)

    def kinds_until(last_day):
        orient(floor, last_day)
        return list(floor.linh.shifts.order_by("starts_at").values_list("kind", flat=True))

    assert kinds_until(THU) == ["orientation", "orientation", "floor"]
    assert kinds_until(WED) == ["orientation", "floor", "floor"]
    assert kinds_until(None) == ["floor"] * 3
    began, shortened, _ = floor.texts(floor.linh)
    assert "Your shifts are orientation through Thu Mar 4." in began
    assert "Your shifts from Thu Mar 4 are floor shifts" in shortened
    with refused(Code.BAD_INPUT, naming="2027-02-28"):
        orient(floor, date(2027, 2, 28))


def test_a_published_schedule_gives_an_orientee_orientation_and_is_steady(floor):
    orient(floor, THU)
    schedule = f"Name,{WED},{FRI}\nLinh Nguyễn,7a-7p,7a-7p"
    expected = ["Linh Nguyễn: Wed Mar 3 7a – 7p (orientation)", "Linh Nguyễn: Fri Mar 5 7a – 7p"]

    for _ in range(2):
        floor.publish(schedule)
        assert floor.roster() == expected


def test_a_file_of_an_orientees_shifts_does_not_ask_whether_the_preceptor_has_left(floor):
    orient(floor, THU, floor.maria)

    for name in ("Maria Lopez", "Linh Nguyễn"):
        floor.publish(f"Name,{TUE},{WED}\n{name},7a-7p,7a-7p")

    assert len(floor.roster()) == 4


def test_an_orientee_is_not_offered_floor_shifts_and_cannot_claim_them(floor):
    orient(floor, THU)
    floor.choose(floor.linh, wants_offers=True)
    during = floor.vacancy(THU)
    floor.wait(hours=3)
    assert floor.texts(floor.linh) == []

    with refused(Code.RULE, naming="In orientation through Thu Mar 4"):
        floor.claim(floor.linh, during)

    assert floor.claim(floor.linh, floor.vacancy(SAT)).status == "held"


def test_a_shift_that_becomes_orientation_is_no_longer_on_offer(floor):
    posting = floor.post(floor.linh)

    orient(floor, THU)

    assert floor.status(posting) != "open"
    assert "Your post was withdrawn" in floor.texts(floor.linh)[0]


def test_a_claim_that_separates_the_two_needs_approval_and_says_why(floor, preceptors_shift):
    claim = floor.claim(floor.denise, post_shift(by=floor.maria, shift=preceptors_shift))

    assert claim.status == "pending"
    assert SEPARATES in floor.browser(floor.grace).read(floor.url("board/"))
    assert floor.claim(floor.denise, floor.post(floor.maria, SAT)).status == "held"


def test_so_does_a_trade_and_a_float_needs_a_reason(floor, preceptors_shift):
    sam = floor.supervisor()
    with refused(Code.NEEDS_REASON, saying=SEPARATES):
        float_nurse(by=sam, shift=preceptors_shift, to=floor.other_unit)

    mine = floor.shift(floor.denise, SAT)
    trade = propose_trade(by=floor.denise, mine=mine, theirs=preceptors_shift, asked=floor.maria)
    accept_trade(by=floor.maria, trade=trade)

    assert floor.holder(preceptors_shift) == floor.maria
    assert SEPARATES in floor.browser(floor.grace).read(floor.url("board/"))


@pytest.mark.parametrize("action", ["sick", "cancel", "home"])
def test_taking_a_preceptor_off_says_who_is_left_without_one(floor, preceptors_shift, action):
    floor.fill(low_census=True)
    grace, path = floor.browser(floor.grace), f"/shifts/{preceptors_shift.pk}/"
    assert "This leaves Linh Nguyễn without a preceptor." in grace.read(path)
    assert "no preceptor" not in grace.read(floor.url(f"days/{WED}/"))

    assert "Linh Nguyễn is left without a preceptor." in grace.tap(f"{path}{action}/")

    assert "no preceptor" in grace.read(floor.url(f"days/{WED}/"))


def test_a_preceptor_must_be_someone_else_on_the_unit(floor):
    with refused(Code.NOT_ON_STAFF, naming="4 West"):
        orient(floor, THU, floor.outsider)
    with refused(Code.BAD_INPUT, naming="own preceptor"):
        orient(floor, THU, floor.linh)
