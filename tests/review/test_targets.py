"""Which changes a target names, and the repository as the code viewer reads it."""

import os

import pytest

PULL = """diff --git a/old name.c b/new name.c
similarity index 80%
rename from old name.c
rename to new name.c
--- a/old name.c
+++ b/new name.c
@@ -1,2 +1,2 @@
 int a;
-int b;
+long b;
"""


def files(server, target="", **query):
    return {file["path"]: file for file in server.get("/review", target=target, **query)["files"]}


def patch(server, path, target=""):
    return server.post("/review/patches", {"target": target, "paths": [path]})[0]["patch"]


def commit(agent, path, text="text\n"):
    agent.write(path, text)
    agent.git("add", "-A")
    agent.git("commit", "-qm", f"Add {path}")
    return agent.git("rev-parse", "HEAD").strip()


def stand_in(agent, name, script):
    agent.write(agent.root / "bin" / name, f"#!/bin/sh\n{script}\n").chmod(0o755)
    agent.env["PATH"] = f"{agent.root / 'bin'}:{agent.env['PATH']}"


def test_uncommitted_changes_of_every_kind_are_listed(agent, server):
    body = "".join(f"line {n}\n" for n in range(20))
    before = {"moved.txt": body, "gone.txt": "bye\n", "logo.png": b"\0a", "dos.txt": "a\r\nb\r\n", "run.sh": "x\n"}
    for path, content in (before | {"link": "a file\n", "touched": "same\n", ".gitignore": "*.log\n"}).items():
        agent.write(path, content)
    agent.git("init", "-q", "sub")
    agent.git("commit", "-qm", "One", "--allow-empty", cwd=agent.project / "sub")
    agent.commit()
    agent.git("commit", "-qm", "Two", "--allow-empty", cwd=agent.project / "sub")
    agent.git("mv", "moved.txt", 'né "w".txt')
    for path, content in {"logo.png": b"\0b", "dos.txt": "a\r\nc\r\n", "new.txt": "no end", "a.log": "x"}.items():
        agent.write(path, content)
    for path in ("gone.txt", "link"):
        (agent.project / path).unlink()
    (agent.project / "link").symlink_to("README.md")
    (agent.project / "run.sh").chmod(0o755)
    os.utime(agent.project / "touched", (1, 1))

    listed = files(server)
    modified = dict.fromkeys(["logo.png", "dos.txt", "run.sh", "link", "sub"], "modified")
    others = {'né "w".txt': "renamed", "gone.txt": "deleted", "new.txt": "untracked"}
    assert {path: file["status"] for path, file in listed.items()} == modified | others
    assert listed['né "w".txt']["oldPath"] == "moved.txt"
    assert listed["logo.png"]["binary"] and listed["sub"]["submodule"]
    assert listed["run.sh"]["mode"] == "100644 → 100755"
    assert patch(server, "dos.txt") == "@@ -1,2 +1,2 @@\n a\r\n-b\r\n+c\r\n"
    assert patch(server, "new.txt") == "@@ -0,0 +1 @@\n+no end\n\\ No newline at end of file\n"
    assert patch(server, "logo.png") == ""
    assert patch(server, "link").startswith("@@ -1 +0,0 @@\n-a file\n@@ -0,0 +1 @@\n+README.md\n")
    assert server.get("/git/tree")["submodules"] == server.get("/git/tree", ref="HEAD")["submodules"] == ["sub"]


def test_odd_file_names_can_be_shown_and_commented_on(agent, server):
    names = ["-rf", "a b/c d.txt", "tab\there", "new\nline", "*", ":(top)x", "back\\slash", "日本語.txt"]
    for name in [*names, os.fsdecode(b"latin\xe9")]:
        agent.write(name, "one\n")
    agent.commit()
    for name in [*names, os.fsdecode(b"latin\xe9")]:
        agent.write(name, "two\n")
    review = server.get("/review")
    assert {file["path"] for file in review["files"]} == {*names, "latin\ufffd"}
    for file in review["files"]:
        body = {"version": review["version"], "path": file["path"], "line": 1, "text": "Why?"}
        assert server.post("/review/comment", body)["comments"][-1]["code"] == "two"
    assert not any(comment["outdated"] for comment in server.get("/review")["comments"])
    assert [server.get("/git/file", path=name, ref="HEAD")["content"] for name in names] == ["one\n"] * len(names)


def test_a_repository_with_no_commits_is_reviewed_from_nothing(make_agent, serve):
    agent = make_agent(git=False)
    server = serve(agent)
    assert "not in a git repository" in str(server.get("/review", status=400))
    server.get("/git/tree", status=400)
    agent.git("init", "-q", "-b", "main", "new")
    agent.write("new/staged.txt", "a\n")
    agent.git("add", "-A", cwd=agent.project / "new")
    agent.write("new/loose.txt", "b\n")
    folder = agent.project / "new"
    for target in ("", "branch"):
        assert set(files(server, target, directory=folder)) == {"staged.txt", "loose.txt"}
    assert server.get("/git/log", directory=folder) == []
    assert sorted(server.get("/git/tree", directory=folder)["files"]) == ["loose.txt", "staged.txt"]


