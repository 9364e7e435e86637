"""The models that the operator has set. Users choose among them by name, and never give an address."""

import json
import os
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import lru_cache
from pathlib import Path
from typing import Any

from django.conf import settings

from ideagene import variables
from ideagene.environment import split_url
from ideagene.errors import Refusal
from ideagene.files.text import decode
from ideagene.prices import PRICE_DECIMALS, Prices
from ideagene.text import clean_line, clean_text, name_key, shorten

DEFAULT = "default"
PREFIX = "IDEAGENE_LLM_"
# Kept free for the chat template, and for the note that follows an invalid reply.
MARGIN_TOKENS = 150
MAX_FILE_BYTES = 100_000
RANGES = {"context": (2048, 10_000_000), "max_output": (64, 1_000_000), "concurrency": (1, 64), "timeout": (1, 86_400)}
PRICE_KEYS = ["input_price", "output_price", "currency"]
KEYS = [ending.lower() for ending in variables.endings_of(PREFIX)]
# The keys of a request on which a run's records, its budget and the reading of a reply rest.
OWN_BODY_KEYS = {
    *("model", "models", "messages", "stream", "stream_options"),
    *("n", "max_tokens", "max_completion_tokens", "response_format"),
}
HOW_TO_SET = f"The operator sets {PREFIX}BASE_URL and {PREFIX}MODEL, or names models in models.toml in the data folder."
NONE_SET = f"No model is set. {HOW_TO_SET}"


