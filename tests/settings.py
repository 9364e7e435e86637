"""The product's settings, cut off from any real data that the environment points at."""

import atexit
import os
import shutil
import tempfile

from tests.support import services

for name in [name for name in os.environ if name.startswith("IDEAGENE_")] + ["DATABASE_URL", "REDIS_URL", "EMAIL_URL"]:
    os.environ.pop(name, None)
os.environ["IDEAGENE_DATA_DIR"] = tempfile.mkdtemp(prefix="ideagene-tests-")
atexit.register(shutil.rmtree, os.environ["IDEAGENE_DATA_DIR"], ignore_errors=True)
# No test may call a real service. `tests.support.literature` switches look-ups on, with local addresses.
os.environ["IDEAGENE_LOOKUPS"] = "off"
if services.IS_SERVER_SETUP:
    os.environ["DATABASE_URL"] = os.environ["TEST_POSTGRES_URL"]

from ideagene.settings import *  # noqa: E402, F403
from ideagene.settings import DATA_DIR, DATABASES  # noqa: E402

# A file, not memory, so that threads meet the same locking as in use.
DATABASES["default"]["TEST"] = {
    "NAME": f"test_ideagene_{os.getpid()}" if services.IS_SERVER_SETUP else str(DATA_DIR / "test.sqlite3")
}
if not services.IS_SERVER_SETUP:
    # A test sends more different statements than the 128 that Python keeps compiled, and the next sends most again.
    DATABASES["default"]["OPTIONS"]["cached_statements"] = 4000
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
# Ids repeat from test to test, and the counts would add up.
COSTLY_CALLS_A_MINUTE = 10**9
