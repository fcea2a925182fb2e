"""Chromium, driven by Playwright for Node. It can reach only 127.0.0.1.

Playwright's objects appear here with their methods in snake case, and keywords as their last,
object argument: page.get_by_role("button", name="Send").click(). A property is called too.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

NAMES = ["chromium", "chromium-browser", "google-chrome", "/Applications/Chromium.app/Contents/MacOS/Chromium"]


def camel(name):
    return re.sub(r"_(.)", lambda letter: letter[1].upper(), name)


def encode(value):
    if isinstance(value, Remote):
        return {"$handle": value.handle}
    return {"$pattern": value.pattern} if isinstance(value, re.Pattern) else str(value)


class Remote:
    def __init__(self, driver, handle):
        self.driver, self.handle = driver, handle

    def __getattr__(self, method):
        def call(*args, **options):
            args += ({camel(key): value for key, value in options.items()},) if options else ()
            line = json.dumps({"target": self.handle, "method": camel(method), "args": args}, default=encode)
            print(line, file=self.driver.stdin, flush=True)
            answer = json.loads(self.driver.stdout.readline())
            assert "error" not in answer, answer["error"]
            return Remote(self.driver, answer["handle"]) if "handle" in answer else answer.get("value")

        return call


class Browser(Remote):
    """$CHROMIUM names another program. The methods are those of `tools` in browser.mjs."""

    def __init__(self):
        program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, NAMES)), None)
        assert program, "Chromium is not installed"
        line = ["node", Path(__file__).with_suffix(".mjs"), program]
        super().__init__(subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"), 0)

    def close(self):
        self.driver.communicate(timeout=60)
