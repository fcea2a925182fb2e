"""The terminal interface in tmux.

    def test_an_answer_is_shown(agent, tui):
        agent.model.play(["Hello."])
        screen = tui()                 # tui(*words, agent=, columns=, rows=, ready=, VARIABLE=)
        screen.turn("Hi", "Hello.")

A Screen is a Pane (harness/pane.py) with the helpers below.
"""

import contextlib

import pytest

from harness import wait_for
from harness.pane import Pane


class Screen(Pane):
    def see(self, *texts):
        for text in texts:
            self.wait(text)

    def gone(self, text):
        try:
            wait_for(lambda: text not in self.screen())
        except AssertionError:
            raise AssertionError(f"{text!r} never went:\n{self.screen()}") from None

    def keys(self, *keys):
        self.tmux("send-keys", *keys)

    def write(self, text):
        """Types, and waits until the text is on the screen once more than it was."""
        tail = text.strip()[-30:]
        before = self.screen().count(tail)
        self.type(text)
        with contextlib.suppress(AssertionError):
            wait_for(lambda: self.screen().count(tail) > before, timeout=2)

    def send(self, text, *expected):
        self.write(text)
        self.press("Enter")
        self.see(*expected)

    def turn(self, text, *expected):
        self.send(text, *expected)
        self.gone("esc stop")

    def answer(self, key):
        """Answers a request for permission, whose keys work once its choices show."""
        self.see("y Yes")
        self.type(key)

    def escape(self, closes):
        self.press("Escape")
        self.gone(closes)

    def place(self, text):
        """The column and row, from 1, at which `text` last stands."""
        self.wait(text)
        rows = self.screen().split("\n")
        row = max(number for number, line in enumerate(rows) if text in line)
        return rows[row].index(text) + 1, row + 1

    def click(self, text):
        self.type("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m".format(*self.place(text)))

    def leave(self):
        """Exits as a user does, so that a sanitizer can report."""
        self.send("/exit")
        wait_for(lambda: self.screen().rstrip().endswith("ready>"))


@pytest.fixture
def tui(agent, make_agent):
    with contextlib.ExitStack() as stack:

        def start(*words, agent=agent, ready="commands", **options):
            screen = stack.enter_context(contextlib.closing(Screen(agent, *words, **options)))
            screen.wait(ready)
            return screen

        yield start
