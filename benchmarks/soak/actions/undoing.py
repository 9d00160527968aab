"""A manager undoes a recent change of any kind. Each action returns its outcome."""

from benchmarks.soak.journal import UndoPreview
from benchmarks.soak.staff import Person
from benchmarks.soak.turn import OVERRIDE, Turn, seen_in_form

# This takes one event of each kind, so that rare changes are undone as often as claims are.
# Changes to hours that have begun are left out, since undoing one may correct the past.
UNDOABLE = """
SELECT DISTINCT ON (kind) id, kind FROM (
  SELECT * FROM staff_event WHERE unit_id = %(unit)s ORDER BY id DESC LIMIT 150
) event
WHERE facts ? 'before' AND change IS NOT NULL
  AND NOT EXISTS (SELECT FROM staff_event WHERE undoes = event.change)
  AND NOT EXISTS (
    SELECT FROM staff_event WHERE change = event.change AND starts_at < now() + interval '1 hour'
  )
ORDER BY kind, hashint8(id + %(salt)s)
"""
BEYOND_A_CHARGE_NURSE = {
    *["days_off_approved", "floated_in", "floated_out", "on_call_replaced", "republished"],
    *["role_corrected", "vacated", "cancelled"],  # The last two may come with approved time off.
}


def undo_any_change(turn: Turn) -> str:
    event = turn.choose(UNDOABLE)
    manager = turn.staff.administrator if event.kind in BEYOND_A_CHARGE_NURSE else turn.charge()
    return undo_event(turn, manager, event.id, previews=True)


def undo_event(turn: Turn, manager: Person, event_id: int, *, previews: bool = False) -> str:
    """Undo a change in one tap, or else by confirming what its page says is still possible."""
    path, fields = f"/units/{turn.unit}/history/{event_id}/undo/", OVERRIDE
    if previews:
        page = turn.get(manager, path)
        during = turn.looked_at, page.during[1]
        turn.journal.undo_previews.append(
            UndoPreview(event_id, "What will happen" in page.text, during)
        )
        if not (seen := seen_in_form(page.text, f'action="{path}"')):
            return "nothing left"
        fields = fields | {"seen": seen}
    return turn.tap(manager, path, fields, done=r"Undone\.")
