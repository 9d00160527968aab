import pytest

from claims.staff.refusals import Code
from claims.swaps.approvals import approve_claim
from claims.swaps.models import Posting
from claims.swaps.postings import post_shift
from tests.support.floor import MON, NIGHT, WED
from tests.support.refusals import refused

AFTERNOON = "15:00-19:00"
SPLIT = ["Maria Lopez: Wed Mar 3 7a – 3p", "Denise Carter: Wed Mar 3 3p – 7p"]


def on_offer(floor):
    postings = Posting.with_trades.filter(status="open").order_by("starts_at")
    return [floor.unit.clock.span(posting.starts_at, posting.ends_at) for posting in postings]


def test_taking_four_hours_of_twelve_shows_as_eight_and_four_everywhere(floor):
    floor.claim(floor.denise, floor.post(floor.maria), part=floor.span(WED, AFTERNOON))

    assert floor.roster() == SPLIT
    assert "Confirmed. You work Wed Mar 3 3p-7p" in floor.text(floor.denise)
    assert "took your Wed Mar 3 3p-7p shift. You still work Wed Mar 3 7a-3p." in floor.text(
        floor.maria
    )
    day = floor.browser(floor.grace).read(floor.url(f"days/{WED}/"))
    assert "1 of 1 7a–7p Maria Lopez Wed 7a – 3p posted" in day
    assert "Maria Lopez Wed 7a – 3p posted Denise Carter Wed 3p – 7p" in day


def test_the_rest_stays_on_offer_under_a_new_number(floor):
    posting = floor.post(floor.maria)

    floor.claim(floor.denise, posting, part=floor.span(WED, AFTERNOON))

    assert on_offer(floor) == ["Wed 7a – 3p"]
    with refused(Code.TAKEN, naming=["Wed Mar 3 7a – 3p", str(posting.number + 1)]):
        floor.claim(floor.linh, posting)


def test_posting_only_the_last_hours_splits_nothing_until_they_are_taken(floor):
    shift = floor.shift(floor.maria)
    posting = post_shift(by=floor.maria, shift=shift, part=floor.span(WED, AFTERNOON))
    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p"]

    floor.claim(floor.denise, posting)

    assert (floor.roster(), on_offer(floor)) == (SPLIT, [])


def test_a_nurse_can_post_the_last_hours_of_a_shift_in_progress(floor):
    shift = floor.shift(floor.maria, MON)

    posting = post_shift(by=floor.maria, shift=shift, part=floor.span(MON, AFTERNOON))

    assert floor.claim(floor.denise, posting).status == "held"


@pytest.mark.parametrize(
    ("hours", "cause"),
    [
        ("10:00-14:00", "first hours or the last hours"),
        ("15:00-21:00", "first hours or the last hours"),
        ("07:00-07:30", "1 h"),
        ("07:00-18:30", "1 h"),
    ],
)
def test_a_part_is_the_first_or_last_hours_and_leaves_no_sliver(floor, hours, cause):
    posting = floor.post(floor.maria)

    with refused(Code.BAD_INPUT, saying=cause):
        floor.claim(floor.denise, posting, part=floor.span(WED, hours))


def test_a_pending_part_holds_only_its_own_hours(floor):
    floor.shift(floor.denise, WED, NIGHT)
    posting = floor.post(floor.maria)
    claim = floor.claim(floor.denise, posting, part=floor.span(WED, AFTERNOON))

    assert on_offer(floor) == ["Wed 7a – 3p"]
    with refused(Code.TAKEN, naming="Wed Mar 3 7a – 3p"):
        floor.claim(floor.linh, posting)
    approve_claim(by=floor.grace, claim=claim)

    assert (floor.roster()[:2], on_offer(floor)) == (SPLIT, ["Wed 7a – 3p"])


def test_undoing_a_part_gives_back_those_hours(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting, part=floor.span(WED, AFTERNOON))

    floor.undo(floor.denise, posting)

    assert floor.roster() == ["Maria Lopez: Wed Mar 3 7a – 7p"]
    assert (on_offer(floor), floor.status(posting)) == (["Wed 7a – 7p"], "open")


def test_whoever_took_a_part_is_never_told_that_they_have_the_whole(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting, part=floor.span(WED, "15:00-19:00"))
    floor.clear_texts()
    floor.wait(minutes=11)

    floor.reply(floor.denise, f"TAKE {posting.number}")

    assert floor.text(floor.denise) == "4 West: Wed Mar 3 3p-7p: It's yours."
    card = floor.browser(floor.denise).read(f"/?shown=posting-{posting.number}")
    assert "Wed 3p – 7p · 4 h RN · Maria Lopez It's yours" in card


def test_the_rest_of_a_picked_up_shift_keeps_its_reminder(floor):
    posting = floor.post(floor.maria)
    floor.claim(floor.denise, posting)
    again = post_shift(by=floor.denise, shift=posting.shift, part=floor.span(WED, "15:00-19:00"))
    floor.claim(floor.linh, again)
    floor.clear_texts()

    floor.wait_until(floor.at(WED, "07:00"))

    assert "Reminder: you picked up Wed Mar 3 7a-3p" in floor.text(floor.denise)
