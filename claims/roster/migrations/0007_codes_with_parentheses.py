"""Release 9969eb2 stored the answer for the code “Float (ICU)” under “float (icu”."""

from collections.abc import Mapping

from django.apps.registry import Apps
from django.db import migrations


def close_parentheses(apps: Apps, schema_editor: object) -> None:
    """Copy each such answer to the whole code, in what units remember and in unfinished uploads.

    The old answer stays, because a cell may really lack its closing parenthesis.
    """
    answers = apps.get_model("roster", "Answer").objects
    for answer in list(answers.filter(question__startswith="code:", question__contains="(")):
        for question, text in for_whole_codes({answer.question: answer.text}).items():
            answers.get_or_create(
                unit_id=answer.unit_id, question=question, defaults={"text": text}
            )
    uploads = apps.get_model("roster", "Upload").objects
    for upload_id, given in uploads.values_list("pk", "answers"):
        if copies := for_whole_codes(given):
            uploads.filter(pk=upload_id).update(answers=copies | given)


def for_whole_codes(answers: Mapping[str, str]) -> dict[str, str]:
    """Return the answers whose code lost its closing parenthesis, each under the whole code."""
    return {
        f"{question})": text
        for question, text in answers.items()
        if question.startswith("code:")
        and question.count("(") > question.count(")")
        and not question.endswith(")")
    }


class Migration(migrations.Migration):
    dependencies = [("roster", "0006_wishes_and_days_off")]

    operations = [migrations.RunPython(close_parentheses, migrations.RunPython.noop)]
