"""Against real servers, which these tests start on loopback."""

import os
import pickle
import time
import traceback

import numpy as np
import pytest
import sqlalchemy as sa
from Orange.data import table_to_frame

from benchmarks import servers
from orangecontrib.separation import EventSource, simulate_showers
from orangecontrib.separation.core.errors import InputError

pytestmark = pytest.mark.slow

TABLE, ODD = "night's events.1", 'a "b".`c` 5% :d'


@pytest.fixture(scope="module")
def frame():
    frame = table_to_frame(simulate_showers(4000, 0), include_metas=True).reset_index(drop=True)
    frame = frame.astype({"class": str, "zenith": float}).replace("hadron", "hád'ron")
    frame["site"] = np.array(["north", "North", "north "])[frame.index % 3]
    return frame.assign(id=frame.index * 3, shower=frame.index // 4, **{ODD: frame.pop("size")})


@pytest.fixture(scope="module", params=servers.KINDS)
def server(request, frame):
    if not servers.program(request.param):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"no {request.param}")
    with servers.running(request.param) as server:
        rows = frame.sample(frac=1, random_state=0).rename(columns={ODD: "odd"})
        rows.to_sql("plain", server.engine, index=False)
        names = [sa.column(name) for name in rows if name != "odd"]
        query = sa.select(*names, sa.column("odd").label(ODD)).select_from(sa.table("plain"))
        quoted = server.engine.dialect.identifier_preparer.quote(TABLE)
        with server.engine.begin() as connection:
            connection.exec_driver_sql(
                f"CREATE TABLE {quoted} AS {query.compile(server.engine)}", ()
            )
        yield server


def execute(server, statement):
    with server.engine.begin() as connection:
        result = connection.exec_driver_sql(statement)
        return result.scalar() if result.returns_rows else None


@pytest.mark.parametrize("key", [None, ("site", "id")])
def test_a_server_gives_the_draws_of_a_file(server, frame, tmp_path, key):
    frame.to_parquet(tmp_path / "events.parquet")
    options = {"target": "class", "metas": ["id"], "groups": "shower", "key": key}
    options["row_filter"] = "site != 'North' and id / 2 > 10"
    expected = EventSource(tmp_path / "events.parquet", **options)
    found = EventSource(server.url, TABLE, **options)
    for get in (lambda s: s.sample(900, 3), lambda s: s.draw(3000, 3), EventSource.test_set):
        one, other = get(expected), get(found)
        assert one.domain == other.domain and ODD in one.domain
        for part in ("X", "Y", "metas"):
            np.testing.assert_array_equal(getattr(one, part), getattr(other, part))
    held_out = {*found.test_set().get_column("id"), *found.validation_set().get_column("id")}
    assert not held_out & set(found.draw(20_000, 0).get_column("id"))


def test_column_types_and_a_table_without_key(server):
    execute(server, "CREATE TABLE typed (a REAL, b NUMERIC(5,2), c BOOLEAN, d TIMESTAMP, e TEXT)")
    execute(server, "INSERT INTO typed VALUES (0.5, 1.25, TRUE, '2020-01-01 00:00:01', 'x')")
    execute(server, "INSERT INTO typed VALUES (NULL, NULL, FALSE, '2020-01-01 00:00:00', 'y')")
    source = EventSource(server.url, "typed", target="e", metas="d", test_fraction=0)
    sample = source.sample(2, 0)
    np.testing.assert_array_equal(sample.X, [[0.5, 1.25, 1], [np.nan, np.nan, 0]])
    assert sample.get_column("d").tolist() == [1577836801, 1577836800]
    assert any("no key" in note for note in source.notes)
    before = source.fingerprint()
    execute(server, "UPDATE typed SET b = 2 WHERE e = 'x'")
    assert source.fingerprint() != before


def test_connections_are_read_only_and_closed(server):
    source = EventSource(server.url, TABLE, target="class")
    source.sample(10, 0)
    batches = source.batches()
    next(batches)
    batches.close()
    with pytest.raises(InputError, match=r"(?i)read.only"):  # noqa: SIM117
        with source.backend()._database.connect() as connection:
            connection.exec_driver_sql("DELETE FROM plain")
    count = "SELECT count(*) FROM information_schema.processlist"
    if server.engine.name == "postgresql":
        count = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"
    for _ in range(300):
        if execute(server, count) == 1:
            return
        time.sleep(0.1)
    pytest.fail("A connection stays open.")


def test_passwords(server, monkeypatch):
    source = EventSource(server.url.render_as_string(False), TABLE).prepare()
    stored = pickle.dumps(source)
    assert "s3cret" not in f"{stored} {source!r} {source.settings} {pickle.dumps(source.sample(5))}"
    with pytest.raises(InputError, match="password") as refused:
        EventSource(server.url.set(password="wr0ng"), TABLE).prepare()
    assert "wr0ng" not in "".join(traceback.format_exception(refused.value)[-1])
    assert refused.value.__context__ is None

    monkeypatch.setenv("PGPASSWORD", server.password)
    monkeypatch.setenv("SEPARATION_DB_PASSWORD", server.password)
    monkeypatch.setenv("SEPARATION_DB_HOST", "127.0.0.1:1")
    with pytest.raises(InputError, match="password"):
        pickle.loads(stored).prepare()
    monkeypatch.setenv("SEPARATION_DB_HOST", f"127.0.0.1:{server.url.port}")
    assert pickle.loads(stored).n_events == 4000


def test_a_missing_table_and_vanished_rows_are_named(server):
    with pytest.raises(InputError, match="no table 'absent'"):
        EventSource(server.url, "absent").prepare()
    execute(server, "CREATE TABLE shrinking AS SELECT * FROM plain")
    source = EventSource(server.url, "shrinking").prepare()
    execute(server, "DELETE FROM shrinking WHERE id > 100")
    with pytest.raises(InputError, match="has changed"):
        source.draw(100, 0)


def test_a_server_that_drops_or_is_down_is_named(server):
    source = EventSource(server.url, TABLE, target="class")
    before = source.draw(50, 0)
    with pytest.raises(InputError, match="dropped the connection"):  # noqa: SIM117
        with source.backend()._database.connect() as connection:
            server.stop()
            connection.exec_driver_sql("SELECT 1")
    with pytest.raises(InputError, match="can't be reached"):
        source.draw(50, 0)
    server.start()
    np.testing.assert_array_equal(source.draw(50, 0).X, before.X)
