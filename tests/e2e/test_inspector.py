"""Seeing exactly what the model will be sent."""

import json

import pytest

from harness.payloads import payload, printing, pruned


def show(agent, *words):
    return agent.command("prompt", "show", *words)


def test_the_printed_request_is_the_one_that_is_sent(each_agent):
    each_agent.write("AGENTS.md", "Use tabs.\n")
    each_agent.run([printing(each_agent, number, 3000, reasoning="Hm.") for number in range(12)])
    stored = each_agent.export()
    printed = show(each_agent, "Go on.", "-c", "--agent", "plan", "--request").out
    assert each_agent.export() == stored and len(each_agent.model.requests) == 13
    each_agent.run([], "-c", "--agent", "plan", prompt="Go on.")
    assert printed.encode() == each_agent.model.requests[0].raw + b"\n"


def test_segments_add_up_to_the_request(agent):
    path = agent.write("AGENTS.md", "Use tabs.\n")
    segments = show(agent, "Hello.", "--agent", "plan", "--json").json["segments"]
    assert not agent.model.requests and not agent.sessions()
    agent.run([], "--agent", "plan", prompt="Hello.")
    request = agent.model.requests[0]

    def texts(*kinds):
        return [segment["text"] for segment in segments if segment["kind"] in kinds and segment["text"]]

    assert "\n\n".join(texts("system", "tone", "environment", "instructions", "skills")) == request.system
    assert [json.loads(text) for text in texts("tool")] == list(request.tools.values())
    assert texts("user") == ["Hello."] and texts("reminder")[0] in request.user_texts[0]
    assert [segment["origin"] for segment in segments if segment["kind"] == "instructions"] == [str(path)]
    assert all(each["size"] == len(each["text"]) and each["tokens"] >= each["size"] / 4 for each in segments)


@pytest.mark.overlay
def test_a_choice_of_prompts_is_shown_without_being_kept(agent):
    agent.run([printing(agent, number, 3000) for number in range(14)])
    table = show(agent, "-c", "--template", "gpt55").out
    assert all(word in table for word in ("codex_gpt_5_5", "codex_pragmatic", "#1 bash", "pruned", "tokens"))
    assert "codex" not in show(agent, "-c").out


def test_a_result_is_dropped_and_brought_back(server, agent):
    session = server.session()
    agent.model.play([printing(agent, number, 500) for number in range(2)])
    server.prompt(session)
    server.put(f"/session/{session}/result/2", {"state": "dropped"})
    results = [each for each in server.get(f"/session/{session}/context")["segments"] if each["kind"] == "result"]
    states = [(each["handle"], each["dropped"], each["fullSize"]) for each in results]
    assert states == [(1, False, 500), (2, True, 500)]
    server.prompt(session)
    assert pruned(agent.model.requests[-1]) == [1]
    server.put(f"/session/{session}/result/2", {"state": "auto"})
    server.prompt(session)
    assert agent.results()[1] == server.get(f"/session/{session}/result/2")["state"]["output"] == payload(1, 500)
    handles = server.get(f"/session/{session}/result")
    assert sorted(handles.values()) == [1, 2]
    assert list(server.get(f"/session/{session}/result", since=max(handles, key=handles.get)).values()) == [2]
    assert server.get(f"/session/{session}/result", since="prt_gone") == handles
    server.put(f"/session/{session}/result/9", {"state": "auto"}, status=404)
    server.put(f"/session/{session}/result/1", {"state": "lost"}, status=400)


@pytest.mark.overlay
def test_a_result_pinned_in_mid_turn_comes_back_and_stays(server, agent):
    session = server.session(metadata={"opencodez": {"pruning": {"pruning_size": 0}}})

    def pin(request):
        assert pruned(request) == [0]
        server.put(f"/session/{session}/result/1", {"state": "pinned"})
        return printing(agent, 2, 500)

    agent.model.play([printing(agent, 0, 500), printing(agent, 1, 500), pin, printing(agent, 3, 500)])
    server.prompt(session)
    assert pruned(agent.model.requests[-1]) == [1, 2]
