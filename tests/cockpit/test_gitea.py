"""Issues from todo to merged, against a real Gitea."""

import contextlib
from pathlib import Path

import pytest

from harness import wait_for
from harness.cockpit import FAIL, ISSUE, Cockpit
from harness.gitea import Gitea
from harness.trackers import OWNER, GiteaFront


@pytest.fixture(scope="module")
def gitea(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gitea")
    with contextlib.closing(Gitea(folder, OWNER)) as server:
        yield server, folder


@pytest.fixture
def cockpit(agent, gitea):
    polls = {"poll_seconds": 0.4, "pr_poll_seconds": 0.4}
    with contextlib.closing(GiteaFront(*gitea)) as site:
        with contextlib.closing(Cockpit(agent, site, worktree=polls)) as made:
            yield made


def test_a_filed_issue_is_merged_after_changes_and_an_outage(cockpit, agent):
    agent.git("branch", "dev")
    repository = cockpit.add("first")
    unlabelled = repository.file("Someone's question", ISSUE, label=None)
    cockpit.scripts["reviewer"] = [lambda _: setattr(cockpit.site, "down", True) or FAIL]
    server = cockpit.start().server
    cockpit.loop("first")
    wait_for(lambda: cockpit.site.requests)
    issue = server.post("/cockpit/project/first/issue", {"title": "Greet", "body": f"{ISSUE}\n\n## BRANCH\ndev"})
    number = issue["number"]
    assert repository.labels(number) == ["pending"] and cockpit.state()["slots"] == []
    server.post(f"/cockpit/project/first/issue/{number}/confirm")

    assert "cannot reach" in cockpit.slot("reporting", error=True)["error"]
    cockpit.wait("trackers", error=True)
    cockpit.site.down = False
    slot = cockpit.slot("waiting_merge", round=2)
    [pull] = repository.pulls()
    assert (pull["base"]["ref"], pull["head"]["ref"], pull["merged"]) == ("dev", slot["branch"], False)
    assert repository.labels(number) == ["ai-review"] and repository.labels(unlabelled) == []
    first, second = repository.comments(pull["number"])
    assert "needs changes" in first and "too quiet" in first and "passed" in second
    assert "too quiet" in cockpit.requests("coder")[-1].user_texts[-1]

    repository.merge(pull["number"])
    cockpit.slot("done")
    assert repository.git("show", "dev:greeting.txt") == "hello\nhello"
    assert (repository.issue(number)["state"], repository.labels(number)) == ("closed", [])
    assert repository.branches() == ["dev", "main"] and not Path(slot["worktree"]).exists()
    assert agent.git("branch", "--format=%(refname:short)").split() == ["dev", "main"]
    assert agent.git("status", "--porcelain") == "" and len(agent.git("worktree", "list").splitlines()) == 1
    assert "error" not in cockpit.state()["trackers"][0]


def test_used_up_rounds_call_a_person_who_may_close_the_pull_request(cockpit):
    repository = cockpit.add("second", worktree={"max_review_rounds": 2})
    number = repository.file("Greet", ISSUE)
    cockpit.scripts["reviewer"] = [FAIL, FAIL]
    cockpit.start().loop("second")
    slot = cockpit.slot("needs_person", round=2)
    wait_for(lambda: repository.labels(number) == ["needs-human"])
    assert "rounds are used up" in slot["reason"] and "needs a person" in repository.comments(number)[0]

    repository.close(slot["pull"]["number"])
    cockpit.slot("closed")
    assert (repository.issue(number)["state"], repository.labels(number)) == ("open", ["pending"])
    assert slot["branch"] in repository.branches() and not Path(slot["worktree"]).exists()
    assert len(cockpit.requests("reviewer")) == 2


def test_a_pull_request_and_a_comment_whose_replies_were_lost_are_not_made_again(cockpit):
    repository = cockpit.add("third")
    repository.file("Greet", ISSUE)

    def kill(method, target):
        if method == "POST" and target.endswith(("/pulls", "/comments")):
            cockpit.agent.processes[-1].kill()

    cockpit.site.after = kill
    cockpit.start().loop("third")
    for _ in range(2):
        cockpit.server.process.wait(30)
        cockpit.start()
    slot = cockpit.slot("waiting_merge")
    assert len(repository.pulls()) == len(repository.comments(slot["pull"]["number"])) == 1
