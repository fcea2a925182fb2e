"""A folder that holds several repositories."""

import pytest

from harness import call


@pytest.fixture
def agent(make_agent):
    agent = make_agent(git=False)
    for name in ("api", "team/site"):
        agent.write(f"{name}/README.md", f"# {name}\n")
        agent.write(f"{name}/AGENTS.md", f"Rules of {name}.\n")
        for words in (["init", "-q", "-b", "main", "--template="], ["add", "-A"], ["commit", "-qm", "Start"]):
            agent.git(*words, cwd=agent.project / name)
    return agent


def write(path, content):
    return [call("read", filePath=path), call("write", filePath=path, content=content)]


def test_a_single_repository_shows_none_of_it(make_agent, serve):
    for agent in (make_agent(), make_agent(git=False)):
        agent.git("init", "-q", "only")
        agent.run(["Hello."])
        assert "project" not in agent.model.requests[0].tools
        assert "project" not in [control.get("command") for control in serve(agent).post("/ui/controls", {})]


def test_the_tool_moves_commands_paths_and_instructions_and_only_appends(agent):
    agent.write("AGENTS.md", "Rules of the workspace.\n")
    moved = {"calls": [call("project", name="site"), call("bash", command="pwd"), call("read", filePath="README.md")]}
    agent.run([call("project"), moved, "There."])
    site = str(agent.project / "team/site")
    listed, _, folder, readme = agent.results()
    assert listed == "api, team/site" and folder.strip() == site and "# team/site" in readme
    last = agent.model.requests[-1].raw.decode()
    assert f"working directory is now {site}" in last and "Rules of team/site." in last and "no longer" not in last

    agent.run([call("bash", command="pwd"), "Still."], "--continue")
    assert agent.results()[-1].strip() == site
    for before, after in zip(agent.model.requests, agent.model.requests[1:]):
        sent = before.body["messages"]
        assert after.body["messages"][: len(sent)] == sent and after.body["tools"] == before.body["tools"]
    assert agent.model.requests[-1].raw.count(b"working directory is now") == 1


def test_only_a_repository_in_the_workspace_can_be_chosen(agent):
    agent.git("init", "-q", str(agent.root / "outside"))
    (agent.project / "link").symlink_to(agent.root / "outside")
    agent.write("broken/opencode.json", "{")
    agent.git("init", "-q", "broken")
    names = ["nowhere", "team", "../outside", "link"]
    agent.run([{"calls": [call("project", name=name) for name in [*names, "broken"]]}, call("bash", command="pwd")])
    assert all("there are: api, broken, team/site" in result for result in agent.results()[:4])
    assert "opencode.json" in agent.results()[4] and agent.results()[5].strip() == str(agent.project)


def test_the_menu_moves_a_session_and_the_model_is_told_with_the_next_message(agent, server):
    session = server.session()
    server.prompt(session, "First")
    scope = {"sessionID": session}
    items = server.post("/ui/command/project", scope)["picker"]["items"]
    assert [item["label"] for item in items] == ["api", "team/site"] and items[0]["detail"] == "main"
    server.post("/ui/command/project", scope | {"arguments": "api"})
    assert server.post("/ui/controls", scope)[0]["label"] == "api:main"
    assert server.get(f"/session/{session}")["directory"] == str(agent.project)
    server.prompt(session, "Second")
    first, second = agent.model.requests
    assert second.system == first.system and f"is now {agent.project}/api" in str(second.body["messages"][-1])

    draft = server.post("/ui/command/project", {"arguments": "site"})["metadata"]
    server.prompt(server.session(metadata=draft), "Third")
    assert f"Working directory: {agent.project}/team/site" in agent.model.requests[-1].system
    assert "team/site" in str(server.post("/context", {"metadata": draft, "text": True}))


