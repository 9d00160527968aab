"""Everything that can happen to one night, tapped on the product and written in the ledger.

Most taps are aimed at Maria's shift, and at wherever its hours have gone.
"""

from claims.roster.models import DaysOff, Shift
from claims.swaps.models import Away, Claim
from notifications.database import database_now
from tests.ledger.night import HOURS, ON_CALL, VACANT, CallOff, Cell
from tests.ledger.one_night import HOME, OTHER
from tests.ledger.reading import forms_to
from tests.support.floor import WED

REASON = {"reason": "Agreed."}


def assign(night):
    if not (piece := night.a_piece(is_held=False)):
        return None
    name, (hours, part) = night.pick(night.nurses), night.some_of(piece.hours)
    if done := night.send(
        f"{piece.path}assign/", REASON | {"to": night.nurses[name].pk, "part": part}
    ):
        night.ledger.give("assign", piece.shift, hours, name)
    return done


def sick_call(night):
    if not (piece := night.a_piece()):
        return None
    assert night.send(f"{piece.path}sick/", {})
    take_off_sick(night, [piece])
    return True


def take_off_sick(night, pieces):
    """This also accepts each call-off for these pieces that has no hours left."""
    ledger, cells = night.ledger, {}
    for piece in pieces:
        cells |= ledger.workday(piece.holder, piece.shift)
    ledger.change("sick", ledger.vacating(cells))
    concerned = [
        waiting
        for waiting in ledger.call_offs
        if any(piece in pieces for piece in night.pieces_called_off(waiting))
    ]
    night.read_pieces()
    for waiting in concerned:
        if not night.pieces_called_off(waiting):
            ledger.call_offs.remove(waiting)


def call_off(night):
    ledger, piece = night.ledger, night.a_piece()
    if not piece or piece.holder not in night.nurses:
        return None
    made = night.nurses[piece.holder].call_offs.values_list("number", flat=True)
    earlier = set(made.all())
    night.send(f"{piece.path}call-off/", {}, piece.holder)
    linked = ledger.linked_shifts(piece.holder, piece.shift)
    hours = [
        hour
        for other in night.pieces
        if other.holder == piece.holder and other.shift in linked and ledger.ahead(other.hours)
        for hour in other.hours
    ]
    for number in (new := set(made.all()) - earlier):
        ledger.call_offs.append(CallOff(number, piece.holder, range(min(hours), max(hours) + 1)))
    return bool(new)


def answer_call_off(night):
    """It is accepted on either of its units, or now and then withdrawn."""
    if not (waiting := night.pick(filter(night.pieces_called_off, night.ledger.call_offs))):
        return None
    if night.random.random() < 0.25:
        night.send(f"/call-offs/{waiting.number}/withdraw/", {}, waiting.name)
        night.ledger.call_offs.remove(waiting)
        return True
    pieces = night.pieces_called_off(waiting)
    path = f"/units/{night.pick(pieces).row.unit_id}/call-offs/{waiting.number}/accept/"
    assert night.send(path, {"asked_if_came": "1"})
    take_off_sick(night, pieces)
    return True


def cancel(night):
    if not (piece := night.a_piece(is_held=False)):
        return None
    assert night.send(f"{piece.path}cancel/", {})
    night.ledger.change("cancel", night.ledger.canceling(piece.shift, piece.hours))
    return True


def float_nurse(night):
    if not (piece := night.a_piece()):
        return None
    ledger, (hours, part) = night.ledger, night.some_of(piece.hours)
    to = OTHER if piece.row.unit.name == HOME else HOME
    if done := night.send(f"{piece.path}float/", REASON | {"to": night.units[to].pk, "part": part}):
        there = Away.objects.latest("pk").to_shift.whole_id
        arrives = {(there, hour): Cell(to, piece.holder) for hour in ledger.ahead(hours)}
        assert not any(ledger.standing[key].holder for key in arrives.keys() & ledger.standing)
        ledger.change("float", ledger.canceling(piece.shift, hours) | arrives)
    return done


def send_home(night):
    if not (piece := night.a_piece()):
        return None
    if done := night.send(f"{piece.path}home/", {"standby": "1"}):
        new = Shift.objects.filter(kind=ON_CALL).latest("pk").whole_id
        cell = Cell(piece.row.unit.name, piece.holder, ON_CALL)
        on_call = {(new, hour): cell for hour in night.ledger.ahead(piece.hours)}
        night.ledger.change("home", night.ledger.canceling(piece.shift, piece.hours) | on_call)
    return done


def call_back(night):
    sent_home = Away.objects.in_force(database_now()).filter(to_unit=None).order_by("pk")
    if not (away := night.pick(sent_home)):
        return None
    if not night.send(f"/units/{away.unit_id}/away/{away.pk}/call-back/", REASON):
        return False
    ledger, unit, name, after = night.ledger, away.unit.name, away.person.name, {}
    night.read_pieces()
    works = {
        key[1]: key for key, cell in night.cells_in_the_database().items() if cell.holder == name
    }
    for hour in ledger.ahead(night.hours_of(away)):
        vacant = [
            key
            for key, cell in ledger.standing.items()
            if key[1] == hour and cell == Cell(unit, VACANT)
        ]
        own = away.shift.whole_id, hour
        if vacant:  # An open shift is filled first. Which of several is up to the product.
            assert works[hour] in vacant
            after[works[hour]] = Cell(unit, name)
        elif ledger.cells.get(own) == Cell(unit, name, is_canceled=True):
            after[own] = Cell(unit, name)
    ledger.change("call back", after)
    ledger.changes[-1].sent_home_from = away.shift.whole_id
    return True


