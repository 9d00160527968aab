"""This module matches a file's lines to people. A similar name is suggested, never assumed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property, partial
from shlex import quote

from anyascii import anyascii

from claims.roster.directory import Directory
from claims.sheets.cells.formatting import EMPTY
from claims.sheets.cells.meanings import times_in
from claims.sheets.interview import About, Interview, Question
from claims.sheets.layout.model import AS_ASKED
from claims.sheets.readers.lines import Line
from claims.sheets.readers.sections import USUAL_ROLES, role_in
from claims.sheets.readers.table import require_employee_id_fits
from claims.staff.formats.names import (
    PERSON_NAME_LENGTH,
    ROLE_NAME_LENGTH,
    first_name_first,
    name_key,
    read_name,
)
from claims.staff.models import Membership
from claims.staff.namesakes import Namesake, Namesakes
from claims.staff.people import Details
from claims.staff.refusals import BadFile
from claims.swaps.people.roles import NO_ROLE_YET

NEW, SKIP = "new", "skip"
ELSEWHERE = "elsewhere:"  # followed by the person's id
ROLE_OF_NEW_PEOPLE, LATER = f"{About.ROLE}:new people", "later"
_VACANCY = re.compile(r"(open|vacant|vacancy|unassigned|unfilled)( shifts?)?", re.I)
MOST_NAMES_WITH_SUGGESTIONS = 200


class People:
    """This class identifies the people in one file.

    A newcomer has a negative id until the schedule is published, unless they already have a record
    on another unit.
    """

    def __init__(self, directory: Directory, interview: Interview) -> None:
        self.directory, self.interview = directory, interview
        self.roles = {member.person_id: member.role.name for member in directory.members}
        self.newcomers: dict[int, Details] = {}
        self._by_name: dict[str, list[Membership]] = defaultdict(list)
        for member in directory.members:
            self._by_name[_simplified_name(member.person.name)].append(member)
        self._unknown_people: dict[tuple[str, str], int | None] = {}
        self._listed: set[int] = set()
        self._without_a_role: list[str] = []
        self.unsettled: set[str] = set()  # names, as the file has them

    def of(self, lines: Sequence[Line]) -> Iterator[tuple[Line, int | None]]:
        """Yield each line that has shifts with its person's id, or with None for open shifts."""
        unknown_lines = []
        for line in lines:
            with self.interview.in_row(line.number):
                member = self.directory.find(
                    name=line.name, employee_id=line.employee_id, shift_id=line.shift_id
                )
                if member:
                    self._listed.add(member.person_id)
                    yield line, member.person_id
                elif _is_vacancy(line.name):
                    yield line, None
                else:
                    unknown_lines.append(line)
        for line in unknown_lines:
            with self.interview.in_row(line.number):
                key = name_key(line.name), line.employee_id
                if key not in self._unknown_people:
                    self._unknown_people[key] = self._ask_identity(line)
                if person_id := self._unknown_people[key]:
                    yield line, person_id

    def is_someone(self, name: str, employee_id: str = "") -> bool:
        is_answered = self.interview.knows(About.NAME, _subject(name, employee_id))
        return is_answered or self.directory.has(name, employee_id) or _is_vacancy(name)

    def is_like_a_name(self, name: str) -> bool:
        return bool(get_close_matches(_simplified_name(name[:100]), self._by_name, n=1, cutoff=0.8))

    def is_code(self, cell: str) -> bool:
        return cell.casefold() in self._codes

    def works_when_empty(self) -> bool:
        return bool(times_in(self.interview.answer_to(About.CODE, EMPTY)))

    def has_own_codes(self, band: str) -> bool:
        return any(band.casefold() in bands.split(" / ") for _, _, bands in self._code_subjects)

    @cached_property
    def _codes(self) -> set[str]:
        """Return the codes that the scheduler has explained, even if only for one section."""
        return {code for code, _, _ in self._code_subjects}

    @cached_property
    def _code_subjects(self) -> list[tuple[str, str, str]]:
        keys = (key.partition(":") for key in [*self.interview.given, *self.interview.remembered])
        return [code.partition(" under ") for kind, _, code in keys if kind == About.CODE]

    def _ask_identity(self, line: Line) -> int | None:
        name = read_name(first_name_first(line.name), what="name", longest=PERSON_NAME_LENGTH)
        require_employee_id_fits(line.employee_id)
        similar = (
            self._similar_members(name)
            if len(self._unknown_people) < MOST_NAMES_WITH_SUGGESTIONS
            else []
        )
        elsewhere = {
            f"{ELSEWHERE}{namesake.person_id}": namesake for namesake in self._namesakes.of(name)
        }
        likely = [*map(str, elsewhere.values()), *map(self._label, similar)]
        hint = f" Is it {' or '.join(likely)}?" if likely else ""
        question = self._identity_question(line, similar, elsewhere, hint)
        answer = self.interview.ask(question, partial(self._read_answer, question, elsewhere))
        if answer is None:
            self.unsettled.add(line.name)
        if isinstance(answer, str) and answer in elsewhere:
            return self._newcomer(name, line, same_as=elsewhere[answer].person_id)
        if isinstance(answer, Membership):
            return answer.person_id
        if answer == SKIP:
            self.interview.skip(line.number, [line.name], AS_ASKED)
            return None
        if answer and hint:
            self.interview.notes.append(f"{name} is added as someone new.{hint}")
        # Until there is an answer, assume a newcomer, so that this row's codes can be asked about.
        return self._newcomer(name, line)

    def _identity_question(
        self, line: Line, similar: list[Membership], elsewhere: dict[str, Namesake], hint: str
    ) -> Question:
        typed = _subject(line.name, line.employee_id) if line.employee_id else line.name
        likeliest = (
            (self.directory.id_of(similar[0]) or similar[0].person.name)
            if similar
            else "THEIR NAME"
        )
        same = quote(f"{typed}={likeliest}")
        others = sorted(self.directory.members, key=lambda member: member.person.name)
        return Question(
            About.NAME,
            _subject(line.name, line.employee_id),
            f"{self.interview.place(line.number)}: “{line.name}” is not on the staff list.{hint}",
            f"--name {same} (or ={SKIP}), or --add-people",
            row=line.number,
            cell=line.name,
            choices=[
                *((answer, str(namesake)) for answer, namesake in elsewhere.items()),
                *((f"#{member.pk}", self._label(member)) for member in similar),
                (NEW, "Add them as a new person"),
                (SKIP, "This is not one of our staff. Skip the row"),
                *(
                    (f"#{member.pk}", self._label(member))
                    for member in others
                    if member not in similar
                ),
            ],
            # On the command line, --add-people is the answer for a namesake too.
            needs_own_answer=bool(elsewhere) and self.interview.on_a_page,
        )

    @cached_property
    def _namesakes(self) -> Namesakes:
        return Namesakes(self.directory.unit)

    def _label(self, member: Membership) -> str:
        name, employee_id = member.person.name, self.directory.id_of(member)
        return f"{name} ({employee_id})" if employee_id else name

    def _similar_members(self, name: str) -> list[Membership]:
        close = get_close_matches(_simplified_name(name), self._by_name, n=3, cutoff=0.75)
        words = set(name_key(anyascii(name)).replace(".", "").split())
        shortened = [
            key
            for key, (member, *_) in self._by_name.items()
            if (full := name_key(anyascii(member.person.name)).split())
            and all(any(whole.startswith(word) for whole in full) for word in words)
        ]
        similar = [
            member for key in dict.fromkeys([*close, *shortened]) for member in self._by_name[key]
        ]
        # Someone who is not in the file is likelier, but one of a person's rows may be mistyped.
        return sorted(similar, key=lambda member: member.person_id in self._listed)[:3]

    def _read_answer(
        self, question: Question, elsewhere: Collection[str], answer: str
    ) -> Membership | str:
        if answer in (NEW, SKIP, *elsewhere):
            return answer
        member = self.directory.with_id(answer) or self.directory.find(name=answer)
        if member is None:
            raise BadFile(f"“{answer[:80]}” is not on the staff list either.")
        question.answer = f"#{member.pk}"  # An id still matches after a change of name.
        return member

    def _newcomer(self, name: str, line: Line, same_as: int | None = None) -> int:
        roles = dict.fromkeys(
            [*(member.role.name for member in self.directory.members), *USUAL_ROLES]
        )
        role = line.role or role_in(line.section, roles)
        if not role and line.name not in self.unsettled:
            role = self._ask_role(name, [role for role in roles if role != NO_ROLE_YET])
        person_id, role = same_as or -len(self.newcomers) - 1, role or NO_ROLE_YET
        self.roles[person_id] = role
        self.newcomers[person_id] = Details(
            name=name, phone=None, role=role, employee_id=line.employee_id, same_as=same_as
        )
        return person_id

    def _ask_role(self, name: str, roles: list[str]) -> str:
        """Ask one question about all the newcomers who have no role. Each call adds a name."""
        names = self._without_a_role
        names.append(name)
        listed = ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
        question = Question(
            About.ROLE,
            ROLE_OF_NEW_PEOPLE.partition(":")[2],
            f"The file gives no role for {listed}. What is their role?",
            f"--role ROLE (or {LATER})",
            choices=[*zip(roles, roles, strict=True), (LATER, "I will upload a staff list next")],
            hint="Only staff with the same role can claim their shifts.",
            needs_own_answer=True,
        )
        role = self.interview.ask(
            question, partial(read_name, what="role", longest=ROLE_NAME_LENGTH)
        )
        return "" if role == LATER else role or ""


def _is_vacancy(name: str) -> bool:
    """Return whether a name means open shifts: OPEN or “Open RN shifts”, but not “Open Heart”."""
    role = role_in(name, USUAL_ROLES)
    return bool(_VACANCY.fullmatch(" ".join(re.sub(rf"\b{role}\b|[()]", "", name).split())))


def _subject(name: str, employee_id: str) -> str:
    return f"{name_key(name)} {employee_id}".strip()


def _simplified_name(name: str) -> str:
    return re.sub(r"\W", "", name_key(anyascii(name)))