@dataclass(frozen=True)
class Model:
    name: str
    id: str
    base_url: str
    api_key: str = field(default="", repr=False)
    # Ollama's usual size. It drops what does not fit without an error, so a larger guess would lose text unseen.
    context: int = 4096
    max_output: int = 0
    concurrency: int = 2
    timeout: int = 600
    # As the model's maker states it. The model may have seen any paper that was published before this date.
    training_cutoff: date | None = None
    prices: Prices | None = field(default=None, compare=False)
    # False if `context` is only the default.
    is_context_set: bool = field(default=False, compare=False)
    # Further keys of every request, as a JSON object with sorted keys, or "" for none.
    extra_body: str = ""
    is_asked_in_private: bool = field(default=False, compare=False)

    @property
    def reply_tokens(self) -> int:
        return self.max_output or min(self.context // 4, 4096)

    def fit_reply(self, wanted: int, question_tokens: int) -> int:
        """The cap on a reply, lowered to the limits that the operator has set."""
        room = max(self.context - question_tokens - MARGIN_TOKENS, self.reply_tokens) if self.is_context_set else wanted
        return min(wanted, self.max_output or wanted, room)

    def words_to_log(self, words: str) -> str:
        """A server's complaint may quote the question."""
        return "(its words are left out, as the question was private)" if self.is_asked_in_private else words

    def __str__(self) -> str:
        return self.id if self.name in (DEFAULT, self.id) else f"{self.name} ({self.id})"


def models() -> list[Model]:
    """The models that are set, the default first. They are read at each call, so a change needs no restart."""
    found = [*_from_environment(), *_from_file(settings.DATA_DIR / "models.toml")]
    names = [name_key(model.name) for model in found]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise Refusal(f"models.toml: the name {twice!r} is taken. The model in {PREFIX}* is named {DEFAULT!r}.")
    return found


def get_model(name: str = "") -> Model:
    known = models()
    if not known:
        raise Refusal(NONE_SET)
    if not name:
        return known[0]
    for wanted in (lambda model: model.name, lambda model: model.id):
        if found := [model for model in known if name_key(wanted(model)) == name_key(name)]:
            return found[0]
    listed = ", ".join(model.name for model in known)
    raise Refusal(f"There is no model {shorten(clean_line(name), 60)!r}. The models are: {listed}.")


def _read_variable(name: str) -> str:
    """The demo reads no variable, so that it never spends the credit that is meant for real work."""
    return "" if settings.DEMO else os.environ.get(name, "").strip()


def _from_environment() -> list[Model]:
    given = {key: value for key in KEYS if (value := _read_variable(PREFIX + key.upper()))}
    if not given.keys() & {"base_url", "model"}:
        return []
    return [_parse_model(DEFAULT, given, {key: PREFIX + key.upper() for key in KEYS})]


def _from_file(path: Path) -> list[Model]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise Refusal(f"it is larger than {MAX_FILE_BYTES:,} bytes.")
        content = _parse_toml(path.read_bytes())
    except FileNotFoundError:
        return []
    except OSError as error:
        raise Refusal(f"models.toml cannot be read: {error.strerror}.") from None
    except (Refusal, tomllib.TOMLDecodeError, RecursionError) as error:
        raise Refusal(f"models.toml cannot be read: {error}") from None
    tables = _fold_keys(content).get("models", {})
    if len(content) > bool(tables) or not isinstance(tables, dict):
        raise Refusal("models.toml: put each model's settings under a heading of its own, such as [models.local].")
    return [_from_table(clean_line(name), table) for name, table in tables.items()]


@lru_cache(maxsize=1)
def _parse_toml(content: bytes) -> dict[str, Any]:
    """Every job of a run reads the file, which seldom changes."""
    return tomllib.loads(clean_text(decode(content)).replace("\xa0", " ") + "\n")


def _fold_keys(table: dict[str, Any]) -> dict[str, Any]:
    return {key.lower().replace("-", "_"): value for key, value in table.items()}


def _from_table(name: str, table: Any) -> Model:
    if not name or not isinstance(table, dict):
        raise Refusal("models.toml: give each model a name in its heading, such as [models.local].")
    place = f"models.toml, [models.{name}]:"
    given = _fold_keys(table)
    for key in sorted(given.keys() - KEYS):
        if isinstance(given[key], dict):
            raise Refusal(f'{place} a name with a dot needs quotes, as in [models."{name}.{key}"].')
        raise Refusal(f"{place} {key!r} is not a setting. Use {', '.join(KEYS)}.")
    return _parse_model(name, given, {key: f"{place} {key}" for key in KEYS})


def _parse_model(name: str, given: dict[str, Any], places: dict[str, str]) -> Model:
    def text(key: str, *, required: bool = False) -> str:
        value = given.get(key, "")
        if not isinstance(value, str):
            raise Refusal(f"{places[key]} must be text in quotes.")
        if required and not value.strip():
            raise Refusal(f"{places[key]} is not set.")
        return value.strip()

    base_url = _parse_address(text("base_url", required=True), places["base_url"])
    api_key = text("api_key")
    if (variable := text("api_key_env")) and not (api_key := _read_variable(variable)):
        raise Refusal(f"{places['api_key_env']} names a variable that is not set.")
    if not (api_key.isascii() and api_key.isprintable()):
        raise Refusal(f"{places['api_key']} holds a character that no key has. Copy it again.")
    numbers = {key: _parse_number(given[key], *RANGES[key], places[key]) for key in RANGES if key in given}
    cutoff = _parse_date(given["training_cutoff"], places["training_cutoff"]) if "training_cutoff" in given else None
    others: dict[str, Any] = {**numbers, "training_cutoff": cutoff, "is_context_set": "context" in numbers}
    others["extra_body"] = _parse_extra_body(given.get("extra_body", {}), places["extra_body"])
    others["prices"] = _parse_prices(given, places)
    model = Model(name, clean_line(text("model", required=True)), base_url, api_key, **others)
    if model.reply_tokens > model.context // 2:
        raise Refusal(f"{places['max_output']} may be at most half of the context size, {model.context}.")
    return model


def _parse_address(url: str, place: str) -> str:
    # The value is not quoted back: a wrong one may be a key, or hold a password.
    parts = split_url(url, ("http", "https"))
    if parts is None or "@" in parts.netloc or parts.query or parts.fragment or not url.isprintable() or " " in url:
        raise Refusal(f"{place} must be an address such as http://127.0.0.1:8080/v1, with no password or query.")
    return url.rstrip("/").removesuffix("/chat/completions")


def _parse_extra_body(value: Any, place: str) -> str:
    """A table, or JSON in a text. Its keys keep their spelling, since the server reads them."""
    try:
        body = json.loads(value) if isinstance(value, str) else value
        written = json.dumps(body, sort_keys=True, allow_nan=False)
    except (ValueError, TypeError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise Refusal(f'{place} must be a table without dates, or a JSON object such as {{"enable_thinking": false}}.')
    if own := sorted(key for key in body if key.lower() in OWN_BODY_KEYS):
        raise Refusal(f"{place} may not hold {own[0]!r}, which each run decides. `max_output` sets the cap on a reply.")
    return written if body else ""


def _parse_number(value: Any, low: int, high: int, place: str) -> int:
    digits = str(value).strip()
    if not (digits.isascii() and digits.isdigit() and len(digits) < 10 and low <= int(digits) <= high):
        raise Refusal(f"{place} must be a whole number from {low} to {high}, not {shorten(digits, 30)!r}.")
    return int(digits)


def _parse_prices(given: dict[str, Any], places: dict[str, str]) -> Prices | None:
    if not given.keys() & PRICE_KEYS:
        return None
    for key in PRICE_KEYS:
        if key not in given:
            raise Refusal(f"{places[key]} is not set. A cost needs both prices and their currency.")
    currency = str(given["currency"]).strip()
    if not (isinstance(given["currency"], str) and re.fullmatch("[A-Za-z]{3}", currency)):
        raise Refusal(f'{places["currency"]} must be three letters, such as "USD", not {shorten(currency, 30)!r}.')
    read, written = (_parse_price(given[key], places[key]) for key in ("input_price", "output_price"))
    return Prices(read, written, currency.upper())


def _parse_price(value: Any, place: str) -> Decimal:
    """Few decimals are allowed, which also catches most prices that are given for one token."""
    digits = f"{Decimal(str(value)):f}" if isinstance(value, float) else str(value).strip()
    if not re.fullmatch(rf"(?=.*\d)\d{{0,9}}(\.\d{{0,{PRICE_DECIMALS}}})?", digits, re.ASCII):
        raise Refusal(
            f"{place} must be the price of a million tokens, such as 2.50, with no sign and at most "
            f"{PRICE_DECIMALS} decimals, not {shorten(digits, 30)!r}."
        )
    return Decimal(digits)


def _parse_date(value: Any, place: str) -> date:
    """A year or a month stands for its first day."""
    if found := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", str(value).strip(), re.ASCII):
        with suppress(ValueError):
            return date(int(found[1]), int(found[2] or 1), int(found[3] or 1))
    raise Refusal(f'{place} must be a date such as "2024-06" or "2024-06-30", not {shorten(str(value), 30)!r}.')
