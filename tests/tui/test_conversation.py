"""Talking to the agent, and reading what it does."""

import base64
import re

import pytest

from harness import NAME, call, wait_for

STALLED = {"text": "Working on it. " * 20, "chunk": 20, "stall": 6}


def test_a_turn_shows_its_answer_actions_and_diff(agent, tui):
    agent.write("calc.py", "def add(a, b):\n    return a - b\n")
    agent.model.play([
        {"reasoning": "The sign looks wrong.", "calls": [call("read", filePath="calc.py")]},
        call("edit", filePath="calc.py", oldString="a - b", newString="a + b"),
        call("bash", command="echo it broke; exit 3"),
        "## Fixed\n\n| File | Change |\n|---|---|\n| calc.py | **sign** |",
    ])
    screen = tui(rows=40)
    screen.see("build · fake local")
    screen.turn("Fix add", "Thought: The sign looks wrong.", "Read calc.py  2 lines  #1", "+1 −1  #2", "exit 3", "sign")
    shown = screen.screen()
    assert re.search(r"2 +\+ +return a \+ b", shown) and "│ it broke" in shown and "**" not in shown
    screen.leave()
    assert f"{NAME} -s {agent.sessions()[0]['id']}" in screen.history()


def test_the_depth_of_actions_cycles_and_is_remembered(agent, tui):
    agent.model.play([call("bash", command="echo $((6 * 7))th"), call("read", filePath="README.md"), "Ran."])
    screen = tui()
    screen.turn("Go", "Ran.")
    assert "42th" not in screen.screen()
    screen.click("Run echo")
    screen.see("│ 42th")
    screen.press("C-o")
    screen.see("Scratch project")
    screen.press("C-o")
    screen.see("▸ 2 actions · ran 1 · read 1")
    screen.leave()
    screen.type(f"clear; {agent.program} -c\n")
    screen.see("▸ 2 actions", "commands")


def test_a_running_command_shows_its_last_lines_and_escape_stops_it(agent, tui):
    agent.model.play([call("bash", command="seq 100 130; sleep 60")])
    screen = tui()
    screen.send("Go", "│ 130", "25 earlier lines")
    screen.escape("esc stop")
    screen.see("stopped")


def test_a_queued_message_waits_for_the_turn_and_can_be_taken_back(agent, tui):
    agent.model.play([STALLED, "Second answer."])
    screen = tui()
    screen.send("First", "Working on it.")
    screen.send("Then this", "queued: Then this")
    screen.press("Up")
    screen.gone("queued:")
    screen.send(" instead", "queued: Then this instead")
    agent.model.release()
    screen.see("Second answer.")
    assert [text for text in agent.model.requests[-1].user_texts if "Then" in text] == ["Then this instead"]


@pytest.mark.parametrize("words", [(), ("--mini",)])
def test_no_text_from_a_model_tool_or_file_reaches_the_terminal_as_an_escape(agent, tui, words):
    evil = "\x1b]0;owned\x07\x1b[31;5m\x9b5m\x1b]52;c;b3duZWQ=\x07"
    agent.write("evil.txt", f"old {evil}\n")
    agent.write(f"name{evil}.txt", "x")
    agent.configure(permission={"edit": "ask"})
    agent.model.play([
        {"reasoning": evil, "calls": [call("read", filePath="evil.txt")]},
        call("bash", command=f"cat evil.txt #{evil}"),
        call("edit", filePath="evil.txt", oldString="old", newString=f"new {evil}"),
        call("todowrite", todos=[{"content": evil, "status": "pending", "priority": "low"}]),
        f"{evil} [link](http://example.com/{evil}) &#27;[5m\n```\n{evil}\n```\nThe end.",
    ], side=[f"Title {evil}"])
    screen = tui(*words, columns=130, rows=40)
    screen.send("/details open", "Actions: open")
    screen.send("Go", "Make this change?")
    screen.answer("y")
    screen.see("The end.")
    screen.write("@name")
    screen.see("owned")
    written = screen.written()
    for sequence in (b"\x1b]0;owned", b"\x1b[31;5m", b"\x1b[5m", b"\xc2\x9b", b"\x1b]52"):
        assert sequence not in written


def test_a_provider_error_is_shown_once_and_a_refused_message_comes_back(agent, tui):
    agent.model.play([{"status": 400, "body": {"error": {"message": "flux overload"}}}])
    screen = tui()
    screen.turn("Go", "flux overload", "▪ build")
    assert screen.screen().count("flux overload") == 1
    screen.leave()
    screen.type(f"clear; {agent.program} -m nowhere/nothing\n")
    screen.see("nothing nowhere")
    screen.send("Keep these words", '"nowhere"', "┃ Keep these words")
    wait_for(lambda: len(agent.sessions()) == 1)


