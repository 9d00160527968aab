"""A session names its authentication backend by path, and the first release's has moved."""

from typing import Any

from django.conf import settings
from django.contrib.auth import BACKEND_SESSION_KEY
from django.core.signing import JSONSerializer

RELEASED_BACKEND = "shiftswap.staff.signin.backend.Backend"


class Serializer(JSONSerializer):
    def loads(self, data: bytes) -> Any:
        session = super().loads(data)
        if session.get(BACKEND_SESSION_KEY) == RELEASED_BACKEND:
            session[BACKEND_SESSION_KEY] = settings.AUTHENTICATION_BACKENDS[0]
        return session
