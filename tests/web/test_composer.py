"""The composer: its controls, commands, attachments and queue."""

import pytest

from harness import NAME, PROGRAM, call, wait_for

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
GIVE_IMAGE = """(target, [kind, data]) => {
    const files = new DataTransfer();
    files.items.add(new File([Uint8Array.from(atob(data), c => c.charCodeAt(0))], `${kind}.png`, {type: "image/png"}));
    const options = {bubbles: true, cancelable: true, clipboardData: files, dataTransfer: files};
    target.dispatchEvent(new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, options));
}"""
# Requests whose address matches wait until the next hold().
HOLD_BACK = """{
    const [send, held] = [fetch, []];
    let pattern = /path/;
    window.hold = next => { pattern = next; for (const resume of held.splice(0)) resume(); };
    window.fetch = async (url, options) => {
        if (pattern.test(url.pathname)) await new Promise(resume => held.push(resume));
        return send(url, options);
    };
}"""


def give_image(app, kind):
    app.page.evaluate(f"({GIVE_IMAGE})(document.getElementById('prompt'), {[kind, PIXEL]})")
    app.role("img", f"{kind}.png").wait_for()


@pytest.mark.overlay
def test_prompt_controls_follow_the_usual_ones_and_a_drafts_choice_is_sent(app, server, agent):
    app.see("S: default")
    assert app.choices() == ["Build", "fake", "Reasoning", "S: default", "T: none", "Template"]

    app.click("Template")
    assert app.options() == ["gpt55"]
    app.pick("gpt55")
    app.role("button", "T: codex_pragmatic").wait_for()
    assert app.choices()[3:] == ["S: codex_gpt_5_5", "T: codex_pragmatic", "Template"]

    agent.write(agent.config_dir / "prompts/core/mine.md", "Speak like a lighthouse keeper.")
    app.click("S: codex_gpt_5_5")
    assert app.options()[0] == "None"
    app.fill("Filter", "mine")
    app.see("Speak like a lighthouse keeper.", app.role("region", "Preview"))
    app.press("Enter")
    app.role("button", "S: mine").wait_for()
    app.click("T: codex_pragmatic")
    app.pick("None")
    app.role("button", "T: none").wait_for()
    assert server.get("/session") == []

    app.page.reload()
    app.role("button", "S: mine").wait_for()
    app.turn("Hello", "done")
    assert agent.model.requests[0].system.startswith("Speak like a lighthouse keeper.")

    app.click("S: mine")
    app.pick("None")
    app.role("button", "S: none").wait_for()
    assert server.get(f"/session/{app.session}")["metadata"][NAME] == {"system": "none", "tone": "none"}

    app.send("/new -t gpt55 -s mine")
    app.see("--template cannot be combined with --system or --tone.")
    assert app.session
    app.send("/new -o codex_friendly")
    app.role("button", "T: codex_friendly").wait_for()
    assert "/session/" not in app.page.url()


def test_the_plain_agent_has_no_prompt_controls(make_agent, serve, visit):
    app = visit(serve(make_agent(program=PROGRAM.with_name("agent"))))
    app.ready().turn("Hello", "done")
    assert app.choices() == ["Build", "fake", "Reasoning"]


def test_agent_model_and_effort_are_sent_and_stay_with_the_session(agent, serve, visit):
    other = {"name": "Other", "reasoning": True, "variants": {"high": {"reasoningEffort": "high"}}}
    agent.configure(provider={"local": {"models": {"other": other}}}, command={"greet": {"template": "Greet $1."}})
    server = serve(agent)
    app = visit(server).ready()
    app.press("Control+.")
    app.click("fake")
    app.pick("Other")
    app.send("/effort high")
    app.turn("/greet Ada", "done")
    request = agent.model.requests[0]
    assert (request.body["model"], request.body["reasoning_effort"]) == ("other", "high")
    assert "Greet Ada." in "".join(request.user_texts)
    second = visit(server, app.page.url().removeprefix(server.url))
    second.see("done")
    assert second.ready().choices()[:3] == ["Plan", "Other", "High"]


def test_what_is_sent_before_the_page_has_loaded_keeps_its_meaning(agent, server, visit, profile):
    session = server.session(title="Planning")
    server.prompt(session, agent="plan")
    profile.add_init_script(HOLD_BACK)
    app = visit(server)
    app.composer.fill("/themes dark")
    app.page.evaluate("hold(/commands/)")
    app.role("button", "project").wait_for()
    app.composer.press("Enter")
    app.page.evaluate("hold(/todo/)")
    app.page.locator("[data-theme=dark]").wait_for()

    app.ready().role("link", "Planning").click()
    app.role("heading", "Session").wait_for()
    app.send("Go on")
    wait_for(lambda: len(agent.model.requests) == 2)
    assert agent.model.requests[1].user_texts[-1].startswith("Go on")
    assert {message["info"]["agent"] for message in server.get(f"/session/{session}/message")} == {"plan"}


def test_commands_and_files_are_completed_and_images_attached(agent, serve, visit):
    agent.configure_model(attachment=True, modalities={"input": ["text", "image"], "output": ["text"]})
    agent.write("docs/the plan.md", "Buy rope.\n")
    app = visit(serve(agent)).ready()
    app.send("/nonsense")
    app.see("There is no command /nonsense")
    app.holds("/nonsense")

    app.composer.fill("/hel")
    assert app.options() == ["/help"]
    app.press("Enter")
    app.see("Keys and commands", app.dialog)
    app.press("Escape")

    app.composer.fill("Read @thepl")
    assert app.options() == ["docs/the plan.md"]
    app.press("Tab")
    app.holds('Read @"docs/the plan.md" ')
    give_image(app, "paste")
    give_image(app, "drop")
    app.click("Remove drop.png")
    app.click("Send")
    app.see("done", app.conversation)
    sent = agent.model.requests[0].raw.decode()
    assert "Buy rope." in sent and sent.count(PIXEL) == 1

    app.turn("!echo by hand", "echo by hand")
    assert len(agent.model.requests) == 1


def test_messages_queue_behind_a_turn_and_escape_stops_it(app, agent):
    agent.model.play([{"text": "One two", "stall": 2}, call("bash", command="echo started; sleep 600")])
    app.send("First")
    wait_for(agent.model.stalled.is_set)
    queue = app.role("list", "Queued messages")
    app.send("Secnod")
    app.see("Secnod", queue)
    app.press("ArrowUp")
    app.holds("Secnod")
    app.send("Second")
    app.see("Second", queue)
    agent.model.release()

    app.see("started", app.page.locator(".live"))
    assert agent.model.requests[1].user_texts == ["First", "Second"]
    app.press("Escape")
    app.see("Stopped", app.conversation)
    app.role("button", "Stop").wait_for(state="hidden")
