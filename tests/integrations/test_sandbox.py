"""Commands confined to the project and the temporary folders."""

import pathlib
import shutil
import tempfile

import pytest

from harness import PROGRAM, call
from harness.agent import LANDLOCK_ABI

needs_landlock = pytest.mark.skipif(LANDLOCK_ABI < 3, reason="this kernel has no Landlock, or an old one")


@pytest.fixture
def elsewhere():
    """A folder that is not temporary, as far as the sandbox knows."""
    base = next(path for path in (PROGRAM.parent, pathlib.Path.home()) if not path.is_relative_to("/tmp"))
    folder = pathlib.Path(tempfile.mkdtemp(dir=base))
    (folder / "kept").write_text("kept\n")
    yield folder
    shutil.rmtree(folder)


@needs_landlock
@pytest.mark.parametrize("tool", ["bash", "terminal"])
def test_writes_stay_inside(agent, elsewhere, tool):
    agent.configure(sandbox=True, permission="allow")
    script = f"""cd {elsewhere}; echo x > new; echo x >> kept; rm kept; mkdir made; truncate -s 0 kept; cat kept
        cd {agent.project}; ln -s {elsewhere}/kept link; echo x > link; mkdir sub; echo in > a; mv a sub/a
        echo t > $TMPDIR/t > /dev/null; git add sub && git -c user.name=T -c user.email=t@example.com commit -qm In"""
    agent.write("script.sh", script)
    steps = [{"shell": ". ./script.sh"}] if tool == "bash" else [
        call("terminal", action="start", text=". ./script.sh"), call("terminal", action="wait", id=1)]
    agent.run([*steps, call("write", filePath=str(elsewhere / "by-tool"), content="x")], "--auto")
    assert sorted(path.name for path in elsewhere.iterdir()) == ["by-tool", "kept"]
    assert (elsewhere / "kept").read_text() == "kept\n" and "Permission denied" in "".join(agent.results())
    assert agent.git("show", "HEAD:sub/a") == "in\n"


@needs_landlock
def test_more_folders_can_be_opened(agent, elsewhere):
    agent.configure(sandbox={"write": [str(elsewhere), "~/absent"]})
    agent.run([{"shell": f"touch {elsewhere}/new"}], "--auto")
    assert (elsewhere / "new").exists()


@needs_landlock
@pytest.mark.parametrize("network", [True, False])
def test_the_network_can_be_closed(agent, network):
    agent.configure(sandbox={"network": network})
    port = agent.model.server_address[1]
    agent.run([{"shell": f"exec 3<>/dev/{kind}/127.0.0.1/{port} && echo open"} for kind in ("tcp", "udp")], "--auto")
    assert [result == "open\n" for result in agent.results()] == [network, network]


@pytest.mark.skipif(not shutil.which("strace"), reason="strace makes the kernel seem to lack Landlock")
def test_where_it_cannot_work_nothing_runs(agent):
    agent.configure(sandbox=True)
    agent.model.play([{"shell": "touch made"}])
    agent.program = shutil.which("strace")
    words = ["-f", "-o", "/dev/null", "-e", "inject=landlock_create_ruleset:error=ENOSYS"]
    agent.command(*words, PROGRAM, "run", "Go.", env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert "sandbox cannot work" in agent.results()[0] and not (agent.project / "made").exists()


def test_an_untrusted_project_cannot_lift_it(agent):
    agent.configure(sandbox=True)
    agent.write("opencode.json", {"sandbox": False})
    assert agent.command("debug", "config").json["sandbox"] is True


@needs_landlock
def test_a_templates_command_is_confined_too(agent, elsewhere):
    agent.configure(sandbox=True, command={"try": {"template": f"!`touch inside {elsewhere}/new`"}})
    agent.run([], "--command", "try")
    assert (agent.project / "inside").exists() and not (elsewhere / "new").exists()
