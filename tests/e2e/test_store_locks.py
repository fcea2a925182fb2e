"""SQLite's locks belong to the process, and closing any descriptor of the file would drop them."""

import fcntl

from harness import call


def is_locked(path):
    with path.open("r+b") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return True
    return False


def test_tools_that_meet_the_stores_files_leave_its_locks(agent):
    files = [agent.data_dir / f"sessions.db{ending}" for ending in ("", "-shm", ".claims")]
    held = []
    steps = [call("grep", pattern="x", path=str(agent.home)), call("grep", pattern="x", path=str(files[0]))]
    steps += [call("read", filePath=str(file)) for file in files]
    steps += [call("edit", filePath=str(files[0]), oldString="a", newString="b")]
    agent.configure(permission="allow")
    agent.run([*steps, lambda _: held.extend(map(is_locked, files)) or "Done."])
    assert held == [True] * 3
