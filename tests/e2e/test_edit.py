"""The edit and write tools. Matching and encodings are covered in depth by unit/tool."""

import json
import os
import resource

import pytest

from harness import call

READ = call("read", filePath="a")


def edit(old, new, path="a", **more):
    return call("edit", filePath=path, oldString=old, newString=new, **more)


def write(content, path="a"):
    return call("write", filePath=path, content=content)


def last_state(agent, *steps, **options):
    return agent.run_json(steps, code=None, **options).tools[-1]


def test_an_edit_returns_the_changed_lines_and_a_diff(agent):
    file = agent.write("a", "one\ntwo\nthree\n")
    state = last_state(agent, READ, edit("two", "2\n2.5"))
    assert agent.read("a") == "one\n2\n2.5\nthree\n"
    assert (state["title"], state["output"]) == ("a", "Edited a\n2: 2\n3: 2.5")
    diff = state["metadata"]["diff"]
    assert diff.endswith(f"+++ {file}\n@@ -1,3 +1,4 @@\n one\n-two\n+2\n+2.5\n three\n")
    assert state["metadata"]["filediff"] == {"file": str(file), "patch": diff, "additions": 2, "deletions": 1}


def test_the_diff_of_a_minified_line_shows_the_change_and_what_is_near_it(agent):
    agent.write("a", "c" * 50_000 + "\n" + "é" * 50_000 + "old" + "z" * 50_000)
    diff = last_state(agent, READ, edit("old", "new"))["metadata"]["diff"]
    line = f"…{'é' * 100}%s{'z' * 200}…\n\\ No newline at end of file\n"
    assert diff.endswith(f"@@ -1,2 +1,2 @@\n {'c' * 200}…\n-{line % 'old'}+{line % 'new'}")


def test_a_huge_diff_is_counted_but_not_stored(agent):
    file = agent.write("a", ("old " + "z" * 5000 + "\n") * 500)
    metadata = last_state(agent, READ, edit("old", "new", replaceAll=True))["metadata"]
    assert metadata["diff"].endswith(f"+++ {file}\n") and metadata["filediff"]["additions"] == 500
    assert "old" not in agent.read("a")


def test_write_makes_folders_and_what_it_wrote_can_be_edited(agent):
    path = "new/deep/b"
    run = agent.run_json([{"calls": [write("x y\n", path), edit("x", "1", path), edit("y", "2", path)]}])
    assert agent.read(path) == "1 2\n"
    assert run.tools[0]["metadata"]["exists"] is False


@pytest.mark.parametrize("change", [edit("old", "new"), write("new\n")], ids=["edit", "write"])
def test_a_file_must_have_been_read_as_it_is_now(agent, change):
    agent.write("a", "old\n")
    run = agent.run_json([change, READ, {"shell": "echo mine >>a"}, change])
    assert "has not been read" in run.tools[0]["error"]
    assert "has changed since it was read" in run.tools[3]["error"]
    assert agent.read("a") == "old\nmine\n"


@pytest.mark.parametrize(
    "before, change, after",
    [
        (b"\xef\xbb\xbfa\r\nb\nc", edit("a\nb", "a\nx\nb"), b"\xef\xbb\xbfa\r\nx\r\nb\nc"),
        (b"\xef\xbb\xbfa\r\nb\nc", write("a\nx\nb\nc\n"), b"\xef\xbb\xbfa\r\nx\r\nb\nc"),
        ("x=1 # 中文\n".encode("gbk"), edit("x=1", "x=2"), "x=2 # 中文\n".encode("gbk")),
        ("x=1\n表示\n".encode("sjis"), edit("x=1", "x=表"), "x=1\n表示\n".encode("sjis")),
        (b"{\n\tif a:\n\t\tb\n", edit("  if a:\n    b", "  if c:\n    d"), b"{\n\tif c:\n\t\td\n"),
    ],
    ids=["endings", "endings-overwritten", "gbk", "not-encodable", "tabs"],
)
def test_the_file_keeps_its_form(agent, before, change, after):
    file = agent.write("a", before)
    state = last_state(agent, READ, change)
    assert file.read_bytes() == after
    assert (state["status"] == "error") == (before == after)


