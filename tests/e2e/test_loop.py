"""The agent loop: order, limits, odd replies, and what is said between the steps."""

import datetime
import json

import subprocess

import pytest

from harness import call, wait_for


def test_writes_run_in_order_and_see_each_other(agent):
    calls = [
        call("write", filePath="a.txt", content="one\n"),
        call("edit", filePath="a.txt", oldString="one", newString="two"),
        call("bash", command="cat a.txt; echo three > a.txt"),
        call("read", filePath="a.txt"),
    ]
    agent.run([{"calls": calls}])
    assert agent.results()[2] == "two\n" and "1: three" in agent.results()[3]


def test_calls_that_only_read_run_side_by_side(agent):
    agent.run([{"shell": "mkfifo first second"}])
    agent.model.play([{"calls": [call("bash", command="cat first"), call("bash", command="cat second")]}])
    process = agent.start("run", "Go.")
    for name in ("second", "first"):  # opening a FIFO waits for its reader
        (agent.project / name).write_text(name)
    process.finish()
    assert agent.results() == ["first", "second"]


@pytest.mark.parametrize(
    "arguments, complaint",
    [
        ('{"command": "touch made"', "not valid JSON"),
        ('["touch made"]', "expected an object"),
        ('{"command": "touch made\\u0000x"}', "NUL"),
        ('{"cmd": "touch made"}', '"command" is missing'),
        ('{"command": 7}', "must be a string"),
    ],
)
def test_bad_arguments_are_explained_to_the_model(each_agent, arguments, complaint):
    if each_agent.protocol == "gemini":
        pytest.skip("its arguments come as JSON values")
    run = each_agent.run([{"calls": [{"name": "bash", "arguments": arguments}]}, "Sorry."])
    assert complaint in each_agent.results()[0] and run.out == "Sorry.\n"
    assert not (each_agent.project / "made").exists()


def test_harmless_slips_are_mended(agent):
    agent.write("a.txt", "one\ntwo\n")
    agent.run([call("Read", filePath="a.txt", offset="2")])
    assert "2: two" in agent.results()[0] and "1: one" not in agent.results()[0]


def test_an_unknown_tool_is_stored_as_invalid_and_replayed_as_made(agent):
    agent.run([call("weather", city="Oslo"), "Sorry."])
    assert agent.model.requests[1].calls[0][1:] == ("weather", {"city": "Oslo"})
    assert "bash" in agent.results()[0]
    assert agent.parts("tool")[0]["tool"] == "invalid"


def test_a_denied_tool_is_not_offered(agent):
    agent.configure(permission={"edit": "deny"})
    agent.run([call("write", filePath="a.txt", content="x")])
    assert not {"edit", "write"} & set(agent.model.requests[0].tools)
    assert not (agent.project / "a.txt").exists()


def test_patching_models_get_apply_patch_instead(make_agent):
    agent = make_agent("responses", "gpt-5.5")
    agent.run([])
    assert {"apply_patch", "edit", "write"} & set(agent.model.requests[0].tools) == {"apply_patch"}


def test_a_bare_first_request_stays_small(make_agent):
    agent = make_agent("responses")
    agent.run([])
    body = agent.model.requests[0].body
    assert len(json.dumps([body["tools"], body["instructions"], body["input"]], separators=(",", ":"))) < 8000


@pytest.mark.parametrize("step", [{"shell": "echo same"}, call("nothing"), call("read", wrong=1)])
def test_the_third_identical_call_asks(agent, step):
    run = agent.run([step] * 5, code=1)
    assert "doom_loop" in run.err and len(agent.model.requests) == 3


def test_the_step_limit_ends_with_a_report_and_a_failure(agent):
    agent.configure(agent={"build": {"steps": 3}})
    run = agent.run([{"shell": "echo 1"}, {"shell": "echo 2"}, {"text": "Not done.", "shell": "touch late"}], code=1)
    assert "limit of 3 steps" in run.err and run.out == "Not done.\n"
    assert "limit on steps" in agent.model.requests[2].user_texts[-1]
    assert not (agent.project / "late").exists()


@pytest.mark.parametrize("how", ["flag", "config"])
def test_the_spending_cap_ends_the_turn_cleanly(agent, how):
    agent.configure_model(cost={"input": 10, "output": 0})
    agent.configure(max_cost=0.25 if how == "config" else None)
    steps = [{"shell": f"echo {number}", "usage": {"input": 10_000}} for number in range(9)]
    run = agent.run(steps, *(["--max-cost", "0.25"] if how == "flag" else []), code=1)
    assert "spending cap" in run.err and len(agent.model.requests) == 3
    assert agent.run(["Back."], "-c").out == "Back.\n" and len(agent.results()) == 3


def test_half_a_call_never_runs(agent):
    calls = [call("bash", command="touch whole"), {"name": "bash", "arguments": '{"command": "touch half'}]
    agent.run([{"calls": calls, "finish": "length"}, "Again."])
    assert sorted(path.name for path in agent.project.glob("[wh]*")) == ["whole"]
    assert "output limit" in agent.results()[1] and "cut off" in agent.model.requests[1].user_texts[-1]


def test_replies_that_keep_hitting_the_limit_fail_the_turn(each_agent):
    run = each_agent.run([{"reasoning": "Hmm", "finish": "length"}] * 9, code=1)
    assert "output limit" in run.err and len(each_agent.model.requests) == 4


