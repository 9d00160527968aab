"""This module stores the users that the directory sends. It never creates a person for them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models.functions import Now

from claims.hospital.identity import DIRECTORY, follow_the_directory, match_waiting_accounts
from claims.hospital.models import Account
from claims.hospital.tokens import Caller
from claims.staff.access.lockouts import lock_out_for_now
from claims.staff.audit import old_and_new
from claims.staff.changes import matching
from claims.staff.models import Person
from claims.staff.refusals import Code, Refusal


def save_account(account: Account) -> None:
    with matching():
        if Account.objects.filter(user_name=account.user_name).exclude(pk=account.pk).exists():
            raise Refusal(Code.IN_USE, "Another user has that userName.")
        account.changed_at = Now()
        account.save()
        account.refresh_from_db()
        follow_the_directory(account)


def delete_account(account: Account) -> None:
    with matching():
        person = account.person
        account.delete()
        if person:
            lock_out_for_now(by=DIRECTORY, person=person)
            match_waiting_accounts(person)  # The person may have been given a new account.


@contextmanager
def recording(caller: Caller, account: Account) -> Iterator[None]:
    """Record in the audit trail what the block does to an account, and to its person's access."""
    with matching():
        stored = Account.objects.filter(pk=account.pk).select_related("person")
        before = stored.first()
        yield
        after = stored.first()
        described = after or before
        assert described
        verb = "deleted" if not after else "changed" if before else "added"
        person = f" ({described.person.name})" if described.person else ""
        did = f"{verb} the directory user {described.user_name}{person}."
        values = old_and_new(_audited_values(before), _audited_values(after))
        if before and after and (names := _other_changes(before, after)):
            did += f" It changed {', '.join(names)}."
        caller.record(did + _effect_on_access(before, described), values=values)


def _audited_values(account: Account | None) -> dict[str, object]:
    columns = ["user_name", "external_id", "employee_number"]
    ids = {name: getattr(account, name, "") for name in columns}
    return ids | {"active": account.is_active if account else None}


def _other_changes(before: Account, after: Account) -> list[str]:
    """Name the other attributes that differ, without values, since the trail is never erased."""
    old, new = before.details, after.details
    names = {*old, *new} - {"schemas", "userName", "externalId", "active"}
    changed = sorted(name for name in names if old.get(name) != new.get(name))
    return ["enterprise attributes" if name.startswith("urn:") else name for name in changed]


def _effect_on_access(before: Account | None, account: Account) -> str:
    if not account.person_id:
        return ""
    was_locked_out = bool(before and before.person and before.person.locked_out_at)
    is_locked_out = bool(Person.objects.get(pk=account.person_id).locked_out_at)
    if was_locked_out == is_locked_out:
        return ""
    return " They are locked out for offboarding." if is_locked_out else " They are let back in."
