"""What pruning takes out of a request, and what it leaves."""

import json

import pytest

from harness import call
from harness.payloads import PLACEHOLDER, extends, payload, printing, pruned, without_marks

pytestmark = pytest.mark.overlay


def set_pruning(agent, **settings):
    agent.configure(opencodez={"pruning": settings})


def test_requests_only_grow_between_batches(each_agent):
    each_agent.run([printing(each_agent, number, 3000) for number in range(40)])
    requests = each_agent.model.requests
    breaks = [at for at in range(1, 41) if not extends(requests[at - 1], requests[at])]
    assert breaks == [13, 20, 27, 34]
    assert pruned(requests[13]) == list(range(7)) and pruned(requests[40]) == list(range(28))
    assert each_agent.results()[0] == "[Tool output pruned: 3000 chars; read_tool_result #1]"


def test_placeholders_survive_a_restart_and_a_fork(each_agent):
    each_agent.run([printing(each_agent, number, 3000) for number in range(14)])
    before = each_agent.model.requests[-1]
    each_agent.run(["More."], "-c", "--fork")
    assert pruned(before) and extends(before, each_agent.model.requests[0])


def test_a_result_over_every_budget_is_seen_once(agent):
    set_pruning(agent, pruning_size=1000)
    agent.run([printing(agent, 0, 200), printing(agent, 1, 30_000), printing(agent, 2, 200)])
    assert agent.model.requests[2].results[1][1] == payload(1, 30_000)
    assert pruned(agent.model.requests[3]) == [1]


def test_size_zero_removes_all_that_was_seen(agent):
    set_pruning(agent, pruning_size=0)
    agent.run([printing(agent, 0, 3), {"shell": "true"}, call("read", filePath="absent"), printing(agent, 3, 900)])
    assert pruned(agent.model.requests[-1]) == [0, 1, 2]


def test_a_result_shorter_than_its_placeholder_stays(agent):
    set_pruning(agent, pruning_size=100, keep_steps=1)
    agent.run([printing(agent, number, size) for number, size in enumerate([20, 400, 20, 20])])
    assert pruned(agent.model.requests[-1]) == [1]


def test_the_working_set_spans_turns(agent):
    set_pruning(agent, pruning_size=1000, keep_steps=3)
    agent.run([printing(agent, 0, 1500), "One."])
    agent.run(["Two."], "-c")
    agent.run(["Three."], "-c")
    assert pruned(agent.model.requests[0]) == []
    agent.run(["Four."], "-c")
    assert pruned(agent.model.requests[0]) == [0]


@pytest.mark.parametrize("settings", [{"preserve_tools": ["ba*"]}, {"prune": {"tool": False}}, {"enabled": False}])
def test_results_can_be_exempt(agent, settings):
    set_pruning(agent, pruning_size=0, **settings)
    agent.run([printing(agent, number, 500) for number in range(3)])
    assert pruned(agent.model.requests[-1]) == []


@pytest.mark.parametrize(
    "change, left", [({"enabled": False}, 0), ({"pruning_size": 9000}, 0), ({"pruning_size": 2500}, 2)]
)
def test_results_come_back_when_there_is_room(agent, change, left):
    set_pruning(agent, pruning_size=100, keep_steps=1)
    agent.run([printing(agent, number, 1000) for number in range(4)])
    assert len(pruned(agent.model.requests[-1])) == 3
    assert [part["state"]["output"] for part in agent.parts("tool")] == [payload(number, 1000) for number in range(4)]
    set_pruning(agent, **change)
    agent.run([], "-c")
    assert pruned(agent.model.requests[0]) == list(range(left))
    assert agent.results()[2] == payload(2, 1000)


def test_a_session_has_its_own_settings(server, agent):
    session = server.session(metadata={"other": 1, "opencodez": {"tone": "none"}})
    config = agent.config_file.read_text()
    path = f"/opencodez/session/{session}/pruning"
    assert server.patch(path, {"pruning_size": 0})["session"] == {"pruning_size": 0}
    agent.model.play([printing(agent, number, 500) for number in range(2)])
    server.prompt(session)
    assert pruned(agent.model.requests[-1]) == [0]
    assert server.patch(path, {"enabled": False})["pruning_size"] == 0
    server.prompt(session)
    assert pruned(agent.model.requests[-1]) == []
    assert server.patch(path, {"pruning_size": None})["pruning_size"] == 20000
    assert server.get(f"/session/{session}")["metadata"] == {
        "other": 1,
        "opencodez": {"tone": "none", "pruning": {"enabled": False}},
    }
    for wrong in ({"pruning_size": -1}, {"pruning_size": 1.5}, {"enabled": "no"}, {"keep_steps": 2}, []):
        server.patch(path, wrong, status=400)
    assert server.get("/opencodez/draft/pruning")["enabled"] and agent.config_file.read_text() == config


