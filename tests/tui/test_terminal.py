"""How the interface treats the terminal: its modes, pastes, keys, widths, resizes, clipboard and colours."""

import base64
import contextlib
import os
import re
import signal

import pytest

from harness import wait_for
from harness.pane import Pane, is_running

MODES = "#{alternate_on} #{mouse_any_flag} #{cursor_flag} #{wrap_flag}"
PLAIN_MODES = "0 0 1 1"
COLOUR = re.compile(rb"\x1b\[(?:\d+;)*(?:[349][0-8]|10[0-7])[;m]")
BOTH_VIEWS = pytest.mark.parametrize("view", [[], ["--mini"]], ids=["full", "mini"])


@pytest.fixture
def shell(agent):
    def start(*words, **options):
        pane = stack.enter_context(contextlib.closing(Pane(agent, *words, **options)))
        pane.wait(agent.model_id)
        return pane

    with contextlib.ExitStack() as stack:
        yield start


def sent(agent):
    return wait_for(lambda: agent.model.requests)[-1].user_texts[-1]


def assert_restored(tui):
    wait_for(lambda: tui.ask(MODES) == PLAIN_MODES and not tui.is_raw())
    wait_for(lambda: tui.written().rfind(b"\x1b[?2004l") > tui.written().rfind(b"\x1b[?2004h") >= 0)
    wait_for(lambda: tui.written().count(b"\x1b[>5u") == tui.written().count(b"\x1b[<u"))


@pytest.mark.parametrize("ending", [None, signal.SIGTERM, signal.SIGSEGV, signal.SIGABRT])
def test_the_terminal_is_restored_however_the_program_ends(agent, shell, ending):
    tui = shell(ASAN_OPTIONS=agent.env["ASAN_OPTIONS"] + ":handle_segv=0")
    wait_for(lambda: tui.ask(MODES) == "1 1 1 1" and tui.is_raw())
    if ending:
        os.kill(tui.program(), ending)
    else:
        tui.press("C-c")
    assert_restored(tui)


@BOTH_VIEWS
def test_suspending_restores_the_terminal_and_keeps_the_draft(shell, view):
    tui = shell(*view)
    tui.type("my draft")
    tui.press("C-z")
    tui.wait("Stopped")
    assert_restored(tui)
    tui.type("fg\n")
    tui.wait("my draft")
    wait_for(tui.is_raw)


def test_a_hang_up_ends_the_program_and_its_command(agent, shell):
    agent.model.play([{"shell": "echo $$ > pid.new; mv pid.new pid; exec sleep 600"}])
    tui = shell(ASAN_OPTIONS="detect_leaks=0")  # see Pane.close
    tui.type("go\r")
    wait_for((agent.project / "pid").exists)
    processes = [tui.program(), int(agent.read("pid"))]
    tui.hang_up()
    wait_for(lambda: not any(map(is_running, processes)))


def test_the_editor_gets_the_draft_and_a_restored_terminal(agent, shell):
    editor = agent.write("my editor", '#!/bin/sh\necho Add:; read -r more; echo " $more" >> "$1"\n')
    editor.chmod(0o755)
    tui = shell(EDITOR=f"'{editor}'")
    tui.type("start\x18e")
    tui.wait("Add:")
    assert_restored(tui)
    tui.type("end\n")
    tui.wait("start end")


@pytest.mark.parametrize("marked", [True, False])
def test_a_long_paste_is_one_draft_that_can_be_opened(agent, shell, marked):
    text = "".join(f"line {number}\n" for number in range(5000))
    tui = shell()
    tui.paste(text, marked)
    tui.wait("[Pasted 5000 lines]")
    tui.type("\x18p")
    tui.wait("line 4999")
    assert not agent.model.requests
    tui.type("end\r")
    assert text + "end" in sent(agent)


def test_each_newline_key_adds_one_and_the_hint_names_one_that_works(agent, shell):
    tui = shell()
    tui.type("a")
    tui.wait("ctrl+j")
    tui.type("\x1b[13;2ub\x1b[27;2;13~c\x1b\rd")
    tui.wait("shift+enter")
    tui.type("\ne\r")
    assert "a\nb\nc\nd\ne" in sent(agent)