def test_a_branch_shows_only_its_own_commits(agent, server):
    root = agent.git("rev-parse", "HEAD").strip()
    agent.git("checkout", "-qb", "first")
    commit(agent, "first.txt")
    agent.git("checkout", "-qb", "second")
    one, two = commit(agent, "one.txt"), commit(agent, "two.txt")
    agent.git("update-ref", "refs/remotes/origin/second", two)
    agent.write("loose.txt", "x\n")

    review = server.get("/review", target="branch")
    assert review["target"] == "branch:second" and [each["id"] for each in review["commits"]] == [two, one]
    assert [each["subject"] for each in server.get("/git/log", ref=review["base"])] == ["Add first.txt", "Scratch"]
    expected = {
        "second": {"one.txt", "two.txt", "loose.txt"},
        "main": {"first.txt", "one.txt", "two.txt", "loose.txt"},
        "first": {"one.txt", "two.txt", "loose.txt"},
        "origin/second": {"loose.txt"},
        "HEAD~1": {"one.txt"},
        root: {"README.md"},
        "main..first": {"first.txt"},
        f"commits:{one}..{two}": {"one.txt", "two.txt"},
        f"commits:{two}..": {"two.txt", "loose.txt"},
    }
    for target, paths in expected.items():
        review = server.get("/review", target=target)
        assert {file["path"] for file in review["files"]} == paths, target
        assert server.get("/review", target=review["target"])["version"] == review["version"]

    agent.git("checkout", "-q", "main")
    assert set(files(server, "branch")) == {"loose.txt"}
    assert set(files(server, "second")) == {"one.txt", "two.txt"}


def test_what_was_merged_into_a_branch_is_not_its_own(agent, server):
    agent.git("checkout", "-qb", "topic")
    commit(agent, "own.txt")
    agent.git("checkout", "-q", "main")
    commit(agent, "theirs.txt")
    agent.git("checkout", "-q", "topic")
    agent.git("merge", "-q", "--no-edit", "main")
    assert set(files(server, "branch")) == {"own.txt"}


@pytest.mark.parametrize("form", ["{}", "since:{}", "commit:{}", "branch:{}", "HEAD..{}", "commits:{}..", "pr {}"])
def test_a_target_is_never_an_option(agent, server, form):
    option = f"--output={agent.root}/written"
    assert "there is no branch" in str(server.get("/review", target=form.format(option), status=404))
    for route in ("tree", "log", "file", "symbol"):
        server.get(f"/git/{route}", ref=option, path="README.md", name="x", status=404)
    assert not list(agent.root.glob("written*"))


def test_the_repository_starts_no_program(agent, server):
    commit(agent, ".gitattributes", "* diff=own filter=own\n")
    for key in ("core.fsmonitor", "diff.external", "diff.own.textconv", "filter.own.clean", "core.pager"):
        agent.git("config", key, f"touch {agent.root}/ran; cat")
    agent.write("README.md", "Changed\n")
    for target in ("", "branch", "HEAD"):
        assert files(server, target)
    assert server.get("/git/symbol", name="Changed")["uses"]
    assert server.get("/git/tree")["files"] and server.get("/git/file", path="README.md", ref="HEAD")["content"]
    assert not (agent.root / "ran").exists()


def test_a_pull_request_comes_from_gh(agent, serve):
    agent.write(agent.root / "pull.diff", PULL)
    refuse = 'case "$3" in *404) echo "no such pull request" >&2; exit 1;; esac'
    stand_in(agent, "gh", f'{refuse}\necho "$@" >> {agent.root}/asked; cat {agent.root}/pull.diff')
    server = serve(agent)
    url = f"{agent.model.origin}/owner/repo/pull/12"
    for target, name in {"#12": "pr:12", "12": "pr:12", "PR 12": "pr:12", f"{url}/files": f"pr:{url}"}.items():
        review = server.get("/review", target=target)
        assert review["target"] == name
        assert [(file["oldPath"], file["path"]) for file in review["files"]] == [("old name.c", "new name.c")]
    assert agent.read(agent.root / "asked").startswith("pr diff 12 --color=never\n")
    assert "no such pull request" in str(server.get("/review", target="#404", status=400))


def test_files_are_read_at_a_ref_and_never_outside_the_repository(agent, server):
    agent.git("checkout", "-qb", "other")
    commit(agent, "src/only.txt", "there\n")
    agent.git("checkout", "-q", "main")
    agent.write("data.bin", b"\0\1")
    agent.write(agent.root / "outside/secret", "hidden\n")
    (agent.project / "door").symlink_to(agent.root / "outside")
    (agent.project / "README.md").unlink()

    branches = server.get("/git/branches")
    assert branches["current"] == "main" and {each["name"] for each in branches["branches"]} == {"main", "other"}
    assert server.get("/git/tree")["files"] == ["data.bin", "door"]
    assert server.get("/git/tree", ref="other")["files"] == ["README.md", "src/only.txt"]
    assert server.get("/git/file", path="src/only.txt", ref="other")["content"] == "there\n"
    assert server.get("/git/file", path="data.bin") == {"path": "data.bin", "size": 2, "binary": True}
    server.get("/git/file", path="src/only.txt", status=404)
    for path in ("../outside/secret", "door/secret"):
        server.get("/git/file", path=path, status=400)


def test_definitions_are_told_from_uses(agent, server):
    definitions = ["static int area(int x)", "def area(x):", "export const area = 1;", "func (s *Shape) area() int {"]
    uses = ["int area(int x);", "    return area(2);", "    if (area(1)) {", "    x = area", "struct area *p;"]
    commit(agent, "shapes.txt", "\n".join([*definitions, *uses, "areas"]) + "\n")
    for query in ({}, {"ref": "main"}):
        found = server.get("/git/symbol", name="area", **query)
        assert [place["text"] for place in found["definitions"]] == definitions
        assert [(place["path"], place["line"]) for place in found["uses"]] == [("shapes.txt", n) for n in range(5, 10)]
    assert server.get("/git/symbol", name="--nothing") == {"definitions": [], "uses": [], "more": False}
