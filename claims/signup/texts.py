"""These texts say that sign-up is open, about to close, or canceled."""

from collections.abc import Mapping
from datetime import datetime

from django.conf import settings
from django.urls import reverse

from claims.roster.models import SignUp
from claims.rules.commitments import Progress
from claims.staff.changes import Change
from claims.staff.models import Person
from claims.staff.texting import compose, devices_of, to_each_address
from notifications.outbox import queue_texts
from notifications.terms import Importance

OPENED, REMINDER, CANCELED = "sign-up open", "sign-up reminder", "sign-up canceled"


def tell_of_opening(change: Change, signup: SignUp, people: list[Person]) -> None:
    closes = change.unit.clock.moment(signup.closes_at)
    says = f"Sign-up for {signup.short_name} is open to you until {closes}."
    _tell(change, signup, OPENED, dict.fromkeys(people, says), "Pick your shifts", signup.closes_at)


def remind(change: Change, signup: SignUp, owing: Mapping[Person, Progress]) -> None:
    closes = f"Sign-up for {signup.short_name} closes {change.unit.clock.moment(signup.closes_at)}."
    says = {person: f"{closes} You have {progress}." for person, progress in owing.items()}
    occasion = f"{signup.closes_at.timestamp():.0f}"
    _tell(change, signup, REMINDER, says, "Pick the rest", signup.closes_at, occasion)


def tell_of_canceling(change: Change, signup: SignUp, people: list[Person]) -> None:
    says = f"Sign-up for {signup.short_name} was canceled, and so were your picks."
    _tell(change, signup, CANCELED, dict.fromkeys(people, says), "", signup.hours.ends_at)


def _tell(
    change: Change,
    signup: SignUp,
    kind: str,
    says: Mapping[Person, str],
    to_do: str,
    until: datetime,
    occasion: str = "",
) -> None:
    """Queue a routine text for each person, unless they have had it for this occasion."""
    unit, devices, path = change.unit, devices_of(says), reverse("signup")
    link = to_do and f" {to_do}: {settings.PUBLIC_URL}{path}"
    texts = [
        text
        for person, words in says.items()
        for text in to_each_address(
            compose(
                unit=unit,
                phone=person.phone or "",
                occasion=f"{signup.topic}/{occasion}",
                kind=kind,
                says=words + link,
                importance=Importance.ROUTINE,
                expires_at=until,
                topic=signup.topic,
            ),
            person,
            devices.get(person.pk, []),
            unit=unit,
            now=change.now,
            pushed_as=words,
            path=path,
        )
    ]
    queue_texts(texts, cause=f"{kind.capitalize()} for {signup}.", now=change.now)
