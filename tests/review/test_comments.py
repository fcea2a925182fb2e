"""Comments, verdicts and ticks; the review agent; the `review` command."""

import pytest

from harness import call, wait_for

CODE = "int one(void)\n{\n    return 0;\n}\n\nint two(void)\n{\n    int unused;\n    return 0;\n}\n"


@pytest.fixture
def agent(agent):
    agent.write("a.c", CODE)
    return agent


def add(server, text="Why?", path="a.c", status=200, **fields):
    return server.post("/review/comment", {"path": path, "text": text} | fields, status=status)


def places(server, **query):
    comments = server.get("/review", **query)["comments"]
    return {each["text"]: None if each["outdated"] else each.get("line", each["path"]) for each in comments}


def remark(line, text, **fields):
    return call("review_comment", **{"path": "a.c", "line": line, "severity": "bug", "text": text} | fields)


def test_comments_follow_their_lines_or_become_outdated(agent, server):
    for line, text in {3: "first return", 4: "brace", 8: "unused", 9: "second return"}.items():
        add(server, text, line=line)
    add(server, "range", line=6, endLine=8)
    add(server, "file")
    agent.write("a.c", "// New\n\n" + CODE.replace("    ", "\t").replace("\n", "\r\n"))
    moved = {"first return": 5, "brace": 6, "unused": 10, "second return": 11, "range": 8, "file": "a.c"}
    assert places(server) == moved
    agent.write("a.c", CODE[CODE.index("int two") :])
    assert places(server) == moved | {"first return": None, "brace": None, "unused": 3, "second return": 4, "range": 1}
    agent.commit()
    assert set(places(server).values()) == {None}


def test_a_comment_does_not_jump_to_a_like_line_that_comes_into_the_diff(agent, server):
    def write(first, second):
        body = "int {}(void)\n{{\n    {};\n    return {};\n}}\n\n"
        agent.write("a.c", body.format("one", *first) + "// gap\n" * 9 + body.format("two", *second))

    write(("open()", 1), ("close()", 0))
    agent.commit()
    write(("open()", 0), ("close()", 0))
    add(server, line=4)
    write(("lock();\n    open();\n    check()", 0), ("close()", 0))
    assert places(server) == {"Why?": 6}
    write(("open()", -1), ("shut()", 0))
    assert places(server) == {"Why?": None}


def test_what_is_sent_has_todays_lines_even_while_one_commit_is_shown(agent, server):
    agent.git("checkout", "-qb", "topic")
    agent.commit()
    agent.write("a.c", "// New\n" + CODE)
    part = {"target": "branch", "part": "HEAD"}
    add(server, line=8, **part)
    add(server, "Later", line=1, target="branch")
    for text in (server.get("/review/export", **part)["markdown"], server.post("/review/send", part)["text"]):
        assert "`a.c:9`" in text and "outdated" not in text


def test_a_comment_follows_a_rename(agent, server):
    agent.commit()
    agent.write("a.c", CODE.replace("unused", "spare"))
    add(server, "removed", line=8, side="old")
    agent.git("mv", "a.c", "b.c")
    (comment,) = server.get("/review")["comments"]
    assert (comment["path"], comment["code"], comment["outdated"]) == ("b.c", "    int unused;", False)


def test_a_comment_lands_on_the_line_that_its_writer_saw(agent, server):
    seen = server.get("/review")["version"]
    assert "files" not in server.get("/review", have=seen)
    agent.write("a.c", "// New\n" + CODE)
    assert "files" in server.get("/review", have=seen)
    add(server, line=8, version=seen)
    assert places(server) == {"Why?": 9}
    add(server, line=8, version="0123456789abcdef", status=409)


def test_bad_comments_are_refused_with_the_cause(server):
    assert "its new side has lines 1-10" in str(add(server, line=11, status=400))
    assert "no file" in str(add(server, path="README.md", status=400))
    for fields in ({"text": " "}, {"severity": "huge"}, {"line": "1"}, {"line": 3, "endLine": 2}, {"side": "up"}):
        add(server, status=400, **fields)
    server.delete("/review/comment/none", status=404)
    assert places(server) == {}


def test_reviews_are_kept_by_folder_and_target_and_clients_are_told(agent, server, serve):
    agent.write("src/keep", "")
    events = server.events()
    add(server, line=1)
    assert events.next("review.updated") == {"root": str(agent.project), "target": "uncommitted"}
    other = serve(agent)
    assert places(other) == places(other, directory=agent.project / "src") == {"Why?": 1}
    assert places(other, target="HEAD") == {}

    (file,) = agent.data_dir.glob("reviews/*.json")
    file.write_text('{"comments": [')
    assert str(file) in str(add(server, status=400)) and file.read_text() == '{"comments": ['


def test_a_tick_lasts_until_the_file_changes_and_counts_for_the_whole_review(agent, server):
    agent.git("checkout", "-qb", "topic")
    agent.commit()
    agent.write("a.c", "// New\n" + CODE)
    part = {"target": "branch", "part": "HEAD"}
    assert server.put("/review/viewed", part | {"path": "a.c", "viewed": True})["viewed"] == ["a.c"]
    add(server, line=8, **part)
    assert places(server, target="branch") == {"Why?": 9}
    agent.commit()
    assert server.get("/review", target="branch")["viewed"] == ["a.c"]
    agent.write("a.c", CODE)
    assert server.get("/review", target="branch")["viewed"] == []


