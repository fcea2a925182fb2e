"""A scripted stand-in for GitHub Releases: an API on one port that redirects to storage on another."""

import hashlib
import io
import json
import platform
import shutil
import tarfile
import threading
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote

from harness.loopback import BaseHandler, Loopback

REPO = "owner/repo"
CPU = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine(), platform.machine())
ASSET = f"opencodez-darwin-{CPU}.zip" if platform.system() == "Darwin" else f"opencodez-linux-{CPU}.tar.gz"
NEWER, OLDER = "99.0.0+opencodez.2", "1.0.0+opencodez.9"


def stub(version):
    """A program that only reports a version."""
    return f"#!/bin/sh\necho '{version}'\n".encode()


def tar(files, level=1):
    """A value is the bytes of a file, or as a string the target of a link."""
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz", compresslevel=level, format=tarfile.USTAR_FORMAT) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(content, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, content
                archive.addfile(entry)
            else:
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return out.getvalue()


def opened(content):
    return content.open("rb") if isinstance(content, Path) else io.BytesIO(content)


def sums(assets):
    lines = []
    for name, content in assets.items():
        with opened(content) as file:
            lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {name}\n")
    return "".join(lines).encode()


@dataclass
class Fault:
    """How one download of the archive goes."""

    status: int = 0
    cut_after: int | None = None
    hold: threading.Event | None = None  # goes on, past cut_after, once this is set
    ignore_range: bool = False
    no_length: bool = False


class Handler(BaseHandler):
    def do_GET(self):
        hub = self.server.hub
        hub.requests.append((self.path, self.headers))
        _, area, *rest = self.path.split("?")[0].split("/")
        if area == "repos" and hub.refusal:
            self.answer(*hub.refusal)
        elif area == "repos":
            self.describe(hub, self.path.removeprefix(f"/repos/{REPO}/releases/"))
        elif area in ("download", "assets"):
            self.answer(302, headers={"Location": f"{hub.storage}/storage/{rest[0]}/{rest[1]}?sig=a%2Bb"})
        else:
            fault = hub.faults.pop(0) if rest[1] == ASSET and hub.faults else Fault()
            with opened(hub.releases[unquote(rest[0])][rest[1]]) as file:
                self.answer(fault.status) if fault.status else self.send_file(file, fault)

    def describe(self, hub, which):
        tag = next(reversed(hub.releases), None) if which == "latest" else which.removeprefix("tags/")
        if tag and which != "latest":
            tag = unquote(tag.replace("+", " "))
        if tag not in hub.releases:
            return self.answer(404, b'{"message": "Not Found"}')
        assets = [
            {"name": name, "state": "uploaded", "url": f"{hub.api}/assets/{quote(tag)}/{name}"}
            | {"browser_download_url": f"{hub.download_base}/download/{quote(tag)}/{name}"}
            for name in hub.releases[tag]
        ]
        notes = 'Notes, with "tag_name": "quoted" in them'
        self.answer(200, json.dumps({"tag_name": tag, "assets": assets, "body": notes}, indent=2).encode())

    def send_file(self, file, fault):
        size = file.seek(0, io.SEEK_END)
        start = 0 if fault.ignore_range else int(self.headers.get("Range", "bytes=0-")[6:-1])
        if start and start >= size:
            return self.answer(416)
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{size - 1}/{size}")
        if not fault.no_length:
            self.send_header("Content-Length", str(size - start))
        self.end_headers()
        file.seek(start)
        try:
            if fault.cut_after is not None:
                self.wfile.write(file.read(fault.cut_after))
            if fault.cut_after is None or (fault.hold and fault.hold.wait(60)):
                shutil.copyfileobj(file, self.wfile, 1 << 20)
        except ConnectionError:
            pass


class GitHub:
    """`refusal` is the API's (status, body, headers); `faults` are used up one a download."""

    def __init__(self):
        self.releases, self.requests, self.faults, self.refusal = {}, [], [], None
        self._servers = [Loopback(Handler) for _ in range(2)]
        for server in self._servers:
            server.hub = self
            server.start()
        self.api, self.storage = (server.origin for server in self._servers)
        self.download_base = self.api
        self.env = {"OPENCODEZ_RELEASE_API": self.api, "OPENCODEZ_RELEASE_REPO": REPO}

    def publish(self, tag, archive=None, more=None):
        """Makes it the latest release and returns its assets, which a test may then spoil."""
        assets = {ASSET: archive or tar({"opencodez": stub(tag.removeprefix("v"))})} | (more or {})
        self.releases[tag] = assets | {"SHA256SUMS": sums(assets)}
        return self.releases[tag]

    def downloads(self):
        """The headers of each request for the archive itself."""
        return [headers for path, headers in self.requests if path.startswith("/storage/") and ASSET in path]

    def close(self):
        for server in self._servers:
            server.close()
