"""A floor with one of everything on it, and a real address for every route."""

import re
from datetime import date, timedelta
from uuid import uuid4

from django.db import connection
from django.db.models.functions import Now
from django.urls import URLResolver, get_resolver

from claims.floating.low_census import send_home
from claims.hospital.models import Token, Webhook
from claims.hospital.tokens import make_token
from claims.hospital.webhooks import add_webhook
from claims.messages.actions import send_message
from claims.messages.drafts import Draft
from claims.records.placement import Part
from claims.roster.holidays import set_holidays
from claims.roster.unit_rules import add_need
from claims.rules.commitments import Minimum
from claims.rules.needs import Need
from claims.sheets.files.workbook import read_text
from claims.signup.groups import regroup
from claims.signup.periods import close_signup, open_signup
from claims.signup.picking import pick
from claims.signup.proposals import place_the_rest
from claims.staff.access.links import issue_link
from claims.staff.changes import OPERATOR
from claims.swaps.absences.call_offs import call_off
from claims.swaps.absences.running_late import report_late
from claims.swaps.trades.actions import propose_trade
from claims.time_off.actions import ask_for_days_off, set_days_off_requests
from notifications.models import Message
from shiftswap.web.shift_fields import span_value
from tests.support.floor import DAY, FRI, MON, NIGHT, SAT, SUN, THU, TUE, WED, times
from tests.support.twilio import refuse


def routes(resolver=None, prefix="/"):
    """Each route's pattern, with its view."""
    for route in (resolver or get_resolver()).url_patterns:
        if isinstance(route, URLResolver):
            yield from routes(route, f"{prefix}{route.pattern}")
        else:
            yield f"{prefix}{route.pattern}", route.callback


def short(pattern):
    return re.sub(r"<.*?>", "*", pattern).replace("^", "")


def addresses(floor):
    """By short pattern. Maria's shift is posted, and Denise offers Maria a trade."""
    floor.qualify(floor.maria, "ACLS")
    add_need(by=floor.pat, unit=floor.unit, need=Need(2, *times(DAY), role="RN"))
    floor.shift(floor.grace, MON)
    floor.fill(call_log=True, incentives=True, low_census=True)
    vacancy = floor.vacancy(TUE, NIGHT)
    floor.shift(floor.linh, MON)
    away = send_home(by=floor.grace, shift=floor.shift(floor.keisha, MON, role="CNA"), on_call=True)
    posting = floor.post(floor.maria, WED, note="School play.")
    marias, theirs = floor.shift(floor.maria, SUN), floor.shift(floor.denise, SAT)
    trade = propose_trade(by=floor.denise, mine=theirs, theirs=marias, asked=floor.maria)
    floor.work()
    floor.twilio.will(refuse(21614))
    floor.claim(floor.denise, floor.post(floor.linh, FRI))
    floor.work()
    floor.rules(review_all=True)
    waiting = floor.claim(floor.linh, floor.post(floor.denise, THU, NIGHT))
    floor.rules(review_all=False)
    set_days_off_requests(by=floor.pat, unit=floor.unit, is_on=True, closes=None)
    days_off = ask_for_days_off(by=floor.maria, unit=floor.unit, first=SAT, last=SUN, note="Away.")
    floor.wish(floor.maria, WED, "extra", "nights")
    floor.wish(floor.maria, THU, "cannot")
    sheets = read_text(f"Name,{','.join(f'2027-03-1{n}' for n in range(5))}\nMaria Lopez,7a-7p")
    upload = floor.unit.uploads.create(
        name="March.csv", sheets=[sheet.stored() for sheet in sheets]
    )
    lost = "4 West: Confirmed. You work Sat Mar 6 7a-7p (RN)."
    floor.unit.forgotten_texts.create(sid="SM1", person=floor.linh, sent_at=Now(), body=lost)
    make_token(by=OPERATOR, name="Payroll")
    add_webhook(by=OPERATOR, url="http://127.0.0.1:1/never-called")
    request = call_off(by=floor.maria, shift=floor.shift(floor.maria, date(2027, 3, 10)))
    report_late(by=floor.grace, shift=floor.grace.shifts.get(), minutes=20)
    floor.reply(floor.linh, "Llego a las diez")
    message = send_message(by=floor.grace, draft=Draft(body="Snow tomorrow.", units=[floor.unit]))
    closed, still_open = sign_ups(floor)
    values = {
        "signup_id": still_open.pk,
        "text_id": floor.unit.unread_texts.get().pk,
        "staff_message_id": message.message.pk,
        "token_id": Token.objects.get().pk,
        "webhook_id": Webhook.objects.get().pk,
        "person_id": floor.maria.pk,
        "unit_id": floor.unit.pk,
        "shift_id": posting.shift_id,
        "number": posting.number,
        "trade_id": trade.pk,
        "message_id": Message.objects.get(status="failed").pk,
        "member_id": floor.member(floor.maria).pk,
        "role_id": floor.member(floor.maria).role_id,
        "upload_id": upload.pk,
        "days_off_id": days_off.pk,
        "away_id": away.pk,
        "event_id": away.event_id,
        "iso_date": WED,
        "attempt_id": uuid4(),
        "token": issue_link(by=floor.pat, member=floor.member(floor.keisha)).split("/")[-2],
    }

    def address(pattern):
        own = {"number": waiting.request_number} if "/requests/" in pattern else {}
        own |= {"number": request.number} if "/call-offs/" in pattern else {}
        own |= {"token": floor.maria.feed_token} if "/feed/" in pattern else {}
        own |= {"number": vacancy.number} if re.search("/(record|incentive)", pattern) else {}
        own |= {"iso_date": still_open.first} if pattern.startswith("/signup/") else {}
        own |= {"signup_id": closed.pk} if re.search("/(proposals|publish)/", pattern) else {}
        query = f"?role=RN&part={span_value(vacancy)}" if pattern.endswith("/floats/") else ""
        return re.sub(r"<\w+:(\w+)>", lambda name: str((values | own)[name[1]]), pattern) + query

    found = {short(pattern): address(pattern) for pattern, _ in routes()}
    return found | {"/api/": "/api/v1/units", "/scim/": "/scim/v2/Users"}


def sign_ups(floor):
    """Return a period that has proposals, and a later one that is open. Maria picked in both."""
    set_holidays(by=floor.pat, unit=floor.unit, names=["Easter"])
    floor.unit.memberships.filter(person=floor.maria).update(fte=0.6)
    signups = []
    for first in date(2027, 3, 21), date(2027, 3, 28):
        options = {"last": first + timedelta(days=6), "groups": 2, "minimums": {Minimum.WEEKEND: 1}}
        signups.append(signup := open_signup(by=floor.pat, unit=floor.unit, first=first, **options))
        regroup(by=floor.pat, signup=signup, groups={floor.maria.pk: signup.first_group})
        pick(by=floor.maria, signup=signup, day=first, part=Part.DAY)
    close_signup(by=floor.pat, signup=signups[0])
    place_the_rest(by=floor.pat, signup=signups[0])
    return signups


def everything_stored():
    """Every row, but for sessions, the audit trail and the counts behind the limits."""
    traces = {"django_session", "cache", "staff_auditentry"}
    tables = set(connection.introspection.table_names()) - traces
    rows = dict.fromkeys(tables, "stored") | {"hospital_token": "(digest, revoked_at)"}
    queries = (f"SELECT '{table}', {rows[table]}::text FROM {table} stored" for table in tables)
    with connection.cursor() as cursor:
        cursor.execute(" UNION ALL ".join(queries))
        return set(cursor.fetchall())
