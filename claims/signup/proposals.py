"""These actions put proposals in the draft, and accept or undo them."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from claims.planning.grid.editing import Editor
from claims.planning.grid.publishing import draft_rows
from claims.planning.grid.undoing import CannotGoBack, take_back
from claims.roster.models import DraftShift, DraftStep, SignUp
from claims.signup.periods import changing_signup, require_closed
from claims.signup.placing import Proposal, propose
from claims.staff.formats.local_time import Span
from claims.staff.models import Person, Unit
from claims.staff.refusals import AlreadyDone
from claims.swaps.texts import describe

ANSWERED = "That has already been accepted, undone or edited."


class Undone(NamedTuple):
    done: int
    kept: list[str]  # why each other proposal was not undone


@dataclass
class ProposalsFor:
    name: str
    steps: list[DraftStep] = field(default_factory=list)
    moves: int = 0  # how many of the steps move or remove a pick

    @property
    def additions(self) -> int:
        return len(self.steps) - self.moves


def place_the_rest(*, by: Person, signup: SignUp) -> int:
    """Add proposals to the draft, each as its own step, and return how many."""
    with changing_signup(signup, by=by) as (change, signup):
        require_closed(signup, change.now)
        unit, proposals = change.unit, propose(signup, change.now)
        # A draft shift's slot has the negative of its id.
        picks = {-row.pk: row for row in unit.draft_shifts.picked()}
        steps = [
            (
                DraftStep(says=_describe(unit, proposal), reason=proposal.reason),
                _draft_shifts_for(proposal),
                [picks[proposal.pick.shift_id or 0]] if proposal.pick else [],
            )
            for proposal in proposals
        ]
        Editor(by, unit, change.now).save_all(steps)
        return len(steps)


def accept_proposals(*, by: Person, signup: SignUp, step_ids: Collection[int]) -> int:
    with changing_signup(signup, by=by) as (change, signup):
        if not (
            count := proposals_in(signup, change.now).filter(pk__in=step_ids).update(reason="")
        ):
            raise AlreadyDone(ANSWERED)
        return count


def undo_proposals(*, by: Person, signup: SignUp, step_ids: Collection[int]) -> Undone:
    """Undo as many as can be. A moved pick cannot go back to hours that have since been taken."""
    with changing_signup(signup, by=by) as (change, signup):
        editor = Editor(by, change.unit, change.now)
        steps = proposals_in(signup, change.now).filter(pk__in=step_ids)
        if not (count := steps.count()):
            raise AlreadyDone(ANSWERED)
        kept: dict[int, str] = {}
        while True:
            try:
                with transaction.atomic():
                    take_back(editor, steps.exclude(pk__in=kept))
                return Undone(count - len(kept), list(kept.values()))
            except CannotGoBack as refusal:
                kept[refusal.step_id] = str(refusal)
                if len(kept) == count:
                    raise


def proposals_in(signup: SignUp, now: datetime) -> QuerySet[DraftStep]:
    """Return the proposals that nobody has accepted, undone or edited, with moves first."""
    steps = signup.unit.draft_steps.that_changed(draft_rows(signup.unit, now, signup))
    return steps.undoable().exclude(reason="").order_by("pk")


def proposals_by_person(signup: SignUp, now: datetime) -> list[ProposalsFor]:
    """Group the proposals, with the people whose picks would move first."""
    steps = proposals_in(signup, now).in_bulk()
    rows = DraftShift.with_replaced.filter(Q(added_by__in=steps) | Q(replaced_by__in=steps))
    owners = {
        replaced_by or added_by: (person_id, name, bool(replaced_by))
        for person_id, name, added_by, replaced_by in rows.order_by("-pk").values_list(
            "holder", "holder__name", "added_by", "replaced_by"
        )
    }
    groups: dict[int, ProposalsFor] = {}
    for pk, step in steps.items():
        person_id, name, moves_a_pick = owners[pk]
        group = groups.setdefault(person_id, ProposalsFor(name))
        group.steps.append(step)
        group.moves += moves_a_pick
    return sorted(groups.values(), key=lambda group: (not group.moves, group.name))


def _draft_shifts_for(proposal: Proposal) -> list[DraftShift]:
    member, slot = proposal.member, proposal.slot
    if not slot:
        return []
    hours = Span.of(slot)._asdict()
    return [DraftShift(holder=member.person, role=member.role, kind=slot.kind, **hours)]


def _describe(unit: Unit, proposal: Proposal) -> str:
    name = proposal.member.person.name
    old, new = (describe(unit, slot) if slot else "" for slot in (proposal.pick, proposal.slot))
    if not old:
        return f"Added {name}'s {new}."
    return f"Moved {name}'s pick of {old} to {new}." if new else f"Removed {name}'s pick of {old}."
