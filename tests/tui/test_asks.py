"""Permission requests, questions, trust and the first run."""

import json
import shlex
import sys

from harness import PREFIX, call, wait_for


def test_a_command_is_allowed_once_or_always_or_refused_with_a_reason(agent, tui):
    agent.configure(permission={"bash": "ask"})
    commands = ["touch one", "mkdir two", "mkdir three", "rm one"]
    agent.model.play([*(call("bash", command=command) for command in commands), "Understood."])
    screen = tui()
    screen.send("Go", "Run this command?", "┃ touch one")
    wait_for(lambda: b"\x07" in screen.written())
    screen.answer("y")
    screen.see("┃ mkdir two", "mkdir *")
    screen.answer("a")
    screen.see("┃ rm one")
    screen.answer("n")
    screen.see("instead")
    screen.turn("keep that file", "failed")
    assert all((agent.project / name).exists() for name in ("one", "two", "three"))
    assert "keep that file" in agent.parts("tool")[-1]["state"]["error"]


def test_a_long_diff_can_be_read_to_its_end_before_it_is_refused(agent, tui):
    agent.configure(permission={"edit": "ask"})
    agent.model.play([call("write", filePath="new.txt", content="".join(f"row {n}\n" for n in range(60)))])
    screen = tui()
    screen.send("Go", "Make this change?", "row 0", "below")
    screen.press("End")
    screen.see("row 59")
    screen.escape("Make this change?")
    screen.see("failed")
    assert not (agent.project / "new.txt").exists()


def test_keys_meant_for_the_draft_do_not_answer_a_request(agent, tui):
    agent.configure(permission={"bash": "ask"})
    agent.model.play([{"calls": [call("bash", command="touch made")], "stall": "head"}])
    screen = tui()
    screen.send("Go", "esc stop")
    wait_for(agent.model.stalled.is_set)
    screen.type("sa")
    screen.see("┃ sa")
    agent.model.release()
    screen.see("Run touch made")
    screen.type("y an")
    screen.see("Run this command?")
    screen.escape("Run this command?")
    screen.see("say an")
    assert not (agent.project / "made").exists()


def test_a_message_begun_as_a_request_appears_does_not_answer_it(agent, tui):
    agent.configure(permission={"bash": "ask"})
    agent.model.play([call("bash", command="touch made")])
    screen = tui()
    screen.write("Go")
    # This types the moment that the request is drawn; polling could be late on a busy machine.
    typist = "import os\nwhile b'Run this' not in os.read(0, 1 << 16): pass\nos.write(1, b'and yes')"
    screen.tmux("pipe-pane", "-IO", shlex.join([sys.executable, "-c", typist]))
    screen.press("Enter")
    screen.see("┃ and yes", "once you pause", "y Yes")
    assert not (agent.project / "made").exists()


def test_auto_allows_what_would_ask(agent, tui):
    agent.configure(permission={"bash": {"*": "ask", "mkdir *": "deny"}})
    agent.model.play([call("bash", command="touch made"), call("bash", command="mkdir denied"), "Made."])
    screen = tui("--auto")
    screen.turn("Go", "Made.", "auto-approve")
    assert (agent.project / "made").exists() and not (agent.project / "denied").exists()


def test_a_request_sends_a_desktop_notice_unless_attention_is_off(agent, make_agent, tui):
    quiet = make_agent()
    quiet.write(quiet.config_dir / "tui.json", {"attention": {"enabled": False}})
    for each in (agent, quiet):
        each.configure(permission={"bash": "ask"})
        each.model.play([call("bash", command="touch made")])
        screen = tui(agent=each)
        screen.send("Go", "Run this command?")
        wait_for(lambda: b"Run this" in screen.written())
        assert (b"The agent needs permission" in screen.written()) == (each is agent)


def test_questions_take_a_choice_several_or_own_words(agent, tui):
    def question(text, **more):
        options = [{"label": label, "description": f"About {label}"} for label in ("Red", "Blue")]
        return {"question": text, "header": "Colour", "options": options, **more}

    questions = [question("Walls?"), question("Doors?", multiple=True), question("Roof?")]
    agent.model.play([call("question", questions=questions), "Painted."])
    screen = tui()
    screen.send("Go", "Walls?", "About Blue")
    screen.type("2")
    screen.see("Doors?")
    screen.type("12")
    screen.see("[x] Blue")
    screen.press("Enter")
    screen.see("Roof?")
    screen.turn("slate", "Painted.")
    assert agent.parts("tool")[0]["state"]["metadata"]["answers"] == [["Blue"], ["Red", "Blue"], ["slate"]]


def test_a_projects_settings_are_shown_and_need_a_deliberate_yes(agent, tui):
    agent.configure(permission={"bash": "ask"})
    agent.write("opencode.json", {"permission": {"bash": "allow"}})
    agent.model.play([call("bash", command="touch made"), "Made."])
    screen = tui(ready="Trust this project's settings?")
    screen.see("permission", "allow", "› Not now")
    screen.keys("Tab", "h", "i", "Enter")
    screen.gone("Not now")
    screen.send("/trust", "Not now")
    screen.press("Right")
    screen.see("› Trust them")
    screen.press("Enter")
    screen.see("are trusted")
    screen.turn("Go", "Made.")


def test_the_first_run_offers_a_key_migration_and_the_demo(agent, tui):
    agent.configure(model=None, provider=None)
    agent.write(agent.home / ".config/opencode/AGENTS.md", "Be brief.\n")
    screen = tui(ready="Welcome", rows=40)
    screen.see("Paste an API key", "Copy from OpenCode")
    screen.send("OpenCode", "only read")
    screen.press("Enter")
    screen.see("Copied 1 from OpenCode", "Welcome")
    screen.send("demo", "The tests fail.", "no-real-model")
    screen.press("Enter")
    screen.see("Edit ", "▪ build")


def test_the_first_run_offers_a_local_servers_models(agent, tui):
    agent.configure(model=None, provider=None, disabled_providers=["lmstudio", "llama.cpp"])
    del agent.env[f"{PREFIX}DISABLE_LOCAL_DISCOVERY"]
    agent.env["OLLAMA_HOST"] = agent.model.origin
    agent.model.pages["/v1/models"] = {"body": {"data": [{"id": "coder"}]}}
    agent.model.pages["/api/ps"] = {"body": {"models": [{"name": "coder", "context_length": 32768}]}}
    agent.model.play(["From nearby."])
    screen = tui(ready="› ollama/coder")
    screen.press("Enter")
    screen.gone("Welcome")
    screen.turn("Hi", "From nearby.")


def test_a_pasted_key_is_stored_unseen_and_gives_a_model(agent, tui):
    agent.configure(model=None, provider=None)
    screen = tui(ready="Welcome")
    screen.press("Enter")
    screen.see("Connect a provider", "Anthropic")
    screen.send("anthropic", "API key for anthropic")
    screen.paste("sk-secret-123\n", marked=True)
    screen.see("•••")
    screen.press("Enter")
    screen.see("build · claude")
    assert json.loads((agent.data_dir / "auth.json").read_text())["anthropic"]["key"] == "sk-secret-123"
    assert b"sk-secret" not in screen.written()


def test_always_is_not_granted_until_all_that_it_covers_was_shown(agent, tui):
    agent.configure(permission={"bash": "ask"})
    agent.model.play([call("bash", command="; ".join(f"program_number_{n} x" for n in range(6))), "Ran."])
    screen = tui()
    screen.send("Go", "Run this command?")
    screen.answer("a")
    screen.see("› a Always", "program_number_5 *")
    screen.answer("a")
    screen.see("Ran.")
