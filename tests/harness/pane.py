"""The program started from a shell in a tmux server of its own, to see what it does to the terminal."""

import contextlib
import os
import shlex
import signal
import subprocess
import termios

from .agent import wait_for


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


class Pane:
    """Runs the shell line `before`, then the program with `words` and with `env` added."""

    def __init__(self, agent, *words, columns=80, rows=24, before=":", **env):
        self.agent, self.size = agent, (columns, rows)
        self.log, self.pid_file = agent.root / "written", agent.root / "pid"
        self.line = ["tmux", "-u", "-f", "/dev/null", "-S", str(agent.root / "tmux")]
        self.log.touch()
        variables = [f"{name}={value}" for name, value in env.items()]
        program = shlex.join(["env", *variables, str(agent.program), *words])
        script = agent.write(agent.root / "start", f"ulimit -c 0; echo $$ > {self.pid_file}; {before}; exec {program}")
        self.tmux("new", "-d", "-x", columns, "-y", rows, "PS1='ready> ' exec sh -i")
        self.tmux("pipe-pane", f"cat >> {self.log}")
        self.wait("ready>")
        self.type(f"sh {script}\n")

    def tmux(self, *words, input=None):
        options = {"env": self.agent.env, "cwd": self.agent.project, "input": input}
        return subprocess.check_output([*self.line, *map(str, words)], **options).decode()

    def ask(self, form):
        return self.tmux("display", "-p", form).strip()

    def type(self, text):
        """Sends these very bytes."""
        self.tmux("load-buffer", "-", ";", "paste-buffer", "-dr", input=text.encode())

    def paste(self, text, marked):
        """As a terminal does, with CR for each line end."""
        self.tmux("load-buffer", "-", ";", "paste-buffer", "-dp" if marked else "-d", input=text.encode())

    def press(self, key):
        self.tmux("send-keys", key)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def history(self):
        return self.tmux("capture-pane", "-p", "-J", "-S", "-")

    def written(self):
        return self.log.read_bytes()

    def cursor(self):
        return tuple(map(int, self.ask("#{cursor_x} #{cursor_y}").split()))

    def program(self):
        return int(self.pid_file.read_text())

    def wait(self, text):
        try:
            wait_for(lambda: text in self.screen())
        except AssertionError:
            raise AssertionError(f"{text!r} never came:\n{self.screen()}") from None

    def is_raw(self):
        terminal = os.open(self.ask("#{pane_tty}"), os.O_RDONLY | os.O_NOCTTY)
        try:
            return not termios.tcgetattr(terminal)[3] & termios.ISIG
        finally:
            os.close(terminal)

    def resize(self, columns, rows):
        """Returns once the program has painted at that size."""
        start = len(self.written())
        self.tmux("resize-window", "-x", columns, "-y", rows)
        wait_for(lambda: self.written()[start:].count(b"\x1b[K") >= 3)

    def shrink_and_restore(self):
        self.resize(20, 5)
        self.resize(*self.size)

    def hang_up(self):
        subprocess.run([*self.line, "kill-server"], env=self.agent.env, capture_output=True)

    def close(self):
        """Ends the program first: the SIGCONT of a hang-up can deadlock LeakSanitizer's check at exit."""
        try:
            if is_running(self.program()):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(self.program(), signal.SIGTERM)
            wait_for(lambda: not is_running(self.program()))
        finally:
            self.hang_up()
