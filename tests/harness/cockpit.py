"""A cockpit with projects at a tracker (trackers.py), and a model that plays its roles."""

import itertools
import json
import time

from .agent import TIMEOUT, merged, wait_for
from .server import Server
from .trackers import TOKEN_VARIABLE

ISSUE = """## CONTEXT
There is no greeting.

## APPROACH
Add a file.

## ACCEPTANCE_CRITERIA
AC-1: greeting.txt exists.
AC-2: It says hello.

## SCOPE
[create] greeting.txt (the greeting)

## CONSTRAINTS
None"""
PASS = "AC-1: PASS - it is there\nAC-2: PASS - it does\nVERDICT: PASS"
FAIL = "AC-1: PASS - it is there\nAC-2: FAIL - too quiet\nVERDICT: NEEDS CHANGES"
COMMIT = {"shell": "echo hello >> greeting.txt && git add -A && git commit -qm Greet"}
ROLES = {"coder": "implement one issue", "reviewer": "review a change", "clarifier": "turn a wish"}


def role_of(request):
    return next((role for role, words in ROLES.items() if words in request.system), None)


def commit_and_report(request):
    return "Added the greeting." if request.turns[-1].get("role") == "tool" else COMMIT


class Cockpit:
    """`scripts[ROLE]` lists that role's next steps; past them a coder commits and a reviewer passes."""

    def __init__(self, agent, site, **config):
        self.agent, self.site, self.server = agent, site, None
        self.scripts = {role: [] for role in [*ROLES, None]}
        agent.env |= {TOKEN_VARIABLE: site.token, "NO_PROXY": "127.0.0.1"}
        agent.write(agent.home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        agent.model.play(itertools.repeat(self._step))
        usual = {"trackers": {"site": site.config}, "worktree": {"poll_seconds": 0.1, "pr_poll_seconds": 0.1}}
        agent.configure(cockpit=merged(usual, config))

    def _step(self, request):
        role = role_of(request)
        usual = {"coder": commit_and_report, "reviewer": PASS}.get(role, "done")
        step = self.scripts[role].pop(0) if self.scripts[role] else usual
        return step(request) if callable(step) else step

    def add(self, name, checkout=None, **fields):
        checkout = checkout or self.agent.project
        repository = self.site.add(checkout, name)
        project = {"path": str(checkout), "tracker": "site", "repo": repository.name} | fields
        self.agent.configure(cockpit={"projects": {name: project}})
        return repository

    def start(self):
        self.server = Server(self.agent)
        return self

    def loop(self, name, running=True):
        return self.server.post(f"/cockpit/project/{name}/loop", {"running": running})

    def state(self):
        return self.server.get("/cockpit")

    def wait(self, kind, **wanted):
        """The first of the state's slots, agents, ... that comes to have those members; True is any value."""

        def find():
            for item in self.state()[kind]:
                if all(item.get(key) == value or value is True and key in item for key, value in wanted.items()):
                    return item
            time.sleep(0.02)

        try:
            return wait_for(find, TIMEOUT / 2)
        except AssertionError:
            raise AssertionError(f"none of the {kind} became {wanted}: {json.dumps(self.state(), indent=1)}") from None

    def slot(self, state, **wanted):
        return self.wait("slots", state=state, **wanted)

    def requests(self, role):
        return [request for request in self.agent.model.requests if role_of(request) == role]

    def close(self):
        if self.server:
            self.server.close()
