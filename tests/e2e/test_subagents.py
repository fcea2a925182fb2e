"""The task tool."""

import threading

import pytest

from harness import call, wait_for
from harness.payloads import printing, pruned


def task(prompt="Look into it.", kind="general", **more):
    return call("task", description="Look", prompt=prompt, subagent_type=kind, **more)


def test_a_subagent_works_in_a_child_session_and_reports(agent):
    run = agent.run_json([task(), {"shell": "echo found"}, "It is found.", "Thanks."], prompt="Secret plan.")
    parent, child = agent.model.requests[:2]
    assert child.user_texts == ["Look into it."] and set(parent.tools) - set(child.tools) == {"task", "todowrite"}
    assert "It is found." in agent.results()[0]
    assert [event["part"]["text"] for event in run.events("text")] == ["Thanks."]
    assert agent.export(run.tools[0]["metadata"]["sessionId"])["info"]["parentID"] == run.session


def test_subagents_run_at_once(agent):
    barrier = threading.Barrier(3, timeout=30)

    def meet(request):
        barrier.wait()
        return f"Did {request.user_texts[0]}"

    agent.run([{"calls": [task(f"job {number}") for number in range(3)]}, meet, meet, meet])
    assert all(f"Did job {number}" in text for number, text in enumerate(agent.results()))


def test_a_task_is_resumed_only_from_its_own_parent(agent):
    child = agent.run_json([task("First."), "One."]).tools[0]["metadata"]["sessionId"]
    agent.run([task("Second.", task_id=child), "Two."], "-c")
    assert agent.model.requests[1].user_texts == ["First.", "Second."]
    assert "no task" in agent.tool("task", **task(task_id=child)["input"])["error"]


def test_a_custom_subagent_has_its_own_prompt_and_model(agent):
    agent.configure(provider={"local": {"models": {"tiny": {}}}})
    head = "---\ndescription: Finds faults\nmode: subagent\nmodel: local/tiny\n---\n"
    agent.write(".opencode/agents/critic.md", head + "Be harsh.")
    agent.run([task(kind="critic")])
    parent, child = agent.model.requests[:2]
    assert "critic: Finds faults" in parent.tools["task"]["description"]
    assert child.system.startswith("Be harsh.") and child.body["model"] == "tiny"


@pytest.mark.parametrize("kind", ["nobody", "build", "title"])
def test_only_subagents_can_be_called(agent, kind):
    assert kind in agent.tool("task", **task(kind=kind)["input"])["error"]


def test_plan_mode_holds_inside_a_subagent(agent):
    agent.configure(agent={"writer": {"mode": "subagent", "permission": {"edit": "allow", "bash": "allow"}}})
    steps = [task(kind="writer"), call("write", filePath="a", content="x"), {"shell": "touch b"}]
    agent.run(steps, "--agent", "plan", code=1)
    assert not (agent.project / "a").exists() and not (agent.project / "b").exists()


def test_a_parents_denial_holds_inside_a_subagent(agent):
    agent.configure(agent={"build": {"permission": {"read": {"secret*": "deny"}}}})
    agent.write("secret.txt", "hunter2\n")
    agent.run([task(kind="explore"), call("read", filePath="secret.txt"), call("grep", pattern="hunter.")])
    assert not any(b"hunter2" in request.raw for request in agent.model.requests)


def test_an_ask_inside_a_subagent_fails_an_unattended_run(agent):
    agent.configure(permission={"bash": "ask"})
    assert "touch a" in agent.run([task(), {"shell": "touch a"}], code=1).err


def test_the_spending_cap_counts_subagents(agent):
    agent.configure_model(cost={"input": 10, "output": 0})
    steps = [{"shell": f"echo {number}", "usage": {"input": 10_000}} for number in range(9)]
    agent.run([task(), *steps], "--max-cost", "0.15", code=1)
    assert len(agent.model.requests) == 3


def test_stopping_the_parent_stops_the_subagent(server, agent):
    agent.model.play([task(), {"text": "Slow.", "stall": 0}])
    session = server.session()
    server.prompt(session, wait=False)
    wait_for(agent.model.stalled.is_set)
    assert len(server.get("/session/status")) == 2
    server.post(f"/session/{session}/abort")
    assert server.get("/session/status") == {}
    (child,) = server.get(f"/session/{session}/children")
    server.delete(f"/session/{session}")
    server.get(f"/session/{child['id']}", status=404)


@pytest.mark.overlay
def test_a_subagent_follows_tone_and_pruning_and_its_report_stays(server, agent):
    agent.write(agent.config_dir / "prompts/tone/pirate.md", "Talk like a pirate.")
    agent.write(agent.config_dir / "prompts/core/mine.md", "My own System.")
    choices = {"system": "mine", "tone": "pirate", "pruning": {"pruning_size": 0}}
    session = server.session(metadata={"opencodez": choices})
    steps = [printing(agent, number, 99) for number in range(4)]
    agent.model.play([task(), *steps[:2], "The report.", *steps[2:]])
    server.prompt(session)
    child = agent.model.requests[3]
    assert "pirate" in child.system and "My own System." not in child.system and pruned(child) == [0]
    assert "The report." in agent.results()[0] and pruned(agent.model.requests[-1]) == [1]


@pytest.mark.parametrize("flags, code", [([], 1), (["--auto"], 0)])
def test_an_ask_inside_nested_subagents_is_answered(agent, flags, code):
    agent.configure(subagent_depth=3, permission={"bash": "ask"})
    agent.run([task(), task(), task(), {"shell": "touch a"}], *flags, code=code)
    assert (agent.project / "a").exists() == (code == 0)


def test_primary_tools_are_kept_from_subagents(agent):
    agent.configure(experimental={"primary_tools": ["bash"]})
    agent.run([task(), "Done.", "Thanks."])
    assert ["bash" in request.tools for request in agent.model.requests] == [True, False, True]


def test_a_subtask_command_reports_its_call_once(agent):
    agent.configure(command={"look": {"template": "Look.", "subtask": True}})
    assert len(agent.run_json(["Found.", "Thanks."], "--command", "look").tools) == 1
