"""The database under many processes, damage and a full disk."""

import contextlib
import resource
import signal
import sqlite3
import subprocess

import pytest

from harness import PREFIX, wait_for


def database(agent):
    return agent.data_dir / "sessions.db"


def stored_bytes(agent):
    return sum(file.stat().st_size for file in agent.data_dir.glob("sessions.db*"))


def sql(path, script):
    """Runs a script and returns the last statement's rows. Closing folds the log into the file."""
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return [connection.execute(statement).fetchall() for statement in script.split(";")][-1]


def texts(agent, session=None):
    return [part["text"] for part in agent.parts("text", session)]


@pytest.mark.parametrize("wal", ["1", "0"])
def test_sixteen_runs_start_at_once_on_an_empty_folder(agent, wal):
    agent.env[PREFIX + "DB_WAL"] = wal
    agent.model.play([lambda request: f"Answer to {request.user_texts[0]}"] * 16)
    runs = [agent.start("run", "--format", "json", f"task{n}") for n in range(16)]
    for n, run in enumerate([run.finish() for run in runs]):
        assert run.err == ""
        asked, answered = texts(agent, run.session)
        assert asked == f"task{n}" and answered.startswith(f"Answer to task{n}")
    assert len(agent.sessions()) == 16
    assert sql(database(agent), "PRAGMA journal_mode") == [("wal" if wal == "1" else "delete",)]
    assert sql(database(agent), "PRAGMA integrity_check") == [("ok",)]
    assert not list(agent.data_dir.glob("*damaged*"))


def test_sixteen_processes_edit_search_and_delete_on_one_new_store(agent):
    def step(request):
        name = request.user_texts[0].split()[0]
        return "Done." if len(request.results) == 3 else {"shell": f"echo {len(request.results)} >> {name}"}

    agent.model.play([step] * 48)
    runs = [agent.start("run", "--format", "json", f"task{n}") for n in range(12)]
    searches = [agent.start("session", "search", "task") for _ in range(4)]
    agent.command("session", "delete", runs[0].finish().session)
    for n, run in list(enumerate(runs))[1:]:
        assert "error" not in run.finish().err and "warning" not in run.err
        assert agent.read(f"task{n}") == "0\n1\n2\n" and len(agent.parts("tool", run.finish().session)) == 3
    assert all("cannot" not in search.finish(None).err for search in searches)
    assert len(agent.command("session", "search", "task", "--format", "json").json) == 11
    assert sql(database(agent), "PRAGMA integrity_check") == [("ok",)]


def test_the_files_are_private(agent):
    agent.run(["ok"], umask=0)
    assert agent.data_dir.stat().st_mode & 0o777 == 0o700
    assert {file.stat().st_mode & 0o777 for file in agent.data_dir.glob("sessions.db*")} == {0o600}


def test_a_reply_in_many_pieces_is_stored_once_and_deleting_frees_it(agent):
    agent.sessions()
    empty = stored_bytes(agent)
    agent.run(["ok"])
    one_run = stored_bytes(agent) - empty
    session = agent.run_json([{"text": "walrus 10 " * 10_000, "chunk": 10}]).session
    assert 100_000 < stored_bytes(agent) - empty - 2 * one_run < 150_000
    assert agent.command("session", "search", "walrus", "--format", "json").json
    agent.command("session", "delete", session)
    assert stored_bytes(agent) < empty + 20_000
    assert not any(b"walrus" in file.read_bytes() for file in agent.data_dir.glob("sessions.db*"))


def test_a_killed_run_keeps_what_it_had_committed(agent):
    agent.model.play([{"text": "First step.", "shell": "true"}, {"stall": "head"}])
    process = agent.start("run", "Begin.")
    wait_for(lambda: len(agent.model.requests) == 2)
    process.kill_group()
    assert texts(agent) == ["Begin.", "First step."]


@pytest.mark.parametrize("damage", ["header", "schema", "cut"])
def test_a_damaged_store_is_set_aside(agent, damage):
    agent.run(["ok"])
    sql(database(agent), "SELECT * FROM session")
    whole = database(agent).read_bytes()
    broken = {"header": b"x" * 100 + whole[100:], "schema": whole[:100] + b"x" * 3000 + whole[3100:]}
    broken["cut"] = whole[:5000]
    database(agent).write_bytes(broken[damage])
    run = agent.run(["Still working."])
    [aside] = [file for file in agent.data_dir.glob("sessions.db.damaged-*") if file.name[-1].isdigit()]
    assert aside.read_bytes() == broken[damage] and str(aside) in run.err
    assert texts(agent)[-1] == "Still working."


@pytest.mark.parametrize("kind, message", [("foreign", "another"), ("text", "not a database"), ("new", "newer")])
def test_a_file_that_is_not_ours_to_use_is_refused_untouched(agent, kind, message):
    file = agent.root / "other/their.db"
    file.parent.mkdir()
    agent.env[PREFIX + "DB"] = str(file)
    if kind == "foreign":
        sql(file, "PRAGMA journal_mode = WAL; CREATE TABLE session (id)")
    elif kind == "text":
        file.write_text("My notes.\n" * 50)
    else:
        agent.run(["ok"])
        sql(file, "PRAGMA user_version = 999")
    before = {each: each.read_bytes() for each in file.parent.iterdir()}
    failed = agent.run(["ok"], code=1)
    assert message in failed.err and str(file) in failed.err
    assert {each: each.read_bytes() for each in file.parent.iterdir()} == before


def test_opencodes_database_variable_is_not_followed(agent):
    agent.run(["ok"], env={"OPENCODE_DB": str(agent.root / "theirs.db")})
    assert database(agent).exists() and not (agent.root / "theirs.db").exists()


def test_a_write_that_finds_no_room_is_reported_and_loses_nothing(agent):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    agent.run(["Kept."], prompt="First.")
    limit = stored_bytes(agent) + 300_000
    failed = agent.run([{"text": "x" * 900_000, "chunk": 100_000}], "-c", prompt="Second.",
                       preexec_fn=limit_file_size, stdout=subprocess.DEVNULL, code=1)
    assert "sessions.db: File too large" in failed.err
    assert texts(agent)[:3] == ["First.", "Kept.", "Second."]
    assert agent.run(["Going on."], "-c").out == "Going on.\n"


def test_a_result_that_found_no_room_is_stored_with_the_error(agent):
    agent.run([])
    with contextlib.closing(sqlite3.connect(database(agent))) as store:
        store.execute("""CREATE TRIGGER full BEFORE UPDATE ON part WHEN new.data LIKE '%"completed"%'
            AND (SELECT info FROM message WHERE key = new.message) NOT LIKE '%"error"%'
            BEGIN SELECT RAISE(ABORT, 'no room'); END""")
    assert "no room" in agent.run([{"shell": "echo result"}], "-c", code=1).err
    assert agent.parts("tool")[0]["state"]["output"] == "result\n"
