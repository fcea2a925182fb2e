"""The loop, against the scripted GitHub."""

import json
import queue
from pathlib import Path

import pytest

from harness import NAME, wait_for
from harness.cockpit import COMMIT, FAIL, ISSUE, PASS


def test_killed_after_every_effect_it_makes_nothing_twice(cockpit, shop, hub, agent):
    """Each request that changes something takes effect, and the program dies before it hears so."""
    number, seen = shop.file("Greet", ISSUE), set()
    agent.configure(cockpit={"worktree": {"max_review_rounds": 1}})
    victims = queue.Queue()

    def kill_once(*occasion):
        for record in agent.data_dir.glob("cockpit/slots/*.json"):
            slot = json.loads(record.read_text())
            if (key := (slot["state"], slot["round"], *occasion)) not in seen:
                seen.add(key)
                agent.processes[-1].kill()
                victims.put(key)

    def dying(step):
        return lambda _: kill_once("model", "") or step

    def restart_until(state, method):
        while True:
            killed_in, _, doing, _ = victims.get(timeout=30)
            agent.processes[-1].wait()
            cockpit.start()
            if (killed_in, doing) == (state, method):
                return

    cockpit.scripts["coder"] = [COMMIT, dying("lost"), "Added the greeting."]
    cockpit.scripts["reviewer"] = [dying("lost"), FAIL]
    hub.after = lambda method, target: (method != "GET" or "/pulls/" in target) and kill_once(method, target)
    cockpit.start().loop("shop")
    restart_until("needs_person", "GET")
    slot = cockpit.slot("needs_person")
    cockpit.server.post(f"/cockpit/slot/{slot['id']}/retry")
    restart_until("waiting_merge", "GET")
    assert shop.branches() == [slot["branch"], "main"] and len(shop.pulls()) == 1
    assert shop.git("show", f"{slot['branch']}:greeting.txt") == "hello\nhello"
    shop.merge(2)
    restart_until("cleaning", "PATCH")
    restart_until("cleaning", "POST")  # the push that deletes the branch
    cockpit.slot("done")

    states = "claiming preparing coding pushing reviewing reporting needs_person waiting_merge cleaning"
    assert {key[0] for key in seen} == set(states.split())
    assert (len(shop.comments(number)), len(shop.comments(2)), shop.labels(number)) == (1, 2, [])
    assert shop.branches() == agent.git("branch", "--format=%(refname:short)").split() == ["main"]
    assert len(cockpit.server.get("/session", scope="all")) == 3
    assert "interrupted" in cockpit.requests("coder")[2].user_texts[-1]


def test_a_stopped_server_leaves_its_agents_to_the_next(cockpit, shop, agent):
    shop.file("Greet", ISSUE)
    cockpit.scripts["coder"] = [{"stall": "head"}]
    cockpit.start().loop("shop")
    assert agent.model.stalled.wait(20)
    cockpit.close()
    cockpit.start().slot("waiting_merge")
    assert cockpit.state()["projects"][0]["running"]


def test_no_more_issues_run_than_allowed_and_the_oldest_go_first(cockpit, shop, agent):
    agent.configure(cockpit={"worktree": {"max_per_project": 2}})
    for title in "abc":
        shop.file(title, ISSUE)
    cockpit.start().loop("shop")
    slots = [cockpit.slot("waiting_merge", issue=number) for number in (1, 2)]
    assert shop.labels(3) == ["todo"] and len(cockpit.state()["slots"]) == 2
    cockpit.server.delete("/cockpit/project/shop", status=409)
    shop.merge(slots[0]["pull"]["number"])
    cockpit.slot("waiting_merge", issue=3)


def test_the_spending_cap_spans_both_roles_and_a_person_can_renew_it(cockpit, shop, agent):
    agent.configure_model(cost={"input": 1, "output": 1})
    agent.configure(cockpit={"worktree": {"max_cost": 1}})
    dear = {"usage": {"output": 600_000}}
    cockpit.scripts |= {"coder": [COMMIT | dear], "reviewer": [{"shell": "git log -1"} | dear]}
    shop.file("Greet", ISSUE)
    cockpit.start().loop("shop")
    slot = cockpit.slot("needs_person")
    assert "spending cap" in slot["reason"] and slot["cost"] == pytest.approx(1.2, abs=0.05)
    assert len(cockpit.requests("reviewer")) == 1
    cockpit.server.post(f"/cockpit/slot/{slot['id']}/retry")
    assert cockpit.slot("waiting_merge")["maxCost"] == pytest.approx(2.2, abs=0.05)


@pytest.mark.parametrize("work", ["commit", "file"])
def test_a_worktree_with_unpushed_work_is_kept(cockpit, shop, agent, work):
    shop.file("Greet", ISSUE)
    cockpit.start().loop("shop")
    slot = cockpit.slot("waiting_merge")
    notes = agent.write(Path(slot["worktree"]) / "notes.txt", "mine\n")
    if work == "commit":
        agent.git("add", "-A", cwd=notes.parent)
        agent.git("commit", "-qm", "Mine", cwd=notes.parent)
    shop.merge(slot["pull"]["number"])
    assert slot["worktree"] in cockpit.slot("kept")["reason"]
    cockpit.close()
    cockpit.start().slot("kept")
    cockpit.server.delete(f"/cockpit/slot/{slot['id']}")
    wait_for(lambda: cockpit.state()["slots"] == [])
    assert notes.read_text() == "mine\n"


