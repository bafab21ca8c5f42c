"""No test here connects to anything."""

import pickle

import keyring
import pytest

from orangecontrib.separation import EventSource, save_password
from orangecontrib.separation.core.errors import InputError
from orangecontrib.separation.events.backends import engines
from orangecontrib.separation.events.passwords import find_password, split_password


def password_for(address):
    return find_password(split_password(address)[0])


@pytest.mark.parametrize(
    "address",
    [
        "postgresql+psycopg2://me:s3cret@db.invalid/events",
        "postgres://me:p@s3cret@db.invalid/events",
        "postgresql://me@db.invalid/events?password=s3cret",
    ],
)
def test_a_password_in_a_url_is_taken_out(address):
    source = EventSource(address)
    assert source.settings.location == "postgresql://me@db.invalid/events"
    assert b"s3cret" not in pickle.dumps(source)
    assert split_password(address)[1].endswith("s3cret")


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:s3cret@db.invalid/events?host=other.invalid",
        "postgresql://me:s3cret@/events?host=/tmp,other.invalid",
        "mysql://me:s3cret@db.invalid/events?init_command=DROP TABLE events",
        "mysql://me:s3cret@db.invalid/events?local_infile=1",
        "mysql://me:s3cret@db.invalid:port/events",
        "mysql:/me:s3cret@db.invalid/events",
        "oracle://me:s3cret@db.invalid/events",
    ],
)
def test_odd_addresses_are_refused_without_repeating_them(address):
    with pytest.raises(InputError) as refused:
        EventSource(address)
    assert "s3cret" not in str(refused.value)


def test_a_password_is_found_only_for_its_server(monkeypatch):
    assert not save_password("mysql://me@db.invalid/a", "lost")
    kept = {}
    monkeypatch.setattr(keyring, "set_password", lambda _, user, word: kept.update({user: word}))
    monkeypatch.setattr(keyring, "get_password", lambda _, user: kept.get(user))
    assert save_password("mysql://me@db.invalid/a", "kept")
    monkeypatch.setenv("SEPARATION_DB_PASSWORD", "set")
    assert password_for("mariadb://me@DB.invalid:3306/b") == "kept"
    for other in ("you@db.invalid", "me@db.invalid:3307", "me@other.invalid"):
        assert password_for(f"mysql://{other}/a") is None
    monkeypatch.setenv("SEPARATION_DB_HOST", "other.invalid")
    assert password_for("mysql://me@other.invalid/a") == "set"
    assert password_for("mysql://me@third.invalid/a") is None


def test_a_missing_driver_names_its_extra(monkeypatch):
    monkeypatch.setattr(engines, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r"Orange3-Separation\[postgres\]"):
        EventSource("postgresql://me@db.invalid/events").prepare()