def test_keep_steps_must_be_at_least_one(agent):
    set_pruning(agent, keep_steps=0)
    assert "keep_steps" in agent.run([], code=1).err


def test_the_read_behind_an_edit_stays_until_the_turn_ends(agent):
    set_pruning(agent, pruning_size=0)
    agent.write("a.txt", "alpha\n")
    steps = [call("read", filePath="a.txt"), call("edit", filePath="a.txt", oldString="alpha", newString="beta")]
    agent.run([*steps, printing(agent, 2, 100), printing(agent, 3, 100)])
    assert pruned(agent.model.requests[-1]) == [1, 2]
    agent.run([], "-c")
    assert pruned(agent.model.requests[0]) == [0, 1, 2, 3]


def test_a_file_whose_read_was_pruned_cannot_be_overwritten(agent):
    set_pruning(agent, pruning_size=0)
    agent.write("a.txt", "alpha\n")
    agent.run([call("read", filePath="a.txt"), {"shell": "true"}, call("write", filePath="a.txt", content="lost")])
    assert agent.read("a.txt") == "alpha\n" and "read" in agent.results()[2].lower()


@pytest.mark.parametrize("tool", ["read", "bash", "read_tool_result"])
def test_what_is_fetched_again_stays_until_the_turn_ends(agent, tool):
    set_pruning(agent, pruning_size=0)
    agent.write("a.txt", "needle\n")
    first = call("bash", command="cat a.txt") if tool == "bash" else call("read", filePath="a.txt")
    again = call("read_tool_result", handle="#1") if tool == "read_tool_result" else first
    agent.run([first, printing(agent, 1, 99), again, printing(agent, 3, 99), printing(agent, 4, 99)])
    assert pruned(agent.model.requests[-1]) == [0, 1, 3] and "needle" in agent.results()[2]
    agent.run([], "-c")
    assert "needle" not in "".join(agent.results())


def test_of_a_repeated_command_only_the_latest_result_is_held(agent):
    set_pruning(agent, pruning_size=0)
    agent.run([step for number in range(4) for step in ({"shell": "echo test run"}, printing(agent, number, 99))])
    assert pruned(agent.model.requests[-1]) == [0, 1, 2, 3, 4, 5]


def test_a_pointer_keeps_what_it_points_to(agent):
    set_pruning(agent, pruning_size=400, keep_steps=2)
    agent.write("a.txt", "needle\n" * 100)
    read = call("read", filePath="a.txt")
    agent.run([read, printing(agent, 1, 9), read, printing(agent, 3, 9)])
    results = agent.results()
    assert "needle" in results[0] and "needle" not in results[2] and "#1" in results[2]


def test_attached_instructions_outlive_their_read(agent):
    set_pruning(agent, pruning_size=0)
    agent.write("sub/AGENTS.md", "Speak Latin.\n")
    steps = [call("read", filePath=agent.write(f"sub/{name}", "text\n").as_posix()) for name in "ab"]
    agent.run([*steps, {"shell": "true"}])
    assert pruned(agent.model.requests[-1]) == [0, 1] and "".join(agent.results()).count("Speak Latin.") == 1


def thinking_steps(agent, count, first=0):
    return [printing(agent, number, 500, reasoning=f"thought-{number} " * 30) for number in range(first, first + count)]


def thoughts(request, count):
    return [number for number in range(count) if f"thought-{number} ".encode() in request.raw]


def test_signed_reasoning_of_the_running_turn_is_sent_back(make_agent):
    agent = make_agent("anthropic", "claude-sonnet-4-5")
    set_pruning(agent, pruning_size=0)
    agent.run(thinking_steps(agent, 3))
    assert thoughts(agent.model.requests[-1], 3) == [0, 1, 2]
    agent.run(thinking_steps(agent, 1, 3), "-c")
    assert thoughts(agent.model.requests[-1], 4) == [3]
    set_pruning(agent, enabled=False)
    agent.run([], "-c")
    assert thoughts(agent.model.requests[0], 4) == [3] and not pruned(agent.model.requests[0])


def test_reasoning_that_a_provider_always_wants_is_kept(make_agent):
    agent = make_agent("chat", "deepseek")
    set_pruning(agent, pruning_size=0)
    agent.run(thinking_steps(agent, 2))
    agent.run([], "-c")
    assert thoughts(agent.model.requests[0], 2) == [0, 1]


