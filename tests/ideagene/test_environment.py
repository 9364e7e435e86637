from pathlib import Path

import pytest

from ideagene import environment
from ideagene.environment import Address
from ideagene.errors import Refusal

READERS = {
    "DATABASE_URL": lambda: environment.database(Path("data")),
    "REDIS_URL": environment.redis_url,
    "IDEAGENE_URL": environment.public_address,
    "IDEAGENE_DATA_DIR": environment.data_dir,
}
FAULTY = {
    "DATABASE_URL": ["mysql://h/db", "db.sqlite3", "postgresql://h", "postgresql://h:x/db", "postgres://u:se/cret@h/d"],
    "REDIS_URL": ["h:6379", "amqp://h", "redis://", "redis://:secret@h:port", "redis://h/zero", "redis://[h"],
    "IDEAGENE_URL": [
        "lab.example",
        "https://",
        "https://lab example",
        "https://lab..example",
        "https://lab.example:99999",
        "https://me@lab.example",
        "https://lab.example/my site",
        "https://lab.example//a",
        "https://lab.example/?a=1",
    ],
    "IDEAGENE_DATA_DIR": ["~no-such-person/data"],
}


@pytest.mark.parametrize(("name", "value"), [(name, value) for name in FAULTY for value in FAULTY[name]])
def test_a_faulty_setting_is_named_without_its_password(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(Refusal, match=name) as refusal:
        READERS[name]()
    assert "cret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("url", "address"),
    [
        (" HTTPS://Lab.Example:443/ ", Address("https://lab.example", "lab.example", "")),
        ("https://lab.example:8443/a/Gene/", Address("https://lab.example:8443", "lab.example", "/a/Gene")),
        ("http://[::1]:8000", Address("http://[::1]:8000", "[::1]", "")),
        ("http://bücher.example", Address("http://xn--bcher-kva.example", "xn--bcher-kva.example", "")),
    ],
)
def test_the_public_address_is_spelled_as_a_browser_sends_it(monkeypatch, url, address):
    monkeypatch.setenv("IDEAGENE_URL", url)
    assert environment.public_address() == address


def test_options_in_the_database_address_win_over_the_defaults(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql://u:a%2Fb@h/d?connect_timeout=3&sslmode=require")
    database = READERS["DATABASE_URL"]()
    assert (database["PASSWORD"], database["OPTIONS"]) == ("a/b", {"connect_timeout": 3, "sslmode": "require"})


def test_the_secret_key_is_private_lasting_and_the_sites_own(tmp_path):
    read = environment.secret_key.__wrapped__
    assert read(tmp_path / "a") == read(tmp_path / "a") != read(tmp_path / "b")
    assert (tmp_path / "a").stat().st_mode & 0o077 == (tmp_path / "a" / "secret_key").stat().st_mode & 0o077 == 0