def test_mentions_complete_and_attach_their_lines(agent, tui):
    agent.write("src/deep/parser.c", "one\ntwo\nthree\n")
    screen = tui()
    screen.write("Explain @dpars")
    screen.see("› src/deep/parser.c")
    screen.press("Tab")
    screen.see("@src/deep/parser.c")
    screen.press("BSpace")
    screen.turn(":2-2", "attached src/deep/parser.c:2-2", "done")
    sent = "\n".join(agent.model.requests[0].user_texts)
    assert "two" in sent and "three" not in sent


def test_a_pasted_image_path_is_attached(agent, tui):
    dot = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
    agent.configure_model(modalities={"input": ["text", "image"], "output": ["text"]})
    image = agent.write("my shot.png", base64.b64decode(dot))
    screen = tui()
    screen.paste(f"'{image}'", marked=True)
    screen.see("[Image 1]")
    screen.turn("What is it?", "attached my shot.png", "done")
    assert dot.encode() in agent.model.requests[0].raw


def test_a_shell_command_and_a_note_do_not_start_a_turn(agent, tui):
    screen = tui()
    screen.turn("!echo $((6 * 7))th", "│ 42th")
    screen.send("#prefer tabs", "For this project")
    screen.press("Enter")
    screen.see("Noted in AGENTS.md")
    assert "prefer tabs" in agent.read("AGENTS.md") and not agent.model.requests


def test_the_draft_is_edited_in_the_editor_and_recalled_later(agent, tui):
    editor = agent.write(agent.root / "editor", '#!/bin/sh\necho "$(cat "$1") and more" > "$1"\n')
    editor.chmod(0o755)
    screen = tui(EDITOR=editor)
    screen.write("Some words")
    screen.keys("C-x", "e")
    screen.see("Some words and more")
    screen.press("C-c")
    screen.gone("Some words")
    screen.press("Up")
    screen.see("Some words and more")


def test_search_reaches_old_pages_and_hidden_output(agent, tui):
    agent.run([call("bash", command="echo needle$((6 * 7))"), *[call("bash", command=f"echo {n}") for n in range(70)]])
    screen = tui("-c")
    screen.see("echo 69")
    screen.send("/find needle42", "│ needle42")
    screen.escape("Find:")
    screen.press("End")
    screen.see("echo 69")


def test_a_drag_copies_text_without_its_frames(agent, tui):
    agent.model.play(["alpha beta gamma"])
    screen = tui()
    screen.tmux("set", "-s", "set-clipboard", "on")
    screen.turn("question", "gamma")
    start, end = screen.place("question"), screen.place("a gamma")
    screen.type("\x1b[<0;1;{1}M\x1b[<32;{2};{3}M\x1b[<0;{2};{3}m".format(*start, *end))
    screen.see("clipboard")
    assert screen.tmux("show-buffer") == "question\n\nalpha beta"


def test_a_call_opens_in_full_in_a_pane_or_in_place(agent, tui):
    agent.model.play([call("bash", command="seq 5000"), "Counted."])
    screen = tui(PAGER=f"cat > {agent.root}/report; true")
    screen.turn("Go", "Counted.")
    screen.send("/calls", "#1 Run seq 5000")
    screen.press("Enter")
    report = agent.root / "report"
    wait_for(lambda: report.exists() and report.read_text().endswith("\n5000\n"))
    assert "\n2500\n" in report.read_text() and "── Command ──" in report.read_text()
    wait_for(lambda: screen.ask("#{window_panes}") == "1")
    screen.leave()
    screen.type(f"clear; TMUX= {agent.program} -c\n")
    screen.see("Counted.", "commands")
    screen.send("/call 1", "Call #1", "── Arguments ──")


def test_inline_rows_are_printed_once_into_the_scrollback(agent, tui):
    answer = "\n\n".join(f"Paragraph {number}." for number in range(40))
    agent.configure(permission={"bash": "ask"})
    agent.model.play([call("bash", command="touch made"), {"text": answer, "chunk": 30, "pace": 0.01}])
    screen = tui("--mini")
    screen.send("Go on", "Run this command?")
    screen.answer("y")
    screen.see("▪ build")
    screen.send("/help", "/subagents")
    screen.leave()
    history = screen.history()
    assert [history.count(f"Paragraph {number}.") for number in range(40)] == [1] * 40
    assert history.count("Run touch made") == history.count("> Go on") == 1
    assert b"\x1b[?1049h" not in screen.written()


def test_a_retry_shows_its_reason_and_counts_down(agent, tui):
    agent.model.play([{"status": 429, "headers": {"retry-after": "200"}, "body": {"error": {"message": "Slow down"}}}])
    screen = tui()
    screen.send("Go", "Retry 1 in", "Slow down")

    def seconds():
        found = re.search(r"Retry 1 in (\d+)s", screen.screen())
        return found and int(found[1])

    first = wait_for(seconds)
    wait_for(lambda: (seconds() or first) < first)
    screen.escape("Retry 1 in")