def test_undo_follows_a_turn_through_its_repositories(agent, server):
    session = server.session()
    steps = [*write("README.md", "0\n"), call("project", name="api"), *write("README.md", "1\n")]
    steps += [call("project", name="site"), call("bash", command="echo 2 > README.md")]
    agent.model.play([*steps, call("project", name="api"), call("bash", command="echo 3 > README.md"), "Done."])
    server.prompt(session, "Change them all")
    paths = ["README.md", "api/README.md", "team/site/README.md"]
    assert [agent.read(path) for path in paths] == ["0\n", "3\n", "2\n"]
    assert len(server.get(f"/session/{session}/diff")) == 3

    first = server.get(f"/session/{session}/message")[0]["info"]["id"]
    assert server.post(f"/session/{session}/revert", {"messageID": first})["left"] == []
    assert [agent.read(path) for path in paths] == ["# Scratch project\n", "# api\n", "# team/site\n"]
    server.post(f"/session/{session}/unrevert")
    assert [agent.read(path) for path in paths] == ["0\n", "3\n", "2\n"]


def test_a_move_escapes_no_rule_and_trusts_nothing(agent):
    agent.configure(permission={"webfetch": "deny"})
    agent.write("opencode.json", {"permission": {"bash": {"touch *": "deny"}}})
    agent.write("api/opencode.json", {"permission": {"webfetch": "allow", "edit": "deny"}})
    tries = [call("bash", command="touch made"), call("write", filePath="made", content="")]
    run = agent.run([{"calls": [call("project", name="api"), *tries]}, "No."], code=None)
    assert not (agent.project / "api/made").exists() and not (agent.project / "made").exists()
    assert "not trusted" in run.err and "webfetch" not in agent.model.requests[-1].tools


def test_the_paths_in_a_workspaces_rules_still_start_at_the_workspace(agent):
    agent.write("api/keys/live", "hunter2\n")
    agent.write("opencode.json", {"permission": {"read": {"api/keys/*": "deny"}, "edit": {"api/README.md": "deny"}}})
    tries = [call("read", filePath="keys/live"), call("grep", pattern="hunter"), *write("README.md", "")]
    agent.run([call("project", name="api"), *tries, call("write", filePath="made", content=""), "No."], code=None)
    assert b"hunter2" not in agent.model.requests[-1].raw
    assert agent.read("api/README.md") == "# api\n" and (agent.project / "api/made").exists()


@pytest.mark.parametrize("has_session", [True, False])
def test_the_review_agent_keeps_to_a_workspaces_rules(agent, serve, has_session):
    agent.write("api/keys/live", "hunter2\n")
    agent.write("api/new.c", "int fresh;\n")
    agent.write("opencode.json", {"permission": {"read": {"api/keys/*": "deny"}}})
    agent.model.play([{"calls": [call("read", filePath="keys/live"), call("read", filePath="README.md")]}, "Fine."])
    server = serve(agent)
    scope = {"sessionID": server.session()} if has_session else {"workspace": str(agent.project)}
    assert server.post("/review/run", scope | {"wait": True}, directory=agent.project / "api")["summary"] == "Fine."
    request = agent.model.requests[-1]
    assert b"int fresh;" in request.raw and b"hunter2" not in request.raw
    assert "# api" in agent.results()[1] and "project" not in request.tools


def test_a_subagent_works_in_the_repository_and_asks_in_the_workspace(agent, server):
    agent.configure(permission={"bash": "ask"})
    task = call("task", description="Look", prompt="Where?", subagent_type="general")
    agent.model.play([call("project", name="api"), task, call("bash", command="pwd"), "Here.", "Done."])
    events = server.events()
    server.prompt(server.session(), "Go", wait=False)
    server.post(f"/permission/{events.next('permission.asked')['id']}/reply", {"reply": "once"})
    events.next("session.idle")
    child = agent.model.requests[3]
    assert child.results[0][1].strip() == str(agent.project / "api") and "project" not in child.tools


def test_the_search_stops_at_its_limits_and_a_path_still_works(agent, server):
    for number in range(10_001):
        (agent.project / f"file{number}").touch()
    agent.git("init", "-q", "a/b/c/deep")
    assert "partial" in server.post("/ui/command/project", {})["picker"]["title"]
    assert server.post("/ui/command/project", {"arguments": "a/b/c/deep"})["metadata"]["workspace"]
