"""The charge nurse's direct changes to the roster."""

from claims import texts
from claims.actions.posting import close_postings
from notifications.outbox import withdraw_routine_texts
from shiftswap.roster.models import Shift
from shiftswap.staff.changes import Actor, changing
from shiftswap.staff.models import Access
from shiftswap.staff.refusals import AlreadyDone, Refusal


def cancel_shift(*, by: Actor, shift: Shift) -> None:
    with changing(shift.unit_id, by=by, needs=Access.CHARGE) as change:
        shift = Shift.objects.select_related("holder").get(pk=shift.pk)
        if shift.cancelled_at:
            raise AlreadyDone("This shift has been cancelled.")
        if change.now >= shift.ends_at:
            raise Refusal("This shift is over.")
        close_postings(shift)
        withdraw_routine_texts(shift.topic)
        Shift.objects.filter(pk=shift.pk).update(cancelled_at=change.now)
        whose = f"{shift.holder.name}'s" if shift.holder else "the vacancy"
        summary = f"{by.name} cancelled {whose} {texts.describe(change.unit, shift)}."
        event = change.record("cancelled", summary, person=shift.holder, shift_id=shift.pk)
        texts.announce(change, event, texts.cancelled(change, shift))
