"""`prompt compare` runs a task under each template, and leaves the repository as it was."""

import signal

import pytest

from harness import call, wait_for

pytestmark = pytest.mark.overlay
TASK = ["--task", "-Write done.txt", "--check", "grep -q yes done.txt"]


@pytest.fixture
def agent(agent):
    for name in ("keen", "lazy"):
        agent.write(agent.config_dir / f"prompts/core/{name}.md", f"You are {name}.")
        agent.write(agent.config_dir / f"prompts/templates/{name}.jsonc", {"system": name})
    agent.configure_model(cost={"input": 1000, "output": 1000})
    agent.write("mine.txt", "uncommitted\n")
    return agent


def repository(agent):
    questions = [["status", "--porcelain"], ["for-each-ref"], ["worktree", "list"], ["stash", "list"]]
    return [agent.git(*words) for words in questions], list(agent.data_dir.rglob("README.md"))


def by_template(request):
    usage = {"usage": {"input": 90, "output": 10}}
    if request.results or "You are lazy." in request.system:
        return {"text": "Finished."} | usage
    return {"calls": [call("write", filePath="done.txt", content="yes\nyes\n")]} | usage


def test_each_template_gets_a_row_of_means(agent):
    before = repository(agent)
    agent.model.play([by_template] * 6)
    out = agent.command("prompt", "compare", "keen", "lazy", *TASK, "-n", 2).out
    assert [line.split() for line in out.split("\n")[:3]] == [
        ["TEMPLATE", "PASSES", "STEPS", "TOKENS", "COST", "FILES", "LINES"],
        ["keen", "2/2", "2.0", "200", "$0.2000", "1.0", "+2", "-0"],
        ["lazy", "0/2", "1.0", "100", "$0.1000", "0.0", "+0", "-0"],
    ]
    assert "-Write done.txt" in agent.model.requests[0].user_texts
    assert repository(agent) == before


def test_json_lists_each_run_with_its_model_and_cap(agent):
    agent.configure(provider={"local": {"models": {"other": {"cost": {"input": 1000, "output": 1000}}}}})
    agent.model.play([by_template] * 2)
    report = agent.command("prompt", "compare", "keen", *TASK, "--json", "-m", "local/other", "--max-cost", 0.05).json
    (run,) = report["templates"][0]["runs"]
    assert (run["steps"], run["finished"], run["passed"], run["additions"]) == (1, False, True, 2)
    assert report["commit"] == agent.git("rev-parse", "HEAD").strip()
    assert [request.body["model"] for request in agent.model.requests] == ["other"]
    assert agent.export(run["sessionID"])["info"]["title"] == "Compare: keen"


def test_an_agent_reaches_neither_the_branches_nor_the_checkout(agent):
    before = repository(agent)
    commands = ["git checkout -b mine", "git -C . branch other", "echo a > a; git add a; git stash", "git tag v1"]
    write = call("write", filePath=str(agent.project / "done.txt"), content="yes")
    agent.model.play([{"shell": command} for command in commands] + [write])
    assert "0/1" in agent.command("prompt", "compare", "keen", *TASK, "--auto").out
    assert len(agent.results()) == 5
    assert repository(agent) == before


@pytest.mark.parametrize("during", ["task", "check"])
def test_an_interruption_cleans_up_and_prints_what_has_finished(agent, during):
    before, mark = repository(agent), agent.root / "reached"
    hang = f"touch {mark}; sleep 600"
    agent.model.play([by_template] * 2 + [{"shell": hang} if during == "task" else "No."])
    check = f"test -e done.txt || {{ {hang}; }}"
    process = agent.start("prompt", "compare", "keen", "lazy", "--task", "Go", "--check", check, "--auto")
    wait_for(mark.exists)
    process.send_signal(signal.SIGINT)
    rows = [line.split()[:2] for line in process.finish(130).out.split("\n")[1:3]]
    assert rows == [["keen", "1/1"], ["lazy", "0/0"]]
    assert repository(agent) == before


@pytest.mark.parametrize(
    "words, reason",
    [
        (["keen", "lazzy", *TASK], "lazy"),
        (["keen", "--task", "Go"], "--check"),
        (["keen", *TASK, "-n", "0"], "--runs"),
        (["keen", *TASK, "--max-cost", "lots"], "--max-cost needs"),
        (["keen", *TASK, "-m", "local/missing"], "missing"),
    ],
)
def test_a_mistake_is_named_before_anything_is_spent(agent, words, reason):
    before = repository(agent)
    run = agent.command("prompt", "compare", *words, code=1)
    assert reason in run.err and run.out == ""
    assert agent.model.requests == [] and repository(agent) == before


def test_a_folder_outside_git_is_refused(make_agent):
    assert "git" in make_agent(git=False).command("prompt", "compare", "gpt55", *TASK, code=1).err
