"""Our program or a peer, set up for the scripted model and run under a stopwatch."""

import os
import signal
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from harness import PROGRAM, Agent, Run

OURS = "opencodez"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
PEERS_FOLDER = Path(os.environ.get("PEERS") or CACHE / "opencodez-bench").resolve()
# The npm package, and where its own executable is, past any launcher script.
PEERS = {
    "opencode": ("opencode-ai@1.19", "opencode-linux-*/bin/opencode"),
    "codex": ("@openai/codex", "@openai/codex-linux-*/vendor/*/bin/codex"),
    "pi": ("@mariozechner/pi-coding-agent", ".bin/pi"),
}
CONTEXT = 1_000_000


def program(name):
    if name == OURS:
        return PROGRAM
    return min(PEERS_FOLDER.glob(f"node_modules/{PEERS[name][1]}"), default=None)


def install_peers(names):
    if missing := [PEERS[name][0] for name in names if not program(name)]:
        PEERS_FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--prefix", PEERS_FOLDER, *missing], check=True)


@dataclass
class TimedRun(Run):
    started: float
    ended: float
    cpu: float
    peak_mb: float

    @property
    def wall_ms(self):
        return 1000 * (self.ended - self.started)


class Contender(Agent):
    """Ours gets the very config and command line that OpenCode gets."""

    def __init__(self, name, protocol="responses", **options):
        assert program(name), f"{name} is not installed"
        super().__init__(protocol, program=program(name), **options)
        del self.env["ALL_PROXY"]
        self.run_words = ["run"]
        if name == "codex":
            self._set_up_codex()
        elif name == "pi":
            self._set_up_pi()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _set_up_codex(self):
        self.write(
            self.home / ".codex/config.toml",
            f'model = "{self.model_id}"\nmodel_provider = "local"\nmodel_context_window = {CONTEXT}\n'
            'approval_policy = "never"\nsandbox_mode = "danger-full-access"\ncheck_for_update_on_startup = false\n'
            "[analytics]\nenabled = false\n[features]\nplugins = false\napps = false\n"
            f'[model_providers.local]\nname = "local"\nbase_url = "{self.model.url}"\nwire_api = "responses"\n'
            f'[projects."{self.project}"]\ntrust_level = "trusted"\n',
        )
        self.run_words = ["exec"]

    def _set_up_pi(self):
        provider = {"baseUrl": self.model.url, "api": "openai-responses", "apiKey": "test-key"}
        provider["models"] = [{"id": self.model_id, "contextWindow": CONTEXT}]
        self.write(self.home / ".pi/agent/models.json", {"providers": {"local": provider}})
        self.write(self.home / ".pi/agent/settings.json", {"defaultProvider": "local", "defaultModel": self.model_id})
        self.env["PI_OFFLINE"] = "1"
        self.run_words = ["-p"]

    def timed(self, *words, timeout=300):
        """Runs to the end. GNU time takes the peak, which a fork of this script would inflate."""
        out, err, peak = (self.root / name for name in ("stdout", "stderr", "peak"))
        line = ["/usr/bin/time", "-o", peak, "-f", "%M", self.program, *words]
        options = {"cwd": self.project, "env": self.env | {"PWD": str(self.project)}, "start_new_session": True}
        with out.open("wb") as stdout, err.open("wb") as stderr:
            started = time.monotonic()
            process = subprocess.Popen(line, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, **options)
            watchdog = threading.Timer(timeout, os.killpg, (process.pid, signal.SIGKILL))
            watchdog.start()
            _, status, used = os.wait4(process.pid, 0)
            ended = time.monotonic()
            watchdog.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        texts = [file.read_text(errors="replace") for file in (out, err)]
        peak_mb = int((peak.read_text().split() or ["0"])[-1]) / 1024
        return TimedRun(process.returncode, *texts, started, ended, used.ru_utime + used.ru_stime, peak_mb)

    def turn(self, steps, *words):
        """One timed turn, in which the model must get to play all of `steps`."""
        self.model.play(steps)
        run = self.timed(*self.run_words, *words, "Do the task.")
        made = len(self.model.requests)
        assert run.code == 0 and made == len(steps), f"exit {run.code}, {made} of {len(steps)} steps: {run.err[-200:]}"
        return run
