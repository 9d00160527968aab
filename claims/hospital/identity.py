"""This module decides which person a hospital account belongs to.

Only two things count: an id that an administrator or the directory has set, and a link that the
person made while signed in. Any scheduler can type a name, a phone or an employee id, so those
never count.

A new match can lock someone out, which requires the locks on their units. So a person's ids are
written only inside `changing_person`, which locks the units before the person.
"""

from dataclasses import dataclass

from django.db.models import Q, QuerySet

from claims.hospital.models import Account
from claims.staff.access.hospital_wide import require_admin
from claims.staff.access.lockouts import let_back_in, lock_out_for_now
from claims.staff.audit import Topic, audit, old_and_new
from claims.staff.changes import Actor, System, changing_person, matching
from claims.staff.formats.names import read_name
from claims.staff.models import Person
from claims.staff.people import end_sessions
from claims.staff.refusals import AlreadyDone, Code, Refusal

DIRECTORY = System("The directory")
ID_LENGTH = 200
ACCESS_ENDED = "That account's access to ShiftSwap has ended."


@dataclass(frozen=True)
class Identity:
    """An identity is what the sign-on provider says about someone who has just signed in."""

    issuer: str
    subject: str
    hospital_id: str = ""

    @property
    def ids(self) -> set[str]:
        return {self.subject.lower(), self.hospital_id.lower()} - {""}


def owner_of(identity: Identity) -> Person:
    """Return the person whom an identity belongs to.

    A person's first sign-in links the account, and from then on no other account works for them.
    """
    with matching():
        found = list(_people_matching(identity))
        if len(found) > 1:
            raise Refusal(
                Code.IN_USE, "That hospital account matches more than one person in ShiftSwap."
            )
        if not found:
            raise Refusal(
                Code.NOT_FOUND, "That hospital account is not linked to anyone in ShiftSwap."
            )
        [person] = found
        if not person.is_active:
            raise Refusal(Code.NOT_ON_STAFF, ACCESS_ENDED)
        _link(person, identity)
    # Linking may have matched the person to an inactive user in the directory.
    if not Person.objects.get(pk=person.pk).is_active:
        raise Refusal(Code.NOT_ON_STAFF, ACCESS_ENDED)
    return person


def link_account(*, by: Person, identity: Identity) -> None:
    with matching():
        if _people_matching(identity).exclude(pk=by.pk).exists():
            raise Refusal(
                Code.IN_USE, "That hospital account is linked to someone else in ShiftSwap."
            )
        person = Person.objects.get(pk=by.pk)
        if person.hospital_id and identity.hospital_id and not _people_matching(identity).exists():
            raise Refusal(Code.IN_USE, "That account's hospital ID does not match yours.")
        _link(person, identity)


def unlink_account(*, by: Actor, person: Person) -> None:
    """Remove a person's link and end their sessions, since the account may be someone else's."""
    with matching():
        require_admin(by)
        if person == by:
            raise Refusal(Code.OWN_CHANGE, "Another administrator must remove your own link.")
        with changing_person(person, by=by) as (person, _):
            if not person.sign_on_subject:
                raise AlreadyDone(f"{person.name} has no linked account.")
            Person.objects.filter(pk=person.pk).update(sign_on_issuer="", sign_on_subject="")
            end_sessions(person)
            audit(Topic.ACCESS, f"{by.name} removed {person.name}'s link to an account.", by=by)
            _rematch(person)


def set_hospital_id(*, by: Actor, person: Person, hospital_id: str) -> None:
    """Set a person's hospital id, or remove it if `hospital_id` is empty."""
    if hospital_id := hospital_id.strip():
        hospital_id = read_name(hospital_id, what="hospital ID", longest=ID_LENGTH).lower()
    with matching(), changing_person(person, by=by) as (person, _):
        require_admin(by)
        old = person.hospital_id
        if old == hospital_id:
            raise AlreadyDone("Nothing was changed.")
        if hospital_id and (other := Person.objects.filter(hospital_id=hospital_id).first()):
            raise Refusal(Code.IN_USE, f"{other.name} already has that hospital ID.")
        Person.objects.filter(pk=person.pk).update(hospital_id=hospital_id)
        values = old_and_new({"hospital_id": old}, {"hospital_id": hospital_id})
        audit(Topic.ACCESS, f"{by.name} set {person.name}'s hospital ID.", by=by, values=values)
        _rematch(person)
        if person == by and not Person.objects.get(pk=person.pk).is_active:
            raise Refusal(Code.OWN_CHANGE, "That ID is inactive in the hospital directory.")


def follow_the_directory(account: Account) -> None:
    """Match an account to a person, and lock them out or let them back in as the directory says.

    An existing match is kept, since a directory may rename and deactivate a user in the same step.
    """
    if not account.person and (person := _only_match_for(account)):
        account.person = person
        account.save(update_fields=["person"])
        audit(Topic.ACCESS, f"The directory's {account.user_name} was matched to {person.name}.")
    if account.person:
        action = let_back_in if account.is_active else lock_out_for_now
        action(by=DIRECTORY, person=account.person)


def match_waiting_accounts(person: Person) -> None:
    for account in _accounts_matching(person).filter(person=None):
        follow_the_directory(account)


def _link(person: Person, identity: Identity) -> None:
    if person.sign_on_issuer == identity.issuer:
        if person.sign_on_subject != identity.subject:
            says = "A different hospital account is already linked. An administrator can unlink it."
            raise Refusal(Code.IN_USE, says)
        return
    with changing_person(person, by=person):
        person.sign_on_issuer, person.sign_on_subject = identity.issuer, identity.subject
        person.save(update_fields=["sign_on_issuer", "sign_on_subject"])
        says = f"{person.name} was linked to the account {identity.subject}."
        audit(Topic.ACCESS, says, by=person)
        match_waiting_accounts(person)


def _people_matching(identity: Identity) -> QuerySet[Person]:
    return Person.objects.filter(
        Q(sign_on_issuer=identity.issuer, sign_on_subject=identity.subject)
        | Q(hospital_id__in=identity.ids)
        | Q(account__in=_accounts_with(identity.ids))
    )


def _only_match_for(account: Account) -> Person | None:
    by_link = Q(sign_on_subject__iexact=account.external_id) & ~Q(sign_on_subject="")
    people = list(Person.objects.filter(Q(hospital_id__in=account.ids) | by_link))
    if len(people) != 1 or Account.objects.filter(person=people[0]).exists():
        return None
    return None if _accounts_matching(people[0]).exclude(pk=account.pk).exists() else people[0]


def _rematch(person: Person) -> None:
    """Redo the match with the directory after an administrator has corrected a person's ids."""
    person = Person.objects.get(pk=person.pk)
    Account.objects.filter(person=person).exclude(pk__in=_accounts_matching(person)).update(
        person=None
    )
    match_waiting_accounts(person)


def _accounts_matching(person: Person) -> QuerySet[Account]:
    by_link = Account.objects.exclude(external_id="").filter(
        external_id=person.sign_on_subject.lower()
    )
    return _accounts_with({person.hospital_id} - {""}) | by_link


def _accounts_with(ids: set[str]) -> QuerySet[Account]:
    return Account.objects.filter(
        Q(user_name__in=ids) | Q(external_id__in=ids) | Q(employee_number__in=ids)
    )
