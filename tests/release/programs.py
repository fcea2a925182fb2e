"""The release scripts, and real programs from conda-forge."""

import contextlib
import json
import os
import subprocess
import urllib.request

from github import REPO
from harness import wait_for
from harness.agent import REPOSITORY
from harness.server import free_port, token


def script(name, *words, code=0, **env):
    """Runs release/NAME and returns all that it printed."""
    env = os.environ | {key: str(value) for key, value in env.items()}
    done = subprocess.run([REPOSITORY / "release" / name, *words], env=env, text=True, capture_output=True)
    assert done.returncode == code, done.stderr
    return (done.stderr if code else done.stdout).strip()


GITEA_CONFIG = """
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
[repository.release]
ALLOWED_TYPES = */*
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    """A Gitea on loopback, with one public repository."""

    def __init__(self, folder):
        port, (owner, name) = free_port(), REPO.split("/")
        self.api, self._login = f"http://127.0.0.1:{port}/api/v1", token("test-password", owner)
        (folder / "app.ini").write_text(GITEA_CONFIG.format(port=port))
        line = [script("tool", "gitea"), "--work-path", folder, "--config", folder / "app.ini"]
        options = {"env": {"HOME": str(folder), "PATH": os.environ["PATH"]}, "stdout": subprocess.DEVNULL}
        subprocess.check_call([*line, "migrate"], **options)
        account = ["--username", owner, "--password", "test-password", "--email", "owner@example.com"]
        subprocess.check_call([*line, "admin", "user", "create", *account, "--must-change-password=false"], **options)
        self._process = subprocess.Popen([*line, "web"], **options)
        try:
            wait_for(self._is_up, 60)
            self._call("/user/repos", {"name": name, "auto_init": True, "default_branch": "main"})
        except BaseException:
            self.close()
            raise

    def _is_up(self):
        with contextlib.suppress(OSError):
            return self._call("/version")

    def _call(self, path, body=None, kind="application/json"):
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        request = urllib.request.Request(self.api + path, data, {"Authorization": f"Basic {self._login}"})
        request.add_header("Content-Type", kind)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    def publish(self, tag, assets):
        kind = "multipart/form-data; boundary=part-end"
        release = self._call(f"/repos/{REPO}/releases", {"tag_name": tag, "name": tag, "target_commitish": "main"})
        for name, content in assets.items():
            head = f'--part-end\r\nContent-Disposition: form-data; name="attachment"; filename="{name}"\r\n\r\n'
            form = head.encode() + content + b"\r\n--part-end--\r\n"
            self._call(f"/repos/{REPO}/releases/{release['id']}/assets", form, kind)

    def close(self):
        self._process.kill()
        self._process.wait()
