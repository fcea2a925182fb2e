"""A turn on each protocol: what is sent, what comes back, and what servers get wrong."""

import base64
import json

import pytest

from harness import PROTOCOLS, call
from harness.request import sign

READ = call("read", filePath="README.md")
THINK_AND_READ = {"reasoning": "Ponder first.", "text": "Looking.", "calls": [READ]}
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
SEEING = {"attachment": True, "modalities": {"input": ["text", "image"], "output": ["text"]}}


def replayed(agent, reasoning):
    """Whether the last request gave back what stands for this reasoning."""
    proof = reasoning if agent.protocol == "chat" else sign(reasoning)
    return proof.encode() in agent.model.requests[-1].raw


def chat_stream(*deltas, finish):
    chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
    return {"events": [*chunks, {"choices": [{"delta": {}, "finish_reason": finish}]}, "[DONE]"]}


def test_a_tool_turn_gives_back_its_reasoning_calls_and_results(each_agent):
    step = THINK_AND_READ | {"calls": [READ, call("read", filePath="absent.txt")], "chunk": 3}
    run = each_agent.run_json([step, "Ça va ✓"])
    last = each_agent.model.requests[-1]
    assert [event["part"]["text"] for event in run.events("text")] == ["Looking.", "Ça va ✓"]
    assert [arguments for *_, arguments in last.calls] == [made["input"] for made in step["calls"]]
    assert "Scratch project" in each_agent.results()[0]
    assert "absent.txt" in each_agent.results()[1]
    assert replayed(each_agent, "Ponder first.")


def test_the_key_and_the_session_go_in_headers(each_agent):
    each_agent.configure_provider(headers={"X-Team": "blue"})
    run = each_agent.run_json(["Hi."])
    request = each_agent.model.requests[0]
    name = {"anthropic": "x-api-key", "gemini": "x-goog-api-key"}.get(each_agent.protocol, "authorization")
    assert request.headers[name].removeprefix("Bearer ") == "test-key"
    assert request.headers["x-session-id"] == request.headers["x-session-affinity"] == run.session
    assert request.headers["x-team"] == "blue"
    assert b"test-key" not in request.raw and "test-key" not in request.path


def test_tokens_are_counted_and_priced_alike_on_every_protocol(each_agent):
    each_agent.configure_model(cost={"input": 2, "output": 10, "cache_read": 0.5})
    usage = {"input": 1000, "cache_read": 4000, "output": 200, "reasoning": 100}
    part = each_agent.run_json([{"text": "Hi.", "usage": usage}]).events("step_finish")[0]["part"]
    tokens = part["tokens"]
    assert (tokens["input"], tokens["cache"]["read"], tokens["output"] + tokens["reasoning"]) == (1000, 4000, 300)
    assert part["cost"] == pytest.approx(0.007)


def test_a_cost_that_the_provider_reports_is_taken_as_it_is(agent):
    step = chat_stream({"content": "Hi."}, finish="stop")
    step["events"].insert(-1, {"choices": [], "usage": {"prompt_tokens": 9, "completion_tokens": 1, "cost": 0.25}})
    assert agent.run_json([step]).events("step_finish")[0]["part"]["cost"] == 0.25


@pytest.mark.parametrize("protocol, model, key, value", [
    ("chat", "fake", "reasoning_effort", "high"),
    ("responses", "gpt-5.5", "reasoning", {"effort": "high", "summary": "auto"}),
    ("anthropic", "claude-sonnet-4-5", "thinking", {"type": "enabled", "budget_tokens": 16000}),
    ("anthropic", "claude-opus-4-7", "output_config", {"effort": "high"}),
    ("gemini", "gemini-3-pro", "thinkingConfig", {"includeThoughts": True, "thinkingLevel": "high"}),
])
def test_a_variant_sets_the_effort(make_agent, protocol, model, key, value):
    agent = make_agent(protocol, model)
    agent.configure_model(reasoning=True)
    agent.run(["Hi."], "--variant", "high")
    body = agent.model.requests[0].body
    assert body.get("generationConfig", body)[key] == value


def test_an_image_reaches_the_model_from_the_user_and_from_a_tool(each_agent):
    each_agent.configure_model(**SEEING)
    each_agent.write("dot.png", base64.b64decode(PNG))
    each_agent.run([call("read", filePath="dot.png"), "A dot."], "--file", "dot.png")
    assert [request.raw.count(PNG.encode()) for request in each_agent.model.requests] == [1, 2]


def test_cache_marks_move_to_the_end_and_the_rest_is_repeated(make_agent):
    agent = make_agent("anthropic", "claude-opus-5-5")
    agent.run([THINK_AND_READ, THINK_AND_READ, "Done."])
    mark = b',"cache_control":{"type":"ephemeral"}'
    bodies = [request.raw for request in agent.model.requests]
    assert all(body.endswith(mark + b"}]}]}") for body in bodies)
    assert bodies[2].replace(mark, b"").startswith(bodies[1].replace(mark, b"")[:-2])


