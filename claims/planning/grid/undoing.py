"""These functions take back steps in the draft."""

from django.db.models import QuerySet

from claims.planning.grid.editing import Editor, editing
from claims.roster.models import DraftShift, DraftShiftQuerySet, DraftStep
from claims.staff.models import Person, Unit
from claims.staff.refusals import AlreadyDone, Code, Refusal

EDITED_SINCE = "That shift has been edited again since, so nothing was undone."


class CannotGoBack(Refusal):
    """A shift that a step replaced no longer fits."""

    def __init__(self, step_id: int, refusal: Refusal) -> None:
        super().__init__(refusal.code, f"A shift cannot be put back. {refusal}")
        self.step_id = step_id


def last_step_of(author: Person, unit: Unit) -> DraftStep | None:
    """Return what Undo would take back. Proposals have their own page."""
    return unit.draft_steps.undoable().filter(author=author, reason="").order_by("pk").last()


def undo_step(*, by: Person, unit: Unit, step_id: int) -> DraftStep:
    with editing(by, unit) as editor:
        steps = unit.draft_steps.filter(pk=step_id)
        if not (step := steps.first()):
            raise AlreadyDone("That change has already been undone or published.")
        if not steps.undoable().exists():
            raise Refusal(Code.CHANGED, EDITED_SINCE)
        take_back(editor, steps)
        return step


def take_back(editor: Editor, steps: QuerySet[DraftStep]) -> None:
    """Delete what these steps added, and bring back what they replaced."""
    ids = list(steps.values_list("pk", flat=True))
    added = DraftShift.with_replaced.filter(added_by__in=ids)
    published = {row.shift for row in added.exclude(shift=None).select_related("shift")}
    added.delete()
    replaced = DraftShift.with_replaced.filter(replaced_by__in=ids)
    restored = list(replaced)
    edited_ids = [row.shift_id for row in restored if row.shift_id]
    if DraftShift.objects.filter(shift__in=edited_ids).exists():
        raise Refusal(Code.CHANGED, EDITED_SINCE)
    replaced.update(replaced_by=None)
    DraftStep.objects.filter(pk__in=ids).delete()
    for row in restored:
        try:
            editor.require_fits(row)
        except Refusal as refusal:
            raise CannotGoBack(row.replaced_by_id or 0, refusal) from None
    for shift in published:
        if shift and shift.pk not in edited_ids:
            editor.require_fits(shift)


def forget_steps(rows: DraftShiftQuerySet) -> None:
    """Make the steps that added or replaced these rows final."""
    DraftStep.objects.that_changed(rows).delete()
