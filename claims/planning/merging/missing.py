"""A person who is missing from a file may have left the unit, or may be in another file."""

from shlex import quote

from claims.sheets.interview import About, Interview, Question, one_of
from claims.staff.formats.names import name_key
from claims.staff.models import Membership

LEFT, REMOVE, KEEP = "left", "remove", "keep"


def ask_about_missing(
    member: Membership, shifts: int, takers: list[str], interview: Interview, *, has_namesake: bool
) -> str | None:
    """Ask whether the member has left. `takers` are the people who get their hours in the file."""
    name = member.person.name
    known_as = f"{name} #{member.pk}" if has_namesake else name
    given_to = f" The file gives the same hours to {', '.join(takers[:3])}." if takers else ""
    question = Question(
        About.MISSING,
        name_key(known_as),
        f"{name} is not in the file, but was scheduled for {shifts} upcoming "
        f"shift{'s' * (shifts > 1)} on its dates.{given_to} Has {name} left the unit?",
        f"--missing {quote(f'{known_as}={LEFT}')} (or ={REMOVE}, or ={KEEP}), or --keep-missing",
        choices=[
            (LEFT, "Yes, take them off the staff list"),
            (REMOVE, "No, but take them off these shifts"),
            (KEEP, "No, they keep these shifts"),
        ],
    )
    return interview.ask(question, one_of(LEFT, REMOVE, KEEP))
