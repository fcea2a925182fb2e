"""The live state, projects and the clarifier."""

from harness import call, in_background
from harness.cockpit import ISSUE

QUESTION = call("question", questions=[{"question": "In which language?", "header": "Language", "options": []}])


def agent_states(events):
    states = [agent["state"] for state in events.of("cockpit.updated") for agent in state["agents"]]
    return [state for before, state in zip([None, *states], states) if state != before]


def test_an_agents_state_follows_its_session(cockpit, shop, agent):
    agent.configure(permission={"bash": "ask"})
    cockpit.scripts[None] = [{"shell": "ls"}, QUESTION, "Shall I go on?"]
    server = cockpit.start().server
    events = server.events("/global/event")
    session = server.session()
    turn = in_background(server.prompt, session)
    shown = cockpit.wait("agents", state="permission", project="shop", question="bash: ls")
    server.post(f"/permission/{shown['requestID']}/reply", {"reply": "once"})
    shown = cockpit.wait("agents", state="waiting", question="In which language?")
    server.post(f"/question/{shown['requestID']}/reply", {"answers": [["Welsh"]]})
    turn.result()
    events.next("cockpit.updated", lambda state: any(a.get("question") == "Shall I go on?" for a in state["agents"]))
    assert agent_states(events)[-5:] == ["permission", "working", "waiting", "working", "waiting"]
    server.delete(f"/cockpit/agent/{session}")
    assert cockpit.state()["agents"] == []


def test_a_draft_is_mended_shown_filed_once_and_confirmed(cockpit, shop):
    draft = f"Here it is.\n\n```markdown\n# Greet\n\n{ISSUE}\n```".replace("\n", "\r\n")
    cockpit.scripts["clarifier"] = [QUESTION, draft.replace("## SCOPE", "## FILES"), draft]
    server = cockpit.start().server
    events = server.events("/global/event")
    session = server.post("/cockpit/project/shop/clarify", {"text": "Say hello"})["id"]
    asked = cockpit.wait("agents", role="clarifier", requestID=True)
    server.post(f"/question/{asked['requestID']}/reply", {"answers": [["English"]]})
    shown = cockpit.wait("agents", draft=True)["draft"]
    assert (shown["title"], shown["body"], shown["problems"]) == ("Greet", ISSUE.replace("\n", "\r\n"), [])
    first = events.next("cockpit.updated", lambda state: any("draft" in each for each in state["agents"]))
    assert first["agents"][0]["draft"] == shown
    last = cockpit.requests("clarifier")[-1]
    assert '"## SCOPE" is missing' in last.user_texts[-1] and "edit" not in last.tools

    for _ in range(2):
        assert server.post("/cockpit/project/shop/issue", {"sessionID": session})["number"] == 1
    assert shop.labels(1) == ["pending"] and cockpit.wait("agents", state="ended")["draft"]["issue"] == 1
    assert server.post("/cockpit/project/shop/issue/1/confirm")["labels"] == ["todo"]


def test_what_is_not_in_the_format_or_not_pending_is_refused(cockpit, shop):
    server = cockpit.start().server
    body = ISSUE.replace("AC-2", "AC-1").replace("[create]", "") + "\n## BRANCH\nthe usual one"
    message = server.post("/cockpit/project/shop/issue", {"body": body}, status=400)["data"]["message"]
    assert all(words in message for words in ("title", "AC-1 stands twice", "SCOPE", "BRANCH"))
    number = shop.file("Under way", ISSUE, label="wip")
    server.post(f"/cockpit/project/shop/issue/{number}/confirm", status=409)
    server.post("/cockpit/project/shop/issue/99/confirm", status=404)
    assert shop.labels(number) == ["wip"]


def test_a_review_on_demand_gets_the_issue_and_posts_nothing(cockpit, shop, hub):
    number = shop.file("Greet", ISSUE, label=None)
    cockpit.start().server.post("/cockpit/project/shop/review", {"issue": number})
    assert "VERDICT: PASS" in cockpit.wait("agents", role="reviewer", question=True)["question"]
    assert "AC-2" in cockpit.requests("reviewer")[0].user_texts[0]
    assert {method for method, _, _ in hub.requests} == {"GET"}


def test_a_project_is_added_to_the_config_and_taken_out_again(cockpit, hub, agent):
    agent.git("remote", "add", "origin", f"{hub.url}/acme/shop.git")
    agent.config_file.write_text("// Mine\n" + agent.config_file.read_text())
    server = cockpit.start().server
    added = server.post("/cockpit/project", {"path": str(agent.project), "tags": ["c"]})
    assert (added["id"], added["tracker"], added["repo"]) == ("project", "site", "acme/shop")
    server.post("/cockpit/project", {"path": str(agent.project), "id": "again"}, status=409)
    for fields in ({"path": "/no/such/folder"}, {"id": "../x"}, {"tracker": "other"}, {"hook_mode": "loose"}):
        server.post("/cockpit/project", {"path": str(agent.home)} | fields, status=400)
    assert cockpit.state()["projects"] == [added] and agent.config_file.read_text().startswith("// Mine")
    server.delete("/cockpit/project/project")
    assert cockpit.state()["projects"] == []


def test_a_broken_config_leaves_the_last_good_one_in_force(cockpit, shop, agent):
    cockpit.start()
    agent.config_file.write_text('{"cockpit": ')
    state = cockpit.state()
    assert state["projects"][0]["id"] == "shop" and "opencode.jsonc" in state["warnings"][0]


def test_one_server_runs_the_engine_and_another_can_take_over(cockpit, shop, serve, agent):
    first, second = cockpit.start().server, serve(agent)
    assert first.url in second.get("/cockpit", status=409)["data"]["message"]
    first.close()
    assert second.get("/cockpit")["projects"][0]["id"] == "shop"
