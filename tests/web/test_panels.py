"""The agent's own panels, and the commands that MCP servers bring."""

import contextlib

import pytest

from harness import call
from integrations.test_mcp import add
from release.github import GitHub


def test_a_late_mcp_server_brings_its_prompts_and_shows_in_its_panel(agent, serve, visit):
    gate = agent.root / "gate"
    add(agent, GATE=gate, PROMPT="triage")
    app = visit(serve(agent)).ready()
    app.send("/mcp")
    app.see("connecting", app.dialog)
    gate.touch()
    app.see("connected", app.dialog)
    app.press("Escape")
    app.composer.fill("/s")
    app.page.get_by_role("option").get_by_text("triage").first().wait_for()


def test_a_terminal_is_stopped_from_its_picker(app, agent):
    agent.model.play([call("terminal", action="start", text="cat"), "Started."])
    app.turn("Start it.", "Started.")
    app.send("/terminals")
    app.pick("cat")
    app.see("Stopped cat")


@pytest.mark.overlay
def test_a_new_release_is_offered(agent, serve, visit):
    with contextlib.closing(GitHub()) as github:
        github.publish("v99.0.0+opencodez.1")
        app = visit(serve(agent, env=github.env)).ready()
        app.send("/update")
        app.see("99.0.0", app.dialog)
        app.dialog.get_by_role("button", name="Install").wait_for()