def call_in(night):
    """Someone who was not sent home fills what is open in their hours, or else works them all."""
    ledger, sent_home = night.ledger, Away.objects.in_force(database_now()).filter(to_unit=None)
    on_call = [piece for piece in night.pieces if piece.row.kind == ON_CALL and piece.holder]
    piece = night.pick(piece for piece in on_call if ledger.ahead(piece.hours))
    if not piece or sent_home.filter(person=piece.row.holder).exists():
        return None
    assert night.send(f"{piece.path}call-in/", REASON)
    night.read_pieces()
    unit, hours = piece.row.unit.name, ledger.ahead(piece.hours)
    open_hours = {key[1] for key, cell in ledger.standing.items() if cell == Cell(unit, VACANT)}
    after = {
        key: cell
        for key, cell in night.cells_in_the_database().items()
        if cell == Cell(unit, piece.holder) and key[1] in hours
    }
    assert {hour for _, hour in after} == (open_hours.intersection(hours) or set(hours))
    ledger.change("call in", after)
    return True


def adjust_need(night):
    """The census goes up or down, or the last such change is undone."""
    ledger, unit, by = night.ledger, night.pick(night.units), night.pick([-1, 1])
    earlier, hours = ledger.adjustments.setdefault(unit, []), ledger.ahead()
    if earlier and night.random.random() < 0.3:
        path, ledger.needs[unit] = earlier.pop()
        assert night.send(path, {})
        return True
    needs = list(ledger.needs[unit])
    if min(needs[hour] for hour in hours) + by < 1:
        return None
    seen = needs[hours[0]]
    form = {"role": "RN", "day": WED, "part": "night", "seen": seen, "needed": seen + by}
    assert night.send(f"/units/{night.units[unit].pk}/need/", form)
    earlier.append((night.undo_path, needs))
    ledger.adjust(unit, hours, by)
    return True


def time_off(night):
    """A nurse asks for Wednesday off, unless they have already, and it is approved."""
    name, ledger = night.pick(["Maria Lopez", *night.nurses]), night.ledger
    night.send("/days-off/", {"first": WED, "last": WED, "unit": night.floor.unit.pk}, name)
    if not (asked := DaysOff.objects.filter(person=night.nurses[name], status="waiting").first()):
        return None
    seen = night.floor.shifts_shown_with(asked)
    if done := night.send(night.floor.url(f"days-off/{asked.pk}/approve/"), {"seen": seen}):
        after = {}
        for shift in {shift for shift, _ in ledger.cells_of(name)}:
            workday = ledger.workday(name, shift)
            has_begun = any(hour <= ledger.now for _, hour in workday)
            if HOME in ledger.linked_shifts(name, shift).values() and not has_begun:
                after |= ledger.vacating(workday)
        ledger.change("time off", after)
    return done


def post(night):
    if not (piece := night.a_piece(is_held=False)):
        return None
    return night.send(f"{piece.path}options/", {"part": night.some_of(piece.hours)[1]})


def an_open_posting(night, **which):
    postings = night.floor.unit.postings.claimable(database_now()).filter(**which)
    return night.pick(postings.select_related("shift").order_by("pk"))


def add_incentive(night):
    if not (posting := an_open_posting(night, giver=None)):
        return None
    night.amount += 120
    return night.send(
        f"/postings/{posting.pk}/incentive/", {"label": "Bonus", "amount": night.amount}
    )


def claim(night):
    if not (posting := an_open_posting(night)):
        return None
    name, (hours, part) = night.pick(night.nurses), night.some_of(night.hours_of(posting))
    claims = Claim.objects.count()
    night.send(f"/postings/{posting.pk}/claim/", {"part": part} if part else {}, name)
    if Claim.objects.count() == claims:
        return False
    claimed = Claim.objects.latest("pk")
    shift = claimed.posting.shift.whole_id  # It may have been a twin.
    if claimed.status == "pending":  # The nurse was on call, or is now.
        assert night.send(night.floor.url(f"requests/{claimed.request_number}/approve/"), REASON)
    night.ledger.give("claim", shift, hours, name)
    night.undo_path = night.floor.undo_path()
    return True


def undo(night):
    """It must work if any hours can go back and that puts nobody in two places."""
    ledger = night.ledger
    changes = ledger.changes if night.random.random() < 0.3 else ledger.changes[-3:]
    if not (change := night.pick(changes)):
        return None
    back = ledger.undoable(change)
    done = night.send(change.undo_path, REASON)
    for _, what_is_possible in [] if done else forms_to(night.page, "/history/"):
        done = night.send(change.undo_path, what_is_possible | REASON)
    print(change.kind, change.undo_path, end=" ")
    assert done or not back or ledger.is_anyone_in_two_places(back)
    if done:
        ledger.undo(change)
    return done


def wait(night):
    night.ledger.now = min(night.ledger.now + night.random.randint(1, 3), HOURS[-1])
    night.floor.set_clock(night.moment(night.ledger.now))
    return True


ACTIONS = {
    assign: 3,
    sick_call: 1,
    call_off: 2,
    answer_call_off: 1.5,
    cancel: 0.3,
    float_nurse: 3,
    send_home: 1,
    call_back: 2,
    call_in: 1,
    adjust_need: 1.5,
    time_off: 0.8,
    post: 1,
    add_incentive: 1,
    claim: 2.5,
    undo: 6,
    wait: 1.2,
}
