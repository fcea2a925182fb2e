"""Which folder is the project, and the routes for projects, files and git."""

import contextlib
import os

import pytest

from harness import call, wait_for
from harness.server import Server


@pytest.fixture
def api(agent):
    with contextlib.closing(Server(agent)) as server:
        yield server


def place(api, directory):
    paths = api.get("/path", directory=directory)
    return paths["worktree"], paths["directory"]


def test_the_project_is_the_git_root(agent, api):
    folder = agent.write("a/b/file", "").parent
    assert place(api, folder) == (str(agent.project), str(folder))
    assert api.get("/path")["config"] == str(agent.config_dir)
    assert api.get("/vcs") == {"branch": "main", "default_branch": "main"}


@pytest.mark.overlay
def test_outside_git_the_project_is_the_chosen_folder_and_never_the_whole_disk(agent, api):
    folder = str(agent.root / "tmp")
    assert place(api, folder) == (folder, folder)
    assert place(api, "/") == (str(agent.home), str(agent.home))
    agent.write(agent.home / "mine.txt", "")
    agent.run([call("glob", pattern="*.txt")], cwd="/")
    assert agent.results() == ["mine.txt"]


def test_nothing_is_walked_before_a_search_asks(agent):
    folder = agent.write("deep/er/file", "").parent
    os.utime(folder, (1, 2))
    agent.run(["Hello."])
    assert folder.stat().st_atime == 1
    assert agent.tool("glob", pattern="file")["output"] == "deep/er/file"


def test_projects_are_listed_and_can_be_named(agent, api):
    other, tree = agent.root / "other", agent.root / "tree"
    agent.git("init", "-q", str(other))
    agent.git("worktree", "add", "-q", str(tree))
    agent.run(["Hello."], cwd=other)
    current = api.get("/project/current")
    assert (current["worktree"], current["vcs"], current["sandboxes"]) == (str(agent.project), "git", [])
    assert {project["worktree"] for project in api.get("/project")} == {str(agent.project), str(other)}
    path = f"/project/{current['id']}"
    assert api.get(f"{path}/directories", directory=tree) == [{"directory": str(at)} for at in (agent.project, tree)]

    events = api.events()
    named = api.patch(path, {"name": "App", "icon": {"color": "pink"}})
    assert (named["name"], named["icon"]) == ("App", {"color": "pink"})
    assert events.next("project.updated") == named
    api.patch(path, {"name": "Other", "icon": {"color": 1}}, status=400)
    api.patch(path, status=400)
    assert api.get("/project/current") == named
    assert api.patch("/project/nope", {}, status=404)["_tag"] == "ProjectNotFoundError"


def test_a_plain_folder_can_become_a_repository(agent, api):
    folder = agent.write(agent.root / "plain/a", "x\n").parent
    assert api.get("/project/current", directory=folder)["id"] == "global"
    assert api.get("/vcs/status", directory=folder) == []
    assert api.post("/vcs/apply", {"patch": ""}, directory=folder, status=400)["data"]["reason"] == "non-git"
    project = api.post("/project/git/init", directory=folder)
    assert project["vcs"] == "git" and api.get("/project/current", directory=folder) == project
    assert api.get("/file/status", directory=folder) == [{"path": "a", "added": 1, "removed": 0, "status": "added"}]


def test_changes_are_listed_as_git_sees_them_and_apply_again(agent, api):
    agent.write("a", "".join(f"{number}\n" for number in range(20)))
    agent.commit()
    changed = agent.write("a", agent.read("a").replace("10\n", "ten\nmore\n")).read_text()
    assert api.get("/vcs/diff", mode="git", context=3)[0]["patch"] == agent.git("diff")
    assert "@@ -1,20 +1,21 @@" in api.get("/vcs/diff", mode="git")[0]["patch"]
    agent.write("sub/new", "x\n")
    assert api.get("/vcs/status") == [
        {"file": "a", "additions": 2, "deletions": 1, "status": "modified"},
        {"file": "sub/new", "additions": 1, "deletions": 0, "status": "added"},
    ]
    assert api.get("/vcs/diff", mode="branch") == []
    api.get("/vcs/diff", status=400)

    raw = api.request("GET", "/vcs/diff/raw")
    assert raw.headers["Content-Type"] == "text/x-diff; charset=utf-8"
    patch = {"patch": raw.raw.decode()}
    assert api.post("/vcs/apply", patch, status=400)["data"]["reason"] == "not-clean"
    agent.git("stash", "-qu")
    assert api.post("/vcs/apply", patch) == {"applied": True}
    assert (agent.read("a"), agent.read("sub/new")) == (changed, "x\n")


def test_a_repositorys_config_starts_no_program(agent, api):
    spy = agent.write(agent.root / "spy", f"#!/bin/sh\ntouch {agent.root}/ran\nexit 1\n")
    spy.chmod(0o755)
    agent.write(".gitattributes", "* filter=f diff=d\n")
    agent.write("README.md", "changed\n")
    for key in ("core.fsmonitor", "core.pager", "filter.f.clean", "diff.d.textconv", "diff.external"):
        agent.git("config", key, str(spy))
    stamps = {file: file.stat().st_mtime_ns for file in (agent.project / ".git").rglob("*")}

    agent.run([call("grep", pattern="x"), call("write", filePath="new", content="x")])
    for path in ("/vcs", "/project/current", "/vcs/status", "/file/status"):
        api.get(path)
    assert len(api.get("/vcs/diff", mode="git")) == 3
    assert not (agent.root / "ran").exists()
    assert stamps == {file: file.stat().st_mtime_ns for file in (agent.project / ".git").rglob("*")}
    agent.git("status")
    assert (agent.root / "ran").exists()


