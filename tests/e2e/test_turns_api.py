"""Turns over the API: the queue, permissions, questions, the shell and structured output."""

import time
from pathlib import Path

import pytest

from harness import call, in_background, wait_for
from harness.crashes import kill_and_resume


def stalled_turn(server, *later_steps, first=None):
    """A session whose first reply waits for model.release()."""
    server.model.play([(first or {"text": "Slow."}) | {"stall": 0}, *later_steps])
    session = server.session()
    server.prompt(session, "First.", wait=False)
    wait_for(server.model.stalled.is_set)
    return session


def test_queued_prompts_are_listed_edited_and_withdrawn(server):
    session, events = stalled_turn(server), server.events()
    for text in ("Second.", "Third."):
        server.prompt(session, text, wait=False)
    second, third = (f"/session/{session}/queue/{prompt['id']}" for prompt in server.get(f"/session/{session}/queue"))
    server.patch(third, {"parts": [{"type": "text", "text": "Edited."}]})
    server.patch(third, {"parts": []}, status=400)
    server.delete(second)
    server.delete(second, status=404)
    server.model.release()
    events.next("session.idle")
    assert server.model.requests[-1].user_texts == ["First.", "Edited."]
    assert [len(event["queue"]) for event in events.of("session.queue")] == [1, 2, 2, 1, 0]


@pytest.mark.parametrize("after_turn, texts", [(False, [1, 2, 2]), (True, [1, 1, 1, 2])])
def test_a_prompt_cuts_in_between_steps_unless_told_to_wait(server, after_turn, texts):
    session = stalled_turn(server, {"shell": "echo 2"}, "End.", first={"shell": "echo 1"})
    answer = in_background(server.prompt, session, "Second.", afterTurn=after_turn)
    wait_for(lambda: server.get(f"/session/{session}/queue"))
    server.model.release()
    assert answer.result(30)["info"]["finish"] == "stop"
    assert [len(request.user_texts) for request in server.model.requests] == texts


def test_after_an_abort_the_queue_waits_for_the_next_prompt(server):
    session = stalled_turn(server)
    server.prompt(session, "Second.", wait=False)
    server.post(f"/session/{session}/abort")
    assert len(server.model.requests) == 1 and len(server.get(f"/session/{session}/queue")) == 1
    server.prompt(session, "Third.")
    assert [request.user_texts for request in server.model.requests[1:]] == [["First.", "Second.", "Third."]]


def test_a_prompt_runs_that_comes_while_a_stopped_turn_winds_down(server, agent):
    command = "trap 'touch stopping' TERM; touch started; until test -e sent; do sleep 0.01; done"
    server.model.play([{"shell": command}])
    session = server.session()
    server.prompt(session, "First.", wait=False)
    wait_for((agent.project / "started").exists)
    stopped = in_background(server.post, f"/session/{session}/abort")
    wait_for(lambda: (agent.project / "stopping").exists() or stopped.done())
    server.prompt(session, "Second.", wait=False)
    agent.write("sent", "")
    wait_for(lambda: server.model.requests[-1].user_texts == ["First.", "Second."])
    assert stopped.result(30) is True


def test_a_reader_in_mid_stream_gets_the_text_so_far(server):
    server.model.play([{"text": "first second", "chunk": 6, "stall": 2}])
    session, events = server.session(), server.events()
    server.prompt(session, wait=False)
    events.next("message.part.delta")
    assert server.get(f"/session/{session}/message")[-1]["parts"][-1]["text"] == "first "


def test_a_commands_output_shows_while_it_runs(server):
    server.model.play([{"shell": "echo early; exec sleep 600"}])
    session, events = server.session(), server.events()
    server.prompt(session, wait=False)
    events.next("message.part.updated", lambda event: "early" in str(event["part"].get("state", {}).get("metadata")))
    server.delete(f"/session/{session}")
    assert server.get("/session/status") == {}