def test_links_stay_links_and_the_mode_is_kept(agent):
    real, script = agent.write("real", "old\n"), agent.write("script", "old\n")
    real.chmod(0o600)
    script.chmod(0o755)
    (agent.project / "a").symlink_to("real")
    os.link(real, agent.project / "twin")
    agent.run([READ, edit("old", "newer"), call("read", filePath="script"), write("new\n", "script")])
    assert (agent.project / "a").is_symlink()
    assert (agent.read("twin"), agent.read("script")) == ("newer\n", "new\n")
    assert (real.stat().st_mode & 0o777, script.stat().st_mode & 0o777) == (0o600, 0o755)


def test_a_write_that_does_not_fit_is_reported_and_loses_nothing(agent):
    before = "x\n" * 10_000
    os.link(agent.write("a", before), agent.project / "twin")

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4 << 20, 4 << 20))

    state = last_state(agent, READ, edit("x", "y" * 500, replaceAll=True), preexec_fn=limit, restore_signals=False)
    assert "cannot write" in state["error"]
    assert agent.read("a") == agent.read("twin") == before


@pytest.mark.parametrize("name", ["there", "new"])
def test_a_symlink_out_of_the_project_is_judged_by_where_it_leads(agent, name):
    outside = agent.write(agent.home / "outside/there", "").parent
    (agent.project / "door").symlink_to(outside)
    run = agent.run([write("x", f"door/{name}")], code=1)
    assert "external_directory" in run.err and str(outside) in run.err
    assert [(file.name, file.read_text()) for file in outside.iterdir()] == [("there", "")]


def test_errors_and_results_do_not_quote_a_file_that_may_no_longer_be_read(agent):
    agent.write("a", "password = hunter2\n")
    agent.run([READ])
    agent.configure(permission={"read": {"a": "deny"}})
    run = agent.run_json([edit("password = x", "y"), edit("password", "key")], "--continue", code=None)
    assert run.tools[0]["error"].endswith("was not found.") and run.tools[1]["output"] == "Edited a"


@pytest.mark.parametrize("steps", [[READ, edit("old", "new")], [write("new\n", "b")]], ids=["edited", "created"])
def test_what_changes_while_approval_is_awaited_is_left_alone(agent, serve, steps):
    name = steps[-1]["input"]["filePath"]
    agent.configure(permission={"edit": "ask"})
    agent.write("a", "old\n")
    agent.model.play(steps)
    server = serve(agent)
    events = server.events()
    server.prompt(server.session(), wait=False)
    events.next("permission.asked")
    (request,) = server.get("/permission")
    assert request["patterns"] == [name] and request["metadata"]["diff"].endswith("+new\n")
    agent.write(name, "old\nmine\n")
    server.post(f"/permission/{request['id']}/reply", {"reply": "once"})
    events.next("session.idle")
    assert "nothing was written" in agent.results()[-1]
    assert agent.read(name) == "old\nmine\n"


def test_bad_input_is_refused_with_the_cause(agent):
    agent.write("a", "text\n")
    os.truncate(agent.write("huge", ""), 40 << 20)
    os.mkfifo(agent.project / "pipe")
    causes = [
        (edit("text", "text"), "are the same"),
        (edit("", "new"), "oldString is empty"),
        (edit("texd", "new"), "1: text"),
        (edit("x", "y", "missing"), "no such file"),
        (edit("x", "y", "huge"), "over 32 MB"),
        (write("x", "."), "a folder"),
        (write("x", "pipe"), "not a regular file"),
        (write("x", "a/below"), "Not a directory"),
    ]
    agent.run([READ, {"calls": [each for each, _ in causes]}])
    for (_, cause), result in zip(causes, agent.results()[1:], strict=True):
        assert cause in result
    assert agent.read("a") == "text\n"


def test_the_definitions_stay_short(make_agent):
    sizes = {}
    for agent in make_agent(), make_agent(model_id="gpt-5"):
        agent.run(["Hello."])
        for tool in agent.model.requests[-1].body["tools"]:
            sizes[tool["function"]["name"]] = len(json.dumps(tool["function"], separators=(",", ":")))
    for name, most in {"read": 430, "edit": 540, "write": 290, "apply_patch": 800}.items():
        assert sizes[name] <= most


@pytest.mark.overlay
def test_a_file_whose_read_was_pruned_can_be_edited_but_not_overwritten(agent):
    agent.configure(opencodez={"pruning": {"pruning_size": 0, "keep_steps": 1}})
    agent.write("a", "old\n" + "filler\n" * 100)
    run = agent.run_json([READ, {"shell": "echo 1"}, {"shell": "echo 2"}, write("new\n"), edit("old", "new")])
    assert "no longer in context" in run.tools[3]["error"]
    assert agent.read("a").startswith("new\nfiller\n")
