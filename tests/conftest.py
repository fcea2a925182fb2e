"""Tests that drive the real program in a scratch home against a scripted model.

    pytest tests/e2e/test_turn.py     tests build/opencodez
    TEST_PROGRAM=build/agent ...      the plain agent, or a sanitizer build

    from harness import NAME, PREFIX, call, wait_for

    def test_the_model_sees_what_it_read(agent):
        agent.write("a.txt", "alpha\\n")
        agent.configure(permission={"bash": "deny"})
        run = agent.run([call("read", filePath="a.txt"), "It says alpha."])
        assert run.out == "It says alpha.\\n"
        assert "alpha" in agent.results()[0]

Fixtures
    agent        an Agent on Chat Completions, in a git project with one commit
    each_agent   the same, once for each of the four protocols
    make_agent   make_agent(protocol="chat", model_id="fake", config={...}, git=True)
    server       `serve` running for `agent`; it must stop cleanly after the test
    serve        serve(agent, *flags, password=, env=), to configure the agent first

An Agent (harness/agent.py)
    command(*words, code=0, input=, env=, cwd=)   -> Run: code, out, err, json. code=None takes any
    run(steps, *flags, prompt=, side=, ...)       one turn of `run`; options as for command
    run_json(steps, ...)                          -> Run: events(type), tools, session
    tool("grep", pattern="x")                     one call -> its state (output, error, metadata)
    start(*words)                                 -> a Popen with out and err so far, and finish(code)
    configure(...), configure_provider(...), configure_model(...), env, write, read, git, commit
    results(), sessions(), export(), parts(type)
    model.requests[n]                             path, headers, raw, body, system, tools, turns,
                                                  user_texts, calls, results (harness/request.py)

A Server (harness/server.py)
    get, post, put, patch, delete(path, body, status=, headers=, directory=, **query)   -> JSON
    request(method, path, body, ...)              -> Reply: status, headers, raw, json
    session(**fields), prompt(session, text, wait=True, **fields); url, password, agent, model
    events(path="/event")                         -> next(type, where=), of(type), seen
    in_background(server.prompt, session)         -> a Future, for a call that blocks

harness/model.py lists what a step can be: text, calls, errors, stalls, usage, events by hand.
`agent.model.pages` serves any other address that a test needs, such as a catalog.

Every test also fails on a crash, a sanitizer report, a request that a provider would refuse, or a
request for an outside host. The catalog, local-server discovery and updates are off.

Tests run on both programs: write NAME for the command's name and PREFIX + "TRUST" for its
variables, and mark what needs the overlay with `@pytest.mark.overlay`.
"""

import contextlib

import pytest

from harness import NAME, PROTOCOLS, Agent, Server


def pytest_runtest_setup(item):
    if NAME == "agent" and item.get_closest_marker("overlay"):
        pytest.skip("the plain agent has no overlay")


@pytest.fixture
def make_agent():
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(contextlib.closing(Agent(*args, **options)))


@pytest.fixture
def agent(make_agent):
    return make_agent()


@pytest.fixture(params=PROTOCOLS)
def each_agent(make_agent, request):
    return make_agent(request.param)


@pytest.fixture
def serve(make_agent):
    """Depends on make_agent so that servers stop before their agents are checked and removed."""
    with contextlib.ExitStack() as stack:
        yield lambda *args, **options: stack.enter_context(contextlib.closing(Server(*args, **options)))


@pytest.fixture
def server(serve, agent):
    return serve(agent)
