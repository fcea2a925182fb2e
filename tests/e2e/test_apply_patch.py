"""The apply_patch tool. The format and its matching are covered in depth by unit/tool."""

import pytest

from harness import call


@pytest.fixture
def agent(make_agent):
    return make_agent(model_id="gpt-5")


def patch(*lines):
    return call("apply_patch", patchText="\n".join(["*** Begin Patch", *lines, "*** End Patch"]))


def states(agent, *steps):
    return agent.run_json(steps, code=None).tools


def test_one_patch_adds_updates_moves_and_deletes_without_a_read(agent):
    agent.write("a", b"\xef\xbb\xbfone\r\ntwo")
    agent.write("old", "x\n").chmod(0o755)
    agent.write("gone", "x\n")
    sections = ["*** Add File: d/new\n+new", "*** Update File: a\n@@\n one\n+mid\n two", "*** Delete File: gone"]
    (state,) = states(agent, patch(*sections, "*** Update File: old\n*** Move to: d/moved\n@@\n-x\n+y"))
    assert state["output"] == "Success.\nA d/new\nM a\n2: mid\nD gone\nM d/moved\n1: y"
    assert [agent.read(name) for name in ("d/new", "a", "d/moved")] == ["new\n", "\ufeffone\r\nmid\r\ntwo", "y\n"]
    assert (agent.project / "d/moved").stat().st_mode & 0o777 == 0o755
    assert sorted(file.name for file in agent.project.iterdir()) == [".git", "README.md", "a", "d"]
    files = state["metadata"]["files"]
    assert [(file["type"], file["additions"], file["deletions"]) for file in files] == [
        ("add", 1, 0), ("update", 1, 0), ("delete", 0, 1), ("move", 1, 1)
    ]
    assert (files[3]["filePath"], files[3]["movePath"]) == (str(agent.project / "old"), str(agent.project / "d/moved"))


@pytest.mark.parametrize(
    "last, cause",
    [
        ("*** Update File: b\n-the third line\n+x", "1: the first line"),
        ("*** Add File: b/below\n+x", "Not a directory"),
        ("*** Add File: b\n+x", "has not been read"),
        ("*** Update File: a\n*** Move to: b", "b exists"),
        ("*** Delete File: missing", "no such file"),
        ("*** Rename File: b", "invalid patch at line 8"),
    ],
)
def test_a_failure_anywhere_changes_nothing(agent, last, cause):
    agent.write("a", "a\n")
    agent.write("b", "the first line\n")
    agent.commit()
    sound = "*** Update File: a\n-a\n+A\n*** Add File: d/n\n+n\n*** Delete File: README.md"
    (state,) = states(agent, patch(sound, last))
    assert cause in state["error"]
    assert agent.git("status", "--porcelain") == "" and not (agent.project / "d").exists()


def test_later_sections_see_earlier_ones(agent):
    agent.write("a", "old\r\n")
    states(agent, patch("*** Delete File: a\n*** Add File: a\n+1\n+2\n*** Update File: ./a\n-2\n+3"))
    assert agent.read("a") == "1\r\n3\r\n"


def test_deleting_a_symlink_leaves_its_target(agent):
    (agent.project / "link").symlink_to("README.md")
    states(agent, patch("*** Delete File: link"))
    assert not (agent.project / "link").is_symlink() and (agent.project / "README.md").exists()


def test_a_file_that_changed_since_it_was_read_is_patched_but_not_deleted(agent):
    agent.write("a", "1\n")
    steps = [call("read", filePath="a"), {"shell": "echo mine >>a"}, patch("*** Update File: a\n-1\n+2")]
    assert "has changed" in states(agent, *steps, patch("*** Delete File: a"))[-1]["error"]
    assert agent.read("a") == "2\nmine\n"


def test_a_guarded_file_cannot_be_probed_or_moved(agent):
    agent.write(".env", "KEY=hunter2\n")
    probes = [patch("*** Update File: .env\n-KEY=hunter1"), patch("*** Update File: .env\n*** Move to: open")]
    for state in states(agent, *probes):
        assert "has not been read" in state["error"] and "hunter2" not in state["error"]


def test_a_rule_on_the_destination_stops_a_move(agent):
    agent.configure(permission={"edit": {"locked/*": "deny"}})
    assert states(agent, patch("*** Update File: README.md\n*** Move to: locked/a"))[0]["status"] == "error"
    assert (agent.project / "README.md").exists()
