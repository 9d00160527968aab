"""The Assign page takes no locks, so the staff can change while it is being rendered."""

from shiftswap.web.board.shift_forms import AssignForm


def test_someone_who_is_hired_while_the_page_renders_is_left_off_the_list(floor):
    form = AssignForm(None, floor.shift(floor.maria), {"to": "", "part": ""})

    floor.hire("Nora New")

    listed = str(form["to"])
    assert [name in listed for name in ["Denise", "Maria", "Nora"]] == [True, False, False]
