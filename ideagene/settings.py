"""Django's settings. What an operator can change is declared in `variables.py`."""

from datetime import timedelta
from pathlib import Path

from django.utils.functional import lazy

from ideagene import __version__, environment

DEMO = environment.is_demo()
DATA_DIR = environment.data_dir()
REDIS_URL = environment.redis_url()
PUBLIC_ADDRESS = environment.public_address()
MAIL_SERVER = environment.mail_server()
SIGN_IN_PROVIDERS = environment.sign_in_providers()

# Lazy, so that `--help` creates no folder.
SECRET_KEY = lazy(environment.secret_key, str)(DATA_DIR)
DEBUG = False
DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

PRODUCT_APPS = ["ideagene", "genomes", "annotation", "arena", "exam", "ideation"]
INSTALLED_APPS = [
    *PRODUCT_APPS,
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "allauth.account",
    "allauth.socialaccount",
    "axes",
    "django_htmx",
    "template_partials",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "ideagene.web.middleware.CompressStaticText",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "ideagene.web.middleware.PageHeaders",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "ideagene.web.middleware.ReadersLanguage",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "ideagene.web.middleware.SignInRequired",
    "ideagene.web.middleware.ShowRefusals",
    "ideagene.web.middleware.WaitingForReports",
    "allauth.account.middleware.AccountMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "ideagene.urls"

# A wheel carries templates/, static/ and the manual's sources inside this package; a checkout has them beside it.
_PACKAGE = Path(__file__).resolve().parent
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent
MANUAL_CONFIG = _ASSETS / "mkdocs.yml"
MANUAL_CACHE = DATA_DIR / "cache" / "manual"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n", "django.templatetags.static", "ideagene.templatetags.ui"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "ideagene.web.context_processors.site",
            ],
        },
    }
]

_PREFIX = PUBLIC_ADDRESS.prefix if PUBLIC_ADDRESS else ""
FORCE_SCRIPT_NAME = _PREFIX or None
STATIC_URL = f"{_PREFIX}/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_STATIC_PREFIX = "/static/"

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *([PUBLIC_ADDRESS.host] if PUBLIC_ADDRESS else [])]
CSRF_TRUSTED_ORIGINS = [PUBLIC_ADDRESS.origin] if PUBLIC_ADDRESS else []
CSRF_FAILURE_VIEW = "ideagene.views.site.csrf_failure"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = bool(PUBLIC_ADDRESS and PUBLIC_ADDRESS.is_secure)
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = LANGUAGE_COOKIE_PATH = _PREFIX or "/"
# Cookies ignore ports, so the demo would otherwise sign people out of a real site on the same machine.
SESSION_COOKIE_NAME = "ideagene_demo_session" if DEMO else "ideagene_session"
CSRF_COOKIE_NAME = "ideagene_demo_csrf" if DEMO else "ideagene_csrf"
# The application takes its scheme from IDEAGENE_URL, so the redirect to HTTPS is in effect the proxy's to make.
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE
SECURE_HSTS_SECONDS = 30 * 86_400 if SESSION_COOKIE_SECURE else 0
# The style of a message by its level: information, success, warning and error.
MESSAGE_TAGS = {20: "", 25: "good", 30: "warn", 40: "bad"}
COSTLY_CALLS_A_MINUTE = 60
# The rate limit keeps an entry for each person and route, and would forget callers at Django's default of 300.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 50_000}}}
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000
DATA_UPLOAD_MAX_NUMBER_FILES = 500

AUTH_USER_MODEL = "ideagene.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"

# allauth has no business with people's addresses. One of its migrations would rewrite them.
ACCOUNT_USER_MODEL_EMAIL_FIELD = None
SOCIALACCOUNT_ADAPTER = "ideagene.accounts.adapter.SocialAccountAdapter"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 5

# Locked by name: a lab shares one address, and behind a proxy so does everyone.
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_USERNAME_CALLABLE = "ideagene.web.middleware.attempted_name"
AXES_LOCKOUT_TEMPLATE = "ideagene/accounts/locked.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

SILENCED_SYSTEM_CHECKS = [
    "axes.W006",  # See AXES_LOCKOUT_PARAMETERS.
    # A lab's other hosts are not this site's to force onto HTTPS, so HSTS leaves out subdomains and preloading.
    "security.W005",
    "security.W021",
]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["ideagene.api.base.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["ideagene.api.base.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "ideagene.api.base.Negotiation",
    "DEFAULT_SCHEMA_CLASS": "ideagene.api.schema.AutoSchema",
    "EXCEPTION_HANDLER": "ideagene.api.errors.handle_exception",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "IdeaGene API",
    "VERSION": __version__,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_AUTHENTICATION": [],
    "COMPONENT_SPLIT_REQUEST": True,
    # Choices stay in their fields. As components they would be named after the field, and `status` has many meanings.
    "POSTPROCESSING_HOOKS": ["drf_spectacular.hooks.postprocess_schema_enum_id_removal"],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "SERVERS": [{"url": _PREFIX or "/"}],
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None},
}

USE_I18N = True
LANGUAGE_CODE = "en"
# Each is named in itself, as in `Language` of models/accounts.py.
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [_PACKAGE / "locale"]
LANGUAGE_COOKIE_NAME = "ideagene_language"
LANGUAGE_COOKIE_AGE = 365 * 86_400
LANGUAGE_COOKIE_SAMESITE = "Lax"
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
        "waitress.queue": {"level": "ERROR"},
    },
}
