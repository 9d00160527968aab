"""Every setting that varies comes from an environment variable, listed in docs/reference.md."""

from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from notifications.secure_urls import is_secure
from shiftswap.runtime import data_folder, postgres, timelines

env = environ.Env()

_package = Path(__file__).resolve().parent
# A wheel carries the templates and static files inside the package.
_assets = _package if (_package / "templates").is_dir() else _package.parent

DATA_DIR = data_folder.prepare(env.str("SHIFTSWAP_DATA_DIR", ""))
SECRET_KEY = env.str("SHIFTSWAP_SECRET_KEY", "") or data_folder.secret_key(DATA_DIR)
DEMO = False
_backups = env.str("SHIFTSWAP_BACKUP_DIR", "") or str(DATA_DIR / "backups")
BACKUP_DIR = None if _backups.lower() == "off" else Path(_backups).expanduser().resolve()

# Public address

PUBLIC_URL = env.str("SHIFTSWAP_PUBLIC_URL", "").rstrip("/") or data_folder.last_address(DATA_DIR)
_public = urlsplit(PUBLIC_URL)
if _public.scheme not in {"http", "https"} or not _public.hostname or _public.path:
    raise ImproperlyConfigured(
        f"SHIFTSWAP_PUBLIC_URL is {PUBLIC_URL!r}. It must look like https://shifts.example.org"
    )
ALLOWED_HOSTS = [_public.hostname, "127.0.0.1", "localhost", "[::1]"]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]

if _public.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^readyz$", r"^sms/"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
    ALLAUTH_TRUSTED_PROXY_COUNT = 1

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

# The database

_url = env.str("DATABASE_URL", "")
if _url and urlsplit(_url).scheme not in {"postgres", "postgresql"}:
    raise ImproperlyConfigured("DATABASE_URL must start with postgres://")
PRIVATE_DATABASE = not _url
_database = env.db_url_config(_url) if _url else postgres.connection_settings(DATA_DIR)
_database["ENGINE"] = "django.db.backends.postgresql"
_database["CONN_HEALTH_CHECKS"] = True
_database["OPTIONS"] = {
    "connect_timeout": 5,
    "target_session_attrs": "read-write",  # keeps a standby out of the pool after a failover
    # These drop a connection within a minute if the server has vanished.
    "keepalives_idle": 30,
    "tcp_user_timeout": 30_000,
    # A short reconnect_timeout stops the pool from backing off for minutes after an outage.
    "pool": {
        "min_size": 1,
        "max_size": 8,
        "timeout": 10,
        "reconnect_timeout": 2,
        "connection_class": timelines.FailoverAwareConnection,
    },
    **_database.get("OPTIONS", {}),
}
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
CACHES = {
    # Sign-in limits must be shared by every process.
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "cache",
        "OPTIONS": {"MAX_ENTRIES": 20_000},
    },
    # Each process caches tab counts, House's unit summaries and losers' cards for a minute. That
    # comes to a few entries for each person online.
    "local": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "TIMEOUT": 60,
        "OPTIONS": {"MAX_ENTRIES": 5_000},
    },
}

# Texts

TWILIO_ACCOUNT_SID = env.str("TWILIO_ACCOUNT_SID", "")
TWILIO_AUTH_TOKEN = env.str("TWILIO_AUTH_TOKEN", "")
TWILIO_FROM_NUMBER = env.str("TWILIO_FROM_NUMBER", "")
TWILIO_MESSAGING_SERVICE_SID = env.str("TWILIO_MESSAGING_SERVICE_SID", "")
TWILIO_API_BASE_URL = env.str("TWILIO_API_BASE_URL", "").rstrip("/")
TWILIO_TIMEOUT_SECONDS = 30.0  # Twilio itself gives up after about 26 seconds
_twilio = {
    "TWILIO_ACCOUNT_SID": TWILIO_ACCOUNT_SID,
    "TWILIO_AUTH_TOKEN": TWILIO_AUTH_TOKEN,
    "TWILIO_FROM_NUMBER or TWILIO_MESSAGING_SERVICE_SID": (
        TWILIO_FROM_NUMBER or TWILIO_MESSAGING_SERVICE_SID
    ),
}
if any(_twilio.values()) and (_missing := [name for name, value in _twilio.items() if not value]):
    raise ImproperlyConfigured(f"Twilio is half set up. Also set {' and '.join(_missing)}.")
SENDERS = {
    "sms": "notifications.channels.sms.twilio.TwilioSender"
    if TWILIO_ACCOUNT_SID
    else "notifications.channels.sms.console.ConsoleSender",
    "push": "notifications.channels.push.sender.PushSender",
    "webhook": "notifications.channels.webhook.sender.WebhookSender",
}
SMS_PER_SECOND = float(env.str("SHIFTSWAP_SMS_PER_SECOND", "") or 1)
if not SMS_PER_SECOND >= 0.01:
    raise ImproperlyConfigured("SHIFTSWAP_SMS_PER_SECOND must be a number, of 0.01 or more.")
