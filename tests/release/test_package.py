"""What release/build makes: installed, run on its own, updated and published."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tarfile

import pytest

from github import ASSET, NEWER, REPO, stub, sums, tar
from harness.agent import PROGRAM, REPOSITORY
from programs import Gitea, script

VERSION, SHOWN = "50.0.0+opencodez.7", "50.0.0"


def private_key(seed):
    """The same in every run, so that the program need not be linked again."""
    der = bytes.fromhex("302e020100300506032b657004220420") + bytes([seed]) * 32
    return subprocess.check_output(["openssl", "pkey", "-inform", "DER"], input=der).decode()


KEY = private_key(1)
PUBLIC_KEY = subprocess.check_output(["openssl", "pkey", "-pubout"], input=KEY, text=True).split("\n")[1]


def files_of(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.name != "opencodez"}


def signed(folder, archive, key=KEY):
    """The files of a release with that archive."""
    for name, content in {ASSET: archive, "install.sh": b"#", "install.ps1": b"#"}.items():
        (folder / name).write_bytes(content)
    script("sums", DIST=folder, RELEASE_SIGNING_KEY=key)
    return files_of(folder)


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    script("build", VERSION, SHOWN, DIST=folder, RELEASE_REPO=REPO, RELEASE_KEY=PUBLIC_KEY, RELEASE_SIGNING_KEY=KEY)
    return folder


@pytest.fixture
def released(installed, dist):
    """An agent that runs the release, which knows its own repository."""
    shutil.copy(dist / "opencodez", installed.program)
    del installed.env["OPENCODEZ_RELEASE_REPO"]
    return installed


def check_turn_and_web_app(agent, serve):
    assert agent.run(["It works."], "--system", "codex_gpt_5_5").out == "It works.\n"
    server = serve(agent)
    bundle = re.search(r'src="\.?/?([^"]*assets/[^"]+\.js)"', server.request("GET", "/").raw.decode())[1]
    reply = server.request("GET", f"/{bundle}")
    assert reply.status == 200 and "javascript" in reply.headers["Content-Type"]


def test_the_release_verifies_and_holds_its_notices(dist):
    assert "in order" in script("verify", VERSION, SHOWN, DIST=dist, RELEASE_KEY=PUBLIC_KEY)
    with tarfile.open(dist / ASSET) as archive:
        assert archive.getnames() == ["opencodez", "LICENSE", "NOTICES"]
        parts = re.findall(r"^={8} (\S+) ={8}$", archive.extractfile("NOTICES").read().decode(), re.MULTILINE)
    assert {"curl", "libgit2", "cjson", "libssl", "libsqlite3", "Apache-2.0", "preact"} <= set(parts)
    assert all(f"= '{REPO}'" in (dist / f"install.{kind}").read_text().replace("='", "= '") for kind in ("sh", "ps1"))


@pytest.mark.parametrize(
    "words, spoiled, reason",
    [
        (["50.0.0+opencodez.8", SHOWN], None, f"the program is {VERSION}"),
        ([VERSION], None, f"--version prints {SHOWN}"),
        (["--all", VERSION, SHOWN], None, "is missing"),
        ([VERSION, SHOWN], ASSET, "does not match SHA256SUMS"),
        ([VERSION, SHOWN], "SHA256SUMS", "not signed"),
        ([VERSION, SHOWN], "opencode-linux-x64.tar.gz", "no part of a release"),
    ],
)
def test_verify_finds_what_is_wrong(dist, tmp_path, words, spoiled, reason):
    shutil.copytree(dist, tmp_path, dirs_exist_ok=True)
    if spoiled:
        with (tmp_path / spoiled).open("ab") as file:
            file.write(b"\n")
    assert reason in script("verify", *words, code=1, DIST=tmp_path, RELEASE_KEY=PUBLIC_KEY)


@pytest.mark.parametrize("version", ["1.19.5", "1.19.5+other.1", "v1.19.5+opencodez.1", ""])
def test_a_release_version_needs_our_number(version):
    assert "not a release version" in script("build", version, code=1)


def test_install_and_update_against_gitea(installed, install, dist, serve, tmp_path_factory):
    with contextlib.closing(Gitea(tmp_path_factory.mktemp("gitea"))) as gitea:
        installed.env["OPENCODEZ_RELEASE_API"] = gitea.api
        gitea.publish(VERSION, files_of(dist))
        assert f"to {VERSION}" in installed.command("update").out
        assert installed.command("--version").out == f"{SHOWN}\n"
        assert "up to date" in installed.command("update").out

        installed.command("uninstall", "--force")
        del installed.env["OPENCODEZ_RELEASE_REPO"]
        install("--version", VERSION, script=(dist / "install.sh").read_text())
        check_turn_and_web_app(installed, serve)

        gitea.publish(NEWER, signed(tmp_path_factory.mktemp("next"), tar({"opencodez": stub(NEWER)})))
        assert f"from {VERSION} to {NEWER}" in installed.command("update", NEWER).out


def test_a_build_with_a_key_demands_its_signature(released, github, tmp_path):
    archive = github.publish(NEWER)[ASSET]
    assert "has no SHA256SUMS.sig" in released.command("update", code=1).err
    github.releases[NEWER] = signed(tmp_path, archive, private_key(2))
    assert "not signed with the key" in released.command("update", code=1).err
    github.releases[NEWER] = signed(tmp_path, archive) | {"SHA256SUMS": sums({ASSET: archive})}
    assert "not signed with the key" in released.command("update", code=1).err
    assert github.downloads() == []
    github.releases[NEWER] = signed(tmp_path, archive)
    assert "Updated" in released.command("update").out


def test_a_500_mb_asset_takes_little_memory(released, github, tmp_path):
    github.releases[NEWER] = signed(tmp_path, tar({"filler": bytes(500_000_000), "opencodez": stub(NEWER)}, level=0))
    (tmp_path / ASSET).unlink()
    program, released.program = released.program, "/usr/bin/time"
    run = released.command("-f", "%M", program, "update", timeout=300)
    assert "Updated" in run.out and "/ 500.1 MB, 100%" in run.err and int(run.err.split()[-1]) < 15_000


def test_it_runs_in_a_root_with_only_the_c_library(agent, dist, serve, tmp_path):
    """BARE_ROOT names a real one to use instead, as debootstrap makes it."""
    if subprocess.call(["unshare", "-rm", "true"]):
        pytest.skip("user namespaces are off")
    root = os.environ.get("BARE_ROOT", tmp_path)
    libc = re.findall(r"/\S+/(?:lib[cm]\.so|ld-linux)\S*", subprocess.getoutput(f"ldd {dist}/opencodez"))
    if root == tmp_path:
        subprocess.check_call(["cp", "-L", "--parents", *libc, root])
    shutil.copy(dist / "opencodez", root)
    enter = f"""for each in /dev /proc {agent.root}; do mkdir -p {root}$each && mount --rbind $each {root}$each; done
        exec unshare --root={root} --wd={agent.project} /opencodez "$@" """
    agent.program = agent.write(agent.root / "opencodez", f"""#!/bin/sh\nexec unshare -rm sh -c '{enter}' - "$@"\n""")
    agent.program.chmod(0o755)
    check_turn_and_web_app(agent, serve)


