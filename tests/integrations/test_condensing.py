"""The small model's digest of long results."""

import pytest

from harness import call, in_background

ERROR = "src/a.c:7: error: 'x' undeclared  <here>"
BUILD = call("bash", command="sh build.sh")


@pytest.fixture
def agent(make_agent):
    agent = make_agent(config={"small_model": "local/small", "agent": {"title": {"disable": True}}})
    small = {"limit": {"context": 100_000, "output": 4000}, "cost": {"input": 1000, "output": 0}}
    agent.configure(provider={"local": {"models": {"small": small}}})
    lines = [f"compiling unit {number} by default" for number in range(600)]
    lines[300] = ERROR
    agent.write("log.txt", "\n".join(lines) + "\n")
    agent.write("build.sh", "cat log.txt; exit 2")
    return agent


def test_a_digest_replaces_long_output_and_the_whole_can_be_read(agent):
    digest = {"text": "The build broke.", "usage": {"input": 500}}
    run = agent.run_json([BUILD, call("read_tool_result", handle="1", search="unit 299 ")], side=[digest])
    result, recalled = agent.results()
    assert all(text in result for text in ("The build broke.", f"301: {ERROR}\n", "read_tool_result #1", "status 2"))
    assert "compiling" not in result and "300: compiling unit 299" in recalled
    [asked] = agent.model.side_requests
    assert asked.body["model"] == "small" and "unit 299" in asked.user_texts[0]
    assert run.tools[0]["metadata"]["condensed"] is True and "unit 299" in run.tools[0]["metadata"]["output"]
    assert agent.export()["info"]["cost"] == pytest.approx(0.5)


def test_its_cost_counts_toward_the_turns_limit(agent):
    agent.configure(max_cost=0.4)
    agent.run([BUILD], side=[{"text": "Broke.", "usage": {"input": 500}}], code=None)
    assert len(agent.model.requests) == 1


@pytest.mark.parametrize("side", [{"status": 500}, {"stall": "head"}, {"text": "half", "finish": "length"}])
def test_without_a_digest_the_ends_and_the_errors_are_kept(agent, side):
    agent.configure(tool_output={"condense_timeout": 100})
    [state] = agent.run_json([BUILD], side=[side]).tools
    assert all(text in state["output"] for text in ("unit 0 ", "unit 599 ", ERROR, "read_tool_result #1"))
    assert len(state["output"]) < 5000 and "condensed" not in state["metadata"]


def test_errors_are_found_in_what_the_limits_cut_out(agent):
    agent.write("build.sh", "seq 50000; seq 5000 | sed 's/.*/test & FAILED/'; seq 50000")
    [state] = agent.run_json([BUILD], side=["Many failed."]).tools
    assert all(text in state["output"] for text in ("50001: test 1 FAILED", "more such lines", "test 5000 FAILED"))
    assert len(state["output"]) < 7000


def test_a_fetched_page_is_condensed(agent):
    agent.configure(permission={"private_address": "allow"})
    agent.model.pages["/log"] = {"body": agent.read("log.txt")}
    agent.run([call("webfetch", url=f"{agent.model.origin}/log")], side=["A build log."])
    assert "A build log." in agent.results()[0] and "compiling" not in agent.results()[0]


@pytest.mark.parametrize(
    "step, config",
    [
        (call("read", filePath="log.txt"), {}),
        (call("bash", command="cat log.txt"), {}),
        (BUILD, {"small_model": None}),
        (BUILD, {"tool_output": {"condense": False}}),
        (BUILD, {"tool_output": {"condense_min_tokens": 10_000}}),
    ],
)
def test_reads_and_what_the_config_excludes_stay_whole(agent, step, config):
    agent.configure(config)
    agent.run([step])
    assert "unit 299" in agent.results()[0] and agent.model.side_requests == []


def test_an_abort_does_not_wait_for_the_digest(agent, server):
    agent.model.play([BUILD], [{"stall": "head"}])
    session = server.session()
    answer = in_background(server.prompt, session)
    assert agent.model.stalled.wait(20)
    server.post(f"/session/{session}/abort")
    [state] = [part["state"] for part in answer.result()["parts"] if "state" in part]
    assert state["status"] == "completed" and ERROR in state["output"]
