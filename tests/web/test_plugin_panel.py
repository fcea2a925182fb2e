"""A plugin's footer item and panel, which it describes as data."""

import pytest

from harness import call
from harness.example import build_example


@pytest.mark.overlay
def test_the_examples_footer_item_opens_its_panel(make_agent, serve, visit, tmp_path):
    agent = make_agent(program=build_example(tmp_path))
    agent.env["GATEWAY_URL"] = agent.model.url
    agent.model.play([call("note", text="check the docs"), "Noted."])
    app = visit(serve(agent)).ready()
    app.turn("Take a note.", "Noted.")
    app.page.get_by_role("toolbar").get_by_text("notes: 1").click()
    app.see("check the docs", app.dialog)
    app.dialog.get_by_role("button", name="Clear").click()
    app.see("No notes yet", app.dialog)
