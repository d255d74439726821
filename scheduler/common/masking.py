"""The masker: what counts as a secret, and how it is hidden in what people are shown.

A value is a secret if it stands under a sensitive name, or is the password of an address. A `Masker` is told of such
values, and hides them wherever they turn up afterwards. It returns copies, and never changes what it is given.
"""

import json
import os
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from scheduler.common import connections
from scheduler.common.errors import Invalid
from scheduler.common.limits import SHORTEST_SECRET, SHORTEST_STRAY_SECRET
from scheduler.core.model.spec import Json

MASK = "***"

# Airflow's words, and a few more. Any separator, or none, may stand for an underscore.
_WORDS = (
    "access_key api_key auth_header authorization bearer connection_string dsn fernet_key keyfile_dict passphrase "
    "passw passwd password private_key proxies proxy secret service_account service_key token webhook_endpoint "
    "webhook_url"
)
_ORDINARY = {"airflow", "true", "false", "yes", "off", "none", "null", MASK}  # They stand all over any log.
_HARMLESS_VARIABLE = re.compile(r"^no_proxy$|_(file|dir|path)$", re.IGNORECASE)
# The keys of a row, a reply or a log event that hold what a person or a task wrote. The others hold ids and figures.
_FREE_KEYS = {"cause", "conf", "dag_run_conf", "description", "error", "exception", "extra", "note", "reason"}
_NESTED = list, dict

_PASSWORD_IN_URL = re.compile(r"(://[^\s:/@]*:)([^\s/?#\"]+)(?=@)")
_URL = re.compile(r"https?://(?:([^/]*)@)?[^/?#]*([^#]*)", re.IGNORECASE)
_OPTION = re.compile(r"(?:^|[?&; ])([\w.-]+)=([^&;\s]+)")
_SECRET_OPTIONS = {"pwd", "accountkey", "sig", "secret_key"}  # whose names end in no sensitive word
_IN_DOUBLE_QUOTES = {ord(mark): f"\\{mark}" for mark in '"$`\\'}
_SHORTEST_PATH = 6
_SHORTEST_PIECE = 16  # of a secret; so long a piece is no ordinary word


@cache
def _sensitive(more_words: str) -> re.Pattern[str]:
    words = [*_WORDS.split(), *filter(None, map(str.strip, more_words.lower().split(",")))]
    longest_first = sorted(words, key=len, reverse=True)
    patterns = (r"[\W_]*".join(map(re.escape, re.split(r"[\W_]+", word))) for word in longest_first)
    return re.compile("|".join([*patterns, "webhook$"]))


def _sensitive_names() -> re.Pattern[str]:
    return _sensitive(os.environ.get("AIRFLOW__CORE__SENSITIVE_VAR_CONN_NAMES", ""))


def is_sensitive(name: str) -> bool:
    return bool(name and _sensitive_names().search(name.strip().lower()))


def _is_secret(value: Any, name: str) -> bool:
    if isinstance(value, str | bytes):
        return is_sensitive(name)
    return type(value) is int and _names_the_secret(name)


def _names_the_secret(name: str) -> bool:
    """Say whether a name ends in a sensitive word, as `db_password` does, and `max_tokens` and `proxy_port` don't."""
    return any(found.end() == len(name) for found in _sensitive_names().finditer(name.lower()))


def _name_of(key: Any, mapping: Mapping[Any, Any], outer_name: str) -> str:
    """Return the name that an item stands under. All that lies below a sensitive name has that name."""
    if is_sensitive(outer_name):
        return outer_name
    return str(mapping.get("name", key) if key == "value" else key)  # as Kubernetes lists environment variables