def test_install_from_a_git_url(user, install, serve, tmp_path):
    listing = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=REPOSITORY, text=True)
    present = [name for name in listing.splitlines() if (REPOSITORY / name).exists()]
    subprocess.check_call(["cp", "--parents", *present, tmp_path], cwd=REPOSITORY)
    for words in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Source"], ["tag", VERSION]):
        user.git(*words, cwd=tmp_path)
    # npm needs the real home's settings and cache; without optimisation this takes half the time.
    kept, user.env = user.env, os.environ | {"CMAKE_BUILD_TYPE": "None"}
    install("--from-source", tmp_path.as_uri(), "--version", VERSION, "--dir", user.program.parent)
    user.env = kept
    assert user.command("--version").out == f"{VERSION}\n"
    check_turn_and_web_app(user, serve)


def test_cmake_installs_a_manual_and_completions_which_uninstall_removes(user):
    prefix = user.home / ".local"
    subprocess.check_output(["cmake", "--install", PROGRAM.parent, "--prefix", prefix], env=user.env)
    names = sorted(file.name for file in prefix.rglob("*") if file.is_file() and file.stat().st_size)
    assert names == ["LICENSE", "_opencodez", "opencodez", "opencodez", "opencodez.1", "opencodez.fish"]
    user.command("uninstall", "--force")
    assert [file for file in prefix.rglob("*") if file.is_file()] == []


FAKE_GH = """#!/usr/bin/env python3
import json, os, shutil, sys
words, store = sys.argv[1:], os.environ["STORE"]
print(json.dumps(words), file=open(store + ".log", "a"))
if words[1] == "view":
    sys.exit(not os.path.exists(store))
elif words[1] == "create":
    os.mkdir(store)
    [shutil.copy(word, store) for word in words if os.path.isfile(word)]
elif words[1] == "download":
    shutil.copytree(store, words[-1], dirs_exist_ok=True)
elif words[0] == "api":
    print(os.environ["LATEST"])
"""


@pytest.mark.parametrize(
    "draft, latest, steps, code",
    [
        ("true", VERSION, "view create download", 0),
        ("false", VERSION, "view create download edit api", 0),
        ("false", NEWER, "view create download edit api", 1),
    ],
)
def test_publishing_uploads_a_draft_and_verifies_it_first(dist, tmp_path, draft, latest, steps, code):
    folder = shutil.copytree(dist, tmp_path / "dist")
    for name in {"linux-x64.tar.gz", "linux-arm64.tar.gz", "darwin-x64.zip", "darwin-arm64.zip"}:
        (folder / f"opencodez-{name}").touch()
    (tmp_path / "gh").write_text(FAKE_GH)
    (tmp_path / "gh").chmod(0o755)
    (tmp_path / "changes").write_text(f"## {VERSION} - today\n\n- New.\n\n## 1.0.0+opencodez.1\n\n- Old.\n")
    env = {"DIST": folder, "RELEASE_REPO": REPO, "RELEASE_KEY": PUBLIC_KEY, "CHANGELOG": tmp_path / "changes"}
    env |= {"PATH": f"{tmp_path}:{os.environ['PATH']}", "STORE": tmp_path / "store", "LATEST": latest}
    script("sums", RELEASE_SIGNING_KEY=KEY, **env)
    script("publish", VERSION, SHOWN, draft, code=code, **env)
    calls = [json.loads(line) for line in (tmp_path / "store.log").read_text().splitlines()]
    assert " ".join(call[call[0] == "release"] for call in calls) == steps
    assert "--draft" in calls[1] and calls[1][calls[1].index("--notes") + 1] == "- New."
    assert "exists" in script("publish", VERSION, SHOWN, draft, code=1, **env)
