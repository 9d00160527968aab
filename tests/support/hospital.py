from io import StringIO

from django.core.management import call_command

from claims.hospital.identity import set_hospital_id
from claims.staff.audit import AuditEntry
from claims.staff.changes import OPERATOR


def give_id(person, hospital_id):
    set_hospital_id(by=OPERATOR, person=person, hospital_id=hospital_id)


def who_is_in(browser):
    response = browser.get("/me/")
    return response.wsgi_request.user if response.status_code == 200 else None


def trail(topic):
    return [entry.says for entry in AuditEntry.objects.filter(topic=topic).order_by("pk")]


def output_of(*command):
    out = StringIO()
    call_command(*command, stdout=out)
    return out.getvalue()