@pytest.mark.parametrize(
    "body",
    [
        None,
        {"parts": []},
        {"parts": [{"type": "text"}]},
        {"parts": [{"type": "video"}]},
        {"parts": [{"type": "text", "text": "x", "ignored": True}]},
        {"parts": [{"type": "text", "text": "x"}, {"type": "compaction"}]},
        {"parts": [{"type": "text", "text": "x"}], "model": {"modelID": "fake"}},
        {"parts": [{"type": "text", "text": "x"}], "agent": "nobody"},
        {"parts": [{"type": "file", "mime": "text/plain", "url": "file:///absent"}]},
        {"parts": [{"type": "file", "mime": "image/png", "url": "data:image/png;base64,!!"}]},
    ],
)
def test_a_bad_prompt_is_refused_and_leaves_nothing(server, body):
    session = server.session()
    server.post(f"/session/{session}/message", body, status=400)
    assert server.get(f"/session/{session}/message") == [] and server.get("/session/status") == {}


def asked(server, *steps, kind="permission", **fields):
    server.model.play(steps)
    events = server.events()
    answer = in_background(server.prompt, server.session(**fields))
    return events.next(f"{kind}.asked"), answer


def test_a_refusal_with_a_reason_lets_the_turn_go_on(server, agent):
    agent.configure(permission={"bash": "ask"})
    request, answer = asked(server, {"shell": "touch a"}, "Then not.")
    server.post(f"/permission/{request['id']}/reply", {"reply": "maybe"}, status=400)
    server.post(f"/permission/{request['id']}/reply", {"reply": "reject", "message": "Use b."})
    assert answer.result(30)["parts"][1]["text"] == "Then not." and "Use b." in agent.results()[0]
    server.post(f"/permission/{request['id']}/reply", {"reply": "once"}, status=404)


def test_always_can_be_kept_listed_and_cleared(server, agent):
    agent.configure(permission={"bash": "ask"})
    request, answer = asked(server, {"shell": "touch a"})
    server.post(f"/permission/{request['id']}/reply", {"reply": "always", "keep": True})
    answer.result(30)
    assert [(rule["pattern"], rule["kept"]) for rule in server.get("/permission/granted")] == [("touch *", True)]
    agent.run([{"shell": "touch b"}])
    agent.run([{"shell": "rm b"}], code=1)
    server.delete("/permission/granted")
    agent.run([{"shell": "touch c"}], code=1)


def test_always_answers_the_same_request_in_other_sessions(server, agent):
    agent.configure(permission={"bash": "ask"})
    first, second = asked(server, {"shell": "touch a"}), asked(server, {"shell": "touch b"})
    server.post(f"/permission/{first[0]['id']}/reply", {"reply": "always"})
    second[1].result(30), first[1].result(30)
    assert server.get("/permission") == [] and agent.read("b") == ""


def test_asking_first_tightens_and_never_loosens(server, agent):
    agent.configure(permission={"edit": {"*.lock": "deny"}})
    steps = [{"shell": "ls"}, call("write", filePath="a.lock", content="x"), call("write", filePath="a", content="x")]
    metadata = server.post("/ui/command/approvals", {"arguments": "ask"})["metadata"]
    request, answer = asked(server, *steps, metadata=metadata)
    assert request["patterns"] == ["a"] and "+x" in request["metadata"]["diff"]
    server.post(f"/session/{request['sessionID']}/abort")
    answer.result(30)
    assert server.get("/permission") == [] and not list(agent.project.glob("a*"))


def test_asking_first_takes_hold_at_the_next_step(server):
    session = stalled_turn(server, call("write", filePath="a", content="x"), first={"shell": "ls"})
    server.patch(f"/session/{session}", {"metadata": {"approvals": {"mode": "ask"}}})
    server.model.release()
    assert wait_for(lambda: server.get("/permission"))[0]["patterns"] == ["a"]


QUESTION = call("question", questions=[{"question": "Which?", "header": "Drink", "options": []}])


def test_an_answer_reaches_the_model_and_is_never_pruned(server, agent):
    settings = {agent.name: {"pruning": {"pruning_size": 0}}}
    request, answer = asked(server, QUESTION, {"shell": "echo 1"}, kind="question", metadata=settings)
    assert server.get("/question") == [request]
    server.post(f"/question/{request['id']}/reply", {"answers": "Tea"}, status=400)
    server.post(f"/question/{request['id']}/reply", {"answers": [["Tea", "Milk"]]})
    answer.result(30)
    server.prompt(request["sessionID"])
    assert "Which? Tea, Milk" in agent.results()[0]


def test_a_dismissed_question_ends_the_turn(server):
    request, answer = asked(server, QUESTION, kind="question")
    server.post(f"/question/{request['id']}/reject")
    assert answer.result(30)["parts"][1]["state"]["status"] == "error" and len(server.model.requests) == 1


