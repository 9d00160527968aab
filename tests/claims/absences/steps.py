from claims.swaps.absences.call_offs import accept_call_off

DESK = "(202) 555-0100"
PHONE_NOW = f"Call {DESK} now."


def accept(floor, request, by=None, **options):
    return accept_call_off(by=by or floor.grace, request=request, unit=floor.unit, **options)


def board(floor, person=None, unit=None):
    return floor.browser(person or floor.grace).read(f"/units/{(unit or floor.unit).pk}/board/")