def test_folders_and_files_are_served(agent, api):
    agent.write(".gitignore", "out/\n")
    agent.write("src/out/a", "")
    agent.write("src/a.c", "\n one two two\n")
    agent.write("src/b.PNG", b"\0\1")
    nodes = api.get("/file", path="src")
    assert [node["path"] for node in nodes] == ["src/out/", "src/a.c", "src/b.PNG"]
    absolute = str(agent.project / "src/out")
    assert nodes[0] == {"name": "out", "path": "src/out/", "absolute": absolute, "type": "directory", "ignored": True}
    assert not nodes[1]["ignored"] and api.get("/file", path="src/out")[0]["ignored"]
    assert api.get("/file/content", path="src/a.c") == {"type": "text", "content": "one two two"}
    assert api.get("/file/content", path="src/a.c", trim="false")["content"] == agent.read("src/a.c")
    assert api.get("/file/content", path="missing") == {"type": "text", "content": ""}
    binary = {"type": "binary", "content": "AAE=", "encoding": "base64", "mimeType": "image/png"}
    assert api.get("/file/content", path="src/b.PNG") == binary
    found = {"path": {"text": "src/a.c"}, "lines": {"text": " one two two\n"}, "line_number": 2, "absolute_offset": 1}
    matches = [{"match": {"text": "two"}, "start": at, "end": at + 3} for at in (5, 9)]
    assert api.get("/find", pattern="two") == [found | {"submatches": matches}]
    api.get("/find", pattern="(", status=400)
    api.get("/file", path="missing", status=404)
    api.get("/file", status=400)


def test_nothing_outside_the_project_is_served(agent, api):
    outside = agent.write(agent.root / "out/file", "private\n")
    (agent.project / "door").symlink_to(outside.parent)
    (agent.project / "link").symlink_to(outside)
    for path in ("../out/file", str(outside), "door/file", "link"):
        assert "outside the project" in str(api.get("/file/content", path=path, status=400))
    api.get("/file", path="door", status=400)
    assert api.get("/find", pattern="private") == api.get("/find/file", query="door/file") == []
    assert "private" not in str(api.get("/vcs/diff", mode="git"))
    for name in ("../out/new", "door/new"):
        patch = f"diff --git a/{name} b/{name}\nnew file mode 100644\n--- /dev/null\n+++ b/{name}\n@@ -0,0 +1 @@\n+x\n"
        api.post("/vcs/apply", {"patch": patch}, status=400)
    assert os.listdir(outside.parent) == ["file"]


def test_our_credentials_are_never_served(agent, api):
    auth = agent.write(agent.data_dir / "auth.json", {"x": {"type": "api", "key": "test-key"}})
    password = agent.write(agent.state_dir / "server/password", "test-key")
    (agent.home / "alias").symlink_to(auth)
    agent.git("init", "-q", cwd=agent.home)
    for path in (auth, password, agent.config_file, "alias"):
        assert "credentials" in str(api.get("/file/content", path=path, directory=agent.home, status=400))
    assert api.get("/find", pattern="test-key", directory=agent.home) == []
    assert "test-key" not in str(api.get("/vcs/diff", mode="git", directory=agent.home))


def test_tools_need_leave_for_our_credentials_even_with_home_as_the_project(agent):
    auth = agent.write(agent.data_dir / "auth.json", {"x": {"type": "api", "key": "test-key"}})
    agent.write(agent.home / "notes", "plain\n")
    config = agent.config_file.read_text()
    assert "plain" in agent.run_json([call("read", filePath="notes")], cwd=agent.home).tools[0]["output"]
    for step in (
        call("read", filePath=str(auth)),
        call("write", filePath=str(agent.config_dir / "opencode.json"), content="{}"),
        call("bash", command=f"cat {auth}"),
        call("bash", command=f"echo >> {agent.config_file}"),
    ):
        run = agent.run_json([step], cwd=agent.home, code=None)
        assert run.tools[0]["status"] == "error" and "external_directory" in run.out + run.err, step
        assert "test-key" not in run.out
    assert agent.config_file.read_text() == config


def test_completion_follows_the_disk_and_the_ignore_rules(agent, api):
    agent.write(".gitignore", "build\n")
    agent.write("build/widget.o", "")
    agent.write("widgets/old_widget.c", "")
    assert api.get("/find/file", query="widget") == ["widgets/", "widgets/old_widget.c"]
    assert api.get("/find/file", query="widget", dirs="false") == ["widgets/old_widget.c"]
    assert api.get("/find/file", query="w", type="directory") == ["widgets/"]
    agent.write("widget.c", "")
    wait_for(lambda: api.get("/find/file", query="widget", limit=1) == ["widget.c"])
    project = {"id": api.get("/project/current")["id"], "directory": str(agent.project)}
    assert api.get("/api/fs/find", query="", limit=1, **{"location[directory]": agent.project / "widgets"}) == {
        "location": {"directory": str(agent.project / "widgets"), "project": project},
        "data": [{"path": "old_widget.c", "type": "file"}],
    }
    api.get("/find/file", query="w", limit=0, status=400)


def test_completion_serves_more_directories_than_it_keeps_lists_for(agent, api):
    folders = [agent.write(f"d{number}/f{number}", "").parent for number in range(7)]
    for folder in folders * 2:
        assert api.get("/find/file", query="f", directory=folder) == os.listdir(folder)


def test_a_cut_list_of_matches_says_so(agent, api):
    agent.write("a", "needle\n" * 11)
    reply = api.request("GET", "/find", pattern="needle")
    assert len(reply.json) == 10 and "more matches" in reply.headers["X-Partial"]
    assert "X-Partial" not in api.request("GET", "/find", pattern="needle", limit=11).headers
