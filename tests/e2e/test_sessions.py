"""Listing, searching, deleting, exporting and importing sessions."""

import copy
import json

from harness import call, wait_for


def search(agent, *words, **options):
    return agent.command("session", "search", *words, "--format", "json", **options).json


def exported_session():
    """As OpenCode writes one, with a field that we do not know."""

    def message(name, info, *parts):
        ids = {"sessionID": "ses_old", "messageID": f"msg_{name}"}
        info |= {"id": f"msg_{name}", "sessionID": "ses_old", "agent": "build", "time": {"created": 1, "completed": 2}}
        return {"info": info, "parts": [part | ids | {"id": f"prt_{name}{n}"} for n, part in enumerate(parts)]}

    model = {"providerID": "local", "modelID": "fake"}
    state = {"status": "completed", "input": {"command": "echo"}, "output": "sum-42", "title": "echo", "metadata": {}}
    tool = {"type": "tool", "tool": "bash", "callID": "call_1", "state": state | {"time": {"start": 1, "end": 2}}}
    reply = model | {"role": "assistant", "parentID": "msg_z"}
    place = {"projectID": "x", "directory": "/gone"}
    return {
        "info": {"id": "ses_old", "title": "Old", "time": {"created": 1, "updated": 2}} | place,
        "messages": [
            message("z", {"role": "user", "model": model, "novel": [1.5]}, {"type": "text", "text": "The walrus."}),
            message("b", reply | {"finish": "tool-calls"}, {"type": "step-start"}, tool),
            message("a", reply | {"finish": "stop"}, {"type": "text", "text": "All finished."}),
        ],
    }


def bring(agent, exported, **options):
    return agent.command("import", agent.write(agent.root / "session.json", exported), **options)


def test_sessions_are_listed_newest_first_and_deleted(agent):
    assert agent.sessions() == []
    first, second = (agent.run_json(["ok"], "--title", title).session for title in ("One", "Two\nlines"))
    assert [row["id"] for row in agent.sessions()] == [second, first]
    assert set(agent.sessions()[0]) == {"id", "title", "updated", "created", "projectId", "directory"}
    table = agent.command("session", "list", "-n", "1").out.splitlines()
    assert len(table) == 2 and second in table[1] and "Two lines" in table[1]
    assert "ses_none" in agent.command("session", "delete", "ses_none", second, code=1).err
    assert [row["id"] for row in agent.sessions()] == [first]
    assert "table or json" in agent.command("session", "list", "--format", "xml", code=1).err


def test_search_finds_words_in_this_project_or_in_all(agent):
    elsewhere = agent.root / "elsewhere"
    elsewhere.mkdir()
    here = agent.run_json(["The bug is in parse_Config()."], prompt="Why & how? 100%").session
    there = agent.run_json(["Another config."], cwd=elsewhere).session
    [hit] = search(agent, "CONFIG", "bug")
    assert (hit["sessionID"], hit["role"], hit["snippet"]) == (here, "assistant", "The bug is in parse_Config().")
    assert [hit["role"] for hit in search(agent, "& 100%")] == ["user"]
    assert [hit["sessionID"] for hit in search(agent, "config", cwd=elsewhere)] == [there]
    assert [hit["sessionID"] for hit in search(agent, "config", "--all")] == [there, here]
    assert here in agent.command("session", "search", "bug").out
    assert search(agent, 'absent" OR "bug') == []


def test_deleting_takes_the_text_out_of_the_search_index(agent):
    index = "SELECT hex(block) FROM search_data"
    sessions = [agent.run_json([f"The word is {word}."]).session for word in ("zqjx", "jxqz", "kept")]
    assert len(search(agent, "word")) == 3 and b"zqj".hex().upper() in agent.command("db", index).out
    agent.command("session", "delete", *sessions[:2])
    assert b"zqj".hex().upper() not in agent.command("db", index).out and len(search(agent, "word")) == 1


def test_an_imported_session_continues_and_exports_unchanged(each_agent):
    agent, original = each_agent, exported_session()
    assert bring(agent, original).out == "Imported session: ses_old\n"
    assert agent.sessions()[0]["directory"] == str(agent.project)
    agent.run(["Still here."], "-s", "ses_old")
    assert all(text in agent.model.requests[0].raw for text in (b"The walrus.", b"sum-42", b"All finished."))
    messages = agent.export("ses_old")["messages"]
    assert messages[:3] == original["messages"] and len(messages) == 5