@pytest.mark.parametrize("protocol", ["chat", "gemini"])
def test_the_users_own_command_asks_nobody_and_rides_with_the_next_prompt(make_agent, serve, protocol):
    agent = make_agent(protocol, "gemini-3-pro", {"permission": {"bash": "ask"}})
    server = serve(agent)
    session = server.session()
    answer = server.post(f"/session/{session}/shell", {"command": "echo mine", "agent": "build"})
    assert answer["parts"][0]["state"]["output"] == "mine\n" and not agent.model.requests
    server.prompt(session)
    assert agent.results() == ["mine\n"]


def test_structured_output_is_checked_against_its_schema(server):
    schema = {"type": "object", "properties": {"count": {"type": "integer"}}, "required": ["count"]}
    server.model.play(["Three.", call("StructuredOutput", count="three"), call("StructuredOutput", count=3)])
    answer = server.prompt(server.session(), format={"type": "json_schema", "schema": schema})
    assert answer["info"]["structured"] == {"count": 3} and len(server.model.requests) == 3
    answer = server.prompt(server.session(), format={"type": "json_schema", "schema": schema, "retryCount": 0})
    assert answer["info"]["error"]["name"] == "StructuredOutputError"


def test_changed_messages_change_what_is_sent(server):
    session = server.session()
    server.model.play([call("todowrite", todos=[{"content": "A", "status": "pending"}])])
    server.prompt(session, "One.")
    server.prompt(session, "Two.")
    messages = server.get(f"/session/{session}/message")
    part = messages[0]["parts"][0]
    server.patch(f"/session/{session}/message/{part['messageID']}/part/{part['id']}", part | {"text": "Uno."})
    for message in messages[3:]:
        server.delete(f"/session/{session}/message/{message['info']['id']}")
    server.delete(f"/session/{session}/todo")
    server.prompt(session, "Three.")
    first, last = server.model.requests[-1].user_texts
    assert first == "Uno." and "cleared your to-do list" in last and server.get(f"/session/{session}/todo") == []


def test_no_reply_holds_a_key(server, agent):
    agent.configure_provider(apiKey="sk-very-secret", headers={"x-token": "also-very-secret"})
    server.put("/auth/anthropic", {"type": "api", "key": "third-very-secret"})
    server.model.play([{"status": 400, "body": {"error": {"message": "Bad key sk-very-secret"}}}])
    session = server.session()
    server.prompt(session)
    readable = [path for path, methods in server.get("/doc")["paths"].items() if "get" in methods]
    for path in (path.replace("{sessionID}", session) for path in readable):
        if "{" not in path and not path.endswith(("/event", "/next")):
            assert b"very-secret" not in server.request("GET", path, request="true", text="true").raw, path


def test_a_killed_server_keeps_all_that_it_acknowledged(agent):
    kill_and_resume(agent, rounds=12)


def test_a_stop_while_a_call_streams_runs_nothing_and_the_next_prompt_works(each_agent, serve):
    server = serve(each_agent)
    stall, text = (1, "Soon.") if each_agent.protocol == "gemini" else (3, "")  # its calls come whole
    server.model.play([{"text": text, "shell": "touch ran", "chunk": 5, "stall": stall}, "Back."])
    session, events = server.session(), server.events()
    server.prompt(session, wait=False)
    events.next("message.part.updated", lambda event: event["part"]["type"] == "tool" or "time" in event["part"])
    wait_for(server.model.stalled.is_set)
    server.post(f"/session/{session}/abort")
    events.next("session.idle")
    assert server.prompt(session, "Go on.")["info"]["finish"] == "stop"
    assert not (each_agent.project / "ran").exists()
    assert {part["state"]["status"] for part in each_agent.parts("tool")} <= {"error"}


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")
@pytest.mark.parametrize("step", [{"stall": "head"}, {"shell": "touch began; sleep 600"}], ids=["model", "command"])
def test_waiting_means_no_wakeups(server, step):
    def wakeups():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return next(line for line in status.splitlines() if line.startswith("voluntary_ctxt"))

    def is_quiet():
        before = wakeups()
        time.sleep(0.6)
        return wakeups() == before

    server.model.play([step])
    server.prompt(server.session(title="Waiting"), wait=False)
    wait_for(lambda: server.model.stalled.is_set() or (server.agent.project / "began").exists())
    wait_for(is_quiet)
