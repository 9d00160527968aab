"""Release c0081a3 stored two kinds of data by their wording. These are values that it wrote."""

from importlib import import_module

from django.apps import apps

from claims.roster.models import Answer, Shift
from claims.swaps.models import Claim
from claims.swaps.postings import post_shift

migration = import_module("claims.swaps.migrations.0014_wording")


def test_a_remembered_answer_about_time_off_is_not_asked_again(floor):
    sheet = "Name,2027-03-03,2027-03-04\nMaria Lopez,7p-7:30a,\nDenise Carter,{},"
    floor.publish(sheet.format(""))
    floor.claim(floor.denise, post_shift(by=floor.maria, shift=Shift.objects.get()))
    Answer.objects.create(unit=floor.unit, question="conflict:24a037d5558af41d", text="floor")

    migration.store_answers_by_shift(apps, None)

    assert floor.publish(sheet.format("PTO")).changes_nothing


def test_a_request_that_was_texted_in_the_old_words_can_be_approved_by_text(floor):
    floor.rules(review_all=True)
    claim = floor.claim(floor.denise, floor.post(floor.maria))
    floor.work()
    Claim.objects.update(flagged_for=["This unit approves every swap."])

    migration.reword_warnings(apps, None)

    floor.reply(floor.grace, f"APPROVE {claim.request_number}")
    assert floor.holder(claim.posting) == floor.denise