def test_importing_again_adds_only_what_is_missing(agent):
    whole, start = exported_session(), exported_session()
    del start["messages"][1:]
    start["messages"][0]["parts"][0]["text"] = "Mine."
    bring(agent, start)
    bring(agent, whole)
    assert agent.export()["messages"] == start["messages"] + whole["messages"][1:]


def test_an_import_cannot_reach_another_session(agent):
    bring(agent, exported_session())
    other = exported_session()
    other["info"]["id"] = "ses_new"
    other["messages"][0]["parts"][0]["text"] = "Changed."
    bring(agent, other)
    assert agent.export("ses_old")["messages"] == exported_session()["messages"]
    assert agent.parts("text", "ses_new")[0]["text"] == "Changed."


def test_an_import_grants_no_permission(agent):
    exported = exported_session()
    deny = {"permission": "edit", "pattern": "*", "action": "deny"}
    exported["info"]["permission"] = [{"permission": "*", "pattern": "*", "action": "allow"}, deny]
    assert "permission rules" in bring(agent, exported).err
    assert agent.export()["info"]["permission"] == [deny]


def test_a_pending_undo_is_not_imported(agent):
    exported = exported_session()
    exported["info"]["revert"] = {"messageID": "msg_z", "snapshot": "0" * 40}
    bring(agent, exported)
    agent.run(["ok"], "-c")
    assert agent.export()["messages"][:3] == exported["messages"]


def test_a_bad_file_imports_nothing(agent):
    good = exported_session()
    for change, message in [
        (lambda bad: bad["info"].update(id="../../x"), '"id"'),
        (lambda bad: bad["info"].update(parentID="ses_old"), "own ancestor"),
        (lambda bad: bad.pop("messages"), '"messages"'),
        (lambda bad: bad["messages"][2]["info"].pop("role"), "msg_a"),
        (lambda bad: bad["messages"][2]["parts"][0].update(id="prt_z0"), "used twice"),
    ]:
        bad = copy.deepcopy(good)
        change(bad)
        assert message in bring(agent, bad, code=1).err
    assert "line 1" in bring(agent, json.dumps(good)[:-9], code=1).err
    assert '"info"' in bring(agent, "[]", code=1).err
    assert "not supported" in agent.command("import", agent.model.origin + "/share/x", code=1).err
    assert "no session" in agent.command("export", code=1).err


def test_a_running_session_is_not_imported_over(agent):
    bring(agent, exported_session())
    agent.model.play([{"stall": "head"}])
    agent.start("run", "-s", "ses_old", "Go on.")
    wait_for(lambda: agent.model.requests)
    assert "is running" in bring(agent, exported_session(), code=1).err


def test_a_sanitized_export_keeps_the_shape_and_no_content(agent):
    agent.write("secret.txt", "secret line\n")
    steps = [{"reasoning": "secret idea", "calls": [call("read", filePath="secret.txt"), call("read", secret=1)]}]
    agent.run([*steps, "secret answer"], "--title", "secret title", "-f", "secret.txt", prompt="secret question")
    clean = agent.command("export", "--sanitize")
    assert "secret" not in clean.out and str(agent.root) not in clean.out
    parts = [(part["id"], part["type"]) for message in clean.json["messages"] for part in message["parts"]]
    assert parts == [(part["id"], part["type"]) for part in agent.parts()]


def test_markdown_keeps_tool_output_inside_its_fence(agent):
    exported = exported_session()
    exported["messages"][1]["parts"][1]["state"]["output"] = "```\n# not a heading"
    bring(agent, exported)
    assert agent.command("export", "ses_old", "--format", "markdown").out == (
        "# Old\n\nSession `ses_old`\n\n## User\n\nThe walrus.\n\n## Assistant · fake\n\n**Tool:** bash\n\n"
        '```json\n{\n  "command": "echo"\n}\n```\n\n````\n```\n# not a heading\n````\n\nAll finished.\n'
    )
