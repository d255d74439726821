import json
import shlex
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest

from scheduler.common.connections import parse
from scheduler.common.errors import Invalid
from scheduler.common.masking import Masker, masked_rows, secrets_in, secrets_in_environment

AIRFLOWS_NAMES = (
    "access_key access_token api_key apikey auth_header authorization bearer connection_string dsn keyfile_dict "
    "passphrase passwd password private_key proxies proxy proxy_password secret service_account service_key token "
    "webhook_url"
)
ODD = "s3 c/r+t'\"$é\\x"
HOOK = "https://hooks.example/services/T01/B02/xXx0123456789abcdefg?thread=1"


def knowing(value, name=""):
    return Masker().knowing(secrets_in(value, name))


def test_each_of_airflows_names_is_secret_in_any_spelling():
    for name in AIRFLOWS_NAMES.split():
        spellings = [name.replace("_", separator) for separator in ("_", "-", ".", " ", " - ", "")]
        given = {f" X-{spelt.title()}.2 ": "v" for spelt in spellings} | {name.upper(): "v"}
        assert Masker().value(given) == dict.fromkeys(given, "***")


def test_further_names_come_from_airflows_setting(monkeypatch):
    monkeypatch.setenv("AIRFLOW__CORE__SENSITIVE_VAR_CONN_NAMES", "Card_Number, iban,")
    assert Masker().value({"card-number": "1", "IBAN": "2", "a": "3"}) == {
        "card-number": "***",
        "IBAN": "***",
        "a": "3",
    }


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ({"a": [{"b": {"secret": {"c": ["x"]}}}]}, {"a": [{"b": {"secret": {"c": ["***"]}}}]}),
        ({"password": "hunter2", "command": "x -phunter2"}, {"password": "***", "command": "x -p***"}),
        ({"password": 123456, "max_tokens": 4096}, {"password": "***", "max_tokens": 4096}),
        ([{"name": "DB_PASSWORD", "value": "x"}], [{"name": "DB_PASSWORD", "value": "***"}]),
        ({"body": '{"token": "abcdef", "n": 1}'}, {"body": '{"token": "***", "n": 1}'}),
        ({"db": "postgres://me:p@w@db/shop"}, {"db": "postgres://me:***@db/shop"}),
        ({"url": "https://x/y?api_key=abcd&n=100"}, {"url": "https://x/y?api_key=***&n=100"}),
        ({"odbc": "Server=db;Pwd=abcd;"}, {"odbc": "Server=db;Pwd=***;"}),
        ({"ds_nodash": "20260101", "records_name": "x", "use_proxy": True, "at": "http://h:80/?to=a@b"}, None),
    ],
)
def test_values_are_masked_at_any_depth_and_left_as_they_were(given, shown):
    before = json.dumps(given)
    assert Masker().value(given) == (shown or given)
    assert json.dumps(given) == before


def test_a_secret_is_hidden_however_a_program_writes_it():
    twice = json.dumps(json.dumps(ODD)[1:-1])
    written = [quote(ODD), quote_plus(ODD), repr(ODD), repr(ODD.encode()), json.dumps(ODD), twice, shlex.quote(ODD)]
    written.append(b64encode(ODD.encode()).decode())
    assert {knowing(ODD, "token")(text).strip("b'\"") for text in written} == {"***"}


@pytest.mark.parametrize(
    ("secret", "text", "shown"),
    [
        (HOOK, f"404 for url: {HOOK}", "404 for url: ***"),
        (HOOK, f"host='hooks.example' url: {HOOK[21:]} (", "host='hooks.example' url: *** ("),
        (HOOK, "id xXx0123456789abcdefg", "id ***"),
        ("Bearer abc123", "abc123", "***"),
        ("pasted\n", "pasted.", "***."),
        ("line-one-0123456789\nline-two-0123456789", "> line-two-0123456789\r\n", "> ***\r\n"),
        ('{"project_id": "shop", "private_key": "abcdef"}', "shop abcdef", "shop ***"),
    ],
)
def test_the_parts_that_give_a_secret_away_are_hidden(secret, text, shown):
    assert knowing(secret, "secret")(text) == shown


def test_a_stream_is_masked_wherever_it_is_cut():
    mask, data = knowing(["abca", "abcabd-long", "d-lo"], "token"), b"1 abcabd-long 2 abca 3 d-lo ab"
    for size in range(1, len(data)):
        log = held = b""
        for start in range(0, len(data), size):
            shown, held = mask.part_of_stream(held + data[start : start + size])
            log += shown
        assert log + mask.data(held) == b"1 *** 2 *** 3 *** ab"


def test_the_environment_garbles_no_ordinary_word():
    harmless = {"no_proxy": "localhost", "TOKENIZERS_PARALLELISM": "false", "SECRET_ENV": "dev", "TOKEN_DIR": "/tmp/t"}
    harmless |= {"AIRFLOW_CONN_FS": "fs://", "AIRFLOW_VAR_REGION": "europe"}
    secret = {"AIRFLOW_CONN_BAD": "postgres://a:se/cret@db", "DATABASE_URL": "mysql://a:sesame@db", "GH_TOKEN": "ghp_1"}
    mask = Masker().knowing(secrets_in_environment(harmless | secret))
    assert [mask(value) for value in harmless.values()] == list(harmless.values())
    assert mask("postgres://a:se/cret@db sesame ghp_1") == "*** *** ***"


def test_ids_in_rows_stay_whole():
    rows = {"runs": [{"dag_id": "sesame", "reason": "no sesame", "conf": {"token": "x"}}]}
    assert masked_rows(rows, lambda: knowing("sesame", "token")) == {
        "runs": [{"dag_id": "sesame", "reason": "no ***", "conf": {"token": "***"}}]
    }


@pytest.mark.parametrize(
    "uri",
    [
        *(f"postgres://etl:{password}@db/shop" for password in ("se/cret", "2024/abc", "/abc", "2024#abc", "2024?abc")),
        *(f"postgres://etl:{password}@db/shop" for password in ("p@ss/abc", "p@ss#abc", "p@ss?abc", "1?a=abc", "%abc")),
        "mssql://corp/etl:abc@db",
        "http://etl:abc@https://host",
        "http://host?token=x#abc",
        *(
            form.format("postgres://etl:abc@db/shop")
            for form in ('"{}"', "'{}'", "\u201c{}\u201d", "URL={}", "jdbc:{}")
        ),
    ],
)
def test_a_uri_that_would_be_misread_is_refused_without_being_quoted(uri):
    with pytest.raises(Invalid) as refusal:
        parse("c", uri)
    assert "abc" not in str(refusal.value)


@pytest.mark.parametrize(
    ("uri", "wanted"),
    [
        ("\ufeff PostgreSQL://etl:p@ss@db/shop\r\n", {"conn_type": "postgres", "password": "p@ss", "host": "db"}),
        ("postgres://etl:2024%2Fabc@db:5/shop", {"password": "2024/abc", "port": 5, "schema": "shop"}),
        ("smtp://mail:25?from_email=me@corp.example", {"port": 25, "extra": '{"from_email": "me@corp.example"}'}),
        ("google_cloud_platform://?as=a@b", {"conn_type": "google_cloud_platform"}),
        ("http://https://me:pw@host/v1", {"host": "https://host", "password": "pw"}),
        ("sqlite:////home/me@corp/x.db", {"schema": "/home/me@corp/x.db"}),
    ],
)
def test_a_uri_with_one_reading_is_accepted(uri, wanted):
    assert parse("c", uri).items() >= wanted.items()
