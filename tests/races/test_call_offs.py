from functools import partial

import pytest

from claims.messages.actions import send_message
from claims.messages.drafts import Draft
from claims.staff.events import Kind
from claims.staff.refusals import Code
from claims.swaps.absences.call_offs import accept_call_off, call_off, withdraw_call_off
from claims.swaps.models import CallOff, Posting
from tests.support.floor import TUE
from tests.support.together import interleaved, refusal_codes, together

pytestmark = pytest.mark.usefixtures("committed_floor", "staffed_floor")


def test_three_taps_make_one_call_off_and_two_charge_nurses_make_one_sick_call(floor):
    shift = floor.shift(floor.maria, TUE)
    taps = together(*[partial(call_off, by=floor.maria, shift=shift)] * 3)
    assert refusal_codes(taps) == [Code.ALREADY_DONE] * 2
    floor.clear_texts()
    accept = partial(accept_call_off, request=CallOff.objects.get(), unit=floor.unit)

    results = together(partial(accept, by=floor.grace), partial(accept, by=floor.pat))

    assert refusal_codes(results) == [Code.ALREADY_DONE]
    assert floor.unit.events.filter(kind=Kind.VACATED).count() == Posting.objects.count() == 1
    assert "accepted your call-off" in floor.text(floor.maria)


@pytest.mark.parametrize("is_accepted", [True, False])
def test_of_an_acceptance_and_a_withdrawal_only_the_first_counts(floor, is_accepted):
    shift = floor.shift(floor.maria, TUE)
    request = call_off(by=floor.maria, shift=shift)
    floor.clear_texts()
    actions = [
        partial(accept_call_off, by=floor.grace, request=request, unit=floor.unit),
        partial(withdraw_call_off, by=floor.maria, request=request),
    ]

    results = interleaved(*actions[:: 1 if is_accepted else -1], after="UPDATE staff_unit")

    assert refusal_codes(results[1:]) == [Code.CHANGED]
    assert floor.holder(shift) == (None if is_accepted else floor.maria)
    assert ("accepted" if is_accepted else "withdrawn") in floor.text(floor.maria)


def test_a_message_sent_twice_at_once_goes_once(floor):
    send = partial(send_message, by=floor.grace, draft=Draft(body="Snow.", units=[floor.unit]))

    assert refusal_codes(together(send, send)) == [Code.ALREADY_DONE]