def test_commits_pushed_just_after_a_merge_are_not_lost(cockpit, shop, hub):
    def merge_first(method, target):
        if target.endswith("receive-pack") and shop.pulls():
            shop.merge(2)

    hub.before = merge_first
    cockpit.scripts["reviewer"] = [FAIL]
    shop.file("Greet", ISSUE)
    cockpit.start().loop("shop")
    slot = cockpit.slot("done")
    assert shop.git("show", f"{slot['branch']}:greeting.txt") == "hello\nhello"
    assert len(cockpit.requests("reviewer")) == 1


def test_a_persons_commits_after_the_merge_keep_the_branch(cockpit, shop, hub):
    shop.file("Greet", ISSUE)
    cockpit.start().loop("shop")
    branch = cockpit.slot("waiting_merge")["branch"]
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    late = shop.git(*identity, "commit-tree", f"{branch}^{{tree}}", "-p", branch, "-m", "Late")

    def push_late(method, _):
        if method == "PATCH":  # the issue is being closed
            shop.git("update-ref", f"refs/heads/{branch}", late)

    hub.before = push_late
    shop.merge(2)
    cockpit.slot("done")
    assert shop.git("rev-parse", branch) == late


def test_a_persons_push_is_never_overwritten(cockpit, shop):
    def push_first(_):
        branch = shop.branches()[0]
        shop.git("update-ref", f"refs/heads/{branch}", "main")
        return FAIL

    cockpit.scripts["reviewer"] = [push_first]
    shop.file("Greet", ISSUE)
    cockpit.start().loop("shop")
    slot = cockpit.slot("needs_person")
    assert "Someone else" in slot["reason"] and shop.git("rev-parse", slot["branch"]) == shop.git("rev-parse", "main")


def test_issues_that_cannot_be_worked_on_go_back_with_the_reason(cockpit, shop):
    bodies = {"ACCEPTANCE_CRITERIA": "Make it nice.", "does not exist": f"{ISSUE}\n## BRANCH\nnowhere"}
    bodies["only a branch's name"] = f"{ISSUE}\n## BRANCH\n--upload-pack=true"
    numbers = [shop.file("Greet", body) for body in bodies.values()]
    cockpit.start().loop("shop")
    for number, reason in zip(numbers, bodies):
        cockpit.slot("closed", issue=number)
        assert shop.labels(number) == ["pending"] and reason in shop.comments(number)[0]
    assert cockpit.agent.model.requests == []


def test_agents_are_reminded_once_and_a_pass_needs_every_criterion(cockpit, shop):
    cockpit.scripts["coder"] = [{"shell": "echo hello > greeting.txt"}, "Done."]
    cockpit.scripts["reviewer"] = ["AC-1: PASS\nVERDICT: PASS", "Looks good to me."]
    shop.file("Greet", ISSUE)
    cockpit.start().loop("shop")
    assert "no clear verdict" in cockpit.slot("needs_person")["reason"]
    assert "untracked" in cockpit.requests("coder")[2].user_texts[-1]


def test_a_slot_can_be_given_up_while_its_agent_works(cockpit, shop, agent):
    cockpit.scripts["coder"] = [{"stall": "head"}]
    number = shop.file("Greet", ISSUE)
    cockpit.start().loop("shop")
    assert agent.model.stalled.wait(20)
    slot = cockpit.slot("coding")
    cockpit.server.delete(f"/cockpit/slot/{slot['id']}")
    cockpit.slot("closed")
    assert shop.labels(number) == ["pending"] and not Path(slot["worktree"]).exists()


@pytest.mark.overlay
def test_each_role_has_its_own_model_and_template(cockpit, shop, agent):
    agent.write(agent.config_dir / "prompts/core/terse.md", "You are terse.")
    agent.write(agent.config_dir / "prompts/templates/judge.jsonc", {"system": "terse"})
    agent.configure(provider={"local": {"models": {"wise": {"tool_call": True}}}})
    roles = {"reviewer": {"model": "local/wise", "metadata": {NAME: {"template": "judge"}}}}
    agent.configure(cockpit={"roles": roles, "profiles": {"machine": {"log_policy": "strict"}}})
    agent.configure(cockpit={"projects": {"shop": {"profile": "machine"}}})
    cockpit.scripts["reviewer"] = [PASS]
    shop.file("Greet", ISSUE)
    cockpit.start().loop("shop")
    cockpit.slot("waiting_merge")
    coder, reviewer = cockpit.requests("coder")[0], cockpit.requests("reviewer")[0]
    assert (coder.body["model"], reviewer.body["model"]) == ("fake", "wise")
    assert reviewer.system.startswith("You are terse.") and "terse" not in coder.system
    assert "logs every error" in coder.system
