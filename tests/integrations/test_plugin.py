"""The example plugin's hooks."""

import pytest

from harness import NAME, call
from harness.example import build_example

pytestmark = pytest.mark.skipif(NAME == "agent", reason="the example builds on the overlay")


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return build_example(tmp_path_factory.mktemp("sdk"))


@pytest.fixture
def agent(make_agent, program):
    agent = make_agent(program=program)
    agent.env |= {"GATEWAY_URL": agent.model.url, "GATEWAY_KEY": "gateway-key"}
    return agent


def test_its_provider_tool_and_variable_work(agent):
    steps = [call("note", text="check the docs"), call("note", text=" "), call("bash", command="printenv NOTE_COUNT")]
    saved, empty, counted = agent.run_json(steps, "-m", "gateway/house").tools
    assert (saved["output"], empty["error"], counted["output"]) == ("Saved as note 1.", "The note has no text.", "1\n")
    request = agent.model.requests[0]
    assert request.body["model"] == "house" and request.headers["authorization"] == "Bearer gateway-key"


def test_the_users_config_has_the_last_word(agent):
    agent.configure(permission={"note": "deny"}, provider={"gateway": {"options": {"apiKey": "mine"}}})
    agent.run([], "-m", "gateway/house")
    request = agent.model.requests[0]
    assert b"Leave the user a note" not in request.raw and request.headers["authorization"] == "Bearer mine"


def test_its_footer_item_and_panel_are_served(agent, server):
    agent.model.play([call("note", text="check the docs")])
    server.prompt(server.session())
    assert "notes: 1" in [control["label"] for control in server.post("/ui/controls", {})]
    assert server.post("/ui/command/notes", {})["panel"]["sections"][0]["rows"] == [{"label": "check the docs"}]
    server.post("/ui/command/notes", {"arguments": "clear"})
    assert "notes: 0" in [control["label"] for control in server.post("/ui/controls", {})]