@BOTH_VIEWS
def test_the_cursor_follows_wide_and_joined_text_and_erasing_leaves_nothing(shell, view):
    tui = shell(*view, columns=40)
    tui.type("x")
    tui.wait("new line")
    tui.wait(":main")  # the branch comes after the first frame
    before, (column, row) = tui.screen(), tui.cursor()
    tui.type("漢，e\u0301👨\u200d👩\u200d👧👍🏽\u200bz")
    wait_for(lambda: tui.cursor() == (column + 10, row))
    tui.type("字" * 30 + "!")
    tui.wait("字!")
    tui.type("\x7f" * 38)
    wait_for(lambda: (tui.screen().strip(), tui.cursor()[0]) == (before.strip(), column))


def test_the_view_stays_put_while_text_streams_and_through_a_resize(agent, shell):
    rows = "".join(f"row {number:03}\n" for number in range(120))
    agent.model.play([{"text": rows, "chunk": 8, "stall": 81}])
    tui = shell()
    tui.type("go\r")
    tui.wait("row 078")
    tui.type("my draft")
    tui.press("PageUp")
    wait_for(lambda: "row 078" not in tui.screen())
    top = re.search(r"row \d+", tui.screen())[0]
    agent.model.release()
    wait_for(lambda: "row 119" in str(agent.parts("text")))
    tui.shrink_and_restore()
    tui.type("!")
    tui.wait("my draft!")
    assert re.search(r"row \d+", tui.screen())[0] == top


def test_inline_text_is_printed_once_and_earlier_scrollback_stays(agent, shell):
    agent.model.play([{"text": "".join(f"row {number:03}\n\n" for number in range(40)), "chunk": 9, "stall": 21}])
    tui = shell("--mini", before="seq -f 'earlier %02g' 40")
    tui.type("go\r")
    tui.wait("row 018")
    tui.type("my draft")
    tui.wait("my draft")
    tui.shrink_and_restore()
    agent.model.release()
    tui.wait("row 039")
    history = tui.history()
    assert re.findall(r"earlier (\d+)", history) == [f"{number:02}" for number in range(1, 41)]
    assert re.findall(r"row (\d+)", history) == [f"{number:03}" for number in range(40)]
    assert history.count("my draft") == 1


@pytest.mark.parametrize("status, notice", [(0, "Copied"), (1, "Sent to the terminal")])
def test_copying_also_asks_the_terminal_and_claims_only_what_is_known(agent, shell, status, notice):
    for name in ("wl-copy", "pbcopy"):
        agent.write(f"bin/{name}", f"#!/bin/sh\ncat > '{agent.project}/copied'; exit {status}\n").chmod(0o755)
    agent.model.play(["the answer"])
    tui = shell(WAYLAND_DISPLAY="none", PATH=f"{agent.project}/bin:{agent.env['PATH']}")
    tui.type("go\r")
    tui.wait("the answer")
    tui.type("\x18y")
    tui.wait(notice)
    assert agent.read("copied") == "the answer"
    wait_for(lambda: b"\x1b]52;c;" + base64.b64encode(b"the answer") in tui.written())


def test_the_mouse_can_be_left_to_the_terminal(agent, shell):
    agent.write(agent.config_dir / "tui.json", {"mouse": False})
    assert shell().ask("#{mouse_any_flag}") == "0"


def test_colours_are_the_terminals_own_until_it_tells_its_background(shell):
    tui = shell(COLORTERM="truecolor")
    wait_for(lambda: COLOUR.search(tui.written()))
    assert b"8;2;" not in tui.written()
    tui.type("\x1b]11;rgb:ffff/ffff/ffff\x1b\\")
    wait_for(lambda: b"48;2;234;234;234" in tui.written())
    assert "rgb" not in tui.screen()


def test_a_plain_xterm_that_tells_its_background_gets_256_colours(shell):
    tui = shell(TERM="xterm")
    tui.type("\x1b]11;rgb:ffff/ffff/ffff\x1b\\")
    wait_for(lambda: b"48;5;" in tui.written())


def test_without_colour_a_character_marks_the_selected_item(shell):
    tui = shell(NO_COLOR="1", TERM="not-in-terminfo")
    tui.type("/")
    first = wait_for(lambda: re.findall(r"› /\w+", tui.screen()))
    tui.press("Down")
    wait_for(lambda: re.findall(r"› /\w+", tui.screen()) not in ([], first))
    assert not COLOUR.search(tui.written())
