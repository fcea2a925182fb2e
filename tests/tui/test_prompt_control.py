"""What the overlay and plugins add, and the inspector."""

import pytest

from harness import call
from harness.example import build_example


@pytest.mark.overlay
def test_the_pickers_and_panels_open_and_the_indicator_follows(agent, tui):
    agent.write(agent.config_dir / "prompts/core/review.md", "You review code.\n")
    agent.write(agent.config_dir / "prompts/tone/brief.md", "Be brief.\n")
    screen = tui(rows=44, ready="S: default · T: none")
    screen.send("/system", "None", "anthropic", "codex_gpt_5_5")
    screen.write("review")
    screen.see("› review", "You review code.")
    screen.press("Enter")
    screen.see("S: review · T: none")
    screen.send("/tone", "None", "codex_friendly", "brief")
    screen.send("brief", "S: review · T: brief")
    screen.send("/prompts", "prompts/core")
    screen.escape("prompts/core")
    screen.send("/pruning", "Pruning")
    screen.escape("Pruning")
    screen.turn("Go", "done")
    assert agent.model.requests[0].system.startswith("You review code.")
    screen.send("/template gpt55", "S: codex_gpt_5_5 · T: codex_pragmatic")
    screen.send("/pruning size 500", "Pruning:", "500")
    screen.send("/system none", "S: none")
    screen.leave()
    assert agent.export()["info"]["metadata"]["opencodez"]["pruning"]["pruning_size"] == 500
    screen.type(f"clear; {agent.program} -c\n")
    screen.see("S: none · T: codex_pragmatic")


@pytest.mark.overlay
def test_the_indicator_follows_the_model_until_a_choice_is_made(agent, tui):
    agent.configure(provider={"local": {"models": {"claude-x": {}}}})
    screen = tui("--tone", "codex_friendly", ready="S: default · T: codex_friendly")
    screen.send("/models claude", "› claude-x")
    screen.press("Enter")
    screen.see("S: anthropic · T: codex_friendly")
    screen.send("/system kimi", "S: kimi")
    screen.send("/models local/fake", "fake local", "S: kimi")


@pytest.mark.overlay
def test_new_takes_flags_and_refuses_a_conflict(agent, tui):
    screen = tui()
    screen.turn("Go", "done")
    screen.send("/new -t gpt55 -s kimi", "--template cannot be combined with --system or --tone.", "done")
    screen.send("/new -s kimi -o codex_friendly", "S: kimi · T: codex_friendly")
    screen.gone("done")
    screen.send("/new", "S: default · T: none")


def test_the_inspector_shows_exact_text_and_drops_a_result(agent, tui):
    agent.model.play([call("bash", command="echo secret$((6 * 7))"), "Seen.", "Again."])
    screen = tui(rows=40)
    screen.turn("Go", "Seen.")
    screen.send("/context", "About ", "prompts ", "Cache hits", "pruning saved")
    screen.click("result       #1")
    screen.see("secret42")
    screen.escape("secret42")
    screen.type("d")
    screen.see("dropped")
    screen.escape("Cache hits")
    screen.turn("More", "Again.")
    assert "secret42" not in agent.results()[0]


@pytest.mark.overlay
def test_a_plugins_footer_item_and_panel_are_drawn(make_agent, tui, tmp_path):
    agent = make_agent(program=build_example(tmp_path))
    agent.env["GATEWAY_URL"] = agent.model.url
    agent.model.play([call("note", text="check the docs"), "Noted."])
    screen = tui(agent=agent)
    screen.turn("Take a note.", "Noted.", "notes: 1")
    screen.send("/notes", "│ check the docs", "c Clear")
