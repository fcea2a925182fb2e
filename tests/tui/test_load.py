"""What waiting and long replies cost, counted in bytes and wake-ups rather than timed."""

import re
import time
from pathlib import Path

import pytest

from harness import wait_for

QUIET_SECONDS = 0.6


def wakeups(screen):
    status = Path(f"/proc/{screen.program()}/status")
    return re.search(r"\nvoluntary_ctxt_switches:\s*(\d+)", status.read_text())[1] if status.exists() else None


def is_quiet(screen):
    before = screen.written(), wakeups(screen)
    time.sleep(QUIET_SECONDS)
    return (screen.written(), wakeups(screen)) == before


def test_idle_means_no_writes_and_no_wakeups(tui):
    screen = tui()
    screen.turn("Go", "done")
    wait_for(lambda: is_quiet(screen))


def test_the_spinner_repaints_only_its_own_row(agent, tui):
    agent.model.play(["Earlier words. " * 200, {"text": "x", "stall": "head"}])
    screen = tui()
    screen.turn("Go", "Earlier words.")
    wait_for(lambda: b"Scripted session" in screen.written())
    screen.send("Wait", "Working", "┃ Wait")
    wait_for(agent.model.stalled.is_set)
    start = len(screen.written())
    # The first frames may still bring the message; the six after them are the spinner's alone.
    spoke = b"(?:%s)" % "|".join("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏").encode()
    frames = re.compile(b"(?:.*?%s){4}((?:.*?%s){6})" % (spoke, spoke), re.DOTALL)
    wait_for(lambda: len(re.findall(spoke, screen.written()[start:])) >= 10)
    text = re.sub(rb"\x1b\[[0-?]*[ -/]*[@-~]", b"", frames.match(screen.written(), start)[1]).decode()
    assert not re.search("Earlier|words|build", text) and len(text) < 200


def test_the_spinner_can_be_turned_off(agent, tui):
    agent.write(agent.config_dir / "tui.json", {"animations": False})
    agent.model.play([{"text": "x", "stall": "head"}])
    screen = tui()
    screen.send("Wait", "• Working")
    screen.see("esc stop")
    wait_for(lambda: agent.model.stalled.is_set() and is_quiet(screen))
    start = len(screen.written())
    time.sleep(QUIET_SECONDS)
    assert b"Working" not in screen.written()[start:] and not re.search("[⠋⠙⠹⠸⠼]", screen.written().decode())


@pytest.mark.parametrize("columns", [80, 140])
def test_a_screen_that_scrolled_with_the_text_equals_one_painted_afresh(agent, tui, columns):
    parts = (f"Part {n} 漢字 {'word ' * n}\n\n```c\nint x{n};\n```\n\n" for n in range(30))
    agent.write(agent.config_dir / "tui.json", {"animations": False})
    agent.model.play([{"text": "".join(parts) + "The end.", "chunk": 20, "pace": 0.003}])
    screen = tui(columns=columns, rows=40)
    screen.turn("Go", "The end.")
    wait_for(lambda: b"Scripted session" in screen.written() and is_quiet(screen))
    scrolled, start = screen.screen(), len(screen.written())
    screen.press("C-l")
    wait_for(lambda: b"commands" in screen.written()[start:] and is_quiet(screen))
    assert screen.screen() == scrolled


@pytest.mark.parametrize("kind", ["text", "reasoning"])
def test_typing_and_escape_work_amid_a_megabyte_in_small_pieces(agent, tui, kind):
    body = "```c\n" + "".join(f"int value_{number} = 1; /* one of many */\n" for number in range(28_000))
    agent.model.play([{kind: body, "chunk": 10, "stall": len(body) // 10}])
    screen = tui()
    screen.send("Go", "value_")
    screen.write("still typing")
    screen.see("still typing", "value_27998")
    assert len(screen.written()) < len(body)
    screen.escape("esc stop")
    screen.see("stopped")