def test_verdicts_decide_what_is_exported_and_sent(agent, server):
    agent.model.play([{"calls": [remark(1, "Left open"), remark(3, "Dismissed"), remark(8, "Agreed")]}, "Sound."])
    _, dismissed, agreed = server.post("/review/run", {"wait": True})["comments"]
    assert "no comment is agreed" in str(server.post("/review/send", {}, status=400))
    server.patch(f"/review/comment/{dismissed['id']}", {"status": "dismissed"})
    server.patch(f"/review/comment/{agreed['id']}", {"status": "agreed"})
    server.delete(f"/review/comment/{add(server, 'Deleted')['comments'][-1]['id']}")
    assert server.get("/review/export")["markdown"] == (
        "# Review: Uncommitted changes\n\nSound.\n\n"
        "## Agreed\n\n### `a.c:8` · bug\n\n```\n    int unused;\n```\n\nAgreed\n\n"
        "## Open\n\n### `a.c:1` · bug\n\n```\nint one(void)\n```\n\nLeft open\n"
    )
    sent = server.post("/review/send", {"note": "Mind the tests."})
    assert all(text in sent["text"] for text in ("Mind the tests.", "`a.c:8`", "int unused;"))
    assert "Left open" not in sent["text"] and "Dismissed" not in sent["text"]
    assert [comment["status"] for comment in sent["comments"]] == ["open", "dismissed", "sent"]

    agent.write("a.c", CODE.replace("one", "first"))
    agent.model.play([remark(3, "Dismissed"), "Same."])
    again = server.post("/review/run", {"wait": True})
    assert "[dismissed] Dismissed" in agent.model.requests[-1].user_texts[0]
    assert [comment["text"] for comment in again["comments"]] == ["Dismissed", "Agreed"]


def test_the_agent_comments_only_on_lines_of_the_diff(agent):
    wrong = [remark(40, "Beyond"), remark(1, "Elsewhere", path="README.md"), remark(1, "Removed", side="old")]
    agent.model.play([{"calls": [*wrong, remark(8, "Never read")]}, "One flaw."])
    review = agent.command("review", "--format", "json").json
    assert "+8     int unused;\n" in agent.model.requests[0].user_texts[0]
    assert "lines 1-10" in agent.results()[0] and "no file" in agent.results()[1] and "no lines" in agent.results()[2]
    assert [(each["line"], each["text"], each["author"]) for each in review["comments"]] == [(8, "Never read", "agent")]
    assert review["summary"] == "One flaw." and [file["path"] for file in review["files"]] == ["a.c"]


@pytest.mark.parametrize("own_agent", [{}, {"review": {"prompt": "Be harsh.", "mode": "subagent"}}])
def test_the_agent_can_only_read_whatever_the_config_allows(agent, own_agent):
    agent.configure(permission={"edit": "allow", "bash": "allow"}, agent=own_agent)
    agent.write(".env", "TOKEN=hunter2\n")
    tries = [call("write", filePath="a.c", content=""), call("bash", command="rm a.c")]
    tries += [call("read", filePath=".env"), call("review_diff", path=".env"), call("read", filePath="README.md")]
    agent.model.play([{"calls": tries}, "Fine."])
    assert agent.command("review").out == "# Review: Uncommitted changes\n\nFine.\n\nNo comments.\n"
    request = agent.model.requests[-1]
    offered = set(request.tools) - {"more_tools", "read_tool_result"}
    assert offered == {"read", "grep", "glob", "review_comment", "review_diff"}
    assert agent.read("a.c") == CODE and b"hunter2" not in request.raw and "Scratch" in agent.results()[-1]
    assert ("Be harsh." in request.system) == bool(own_agent)


def test_other_agents_pay_nothing_and_continue_their_own_session(agent):
    agent.run(["Hello."], prompt="Remember this")
    assert b"review_" not in agent.model.requests[0].raw and "review" not in str(agent.model.requests[0].body["tools"])
    agent.model.play(["Fine."])
    agent.command("review")
    agent.run(["Again."], "--continue")
    assert agent.model.requests[-1].user_texts[0] == "Remember this"


def test_a_large_diff_and_a_commits_files_are_fetched_on_demand(agent):
    agent.write("big.txt", "".join(f"row {n}\n" for n in range(1, 5001)))
    agent.commit()
    agent.write("a.c", "later\n")
    agent.model.play([{"calls": [call("review_diff", path="big.txt"), call("review_diff", path="a.c", whole=True)]}])
    agent.command("review", "HEAD")
    prompt = agent.model.requests[0].user_texts[0]
    assert "big.txt (added, +5000 -0)" in prompt and "row 7" not in prompt
    assert "+7 row 7\n" in agent.results()[0] and "8     int unused;" in agent.results()[1]


def test_a_run_can_be_stopped_and_keeps_its_comments(agent, server):
    agent.model.play([remark(8, "Never read"), {"stall": "head"}])
    parent = server.session()
    run = server.post("/review/run", {"sessionID": parent})["run"]
    assert run["status"] == "running" and server.get(f"/session/{run['sessionID']}")["parentID"] == parent
    server.post("/review/run", {}, status=409)
    wait_for(lambda: len(agent.model.requests) == 2)
    state = server.post("/review/stop", {})
    assert state["run"]["status"] == "stopped" and len(state["comments"]) == 1


def test_the_command_fails_plainly(agent):
    agent.model.play([{"status": 401, "body": {"error": {"message": "bad key"}}}])
    failed = agent.command("review", code=1)
    assert "bad key" in failed.err and failed.out == ""
    assert "nowhere" in agent.command("review", "nowhere", code=1).err
    assert "--format" in agent.command("review", "--format", "xml", code=1).err
    agent.commit()
    empty = agent.command("review", "--format", "json")
    assert empty.json["comments"] == [] and "no changes" in empty.err and len(agent.model.requests) == 1