def test_reasoning_can_be_exempt(make_agent):
    agent = make_agent("responses")
    for prunes, left in ((True, []), (False, [0, 1])):
        set_pruning(agent, pruning_size=0, prune={"reasoning": prunes})
        agent.run(thinking_steps(agent, 2))
        agent.run([], "-c")
        assert thoughts(agent.model.requests[0], 2) == left


@pytest.mark.parametrize("server_drops", [True, False])
def test_no_edit_leaves_a_bound_signature_to_be_refused(make_agent, server_drops):
    agent = make_agent("anthropic", "claude-opus-5-5")
    agent.configure_model(options={"blockBinding": server_drops})
    set_pruning(agent, pruning_size=1200, keep_steps=2)
    agent.run(thinking_steps(agent, 8))
    assert pruned(agent.model.requests[-1])
    assert (thoughts(agent.model.requests[-1], 8) == list(range(8))) == server_drops
    for number, flags in enumerate([["--tone", "codex_friendly"], ["--system", "none"], []]):
        agent.run(thinking_steps(agent, 1, 10 + number), "-c", *flags)
        assert not server_drops or thoughts(agent.model.requests[-1], 13)[-1] == 10 + number


def marked_prefixes(request):
    """Each prefix of the messages that ends in a cache mark."""
    ends = [at + 1 for at, turn in enumerate(request.turns) if "cache_control" in json.dumps(turn)]
    return {end: json.dumps(without_marks(request.turns[:end])) for end in ends}


def test_the_pruned_part_is_still_cached_after_a_batch(make_agent):
    agent = make_agent("anthropic")
    agent.run([printing(agent, number, 3000) for number in range(28)])
    requests = agent.model.requests
    for batch, before in ((20, 7), (27, 14)):
        written = {prefix for request in requests[:batch] for prefix in marked_prefixes(request).values()}
        hits = [end for end, prefix in marked_prefixes(requests[batch]).items() if prefix in written]
        assert max(hits) == 1 + 2 * before


def test_savings_and_cache_hits_are_reported(server, agent):
    agent.configure_model(cost={"input": 10, "output": 0, "cache_read": 1})
    set_pruning(agent, pruning_size=0)
    usage = {"input": 100, "cache_read": 300}
    steps = [printing(agent, number, 4053, usage=usage) for number in range(3)]
    agent.model.play([*steps, {"text": "Done.", "usage": usage}])
    session = server.session()
    server.prompt(session)
    report = server.get(f"/session/{session}/usage")
    assert [step["saved"]["tokens"] for step in report["steps"]] == [0, 0, 1000, 2000]
    assert {step["cacheHit"] for step in report["steps"]} == {0.75}
    server.post(f"/session/{session}/fork", {})
    stats = agent.command("stats", "--json").json
    assert (stats["steps"], stats["saved"]["tokens"], stats["cost"]) == (4, 3000, pytest.approx(0.0052))
    assert "3,000" in agent.command("stats", "--days", "1", "--models", "--project", "current").out
    assert PLACEHOLDER.search(agent.results()[0])


@pytest.mark.parametrize("route", ["revert", "fork"])
def test_going_back_restores_the_request_as_it_was(server, agent, route):
    session = server.session()
    agent.model.play([printing(agent, number, 3000) for number in range(16)])
    server.prompt(session)
    before = agent.model.requests[-1]
    agent.model.play([printing(agent, number, 3000) for number in range(16, 30)])
    second = server.prompt(session)["info"]["parentID"]
    assert pruned(before) == list(range(7)) and 15 in pruned(agent.model.requests[-1])
    session = server.post(f"/session/{session}/{route}", {"messageID": second})["id"]
    server.prompt(session)
    assert extends(before, agent.model.requests[-1])


def test_signed_reasoning_stays_until_its_results_are_seen(make_agent):
    agent = make_agent("anthropic", "claude-sonnet-4-5")
    set_pruning(agent, pruning_size=0)
    agent.run([printing(agent, 0, 99, reasoning="Mid-thought."), {"status": 401}], code=1)
    agent.run([], "-c")
    assert b"Mid-thought." in agent.model.requests[0].raw
    agent.run([], "-c")
    assert b"Mid-thought." not in agent.model.requests[0].raw


def test_stats_count_what_a_fork_copied_once(agent):
    agent.run([{"text": "One.", "usage": {"input": 700}}])
    agent.run([{"text": "Two.", "usage": {"input": 70}}], "-c", "--fork")
    assert '"input":770,' in json.dumps(agent.command("stats", "--json").json, separators=(",", ":"))