def secrets_in(value: Any, name: str = "") -> Iterator[str]:
    """Yield the secrets inside a value that stands under a name."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from secrets_in(item, _name_of(key, value, name))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from secrets_in(item, name)
    elif isinstance(value, str | bytes):
        yield from _secrets_in_text(value if isinstance(value, str) else value.decode(errors="replace"), name)
    elif _is_secret(value, name):
        yield str(value)


def _secrets_in_text(text: str, name: str) -> Iterator[str]:
    if is_sensitive(name):
        yield text
        yield from _parts_of(text.strip())
    if text.lstrip().startswith(("{", "[", '"')):
        with suppress(ValueError, RecursionError):
            inner = json.loads(text)
            # A key file says which of its values are secret. Its project's name is not.
            yield from list(secrets_in(inner)) or secrets_in(inner, name)
            return
    found = [password for _, password in _PASSWORD_IN_URL.findall(text)]
    for key, value in _OPTION.findall(text):
        if _names_the_secret(key) or key.lower() in _SECRET_OPTIONS:
            found.append(value)
    yield from {*found, *map(unquote, found)}


def _parts_of(secret: str) -> Iterator[str]:
    """Yield the parts of a secret that give it away, and that programs print by themselves."""
    yield secret
    pieces = secret.splitlines()
    if url := _URL.fullmatch(secret):
        login, rest = url[1] or "", url[2]
        yield from (path for path in (rest, rest.partition("?")[0]) if len(path) >= _SHORTEST_PATH)
        pieces = re.split("[/?&=:]", f"{login}/{rest}")
    elif secret.lower().startswith(("bearer ", "basic ", "token ")):
        yield secret.partition(" ")[2]
    yield from (piece for piece in map(str.strip, pieces) if len(piece) >= _SHORTEST_PIECE)


def secrets_of_connection(fields: Json) -> Iterator[str]:
    extra = connections.extra_of(fields)
    yield from secrets_in([fields, extra])
    if fields.get("extra") and not extra:  # It has no names to go by.
        yield fields["extra"]
    if fields.get("login") and fields.get("password"):  # as in a header for HTTP's basic authentication
        yield b64encode(f"{fields['login']}:{fields['password']}".encode(errors="replace")).decode()


def secrets_in_environment(environment: Mapping[str, Any]) -> Iterator[str]:
    for name, value in environment.items():
        yield from _secrets_in_variable(str(name), str(value))


@lru_cache(maxsize=2048)  # A shell runner asks before each attempt.
def _secrets_in_variable(name: str, value: str) -> tuple[str, ...]:
    if name.startswith("AIRFLOW_VAR_"):
        return tuple(secrets_in(value, name.removeprefix("AIRFLOW_VAR_")))
    if name.startswith("AIRFLOW_CONN_"):
        try:
            found = tuple(secrets_of_connection(connections.parse(name, value)))
        except Invalid:
            return value, *secrets_in(value)
        return (value, *found) if found else ()
    return tuple(stray(secrets_in(value, "" if _HARMLESS_VARIABLE.search(name) else name)))


def stray(secrets: Iterable[str]) -> Iterator[str]:
    """Of secrets that may have nothing to do with a text, keep those too long to turn up in it by chance."""
    return (secret for secret in secrets if len(secret) >= SHORTEST_STRAY_SECRET)


def _can_be_hidden(secret: str) -> bool:
    return len(secret.strip()) >= SHORTEST_SECRET and secret.lower() not in _ORDINARY


def _forms(secret: str) -> set[bytes]:
    """Return the ways in which programs write a secret."""
    raw = secret.encode(errors="backslashreplace")
    in_json = json.dumps(secret)[1:-1]
    forms = {
        secret,
        # In a URL: by urllib, SQLAlchemy and requests
        *(quote(raw, safe=safe) for safe in ("", "/", " +", "!#$%&'()*+,/:;=?@[]~")),
        quote_plus(raw),
        quote_plus(in_json),  # as a connection's extra
        # In Python, where the quotes around it depend on the text beside it
        repr(secret)[1:-1],
        repr(secret + '"')[1:-2],
        repr(raw)[2:-1],
        # In JSON, and in JSON that is itself a text inside JSON
        in_json,
        json.dumps(secret, ensure_ascii=False)[1:-1],
        json.dumps(in_json)[1:-1],
        # In a shell: by shlex, `set -x` and `export -p`
        secret.replace("'", "'\"'\"'"),
        secret.replace("'", "'\\''"),
        secret.translate(_IN_DOUBLE_QUOTES),
    }
    if len(secret) >= SHORTEST_STRAY_SECRET:
        forms.add(b64encode(raw).decode())
    return {form.encode(errors="backslashreplace") for form in forms}


class Masker:
    """It never changes, so threads can share one."""

    def __init__(self) -> None:
        self.secrets: frozenset[str] = frozenset()
        self._forms: list[bytes] = []  # longest first

    def __bool__(self) -> bool:
        return bool(self.secrets)

    def knowing(self, secrets: Iterable[str]) -> "Masker":
        """Return a masker that hides these as well."""
        fresh = set(filter(_can_be_hidden, secrets)) - self.secrets
        if not fresh:
            return self
        wider = Masker()
        wider.secrets = self.secrets | fresh
        wider._forms = sorted(set(self._forms).union(*map(_forms, fresh)), key=len, reverse=True)
        return wider

    def data(self, data: bytes) -> bytes:
        for form in self._forms:
            data = data.replace(form, MASK.encode())
        return data

    def part_of_stream(self, data: bytes) -> tuple[bytes, bytes]:
        """Return what can be shown now, and the end that may begin a secret, which must go before the next part."""
        held = b""
        for form in self._forms:
            data = data.replace(form, MASK.encode())
            start = data.find(form[0], max(len(data) - len(form), 0))
            while start >= 0 and not form.startswith(data[start:]):
                start = data.find(form[0], start + 1)
            if start >= 0:
                data, held = data[:start], data[start:] + held
        return data, held

    def __call__(self, text: str) -> str:
        text = self.data(text.encode(errors="backslashreplace")).decode(errors="replace")
        return _PASSWORD_IN_URL.sub(rf"\1{MASK}", text)

    def value(self, value: Any, name: str = "") -> Any:
        """Return a copy of a value that stands under a name, with its own secrets hidden too."""
        return self.knowing(secrets_in(value, name))._copy(value, name)

    def _copy(self, value: Any, name: str) -> Any:
        if isinstance(value, Mapping):
            return {key: self._copy(item, _name_of(key, value, name)) for key, item in value.items()}
        if isinstance(value, list):
            return [self._copy(item, name) for item in value]
        if isinstance(value, tuple | set | frozenset):
            return tuple(self._copy(item, name) for item in value)
        if _is_secret(value, name):
            return MASK
        return self(value) if isinstance(value, str) else value


def masked_rows(rows: Any, masker: Callable[[], Masker]) -> Any:
    """Return rows or a reply with the free text masked. Ids stay whole, since programs go on to use them.

    The masker is asked for only if there is such text.
    """
    if isinstance(rows, list):
        return [masked_rows(row, masker) for row in rows]
    if not isinstance(rows, dict):
        return rows
    free = {key: value for key, value in rows.items() if key in _FREE_KEYS and value}
    inner = {key: masked_rows(rows[key], masker) for key in rows if isinstance(rows[key], _NESTED) and key not in free}
    return rows | inner | (masker().value(free) if free else {})


def may_have_free_text(rows: Sequence[Json]) -> bool:
    """Say whether `masked_rows` might change anything. For a long listing, this is much quicker to find out."""
    kinds = set(map(type, chain.from_iterable(map(dict.values, rows))))
    return any(issubclass(kind, _NESTED) for kind in kinds) or not _FREE_KEYS.isdisjoint(chain.from_iterable(rows))


def refuse_masks(value: Any, what: str) -> None:
    """Refuse a value that was copied from where it is shown, so that no task gets a mask for its password."""
    if MASK in secrets_in(value):
        raise Invalid(f"{what} has {MASK} in place of a secret, as listings show it. Give the real value.")
