"""Summaries in place of a history that no longer fits."""

import pytest

from harness import call, wait_for
from harness.payloads import payload, printing

OVERFLOW = {"status": 400, "body": {"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}}
REQUEST = "Port the parser, and keep `parse_v2` exactly as it is."


def narrow(agent, context=16_000, output=2_000):
    agent.configure_model(limit={"context": context, "output": output})
    agent.configure(agent={"title": {"disable": True}})
    if agent.name != "agent":
        agent.configure({agent.name: {"pruning": {"enabled": False}}})


def long_task(agent, count=9):
    return [printing(agent, number, 8000, reasoning=f"Thought {number}.") for number in range(count)]


def after_summary(agent):
    return next(request for request in agent.model.requests if b"THE SUMMARY" in request.raw)


def test_a_task_goes_on_with_all_it_needs(each_agent):
    narrow(each_agent)
    each_agent.write("AGENTS.md", "Always use tabs.\n")
    todos = call("todowrite", todos=[{"content": "Port the lexer", "status": "in_progress"}])
    steps = [todos, *long_task(each_agent), "Ported."]
    run = each_agent.run(steps, "--agent", "plan", prompt=REQUEST, side=["THE SUMMARY"])
    first, after = each_agent.model.requests[0], after_summary(each_agent)
    assert (after.system, after.tools) == (first.system, first.tools) and "Always use tabs." in after.system
    assert all(text in after.user_texts[0] for text in (REQUEST, "Port the lexer", "plan mode"))
    assert after.results[-1][1] == payload(each_agent.model.requests.index(after) - 2, 8000)
    assert max(len(request.raw) for request in each_agent.model.requests) < 4 * 16_000
    assert run.out == "Ported.\n" and len(each_agent.model.side_requests) == 1
    assert len(each_agent.parts("tool")) == 10


@pytest.mark.parametrize("server_drops", [True, False])
def test_kept_steps_carry_no_void_signature(make_agent, server_drops):
    agent = make_agent("anthropic", "claude-opus-5-5")
    narrow(agent)
    agent.configure_model(options={"blockBinding": server_drops})
    agent.run(long_task(agent), side=["THE SUMMARY"])
    assert after_summary(agent).results


def test_a_resumed_session_starts_from_the_summary(agent):
    narrow(agent)
    agent.run(long_task(agent), side=["THE SUMMARY"])
    before = agent.model.requests[-1].turns
    agent.run([call("read_tool_result", handle="1")], "-c", "--fork")
    assert agent.model.requests[0].turns[: len(before)] == before
    assert agent.results()[-1] == payload(0, 8000)


def test_a_finished_turn_is_not_followed_by_a_summary(agent):
    narrow(agent)
    agent.run([printing(agent, 0, 30_000), {"text": "Finished.", "usage": {"input": 15_900}}])
    assert not agent.model.side_requests
    agent.run(["Sure."], "-c", prompt="Next thing.", side=["THE SUMMARY"])
    texts = agent.model.requests[0].user_texts
    assert "THE SUMMARY" in texts[0] and "Do the task." not in texts[0] and texts[-1] == "Next thing."


def test_an_overflow_is_compacted_and_never_sent_again(agent):
    narrow(agent, context=1_000_000)
    run = agent.run([*long_task(agent, 3), OVERFLOW, "Done."], side=["THE SUMMARY"])
    assert run.out == "Done.\n" and after_summary(agent) is agent.model.requests[4]
    assert len(agent.model.side_requests[0].raw) < len(agent.model.requests[3].raw) / 2
    assert not any(message["info"].get("error") for message in agent.export()["messages"])


def test_two_compactions_without_progress_stop_and_name_the_cause(agent):
    narrow(agent, context=1_000_000)
    agent.write("AGENTS.md", "rule " * 4000)
    run = agent.run([*long_task(agent, 3), *[OVERFLOW] * 9], code=1)
    assert len(agent.model.side_requests) == 2 and "AGENTS.md" in run.err and "prompt show" in run.err


@pytest.mark.parametrize("context, output", [(2200, 500), (8000, 8000)])
def test_a_greeting_is_never_compacted(agent, context, output):
    narrow(agent, context, output)
    agent.run(["Hello."], prompt="Hi.")
    agent.run(["Hello again."], "-c", prompt="Hi.")
    assert not agent.model.side_requests


def test_a_first_message_that_cannot_fit_is_an_error(agent):
    narrow(agent)
    assert "does not fit" in agent.run([OVERFLOW], code=1).err and not agent.model.side_requests


@pytest.mark.parametrize("summary", [{"text": " "}, {"status": 400, "body": {"error": {"message": "No."}}}])
def test_a_failed_summary_leaves_the_history_in_force(agent, summary):
    narrow(agent)
    run = agent.run(long_task(agent), side=[summary])
    assert "could not be compacted" in run.err and len(agent.results()) == 9 and len(agent.model.side_requests) == 1


def test_automatic_compaction_can_be_turned_off(agent):
    narrow(agent)
    agent.configure(compaction={"auto": False})
    assert "too long" in agent.run([*long_task(agent), OVERFLOW], code=1).err and not agent.model.side_requests


@pytest.mark.parametrize("window, chosen", [(100_000, "tiny"), (1000, "fake")])
def test_the_small_model_summarises_when_it_fits(agent, window, chosen):
    narrow(agent)
    tiny = {"limit": {"context": window, "output": 200}}
    agent.configure(small_model="local/tiny", provider={"local": {"models": {"tiny": tiny}}})
    agent.run(long_task(agent))
    assert agent.model.side_requests[0].body["model"] == chosen


def test_on_demand_the_latest_turns_stay_word_for_word(server, agent):
    narrow(agent, context=1_000_000)
    session = server.session()
    server.post(f"/session/{session}/summarize", {}, status=400)
    agent.model.play([], side=["THE SUMMARY"])
    for number in range(4):
        server.prompt(session, f"Turn {number}.")
    assert server.post(f"/session/{session}/summarize", {"providerID": "local", "modelID": "fake"}) is True
    assert len(agent.model.requests) == 4
    server.prompt(session, "Turn 4.")
    texts = agent.model.requests[-1].user_texts
    assert "THE SUMMARY" in texts[0] and texts[1:] == ["Turn 2.", "Turn 3.", "Turn 4."]
    assert "Turn 1." in agent.model.side_requests[0].user_texts[0]


def test_a_cancelled_summary_changes_nothing(server, agent):
    narrow(agent)
    session = server.session()
    agent.model.play([], side=[{"text": "THE SUMMARY so far", "chunk": 11, "stall": 2}])
    server.prompt(session, "Turn 0.")
    server.send("POST", f"/session/{session}/summarize", {})
    wait_for(agent.model.stalled.is_set)
    server.post(f"/session/{session}/abort")
    server.prompt(session, "Turn 1.")
    assert agent.model.requests[-1].user_texts == ["Turn 0.", "Turn 1."]


def test_a_task_of_large_steps_is_compacted_as_often_as_that_makes_room(agent):
    narrow(agent)
    run = agent.run([*(printing(agent, number, 30_000) for number in range(6)), "Ported."])
    assert run.out == "Ported.\n" and len(agent.model.side_requests) == 5


def test_a_summary_that_was_cut_off_replaces_nothing(agent):
    narrow(agent)
    run = agent.run(long_task(agent), side=[{"text": "Goal: to po", "finish": "length"}])
    assert "cut off" in run.err and len(agent.results()) == 9


def test_the_sessions_model_steps_in_for_a_small_one_that_fails(agent):
    narrow(agent)
    agent.configure(small_model="local/tiny", provider={"local": {"models": {"tiny": {}}}})
    agent.run(long_task(agent), side=[{"status": 404, "body": {"error": {"message": "No such model."}}}, "THE SUMMARY"])
    assert [request.body["model"] for request in agent.model.side_requests] == ["tiny", "fake"]
    assert after_summary(agent)


def test_an_overflow_is_not_sent_again_when_its_summary_fails(agent):
    narrow(agent, context=1_000_000)
    run = agent.run([*long_task(agent, 3), OVERFLOW], side=[" "], code=1)
    assert len(agent.model.requests) == 4 and "summary came back empty" in run.err


def test_a_finished_request_is_not_carried_into_a_turn_without_words(server, agent):
    narrow(agent)
    session = server.session()
    server.prompt(session, REQUEST)
    agent.model.play(long_task(agent), side=["THE SUMMARY"])
    server.prompt(session, parts=[{"type": "file", "mime": "text/plain", "url": "data:text/plain,notes"}])
    assert REQUEST.encode() not in after_summary(agent).raw


def test_unseen_results_stay_whole_when_a_prompt_follows_them(agent):
    narrow(agent)
    agent.configure_model(cost={"input": 1, "output": 0})
    steps = [printing(agent, number, 30_000, usage={"input": 9000}) for number in range(2)]
    agent.run(steps, "--max-cost", "0.015", code=1)
    agent.run([], "-c", side=["THE SUMMARY"])
    assert [text for _, text in after_summary(agent).results] == [payload(1, 30_000)]


def test_repeated_call_ids_are_sent_the_same_after_a_summary_and_a_restart(agent):
    narrow(agent)
    long_task(agent)
    steps = [{"calls": [call("bash", command=f"cat out/{number}") | {"id": "call_1"}]} for number in range(9)]
    agent.run(steps, side=["THE SUMMARY"])
    before = agent.model.requests[-1].turns
    agent.run([], "-c")
    assert agent.model.requests[0].turns[: len(before)] == before


def test_an_imported_session_goes_on_from_opencodes_own_summary(each_agent, serve):
    def message(number, role, *parts, **info):
        ids = {"sessionID": "ses_1", "messageID": f"msg_{number}"}
        info |= {"id": ids["messageID"], "sessionID": "ses_1", "role": role, "time": {"created": 2, "completed": 3}}
        return {"info": info, "parts": [ids | part | {"id": f"prt_{number}{at}"} for at, part in enumerate(parts)]}

    def text(words):
        return {"type": "text", "text": words}

    def tool(name, output, metadata=None, **time):
        state = {"status": "completed", "input": {}, "output": output, "metadata": metadata or {}}
        return {"type": "tool", "tool": name, "callID": output, "state": state | {"time": {"end": 3} | time}}

    todos = [{"content": "Port the lexer", "status": "pending", "priority": "high"}]
    messages = [
        message(1, "user", text("Forgotten.")),
        message(2, "assistant", tool("todowrite", "saved", {"todos": todos}), finish="stop"),
        message(3, "user", text("Kept.")),
        message(4, "assistant", tool("read", "cleared", compacted=3), tool("bash", "whole"), finish="tool-calls"),
        message(5, "user", {"type": "compaction", "auto": True, "tail_start_id": "msg_3"}),
        message(6, "assistant", text("THE SUMMARY"), summary=True, finish="stop"),
        message(7, "user", {"type": "compaction", "auto": False}),
        message(8, "assistant", text("Half a"), summary=True, error={"name": "MessageAbortedError", "data": {}}),
    ]
    info = {"id": "ses_1", "title": "Old", "time": {"created": 1, "updated": 3}}
    each_agent.command("import", each_agent.write("old.json", {"info": info, "messages": messages}))
    server = serve(each_agent)
    server.put("/session/ses_1/result/3", {"state": "pinned"})
    server.prompt("ses_1", "Go on.")
    request = each_agent.model.requests[0]
    assert "THE SUMMARY" in request.user_texts[0] and b"Kept." in request.raw
    assert b"Forgotten." not in request.raw and b"Half a" not in request.raw
    assert each_agent.results() == ["[Tool output pruned: 7 chars; read_tool_result #2]", "whole"]
    assert server.get("/session/ses_1/todo") == todos


@pytest.mark.overlay
def test_the_chosen_system_and_tone_outlast_a_summary(agent):
    narrow(agent)
    agent.write(agent.config_dir / "prompts/core/mine.md", "You are MINE.")
    agent.write(agent.config_dir / "prompts/tone/curt.md", "Be CURT.")
    agent.run(long_task(agent), "--system", "mine", "--tone", "curt", side=["THE SUMMARY"])
    assert after_summary(agent).system.split()[:5] == ["You", "are", "MINE.", "Be", "CURT."]