def test_reasoning_goes_only_to_the_model_that_made_it(each_agent):
    each_agent.configure(provider={"local": {"models": {"other": {"tool_call": True}}}})
    each_agent.run([THINK_AND_READ, "One."])
    each_agent.run([THINK_AND_READ | {"reasoning": "Mull it over."}, "Two."], "--continue", "-m", "local/other")
    assert not replayed(each_agent, "Ponder first.") and replayed(each_agent, "Mull it over.")
    each_agent.run(["Three."], "--continue", "-m", "local/fake")
    assert not replayed(each_agent, "Mull it over.")
    assert len(each_agent.results()) == 2


def test_a_session_moves_through_every_protocol_and_back(agent):
    options = {"baseURL": agent.model.url, "apiKey": "test-key"}
    agent.configure(provider={
        name: {"npm": npm, "options": options, "models": {"fake": {"tool_call": True}}}
        for name, npm in PROTOCOLS.items()
    })
    odd_id = {"calls": [READ | {"id": "functions.read:0"}]}
    agent.run([odd_id, odd_id, "Done."])
    for name in [*PROTOCOLS, *PROTOCOLS]:
        agent.run([THINK_AND_READ, "Done."], "--continue", "-m", f"{name}/fake")
        ids = [call_id for call_id, *_ in agent.model.requests[-1].calls]
        assert name == "gemini" or (len(set(ids)) == len(ids) and "functions.read:0" not in ids)
    assert len(agent.results()) == 10


def test_a_refused_signature_costs_the_reasoning_but_not_the_turn(make_agent):
    agent = make_agent("anthropic")
    refusal = {"status": 400, "body": {"error": {"message": "thinking is bound to a different conversation"}}}
    assert agent.run([THINK_AND_READ, refusal, "Done."]).out.endswith("Done.\n")
    assert not replayed(agent, "Ponder first.")


def test_a_call_in_a_stream_that_breaks_off_never_runs(each_agent):
    each_agent.configure_provider(maxRetries=0)
    cut = {"text": "Writing.", "calls": [call("write", filePath="made.txt", content="x")], "chunk": 999}
    cut["cut"] = {"chat": 4, "anthropic": 7, "responses": 8, "gemini": 1}[each_agent.protocol]
    assert "lost the connection" in each_agent.run([cut], code=1).err
    assert not (each_agent.project / "made.txt").exists()
    assert each_agent.run(["Fine."], "--continue").out == "Fine.\n"


def test_a_stream_that_closes_cleanly_without_its_end_is_tried_again(agent):
    run = agent.run_json([{"events": [{"choices": [{"delta": {"content": "Half"}}]}]}, "Whole."])
    first, second = agent.model.requests
    assert first.raw == second.raw
    assert [event["part"]["text"] for event in run.events("text")] == ["Whole."]


def test_calls_run_whatever_the_finish_reason_and_their_numbers(agent):
    function = {"name": "read", "arguments": json.dumps(READ["input"])}
    step = chat_stream({"tool_calls": [{"index": 1, "function": function}]}, finish="stop")
    assert agent.run([step, "Done."]).out == "Done.\n"
    assert "Scratch project" in agent.results()[0]


def test_a_promise_of_calls_with_none_ends_the_turn(agent):
    assert agent.run([{"text": "All set.", "finish": "tools"}]).out == "All set.\n"
    assert len(agent.model.requests) == 1


def test_a_call_written_as_text_earns_a_hint(agent):
    text = '<tool_call>\n{"name": "read", "arguments": {"filePath": "README.md"}}\n</tool_call>'
    run = agent.run([text], code=None)
    assert "server" in run.err and "text" in run.err
    assert len(agent.model.requests) == 1


def test_think_tags_are_reasoning_and_stay_out_of_the_answer(agent):
    assert agent.run([{"text": "<think>Hmm.</think>\n\nYes.", "chunk": 2}]).out == "Yes.\n"


def test_the_log_and_errors_hold_no_key(each_agent):
    key = "sk-live-0123456789abcdef"
    each_agent.configure_provider(apiKey=key)
    echo = {"status": 401, "body": {"error": {"message": f"Incorrect key: {key}"}}}
    run = each_agent.run([READ, echo], "--log-level", "DEBUG", code=1)
    log = "".join(file.read_text() for file in (each_agent.data_dir / "log").iterdir())
    assert "POST" in log and "Incorrect key" in log and "Incorrect key" in run.err
    assert key not in log + run.err + run.out