def test_a_call_written_as_text_earns_a_hint(agent):
    run = agent.run(['<tool_call>{"name": "bash", "arguments": {"command": "ls"}}</tool_call>'])
    assert "plain text" in run.err and len(agent.model.requests) == 1


@pytest.mark.parametrize("moment", ["streaming", "running"])
def test_after_a_kill_every_call_has_one_result_and_none_runs_again(each_agent, moment):
    command = "echo x >> count; while kill -0 $PPID; do sleep 0.02; done"
    calls = [call("bash", command=command), call("glob", pattern="*")]
    stall = {"stall": 0 if each_agent.protocol == "gemini" else 2} if moment == "streaming" else {}
    each_agent.model.play([{"calls": calls} | stall])
    process = each_agent.start("run", "Go.")
    wait_for(each_agent.model.stalled.is_set if moment == "streaming" else (each_agent.project / "count").exists)
    process.kill_group()
    assert each_agent.run(["Back."], "-c").out == "Back.\n"
    assert all("Interrupted" in result for result in each_agent.results())
    assert {part["state"]["status"] for part in each_agent.parts("tool")} <= {"error"}
    if moment == "running":
        assert len(each_agent.results()) == 2 and each_agent.read("count") == "x\n"


def test_a_session_runs_in_one_process_at_a_time(agent):
    agent.model.play([{"text": "Slow.", "stall": 0}])
    first = agent.start("run", "Go.")
    wait_for(agent.model.stalled.is_set)
    assert "another process" in agent.command("run", "Me too.", "-c", code=1).err
    agent.model.release()
    first.finish()


def test_news_is_appended_and_sent_text_stays(agent):
    agent.write("AGENTS.md", "Use tabs.\n")
    agent.run(["A plan."], "--agent", "plan", env={"TZ": "WEST+12"})
    first = agent.model.requests[0]
    agent.write("AGENTS.md", "Use spaces.\n")
    agent.run(["Built."], "-c", "--agent", "build", prompt="Build it.", env={"TZ": "EAST-13"})
    second = agent.model.requests[0]
    assert second.body["tools"] == first.body["tools"] and second.turns[: len(first.turns)] == first.turns
    assert "plan mode" in first.user_texts[0]
    later = (datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(hours=13)).strftime("%Y-")
    assert all(news in second.user_texts[1] for news in ("Plan mode is over", "Use spaces.", f"date is now {later}"))
    agent.run(["Fine."], "-c", prompt="More.", env={"TZ": "EAST-13"})
    assert agent.model.requests[0].user_texts[2] == "More."


@pytest.mark.parametrize("permission", [None, {"edit": "allow"}, "allow"])
def test_plan_mode_writes_only_plans(agent, permission):
    agent.configure(permission=permission)
    steps = [call("write", filePath=path, content="x") for path in ("a.txt", ".opencode/plans/p.md")]
    agent.run(steps, "--agent", "plan")
    assert not (agent.project / "a.txt").exists() and agent.read(".opencode/plans/p.md") == "x"


def test_the_to_do_list_is_kept_and_not_echoed(agent):
    todos = [{"content": "Write it", "status": "in_progress", "priority": "high"}]
    state = agent.tool("todowrite", todos=todos)
    assert (state["metadata"]["todos"], state["title"]) == (todos, "1 todos")
    assert "Write it" not in state["output"]


def test_the_small_model_names_the_session(agent):
    agent.configure(small_model="local/tiny", provider={"local": {"models": {"tiny": {}}}})
    agent.model.play([{"text": "Hello.", "stall": 2}], side=['"A fine title"\nMore.'])
    process = agent.start("run", "Say hello.")
    wait_for(lambda: [row["title"] for row in agent.sessions()] == ["A fine title"])
    agent.model.release()
    process.finish()
    assert agent.model.side_requests[0].body["model"] == "tiny"


def test_a_title_that_never_comes_delays_nothing(agent):
    def after_the_title(request):
        wait_for(agent.model.stalled.is_set)
        return "Done."

    agent.run([{"shell": "true"}, after_the_title], prompt="Fix the parser\nplease", side=[{"stall": "head"}])
    assert agent.sessions()[0]["title"] == "Fix the parser"


def test_an_answer_within_a_limit_of_one_step_is_a_success(agent):
    agent.configure(max_steps=1)
    assert agent.run(["Hello."]).out == "Hello.\n"


def test_a_late_title_does_not_move_its_session_up_the_list(server):
    server.model.play([], side=[{"text": "Late title", "stall": "head"}])
    first = server.session()
    server.prompt(first)
    wait_for(server.model.stalled.is_set)
    second = server.session()
    server.model.release()
    wait_for(lambda: server.get(f"/session/{first}")["title"] == "Late title")
    assert [row["id"] for row in server.get("/session")] == [second, first]


def test_memory_levels_off_over_five_hundred_turns(agent, serve):
    def resident_kib():
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.process.pid)]))

    agent.configure_model(limit={"context": 16_000, "output": 2_000})
    agent.env["ASAN_OPTIONS"] += ":quarantine_size_mb=0"
    server, sizes = serve(agent), []
    session = server.session()
    for number in range(500):
        agent.model.play([f"Answer {number}. " + "word " * 2000])
        server.prompt(session, f"Turn {number}.")
        if number in (249, 499):
            sizes.append(resident_kib())
    assert sizes[1] - sizes[0] < 2000, "the answers in between take 2,500 kB"
