"""Whom a hospital account belongs to.

Only two things say so: an id that an administrator or the directory has set, and a link that she
made while signed in. Any scheduler can type a name, a phone or an employee id, so those never do.

A new match can lock someone out, which needs their units. So a person's ids are written only inside
`changing_person`, which locks the units before the person.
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


@dataclass(frozen=True)
class Identity:
    """What the provider says of someone who has just signed in."""

    issuer: str
    subject: str
    hospital_id: str = ""

    @property
    def ids(self) -> set[str]:
        return {self.subject.lower(), self.hospital_id.lower()} - {""}


def owner_of(identity: Identity) -> Person:
    """Her first sign-in links her, and from then on no other account is hers."""
    with matching():
        found = list(_claimed_by(identity))
        if len(found) > 1:
            raise Refusal(Code.IN_USE, "That hospital account matches more than one person here.")
        if not found:
            raise Refusal(Code.NOT_FOUND, "That hospital account is not linked to anyone here.")
        [person] = found
        if not person.is_active:
            raise Refusal(Code.NOT_ON_STAFF, "That account's access to ShiftSwap has ended.")
        _link(person, identity)
    if not Person.objects.get(pk=person.pk).is_active:  # the link found her in the directory
        raise Refusal(Code.NOT_ON_STAFF, "That account's access to ShiftSwap has ended.")
    return person


def link_account(*, by: Person, identity: Identity) -> None:
    with matching():
        if _claimed_by(identity).exclude(pk=by.pk).exists():
            raise Refusal(Code.IN_USE, "That hospital account belongs to someone else here.")
        me = Person.objects.get(pk=by.pk)
        if me.hospital_id and identity.hospital_id and not _claimed_by(identity).exists():
            raise Refusal(Code.IN_USE, "That account has another hospital id than yours.")
        _link(me, identity)


def unlink_account(*, by: Actor, person: Person) -> None:
    """Whoever had the account may have been someone else, so her sessions end too."""
    with matching():
        require_admin(by)
        if person == by:
            raise Refusal(Code.OWN_CHANGE, "Another administrator must remove your own link.")
        with changing_person(person, by=by) as (person, _):
            if not person.sign_on_subject:
                raise AlreadyDone(f"{person.name} has no link.")
            Person.objects.filter(pk=person.pk).update(sign_on_issuer="", sign_on_subject="")
            end_sessions(person)
            audit(Topic.ACCESS, f"{by.name} removed {person.name}'s link to an account.", by=by)
            _match_afresh(person)


def set_hospital_id(*, by: Actor, person: Person, hospital_id: str) -> None:
    """An empty one takes hers away."""
    if hospital_id := hospital_id.strip():
        hospital_id = read_name(hospital_id, what="hospital id", longest=ID_LENGTH).lower()
    with matching(), changing_person(person, by=by) as (person, _):
        require_admin(by)
        old = person.hospital_id
        if old == hospital_id:
            raise AlreadyDone("Nothing was different.")
        if hospital_id and (other := Person.objects.filter(hospital_id=hospital_id).first()):
            raise Refusal(Code.IN_USE, f"That hospital id is already {other.name}'s.")
        Person.objects.filter(pk=person.pk).update(hospital_id=hospital_id)
        values = old_and_new({"hospital_id": old}, {"hospital_id": hospital_id})
        audit(Topic.ACCESS, f"{by.name} set {person.name}'s hospital id.", by=by, values=values)
        _match_afresh(person)
        if person == by and not Person.objects.get(pk=person.pk).is_active:
            raise Refusal(Code.OWN_CHANGE, "The directory has that id as inactive.")


def follow_the_directory(account: Account) -> None:
    """A match stays, since a directory may rename a user in the step that deactivates her."""
    if not account.person and (person := _only_match_for(account)):
        account.person = person
        account.save(update_fields=["person"])
        audit(Topic.ACCESS, f"The directory's {account.user_name} was matched to {person.name}.")
    if account.person:
        (let_back_in if account.is_active else lock_out_for_now)(
            by=DIRECTORY, person=account.person
        )


def match_waiting_accounts(person: Person) -> None:
    for account in _naming(person).filter(person=None):
        follow_the_directory(account)


def _link(person: Person, identity: Identity) -> None:
    if person.sign_on_issuer == identity.issuer:
        if person.sign_on_subject != identity.subject:
            says = "Another hospital account is linked already. An administrator can remove it."
            raise Refusal(Code.IN_USE, says)
        return
    with changing_person(person, by=person):
        person.sign_on_issuer, person.sign_on_subject = identity.issuer, identity.subject
        person.save(update_fields=["sign_on_issuer", "sign_on_subject"])
        says = f"{person.name} was linked to the account {identity.subject}."
        audit(Topic.ACCESS, says, by=person)
        match_waiting_accounts(person)


def _claimed_by(identity: Identity) -> QuerySet[Person]:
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
    return None if _naming(people[0]).exclude(pk=account.pk).exists() else people[0]


def _match_afresh(person: Person) -> None:
    """An administrator has corrected who she is."""
    person = Person.objects.get(pk=person.pk)
    Account.objects.filter(person=person).exclude(pk__in=_naming(person)).update(person=None)
    match_waiting_accounts(person)


def _naming(person: Person) -> QuerySet[Account]:
    by_link = Account.objects.exclude(external_id="").filter(
        external_id=person.sign_on_subject.lower()
    )
    return _accounts_with({person.hospital_id} - {""}) | by_link


def _accounts_with(ids: set[str]) -> QuerySet[Account]:
    return Account.objects.filter(
        Q(user_name__in=ids) | Q(external_id__in=ids) | Q(employee_number__in=ids)
    )