PUSH_HOSTS = env.str("SHIFTSWAP_PUSH_HOSTS", "").replace(",", " ").split() or [
    "fcm.googleapis.com",
    "android.googleapis.com",
    "jmt17.google.com",
    "updates.push.services.mozilla.com",
    "*.push.apple.com",
    "*.notify.windows.com",
]
HEARTBEAT_URL = env.str("SHIFTSWAP_HEARTBEAT_URL", "")
# The SMS terms show these two, as Twilio's registration requires.
ORGANIZATION = env.str("SHIFTSWAP_ORGANIZATION", "")
SUPPORT_CONTACT = env.str("SHIFTSWAP_SUPPORT_CONTACT", "")

# This function handles replies. It is named here so that a worker can pass it lost replies too.
SMS_REPLY_HANDLER = "shiftswap.sms.replies.answer_reply"
# The outbox asks this function whether a routine text that has waited should still be sent.
LAST_LOOK = "claims.texting.last_look.objection_to"

# Signing in

AUTH_USER_MODEL = "staff.Person"
AUTHENTICATION_BACKENDS = ["shiftswap.web.signin.backend.Backend"]
LOGIN_URL = "account_request_login_code"
LOGIN_REDIRECT_URL = "/"
SESSION_COOKIE_AGE = 365 * 24 * 3600
SESAME_MAX_AGE = timedelta(days=7)
SESAME_ONE_TIME = True
SESAME_SIGNATURE_SIZE = 16
ACCOUNT_ADAPTER = "shiftswap.web.signin.codes.CodeAdapter"
ACCOUNT_FORMS = {"request_login_code": "shiftswap.web.signin.codes.RequestCodeForm"}
ACCOUNT_LOGIN_METHODS = {"phone"}
ACCOUNT_SIGNUP_FIELDS = ["phone*"]
ACCOUNT_USER_MODEL_USERNAME_FIELD = ACCOUNT_USER_MODEL_EMAIL_FIELD = None
ACCOUNT_LOGIN_BY_CODE_ENABLED = True
ACCOUNT_LOGIN_BY_CODE_TIMEOUT = 600
ACCOUNT_PHONE_VERIFICATION_CODE_FORMAT = {"numeric": True, "dashed": False, "length": 6}
# A whole hospital can share one IP address, so the tight limits are per phone.
ACCOUNT_RATE_LIMITS = {"request_login_code": "300/m/ip,3/m/key", "login_codes_in_a_day": "10/d/key"}

OIDC_ISSUER = env.str("SHIFTSWAP_OIDC_ISSUER", "")
OIDC_CLIENT_ID = env.str("SHIFTSWAP_OIDC_CLIENT_ID", "")
OIDC_CLIENT_SECRET = env.str("SHIFTSWAP_OIDC_CLIENT_SECRET", "")
OIDC_ID_CLAIM = env.str("SHIFTSWAP_OIDC_ID_CLAIM", "") or "hospital_id"
_oidc = {
    "SHIFTSWAP_OIDC_ISSUER": OIDC_ISSUER,
    "SHIFTSWAP_OIDC_CLIENT_ID": OIDC_CLIENT_ID,
    "SHIFTSWAP_OIDC_CLIENT_SECRET": OIDC_CLIENT_SECRET,
}
if any(_oidc.values()) and (_missing := [name for name, value in _oidc.items() if not value]):
    raise ImproperlyConfigured(
        f"Single sign-on is half set up. Also set {' and '.join(_missing)}.",
    )
if OIDC_ISSUER and not is_secure(OIDC_ISSUER):
    raise ImproperlyConfigured("SHIFTSWAP_OIDC_ISSUER must start with https://")

API_REQUESTS_PER_MINUTE = 1200  # for each token

# The site

INSTALLED_APPS = [
    "shiftswap",
    "shiftswap.runtime",
    "claims.hospital",
    "claims.texting",
    "claims.signup",
    "claims.messages",
    "claims.time_off",
    "claims.swaps",
    "claims.roster",
    "claims.staff",
    "notifications",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "django_htmx",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.postgres",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.gzip.GZipMiddleware",
    "csp.middleware.CSPMiddleware",
    "shiftswap.web.before_sessions.answer_early",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "shiftswap.web.access.AccessMiddleware",
]
ROOT_URLCONF = "shiftswap.urls"
CSRF_FAILURE_VIEW = "shiftswap.web.errors.stale_form"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.static",
                "shiftswap.web.tags",
                "shiftswap.web.nurse.fragments",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "shiftswap.web.tabs.tabs",
                "shiftswap.web.texting.texting",
            ],
        },
    }
]
FORM_RENDERER = "shiftswap.web.fields.Renderer"
STATIC_URL = "/static/"
STATIC_ROOT = DATA_DIR / "static"
STATICFILES_DIRS = [_assets / "static"]
STORAGES = {"staticfiles": {"BACKEND": "whitenoise.storage.CompressedManifestStaticFilesStorage"}}
TIME_ZONE = "UTC"
USE_I18N = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "shiftswap.runtime.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    # Libraries stay at WARNING: at INFO, Twilio's SDK logs phone numbers.
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        name: {"level": env.str("SHIFTSWAP_LOG_LEVEL", "INFO").upper()}
        for name in ["claims", "notifications", "shiftswap"]
    },
}
