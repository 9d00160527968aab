"""Matching a hospital account takes its locks in the same order as every other change."""

from functools import partial

import pytest

from claims.hospital.accounts import save_account
from claims.hospital.identity import Identity, link_account, owner_of, unlink_account
from claims.hospital.models import Account
from claims.staff.changes import OPERATOR
from claims.staff.models import Person
from claims.staff.refusals import Code
from claims.swaps.people.merging import merge_people
from tests.support.hospital import give_id
from tests.support.together import interleaved

pytestmark = pytest.mark.usefixtures("committed_floor")

UNIT_LOCK = "UPDATE staff_unit"
IDENTITY = Identity("https://login.mercy.test", "subject-1")


def inactive_account(user_name, **ids):
    return Account(user_name=user_name, is_active=False, details={}, **ids)


def is_locked_out(person):
    return Person.objects.get(pk=person.pk).locked_out_at is not None


def test_a_deactivation_during_a_merge_locks_out_the_record_that_is_kept(floor):
    second = floor.hire("Maria Lopez")
    give_id(second, "maria")

    results = interleaved(
        partial(merge_people, by=floor.pat, kept=floor.maria, absorbed=second),
        partial(save_account, inactive_account("maria")),
        after=UNIT_LOCK,
    )

    assert results == [None, None]
    assert Account.objects.get().person == floor.maria
    assert is_locked_out(floor.maria)


def test_a_hospital_id_is_refused_for_a_record_that_is_being_merged_away(floor):
    second = floor.hire("Maria Lopez")
    save_account(inactive_account("maria"))

    merged, refusal = interleaved(
        partial(merge_people, by=floor.pat, kept=floor.maria, absorbed=second),
        partial(give_id, second, "maria"),
        after=UNIT_LOCK,
    )

    assert (merged, refusal.code) == (None, Code.CHANGED)
    assert not Person.objects.filter(hospital_id="maria").exists()


def setting_a_hospital_id(person):
    save_account(inactive_account("maria"))
    return partial(give_id, person, "maria")


def signing_in_for_the_first_time(person):
    give_id(person, "e100")
    save_account(inactive_account("maria", external_id=IDENTITY.subject))
    return partial(owner_of, Identity(IDENTITY.issuer, IDENTITY.subject, "e100"))


def linking_an_account(person):
    inactive_account("maria", external_id=IDENTITY.subject).save()
    return partial(link_account, by=person, identity=IDENTITY)


def removing_a_link(person):
    """Two accounts name the person, so neither is matched until the link is removed."""
    give_id(person, "maria")
    link_account(by=person, identity=IDENTITY)
    inactive_account("maria").save()
    inactive_account("other", external_id=IDENTITY.subject).save()
    return partial(unlink_account, by=OPERATOR, person=person)


@pytest.mark.parametrize(
    "prepare",
    [setting_a_hospital_id, signing_in_for_the_first_time, linking_an_account, removing_a_link],
)
def test_a_match_that_locks_out_the_giver_waits_for_a_claim(floor, prepare):
    posting = floor.post(floor.maria)

    interleaved(partial(floor.claim, floor.denise, posting), prepare(floor.maria), after=UNIT_LOCK)

    assert floor.holder(posting) == floor.denise
    assert is_locked_out(floor.maria)
