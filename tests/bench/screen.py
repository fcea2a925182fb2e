"""A program on a pseudo-terminal, which answers the queries that a terminal would."""

import contextlib
import fcntl
import os
import pty
import re
import select
import struct
import termios
import time
from pathlib import Path

REPLIES = {
    b"\x1b[6n": b"\x1b[1;1R",
    b"\x1b[c": b"\x1b[?62;22c",
    b"\x1b]10;?": b"\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
    b"\x1b]11;?": b"\x1b]11;rgb:0000/0000/0000\x1b\\",
}
ESCAPES = re.compile(rb"\x1b(\[[0-?]*[ -/]*[@-~]|[\]P_].*?(\x07|\x1b\\)|\(.|.)", re.DOTALL)


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)


class Screen:
    def __init__(self, agent, *words):
        self.fd, theirs = pty.openpty()
        fcntl.ioctl(self.fd, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        self.seen, self.since = b"", time.monotonic()
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        self.process = agent.start(*words, **streams, preexec_fn=take_terminal)
        os.close(theirs)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill_group()
        os.close(self.fd)

    def drain(self, seconds, until=None):
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            if select.select([self.fd], [], [], left)[0]:
                data = os.read(self.fd, 1 << 16)
                self.seen = self.seen[-60_000:] + data
                for query, reply in REPLIES.items():
                    if query in data:
                        os.write(self.fd, reply)
                if until and until.encode() in ESCAPES.sub(b"", self.seen):
                    return True
        return False

    def type(self, text):
        self.seen, self.since = b"", time.monotonic()
        os.write(self.fd, text.encode())

    def ms_until(self, text):
        """From the start, or the last keys. A repaint may split anything but a single character."""
        assert self.drain(120, text), f"{text!r} never showed"
        return 1000 * (time.monotonic() - self.since)

    def usage(self):
        """CPU milliseconds of the living threads, and resident megabytes, with descendants."""
        cpu, memory, pending = 0, 0, [self.process.pid]
        while pending:
            folder = Path(f"/proc/{pending.pop()}")
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # a child may end meanwhile
                cpu += sum(int(file.read_text().split()[0]) for file in folder.glob("task/*/schedstat")) / 1e6
                memory += int((folder / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20
                pending += [pid for file in folder.glob("task/*/children") for pid in file.read_text().split()]
        return cpu, memory
