from claims.staff.refusals import Code
from claims.swaps.models import Posting
from claims.swaps.postings import edit_note
from tests.support.floor import WED
from tests.support.refusals import refused


def test_the_poster_edits_a_note_with_no_new_number_or_offer(floor):
    floor.choose(floor.denise, wants_offers=True)
    posting, maria = floor.post(floor.maria, note="Dentist"), floor.browser(floor.maria)
    floor.clear_texts()
    path, page = f"/postings/{posting.number}/note/", f"/shifts/{posting.shift_id}/"
    assert "Dentist" in floor.browser(floor.denise).read("/")
    assert path in maria.get(page).text
    assert path not in floor.browser(floor.denise).get(page).text

    history = maria.tap(path, {"note": "<b>School play</b>"}).partition("History")[2]

    assert "Maria Lopez edited the note on Wed Mar 3 7a – 7p." in history
    assert "School play" not in history
    assert "<b>School play</b>" in floor.browser(floor.denise).read("/")
    assert Posting.objects.get() == posting
    assert floor.texts(floor.denise) == []


def test_a_charge_nurse_clears_a_note_under_all_of_its_numbers(floor):
    posting = floor.post(floor.maria, note="Dentist")
    floor.claim(floor.denise, posting, part=floor.span(WED, "07:00-11:00"))
    rest = Posting.objects.get(status="open")

    page = floor.browser(floor.grace).tap(f"/postings/{rest.number}/note/", {"note": ""})

    assert "Grace Kim removed the note" in page
    floor.undo(floor.denise, posting)
    assert Posting.objects.get(status="open").note == ""


def test_a_colleague_a_long_note_and_a_closed_posting_are_refused(floor):
    posting = floor.post(floor.maria, note="Dentist")

    assert floor.browser(floor.linh).get(f"/postings/{posting.number}/note/").status_code == 403
    with refused(Code.NOT_YOURS):
        edit_note(by=floor.linh, posting=posting, note="Mine")
    with refused(Code.BAD_INPUT, naming="200"):
        edit_note(by=floor.maria, posting=posting, note="x" * 201)
    floor.claim(floor.denise, posting)
    with refused(Code.CHANGED, naming="no longer posted"):
        edit_note(by=floor.maria, posting=posting, note="Thanks")
