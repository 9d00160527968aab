"""A plan describes what publishing a draft would do, so that it can be previewed."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property
from operator import itemgetter

from claims.planning.draft import Draft, Entry, validated_draft
from claims.planning.merging.export_merge import ExportMerge
from claims.planning.merging.file_merge import FileMerge
from claims.planning.merging.grid_merge import GridMerge
from claims.planning.merging.merge import Edit
from claims.planning.remarks import notes_on, warnings_about
from claims.roster.models import Leave, Pick, Shift
from claims.roster.picks import not_kept, picks_by_person, warning_about_signups
from claims.rules.facts import Nurse, Slot
from claims.rules.kinds import kind_for
from claims.rules.policy import Policy
from claims.rules.verdict import breaches
from claims.sheets.interview import About, Interview, Question, one_of
from claims.staff.changes import as_of_one_moment
from claims.staff.fingerprints import fingerprint
from claims.staff.formats.local_time import Span
from claims.staff.models import Membership, Person, Role, Unit
from claims.staff.people import Details
from claims.staff.sentences import roster_edit, roster_totals
from claims.swaps.models import Posting

# The scheduler must confirm removals that exceed both this count and this share.
MANY_REMOVALS, LARGE_SHARE = 5, 0.25
SKIP_UNINVITED, OFFER_OPEN = "skip-uninvited", "offer-open"


@dataclass(frozen=True)
class Difference:
    """These are the upcoming shifts that one person gains and loses by publishing."""

    gained: list[Entry]
    lost: list[Shift]

    def net(self, posted: Container[int]) -> "Difference":
        """Leave out hours that the person both loses and regains.

        If that changes their kind or closes a posting, the hours are still reported as gained.
        """
        same = set(map(Span.of, self.gained)) & set(map(Span.of, self.lost))
        unreported = {(Span.of(shift), shift.kind) for shift in self.lost if shift.pk not in posted}
        return Difference(
            [entry for entry in self.gained if (Span.of(entry), entry.kind) not in unreported],
            [shift for shift in self.lost if Span.of(shift) not in same],
        )


class Plan:
    @as_of_one_moment()
    def __init__(self, unit: Unit, draft: Draft, interview: Interview, now: datetime) -> None:
        self.unit, self.interview, self.now = unit, interview, now
        staff = unit.memberships.select_related("person", "role")
        known = Person.objects.in_bulk([pk for pk in draft.newcomers if pk > 0])
        self.people = {member.person_id: member for member in staff} | {
            pk: Membership(
                person=known.get(pk) or Person(name=details.name), role=Role(name=details.role)
            )
            for pk, details in draft.newcomers.items()
        }
        names = {person_id: member.person.name for person_id, member in self.people.items()}
        draft = replace(draft, entries=list(map(self._with_orientation, draft.entries)))
        self.draft = validated_draft(draft, unit, names, interview)
        merge_class = (
            GridMerge if draft.amends is not None else ExportMerge if draft.export else FileMerge
        )
        self.merge = merge_class(unit, self.draft, self.people, interview, now)
        self.edits = self.merge.edits
        # Read the postings now, because publishing closes them before it writes its texts.
        ending = Posting.with_trades.live().filter(
            shift__in=[edit.before for edit in self.edits if edit.before]
        )
        self._posted = set(ending.values_list("shift", flat=True))
        self.first_day, self.last_day = min(self.draft.days), max(self.draft.days)
        self._compare_leave()
        if draft.amends is None:  # In the grid, the scheduler removed each shift explicitly.
            self._ask_about_removals()
            interview.notes += notes_on(self.merge, self.outcome)
            interview.warnings += warnings_about(self.merge)
            today = unit.clock.date_of(now)
            if about_signups := warning_about_signups(unit, self.first_day, self.last_day, today):
                interview.warnings.append(about_signups)

    @property
    def newcomers(self) -> dict[int, Details]:
        return self.draft.newcomers

    @property
    def affected_holder_ids(self) -> set[int]:
        """Return the ids of the existing people who would gain or lose hours."""
        losing = {edit.before.holder_id for edit in self.edits if edit.before}
        gaining = {edit.after.person_id for edit in self.edits if edit.after}
        losing.update(self.merge.leavers)
        return {person_id for person_id in losing | gaining if person_id and person_id > 0}

    @property
    def changes_nothing(self) -> bool:
        changes_people = self.newcomers or self.merge.leavers or self.moved_picks
        return not (self.edits or self.leave_added or self.leave_removed or changes_people)

    @property
    def lists_its_changes(self) -> bool:
        return bool(self.merge.floor.listings or self.draft.export)

    @cached_property
    def counts(self) -> Counter[str]:
        return Counter(edit.kind for edit in self.edits)

    @cached_property
    def changes(self) -> list[tuple[str, str]]:
        """Return the kind and a description of each change, earliest first."""
        edits = sorted(self.edits, key=lambda edit: edit.subject.starts_at)
        return [(edit.kind, self.describe(edit)) for edit in edits]

    @property
    def kept(self) -> list[str]:
        return self.merge.kept

    @property
    def leavers(self) -> list[Membership]:
        return [self.people[person_id] for person_id in self.merge.leavers]

    @property
    def fingerprint(self) -> str:
        """Return a digest by which to tell that a preview is out of date.

        It changes if publishing would now do something else, or would schedule someone who is off.
        """
        entries = (edit.after for edit in self.edits if edit.after)
        gained = {
            (entry.person_id or 0, self.unit.clock.date_of(entry.starts_at)) for entry in entries
        }
        names = sorted(details.name for details in self.newcomers.values())
        return fingerprint(
            sorted(self.changes),
            self.swaps_ended,
            [pick.pk for picks in self.moved_picks.values() for pick in picks],
            names,
            self.merge.leavers,
            len(self.leave_added),
            len(self.leave_removed),
            sorted(gained & (self.leave | self.merge.floor.leave_elsewhere)),
        )

    def describe(self, edit: Edit) -> str:
        before, after = (
            self.merge.as_listed(shift) if shift else None for shift in (edit.before, edit.after)
        )
        return roster_edit(before, after, self.unit.clock)

    @cached_property
    def differences(self) -> dict[int, Difference]:
        found: dict[int, Difference] = defaultdict(lambda: Difference([], []))
        for edit in self.edits:
            before, after = edit.before, edit.after
            if before and before.holder_id and before.ends_at > self.now:
                found[before.holder_id].lost.append(before)
            if after and after.person_id and after.ends_at > self.now:
                found[after.person_id].gained.append(after)
        nets = {person_id: difference.net(self._posted) for person_id, difference in found.items()}
        return {person_id: net for person_id, net in nets.items() if net.gained or net.lost}

    @cached_property
    def picks(self) -> dict[int, list[Pick]]:
        """Return what each person picked, if the draft is a sign-up's."""
        return picks_by_person(self.draft.signup) if self.draft.signup else {}

    @cached_property
    def moved_picks(self) -> dict[int, list[Pick]]:
        """Return the picks that each person would not work after publishing."""
        moved = {pk: not_kept(picks, self.outcome.get(pk, ())) for pk, picks in self.picks.items()}
        return {person_id: picks for person_id, picks in moved.items() if picks}

    @property
    def moved_pick_lines(self) -> list[str]:
        """Describe each person's moved picks."""
        days = {
            self.people[pk].person: ", ".join(self.unit.clock.day(pick.starts_at) for pick in picks)
            for pk, picks in self.moved_picks.items()
        }
        return sorted(f"{person.name}: {names}" for person, names in days.items())

    @cached_property
    def swaps_ended(self) -> list[str]:
        """Describe the postings, requests and trade offers that publishing would cancel."""
        return self.merge.floor.swaps_on([edit.before for edit in self.edits if edit.before])

    @cached_property
    def to_text(self) -> list[int]:
        return [pk for pk in self.to_tell if self.people[pk].person.phone]

    @property
    def uninvited(self) -> int:
        """Count the people who would be texted but have not been invited or signed in."""
        return sum(not _has_joined(self.people[person_id]) for person_id in self.to_text)

    @cached_property
    def to_tell(self) -> list[int]:
        """Return the ids of the people to notify.

        A first schedule is not announced to someone who has never heard of ShiftSwap.
        """
        merge, draft = self.merge, self.draft
        is_revision = merge.unchanged or merge.dropped or draft.amends or draft.export
        tell_all = (is_revision or draft.signup) and not self.interview.given.get(SKIP_UNINVITED)
        return [pk for pk in self._affected if tell_all or _has_joined(self.people[pk])]

    @cached_property
    def not_told(self) -> str:
        """Return a sentence that names everyone whose shifts change but who is not notified."""
        skipped = set(self._affected).difference(self.to_tell)
        names = ", ".join(sorted(self.people[person_id].person.name for person_id in skipped))
        return names and (
            "These people will not be texted, because they have not been invited or signed "
            f"in: {names}."
        )

    @property
    def _affected(self) -> list[int]:
        changed = {**self.differences, **self.moved_picks}
        staying = (pk for pk in changed if pk not in self.merge.leavers)
        return [pk for pk in staying if not self.people[pk].left_at]

    @cached_property
    def outcome(self) -> dict[int | None, list[Entry | Shift]]:
        """Return everyone's shifts on this unit as they would be after publishing."""
        replaced = {edit.before for edit in self.edits}
        by_person: dict[int | None, list[Entry | Shift]] = defaultdict(list)
        for shift in self.merge.floor.shifts:
            if shift not in replaced:
                is_vacated = shift.holder_id in self.merge.leavers and shift.starts_at > self.now
                if shift.is_coverable or not is_vacated:
                    by_person[None if is_vacated else shift.holder_id].append(shift)
        for edit in self.edits:
            if edit.after:
                by_person[edit.after.person_id].append(edit.after)
        return dict(by_person)

    @cached_property
    def unoffered(self) -> list[Entry | Shift]:
        """Return the open shifts that the draft creates or lists and that nobody could claim."""
        vacant = [shift for shift in self.outcome.get(None, ()) if shift.ends_at > self.now]
        listings = {listing.pk for listing in self.merge.unchanged.values()}
        listed = [
            shift for shift in vacant if isinstance(shift, Shift) and shift.listing_id in listings
        ]
        offered = set(Posting.with_trades.live().filter(shift__in=listed).values_list("shift"))
        new: list[Entry | Shift] = [shift for shift in vacant if isinstance(shift, Entry)]
        return new + [shift for shift in listed if (shift.pk,) not in offered]

    @property
    def fatigue_warnings(self) -> list[str]:
        return [sentence for rule, sentence in self._breaches if rule != "leave"]

    @property
    def time_off_warnings(self) -> list[str]:
        return [sentence for rule, sentence in self._breaches if rule == "leave"]

    @cached_property
    def _breaches(self) -> list[tuple[str, str]]:
        """Describe the rules that the schedule breaks. These warnings do not block publishing."""
        policy, clock = Policy.of(self.unit.rules), self.unit.clock
        elsewhere, leave = defaultdict(list), defaultdict(set)
        for shift in self.merge.floor.elsewhere:
            elsewhere[shift.holder_id].append(shift)
        for person_id, day in self.leave | self.merge.floor.leave_elsewhere:
            leave[person_id].add(day)
        found = []
        for person_id in filter(None, self.draft.listed):
            shifts = [*self.outcome.get(person_id, ()), *elsewhere[person_id]]
            slots = [Slot(*Span.of(shift), shift.ends_at, kind=shift.kind) for shift in shifts]
            nurse = Nurse("", tuple(slots), frozenset(leave[person_id]))
            name = self.people[person_id].person.name
            found += [(name, finding) for finding in breaches(nurse, policy, clock)]
        found.sort(key=itemgetter(0))
        return [(finding.rule, f"{name}: {finding.reason}") for name, finding in found]

    @property
    def totals(self) -> dict[str, int | str]:
        return {
            "people": len(self.draft.listed - {None}),
            "shifts": len(self.draft.entries),
            "leave": len(self.draft.leave),
            "first": str(self.first_day),
            "last": str(self.last_day),
            **{kind: self.counts[kind] for kind in ("added", "changed", "removed")},
        }

    def __str__(self) -> str:
        return roster_totals(self.totals)

    @property
    def codes_from_key(self) -> str:
        """Return a sentence about the codes that were read from the file's key without asking."""
        taken = [
            f"{question.subject.upper()} is {question.answer}"
            for question in self.interview.asked.values()
            if question.kind == About.CODE
            and question.answer
            and question.answer == question.default
        ]
        return f"From the file's key: {'. '.join(taken)}." if taken else ""

    def report(self) -> Iterator[str]:
        yield str(self)
        if self.newcomers:
            yield f"New people: {', '.join(details.name for details in self.newcomers.values())}."
        if self.lists_its_changes:  # For a first file, the list would only repeat the file.
            yield from (f"{kind.capitalize()}: {sentence}." for kind, sentence in self.changes)
        yield from (f"Ends: {sentence}" for sentence in self.swaps_ended)
        yield from (f"Kept: {sentence}" for sentence in self.kept)
        if count := len(self.unoffered):
            shifts = f"{count} open shift{'s' * (count > 1)}"
            is_asked_for = self.interview.given.get(OFFER_OPEN)
            yield (
                f"Offered: {shifts}."
                if is_asked_for
                else f"Not posted: {shifts}. See --offer-open."
            )
        yield from self.interview.warnings
        yield from filter(None, [self.not_told, self.codes_from_key])
        yield from self.interview.notes
        yield from (f"Flagged: {sentence}" for _, sentence in self._breaches)

    def _with_orientation(self, entry: Entry) -> Entry:
        member = self.people.get(entry.person_id or 0)
        if not (member and member.orienting_until) or member.left_at:
            return entry
        day = self.unit.clock.date_of(entry.starts_at)
        return replace(entry, kind=kind_for(entry.kind, day, member.orienting_until))

    def _compare_leave(self) -> None:
        draft, known = self.draft, self.merge.floor.leave
        self.leave_added: set[tuple[int, date]] = (
            draft.leave - known.keys() - self.merge.refused_leave
        )
        self.leave_removed: dict[tuple[int, date], Leave] = self.merge.leave_removed
        self.leave = (known.keys() | self.leave_added) - self.leave_removed.keys()

    def _ask_about_removals(self) -> None:
        removed = self.counts["removed"]
        covered = len(self.draft.entries) - self.counts["added"] + removed
        if removed > max(MANY_REMOVALS, LARGE_SHARE * covered):
            question = Question(
                About.REMOVALS,
                str(removed),
                f"This removes {removed} of the {covered} shifts that these "
                "people have on these dates. Is that right?",
                "--yes",
                choices=[("yes", "Yes, remove them")],
            )
            self.interview.ask(question, one_of("yes"))


def _has_joined(member: Membership) -> bool:
    return bool(member.invited_at or member.person.last_login)
