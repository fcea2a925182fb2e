"""Updates and prompt packs, with each write in turn finding no room."""

import sys

import pytest

from github import NEWER, stub
from harness.disk import contents, each_run, names_the_cause
from harness.sweeps import sweep_command

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the disk is simulated through /proc")


def test_an_update_leaves_the_old_program_and_can_be_repeated(installed, github):
    github.publish(NEWER)
    old = installed.program.read_bytes()
    for failed, run in each_run(installed, lambda: installed.command("update", code=None), lasting=True):
        assert run.code == 1 and names_the_cause(run.err), f"{failed}: {run.err}"
        assert installed.program.read_bytes() == old
        installed.command("update")
        assert [file.read_bytes() for file in installed.program.parent.iterdir()] == [stub(NEWER)]


def test_a_pack_leaves_only_whole_prompts_and_can_be_imported_again(agent, make_agent):
    for name in ("core/one.md", "tone/two.md"):
        agent.write(agent.config_dir / "prompts" / name, "Be brief.\n")
    sweep_command(agent, "prompt", "export", "pack.zip", lasting=True, state=(agent.project / "pack.zip").exists)
    other, words = make_agent(), ["prompt", "import", agent.project / "pack.zip"]
    for failed, run in each_run(other, lambda: other.command(*words, code=None), lasting=True):
        assert run.code == 1 and names_the_cause(run.err), f"{failed}: {run.err}"
        other.command(*words)
        assert list(contents(other.config_dir / "prompts").values()) == [b"Be brief.\n"] * 2
