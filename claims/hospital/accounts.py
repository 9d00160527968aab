"""This module stores the users that the directory sends. It never creates a person for them."""

from django.db.models.functions import Now

from claims.hospital.identity import DIRECTORY, follow_the_directory, match_waiting_accounts
from claims.hospital.models import Account
from claims.staff.access.lockouts import lock_out_for_now
from claims.staff.changes import matching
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
