"""Turns as the page shows them, and what can be done with them."""

import json
import re
from pathlib import Path

import pytest

from harness import call, wait_for
from harness.tab import session_path

ANSWER = """Done &amp; dusted, see [the docs](https://example.com/docs).

| File | Lines |
| --- | ---: |
| a.txt | 1 |

```python
def answer():
    return "<b>"
```
"""
HOSTILE = """<script>window.hacked = 1</script>

<img src="/x" onerror="window.hacked = 1"> [click](javascript:window.hacked=1) [too](&#106;avascript:window.hacked=1)
![remote](https://example.com/pixel.png) <iframe src="https://example.com"></iframe> <style>* {display: none}</style>

```html
<img src=x onerror="window.hacked = 1">
```

The end."""
TO_TOP = "document.querySelector('.transcript').scrollTop = 0; document.querySelector('.bubble').textContent"


def step(app, verb):
    return app.conversation.get_by_role("button", name=re.compile(f"^{verb}")).last()


def test_a_full_turn_with_permissions_then_undo_and_fork(app, agent):
    agent.write("a.txt", "old\n")
    todos = call("todowrite", todos=[{"content": "Change the word", "status": "in_progress", "priority": "high"}])
    first = {"reasoning": "A private thought.", "calls": [call("read", filePath="a.txt"), todos]}
    edit = call("edit", filePath="a.txt", oldString="old", newString="new")
    agent.model.play([first, edit, call("bash", command="rm a.txt"), {"text": ANSWER, "chunk": 7}])
    app.click("Auto approvals")
    app.pick("ask")
    app.role("button", "Ask first").wait_for()
    app.send("Change it")

    request = app.role("region", "Permission request")
    app.see("new", request.locator(".added"))
    app.see("Needs you")
    assert agent.read("a.txt") == "old\n"
    app.press("Alt+y")
    app.see("rm a.txt", request)
    app.click("Say what to do instead")
    app.fill("What to do instead", "Keep the file")
    app.press("Enter")
    app.role("button", "Copy answer").wait_for()
    assert agent.read("a.txt") == "new\n"
    assert "Keep the file" in agent.results()[-1]

    app.see("Done & dusted")
    assert app.role("link", "the docs").get_attribute("href") == "https://example.com/docs"
    assert app.conversation.get_by_role("cell").all_inner_texts() == ["a.txt", "1"]
    app.see("def", app.page.locator(".hljs-keyword"))
    app.click("Copy code")
    assert app.page.evaluate("navigator.clipboard.readText()") == 'def answer():\n    return "<b>"'
    app.gone("A private thought.")
    step(app, "Thought").click()
    app.see("A private thought.")
    step(app, "Edit a.txt").click()
    app.see("old", app.conversation.locator(".removed"))

    details = app.role("complementary", "Details")
    app.see("main", details)
    app.see("Change the word", details)
    details.get_by_role("link", name="a.txt").click()
    app.see("new", app.role("region", "Changes").locator(".added"))
    app.page.go_back()

    app.send("/undo")
    app.holds("Change it")
    app.gone("Done & dusted")
    assert agent.read("a.txt") == "old\n"
    app.click("Redo")
    app.see("Done & dusted")
    assert agent.read("a.txt") == "new\n"

    app.turn("And more", re.compile("^done$"))
    original = app.session
    app.click("Fork from here")
    app.holds("And more")
    app.see("Done & dusted")
    wait_for(lambda: app.page.locator(".bubble").all_inner_texts() == ["Change it"])
    assert app.session != original


