"""The program under test in a scratch home and git project, with a scripted model."""

import contextlib
import ctypes
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from .model import FakeModel

REPOSITORY = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TEST_PROGRAM") or REPOSITORY / "build/opencodez").resolve()
NAME = PROGRAM.name
PREFIX = f"{NAME.upper()}_"

PROTOCOLS = {
    "chat": "@ai-sdk/openai-compatible",
    "anthropic": "@ai-sdk/anthropic",
    "responses": "@ai-sdk/openai",
    "gemini": "@ai-sdk/google",
}
TIMEOUT = 60
LANDLOCK_ABI = ctypes.CDLL(None).syscall(444, None, 0, 1) if sys.platform == "linux" else 0
SANITIZER_STATUS = 86
SANITIZER_REPORT = re.compile(r"==\d+==\s*ERROR: \w+Sanitizer|WARNING: ThreadSanitizer|\.[ch]:\d+:\d+: runtime error: ")
CRASHES = {-signal.SIGSEGV, -signal.SIGABRT, -signal.SIGBUS, -signal.SIGILL, -signal.SIGFPE}


def wait_for(condition, timeout=20):
    """Polls until `condition()` is true, and returns that value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)
    return value


def merged(base, more):
    """`more` over `base`, at every depth; None removes a key."""
    result = dict(base)
    for key, value in more.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result


@dataclass
class Run:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def events(self, kind=None):
        """The lines of `run --format json`, or those of one type."""
        events = [json.loads(line) for line in self.out.split("\n") if line]
        return [event for event in events if kind in (None, event["type"])]

    @property
    def tools(self):
        """The state of each finished tool call in `run --format json`."""
        return [event["part"]["state"] for event in self.events("tool_use")]

    @property
    def session(self):
        return self.events()[0]["sessionID"]


class Process(subprocess.Popen):
    """The program running in the background. `out` and `err` are what it has written so far."""

    def __init__(self, line, stem, **options):
        self._files = [stem.with_suffix(suffix) for suffix in (".out", ".err")]
        with self._files[0].open("wb") as out, self._files[1].open("wb") as err:
            super().__init__(line, **({"stdout": out, "stderr": err} | options))

    @property
    def out(self):
        return self._files[0].read_bytes().decode(errors="replace")

    @property
    def err(self):
        return self._files[1].read_bytes().decode(errors="replace")

    def finish(self, code=0, timeout=TIMEOUT):
        """Waits for the end and checks the exit status, unless `code` is None."""
        try:
            self.wait(timeout)
        except subprocess.TimeoutExpired:
            self.kill_group()
            raise AssertionError(f"{self.args} did not end\n{self.err}") from None
        self.check_health()
        run = Run(self.returncode, self.out, self.err)
        assert code in (None, run.code), f"exit status {run.code}, not {code}\n{run.err}\n{run.out[-2000:]}"
        return run

    def check_health(self):
        crashed = self.returncode in CRASHES or self.returncode == SANITIZER_STATUS
        assert not crashed and not SANITIZER_REPORT.search(self.err), f"{self.args} crashed\n{self.err}"

    def kill_group(self):
        if self.poll() is None:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
            self.wait()


class Agent:
    """root holds home and project; config_dir, data_dir, state_dir and cache_dir are the XDG roots.

    `env` is the program's whole environment and may be changed. The model is local/MODEL_ID.
    """

    def __init__(self, protocol="chat", model_id="fake", config=None, git=True, program=PROGRAM):
        self.protocol, self.model_id, self.program = protocol, model_id, program
        self.name, self.prefix = program.name, f"{program.name.upper()}_"
        self.model = FakeModel()
        self.root = Path(tempfile.mkdtemp(prefix="e2e-")).resolve()
        self.home, self.project = self.root / "home", self.root / "project"
        self.config_dir, self.data_dir, self.state_dir, self.cache_dir = (
            self.home / folder / self.name for folder in (".config", ".local/share", ".local/state", ".cache")
        )
        self.config_file = self.config_dir / "opencode.jsonc"
        self.processes = []
        for folder in (self.config_dir, self.project, self.root / "tmp", self.root / "runs"):
            folder.mkdir(parents=True)
        self.env = self._environment()
        self.config = self._base_config()
        self.configure(config or {})
        self.write("README.md", "# Scratch project\n")
        if git:
            self.git("init", "-q", "-b", "main", "--template=")
            self.commit()

    def _environment(self):
        env = {"HOME": str(self.home), "PATH": os.environ["PATH"], "TMPDIR": str(self.root / "tmp")}
        env |= {"LANG": "C.UTF-8", "SHELL": "/bin/bash", "TERM": "xterm-256color", "GIT_CONFIG_NOSYSTEM": "1"}
        env |= {f"OPENCODE_DISABLE_{what}": "1" for what in ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD")}
        env[f"{self.prefix}DISABLE_LOCAL_DISCOVERY"] = "1"
        # Whatever is still aimed at an outside host ends at the model, which refuses and reports it.
        env["ALL_PROXY"] = self.model.origin
        env["ASAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}:log_path={self.root}/runs/sanitizer"
        env["UBSAN_OPTIONS"] = f"exitcode={SANITIZER_STATUS}:print_stacktrace=1"
        env["TSAN_OPTIONS"] = env["ASAN_OPTIONS"]
        return env

    def _base_config(self):
        model = {"name": self.model_id, "tool_call": True, "limit": {"context": 1_000_000, "output": 32_000}}
        provider = {"npm": PROTOCOLS[self.protocol], "options": {"baseURL": self.model.url, "apiKey": "test-key"}}
        provider["models"] = {self.model_id: model}
        return {"model": f"local/{self.model_id}", "autoupdate": False, "provider": {"local": provider}}

    def configure(self, config=None, /, **keys):
        """Merges into the global config file; None removes a key."""
        self.config = merged(self.config, (config or {}) | keys)
        self.config_file.write_text(json.dumps(self.config, indent=2))

    def configure_provider(self, **options):
        self.configure(provider={"local": {"options": options}})

    def configure_model(self, **fields):
        self.configure(provider={"local": {"models": {self.model_id: fields}}})

    def write(self, path, content):
        """Writes text, bytes or JSON to a path that is absolute or in the project."""
        file = self.project / path
        file.parent.mkdir(parents=True, exist_ok=True)
        if not isinstance(content, bytes):
            content = (content if isinstance(content, str) else json.dumps(content, indent=2)).encode()
        file.write_bytes(content)
        return file

    def read(self, path):
        return (self.project / path).read_bytes().decode()

    def git(self, *words, cwd=None):
        settings = ["user.name=Test", "user.email=test@example.com", "gc.auto=0", "maintenance.auto=false"]
        line = ["git", *(word for setting in settings for word in ("-c", setting)), *words]
        return subprocess.check_output(line, cwd=cwd or self.project, env=self.env, text=True)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Scratch", "--allow-empty")

    def start(self, *words, env=None, cwd=None, **options):
        """Starts the program. `env` holds changes (None unsets); other options go to Popen."""
        cwd = self.project / (cwd or "")
        options = {"stdin": subprocess.DEVNULL, "start_new_session": True} | options
        options |= {"cwd": cwd, "env": merged(self.env | {"PWD": str(cwd)}, env or {})}
        stem = Path(tempfile.mkdtemp(dir=self.root / "runs")) / "run"
        process = Process([str(self.program), *map(str, words)], stem, **options)
        self.processes.append(process)
        return process

    def command(self, *words, code=0, input=None, timeout=TIMEOUT, **options):
        """Runs the program to its end and checks its exit status, unless `code` is None."""
        if input is None:
            return self.start(*words, **options).finish(code, timeout)
        process = self.start(*words, stdin=subprocess.PIPE, **options)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.communicate(input.encode() if isinstance(input, str) else input, timeout)
        return process.finish(code, timeout=0)

    def run(self, steps, *words, prompt="Do the task.", side=(), **options):
        """`run PROMPT WORDS...` while the model plays `steps`. A prompt of None is left out."""
        self.model.play(steps, side)
        return self.command("run", *([] if prompt is None else [prompt]), *words, **options)

    def run_json(self, steps, *words, **options):
        return self.run(steps, "--format", "json", *words, **options)

    def tool(self, tool, /, *words, **arguments):
        """A turn with one tool call. Returns its state: status, output or error, title, metadata."""
        return self.run_json([{"name": tool, "input": arguments}], *words, code=None).tools[0]

    def results(self):
        """The tool results in the model's last request, as texts, oldest first."""
        return [text for _, text in self.model.requests[-1].results]

    def sessions(self):
        """The rows of `session list`, newest first."""
        return self.command("session", "list", "--format", "json").json

    def export(self, session=None):
        """{info, messages: [{info, parts}]} of a stored session, by default the newest."""
        return self.command("export", session or self.sessions()[0]["id"]).json

    def parts(self, kind=None, session=None):
        """The stored parts of a session, or those of one type."""
        messages = self.export(session)["messages"]
        return [part for message in messages for part in message["parts"] if kind in (None, part["type"])]

    def close(self):
        """Ends what still runs, and fails if anything went wrong out of the test's sight."""
        try:
            for process in self.processes:
                process.kill_group()
            reports = [file.read_text(errors="replace") for file in (self.root / "runs").glob("sanitizer*")]
            assert not any(map(SANITIZER_REPORT.search, reports)), "\n".join(reports)
            for process in self.processes:
                process.check_health()
            assert not self.model.faults, f"the script failed: {self.model.faults!r}"
            assert not self.model.refusals, f"a provider would answer 400: {self.model.refusals}"
            assert not self.model.strays, f"requests for outside hosts: {self.model.strays}"
        finally:
            self.model.close()
            shutil.rmtree(self.root, ignore_errors=True)
