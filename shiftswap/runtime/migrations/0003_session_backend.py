"""A session names its authentication backend by path, and the path in 9969eb2 no longer exists."""

import base64
import json
import logging
import zlib
from typing import Any

from django.apps.registry import Apps
from django.core import signing
from django.db import migrations
from django.db.models.functions import Now

log = logging.getLogger(__name__)

SALT = "django.contrib.sessions.SessionStore"
BACKEND_KEY = "_auth_user_backend"
OLD_BACKEND = "shiftswap.staff.signin.backend.Backend"
NEW_BACKEND = "shiftswap.web.signin.backend.Backend"


def rename_backend(apps: Apps, schema_editor: object) -> None:
    """Sign each old session again with the new path, if the secret key in use signed it before.

    A session that another key signed is left as it is. Changing the key is a documented way to
    sign everyone out, so such a session must neither come back nor stop the upgrade.
    """
    sessions = apps.get_model("sessions", "Session").objects.filter(expire_date__gt=Now())
    signed_with_another_key = 0
    for session_key, signed in sessions.values_list("pk", "session_data").iterator():
        if read_without_verifying(signed).get(BACKEND_KEY) != OLD_BACKEND:
            continue
        try:
            contents = signing.loads(signed, salt=SALT) | {BACKEND_KEY: NEW_BACKEND}
        except signing.BadSignature:
            signed_with_another_key += 1
            continue
        converted = signing.dumps(contents, salt=SALT, compress=True)
        sessions.filter(pk=session_key).update(session_data=converted)
    if signed_with_another_key:
        log.warning(
            "Sessions that were signed with a different secret key were not upgraded (%d). "
            "Those people must sign in again.",
            signed_with_another_key,
        )


def read_without_verifying(signed: str) -> dict[str, Any]:
    """Return a session's contents whichever key signed it, or nothing if it is damaged."""
    payload = signed.partition(":")[0]
    try:
        data = base64.urlsafe_b64decode(payload.removeprefix(".") + "==")
        return dict(json.loads(zlib.decompress(data) if payload.startswith(".") else data))
    except (TypeError, ValueError, zlib.error):
        return {}


class Migration(migrations.Migration):
    dependencies = [
        ("runtime", "0002_backups_and_timeline"),
        ("sessions", "0001_initial"),
    ]

    operations = [migrations.RunPython(rename_backend, migrations.RunPython.noop)]