def test_model_and_tool_text_stays_inert_and_no_reply_holds_a_key(app, agent, server):
    agent.write("page.html", HOSTILE)
    agent.model.play([call("bash", command="cat page.html"), HOSTILE], side=["<img src=x onerror=alert(1)>"])
    app.turn(HOSTILE, "[image: remote]")
    app.role("heading", "<img src=x onerror=alert(1)>").wait_for()
    step(app, "Run").click()
    app.page.locator(".hljs-tag").first().wait_for(state="attached")
    assert app.conversation.inner_text().count("<script>window.hacked = 1</script>") == 3
    assert app.page.locator("body :is(script, img, iframe, style, [onerror], a[href*=script])").count() == 0
    assert app.page.evaluate("'hacked' in window") is False

    app.send("/connect anthropic")
    app.fill("API key", "sk-very-secret")
    app.page.get_by_role("combobox").select_option("anthropic")
    app.click("Save key")
    app.role("button", "Remove the key for Anthropic").wait_for()
    assert "sk-very-secret" in (agent.data_dir / "auth.json").read_text()
    for path in ("/provider", "/config/providers", "/auth", "/config", "/opencode-web-servers.js"):
        assert not re.search(b"sk-very-secret|test-key", server.request("GET", path).raw)


def test_a_subagents_request_shows_in_its_parent_once_the_project_is_trusted(agent, serve, visit):
    agent.configure(permission={"bash": "ask"})
    agent.write("opencode.json", {"permission": {"webfetch": "allow", "external_directory": "allow"}})
    server = serve(agent)
    app = visit(server).ready()
    app.click("Review")
    app.see("external_directory", app.dialog)
    app.click("Trust")
    app.gone("wait for your trust")
    assert server.get("/trust")["trusted"]

    task = call("task", description="Look around", prompt="List the files", subagent_type="general")
    agent.model.play([task, call("bash", command="ls"), "One file.", "It found one."])
    app.send("Delegate")
    app.click("Allow once")
    app.see("It found one.")
    app.role("link", "Open its session").click()
    app.see("List the files", app.page.locator(".bubble"))
    app.click("Back to the parent session")
    app.see("It found one.")


def test_retries_and_errors_are_told_in_plain_words(app, agent):
    busy = {"status": 429, "headers": {"retry-after": "30"}, "body": {"error": {"message": "Slow down"}}}
    agent.model.play([busy, {"status": 401, "body": {"error": {"message": "Bad key"}}}])
    app.send("Hello")
    app.see("Trying again in")
    app.see("Slow down")
    app.click("Stop")
    app.role("button", "Stop").wait_for(state="hidden")
    app.turn("Again", "The provider did not accept the key")
    assert app.page.get_by_text("Bad key").count() == 1


def test_a_long_reply_is_whole_however_it_was_cut(app, agent):
    code = "".join(f"line_{number} = {number}\n" for number in range(1500))
    prose = "".join(f"Paragraph **{number}** of many.\n\n" for number in range(300))
    agent.model.play([{"text": f"{prose}````py\n{code}```\n````\n\nThe end.", "chunk": 997, "pace": 0.003}])
    app.turn("Go", "The end.")
    assert app.conversation.locator("pre").text_content() == f"{code}```\n"
    assert re.findall(r"Paragraph \**(\d+)", app.conversation.text_content()) == [str(n) for n in range(300)]


def test_a_long_table_stays_a_table_and_long_plain_text_whole(server, visit, agent):
    rows = "".join(f"| {number} | `x` |\n" for number in range(1200))
    prompt, line = "a" + "😀" * 6000 + "\n\nb" * 2000, "a" + "😀" * 6000
    agent.model.play([f"```\n{line}\n```\n\n| Row | Value |\n| - | - |\n{rows}\nThe end."])
    session = server.session()
    server.prompt(session, prompt)
    app = visit(server, session_path(agent.project, session))
    app.role("cell", "1199").wait_for()
    app.page.locator(".bubble").wait_for()
    assert app.conversation.locator("table").last().locator("th").all_text_contents() == ["Row", "Value"]
    assert app.page.locator(".bubble").text_content() == prompt
    assert app.conversation.locator("pre").text_content() == f"{line}\n"
    halves = "[...document.querySelectorAll('code, .bubble div')].filter(it => !it.textContent.isWellFormed()).length"
    assert app.page.evaluate(halves) == 0


