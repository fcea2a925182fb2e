"""The release scripts, and real programs from conda-forge."""

import os
import subprocess

from github import REPO
from harness import gitea
from harness.agent import REPOSITORY


def script(name, *words, code=0, **env):
    """Runs release/NAME and returns all that it printed."""
    env = os.environ | {key: str(value) for key, value in env.items()}
    done = subprocess.run([REPOSITORY / "release" / name, *words], env=env, text=True, capture_output=True)
    assert done.returncode == code, done.stderr
    return (done.stderr if code else done.stdout).strip()


class Gitea(gitea.Gitea):
    """With one public repository."""

    def __init__(self, folder):
        owner, name = REPO.split("/")
        super().__init__(folder, owner, [{"name": name, "auto_init": True, "default_branch": "main"}])

    def publish(self, tag, assets):
        kind = "multipart/form-data; boundary=part-end"
        release = self.call(f"/repos/{REPO}/releases", {"tag_name": tag, "name": tag, "target_commitish": "main"})
        for name, content in assets.items():
            head = f'--part-end\r\nContent-Disposition: form-data; name="attachment"; filename="{name}"\r\n\r\n'
            form = head.encode() + content + b"\r\n--part-end--\r\n"
            self.call(f"/repos/{REPO}/releases/{release['id']}/assets", form, kind)
