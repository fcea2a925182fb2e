import pytest

from harness import call, in_background, wait_for
from harness.plans import GitHub


def error(status, code="", message="no"):
    return {"status": status, "headers": {"retry-after-ms": 1}, "body": {"error": {"code": code, "message": message}}}


QUOTA = error(429, "insufficient_quota")


def add_spare(agent, npm="@ai-sdk/openai-compatible", model="second"):
    spare = {"npm": npm, "options": {"baseURL": agent.model.url, "apiKey": "spare-key"},
             "models": {model: {"limit": {"context": 100_000, "output": 8_000}}}}
    agent.configure(fallback_model=f"spare/{model}", provider={"spare": spare})
    agent.configure_provider(maxRetries=1)


def asked(agent):
    return [request.body["model"] for request in agent.model.requests]


@pytest.mark.parametrize("failures", [[error(503)] * 2, [QUOTA], [error(404)], [error(400, "model_not_supported")]])
def test_an_unavailable_model_hands_over_and_the_user_is_told(agent, failures):
    add_spare(agent)
    run = agent.run([*failures, "ok"])
    assert run.out == "ok\n" and "local/fake is unavailable, so spare/second takes over" in run.err
    assert asked(agent) == ["fake"] * len(failures) + ["second"]
    assert [message["info"].get("modelID") for message in agent.export()["messages"]] == [None, "second"]


@pytest.mark.parametrize("failure", [error(400), error(400, "invalid_prompt"), error(401)])
def test_a_bad_request_or_key_does_not_fall_back(agent, failure):
    add_spare(agent)
    agent.run([failure], code=1)
    assert asked(agent) == ["fake"]


def test_history_stays_valid_there_and_back(make_agent):
    agent = make_agent("anthropic", "claude-opus-5-5")
    add_spare(agent, "@ai-sdk/openai", "gpt-5.5")
    step = {"reasoning": "Private thought.", "calls": [call("glob", pattern="*")]}
    agent.run([step, QUOTA, step, "ok"])
    taken_over = agent.model.requests[2]
    assert taken_over.protocol == "responses" and len(taken_over.results) == 1
    assert b"Private thought" not in taken_over.raw and "apply_patch" in taken_over.tools
    agent.run(["again"], "-c")
    assert asked(agent) == ["claude-opus-5-5"] and len(agent.results()) == 2


def test_a_failing_fallback_ends_the_turn(agent):
    add_spare(agent)
    agent.run([QUOTA] * 5, code=1)
    assert asked(agent) == ["fake", "second"]


def test_an_agents_own_fallback_wins(agent):
    add_spare(agent)
    agent.configure(fallback_model="spare/missing", agent={"plan": {"fallback_model": "spare/second"}})
    assert "fallback model spare/missing is not used" in agent.run([QUOTA], code=1).err
    agent.run([QUOTA, "ok"], "--agent", "plan")
    assert asked(agent) == ["fake", "second"] and b"fallback_model" not in agent.model.requests[0].raw


def test_a_local_model_falls_back_to_a_hosted_one_only_if_the_user_allows_it(agent):
    GitHub(agent).log_in()
    agent.configure(fallback_model="github-copilot/gpt-4.1")
    agent.write("opencode.json", {"fallback_to_hosted": True})
    assert "to a hosted service" in agent.run([QUOTA], code=1).err
    assert asked(agent) == ["fake"]
    agent.configure(fallback_to_hosted=True)
    agent.run([QUOTA, "ok"])
    assert asked(agent) == ["fake", "gpt-4.1"]


def test_an_untrusted_project_names_no_fallback(agent):
    add_spare(agent)
    agent.configure(fallback_model=None)
    named = {"fallback_model": "spare/second"}
    agent.write("opencode.json", named | {"agent": {"build": named}})
    agent.run([QUOTA], code=1)
    assert asked(agent) == ["fake"]


def test_a_turn_can_be_stopped_while_its_fallback_is_being_found(agent, serve):
    GitHub(agent).log_in()
    agent.configure(fallback_model="github-copilot/gpt-4.1", fallback_to_hosted=True)
    agent.model.pages["/copilot/models"] = {"stall": "head", "body": {}}
    agent.model.play([QUOTA])
    server = serve(agent)
    session = server.session()
    answer = in_background(server.prompt, session)
    wait_for(agent.model.stalled.is_set)
    server.post(f"/session/{session}/abort")
    assert answer.result(30)["info"]["error"] and asked(agent) == ["fake"]
