"""A real Gitea, from PATH or conda-forge."""

import contextlib
import json
import os
import subprocess
import urllib.request

from .agent import wait_for
from .server import free_port, token
from .tools import conda_tool

PASSWORD = "test-password"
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
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[repository.release]
ALLOWED_TYPES = */*
[indexer]
ISSUE_INDEXER_TYPE = db
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
"""


class Gitea:
    """On loopback, with one account and the repositories that those request bodies make."""

    def __init__(self, folder, owner, repositories=()):
        port = free_port()
        self.url, self.owner = f"http://127.0.0.1:{port}", owner
        self.api = f"{self.url}/api/v1"
        (folder / "app.ini").write_text(GITEA_CONFIG.format(port=port))
        program = conda_tool("gitea")
        line = [program, "--work-path", folder, "--config", folder / "app.ini"]
        options = {"env": {"HOME": str(folder), "PATH": os.environ["PATH"]}, "stdout": subprocess.DEVNULL}
        subprocess.check_call([*line, "migrate"], **options)
        account = ["--username", owner, "--password", PASSWORD, "--email", "owner@example.com"]
        subprocess.check_call([*line, "admin", "user", "create", *account, "--must-change-password=false"], **options)
        self._process = subprocess.Popen([*line, "web"], **options)
        try:
            wait_for(self._is_up, 60)
            for repository in repositories:
                self.call("/user/repos", repository)
        except BaseException:
            self.close()
            raise

    def _is_up(self):
        with contextlib.suppress(OSError):
            return self.call("/version")

    def call(self, path, body=None, kind="application/json", method=None):
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        headers = {"Authorization": f"Basic {token(PASSWORD, self.owner)}", "Content-Type": kind}
        request = urllib.request.Request(self.api + path, data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return json.loads(reply.read() or "null")

    def close(self):
        self._process.kill()
        self._process.wait()