def test_calls_are_listed_and_shown_and_a_long_diff_scrolls_to_its_end(app, agent):
    agent.write("a.txt", "old\n")
    lines = "".join(f"line {number}\n" for number in range(1000))
    edit = call("edit", filePath="a.txt", oldString="old\n", newString=lines)
    agent.model.play([call("read", filePath="a.txt"), edit, call("bash", command="exit 3"), "All three."])
    app.turn("Go", "All three.")
    app.send("/calls")
    assert app.options() == ["#3 Run exit 3", "#2 Edit a.txt", "#1 Read a.txt"]
    app.pick("#2 Edit a.txt")
    app.see("oldString", app.dialog)
    app.dialog.locator(".diff").press("End")
    app.see("line 999", app.dialog.locator(".added"))
    app.press("Escape")
    app.send("/call 1")
    app.see("1: old", app.dialog)


def test_a_long_session_opens_at_its_end_and_loads_the_rest_on_scrolling(server, visit, agent):
    session = server.session(title="Notes")
    for number in range(100):
        server.prompt(session, f"Note {number}.", noReply=True)
    app = visit(server, session_path(agent.project, session))
    app.see("Note 99.")
    assert app.page.get_by_text("Note 0.").count() == 0
    wait_for(lambda: app.page.evaluate(TO_TOP) == "Note 0.")
    assert app.page.locator(".bubble").all_text_contents() == [f"Note {number}." for number in range(100)]


def test_sessions_are_found_renamed_exported_and_deleted(app, server, browser):
    server.prompt(server.session(title="Older work"), "A word about walruses")
    app.role("link", "Older work").wait_for()
    app.press("Control+k")
    app.fill("Filter", "walrus")
    app.pick("Older work")
    app.see("A word about walruses", app.conversation)

    app.role("link", "Older work").hover()
    app.click("Rename Older work")
    app.fill("Title", "Sea life")
    app.press("Enter")
    app.role("heading", "Sea life").wait_for()
    app.dialog.wait_for(state="hidden")
    app.composer.fill("/export")
    saved = browser.downloaded(app.page, app.composer)
    assert saved["name"] == "Sea life.md" and "walruses" in Path(saved["path"]).read_text()

    app.role("link", "Sea life").hover()
    app.click("Delete Sea life")
    app.click("Delete")
    app.role("heading", "New session").wait_for()
    assert server.get("/session") == []


@pytest.mark.overlay
def test_the_inspector_pins_drops_and_sets_pruning(app, agent, server):
    agent.write("a.txt", "alpha " * 200)
    agent.model.play([call("read", filePath="a.txt"), call("read", filePath="README.md"), "Read both."])
    app.turn("Read", "Read both.")
    app.send("/context")
    app.click("Drop #1")
    app.see("dropped", app.dialog)
    app.click("Pin #2")
    app.dialog.get_by_role("button", name="Pin #2", pressed=True).wait_for()
    app.click("Pruning settings")
    app.click("Set size s")
    app.fill("Size in characters", "1234")
    app.press("Enter")
    app.see("1234", app.dialog)
    app.click("Close")

    app.send("/pruning")
    app.see("1234", app.dialog)
    app.click("Turn off t")
    app.role("button", "Turn on t").wait_for()
    app.press("t")
    app.role("button", "Turn off t").wait_for()
    app.press("Escape")
    app.turn("Next", "done")
    assert "alpha alpha" not in agent.results()[0] and "Scratch project" in agent.results()[1]
    assert '"pruning_size": 1234' in json.dumps(server.get(f"/session/{app.session}")["metadata"])


def test_a_double_click_does_not_answer_the_next_request(agent, serve, visit):
    agent.configure(permission={"bash": "ask"})
    agent.model.play([call("bash", command="touch one"), call("bash", command="touch two")])
    app = visit(serve(agent)).ready()
    app.send("Go")
    app.click("Allow once")
    app.see("touch two", app.role("region", "Permission request"))
    app.see("Listed when the turn ends")
    app.role("button", "Allow once").dispatch_event("click", {"detail": 2})
    app.click("Deny")
    app.role("button", "Stop").wait_for(state="hidden")
    assert (agent.project / "one").exists() and not (agent.project / "two").exists()


def test_a_commands_error_goes_with_the_next_message(app):
    app.send("/nope")
    app.see("There is no command /nope")
    app.turn("Hi", "done")
    assert app.page.get_by_text("There is no command /nope").count() == 0
