import subprocess

import pytest

from github import ASSET, NEWER, OLDER, REPO, Fault, stub, tar
from harness.agent import REPOSITORY


def test_it_installs_one_file_beside_opencode(user, install, github):
    github.publish(NEWER)
    theirs = user.write(user.program.with_name("opencode"), "theirs")
    before = set(user.root.rglob("*"))
    run = install()
    assert set(user.root.rglob("*")) - before == {user.program} and theirs.read_text() == "theirs"
    assert user.command("--version").out == f"{NEWER}\n"
    assert f"{user.program.parent} is not on your PATH" in run.out


def test_options_choose_the_version_the_folder_and_the_repository(user, install, github):
    github.publish(f"v{OLDER}")
    github.publish(NEWER)
    del user.env["OPENCODEZ_RELEASE_REPO"]
    user.env["PATH"] += f":{user.project}/my bin"
    run = install("--version", OLDER, "--dir=my bin", "--repo", REPO)
    assert (user.project / "my bin/opencodez").read_bytes() == stub(OLDER) and "PATH" not in run.out


@pytest.mark.parametrize("latest, reason", [(NEWER, "already"), ("99.0.0+opencodez.1", "newer"), (OLDER, "newer")])
def test_the_same_or_a_newer_version_stays_unless_forced(user, install, github, latest, reason):
    user.write(user.program, stub(NEWER)).chmod(0o755)
    github.publish(latest)
    assert reason in install().out and github.downloads() == []
    assert f"Installed opencodez {latest}" in install("--force").out


def test_a_later_number_of_the_same_version_is_newer(user, install, github):
    user.write(user.program, stub(NEWER)).chmod(0o755)
    github.publish("99.0.0+opencodez.10")
    assert "Installed" in install().out


SPOILERS = {
    "does not match SHA256SUMS": lambda hub, assets: assets.update({ASSET: tar({"opencodez": b"other"})}),
    f"has no {ASSET}": lambda hub, assets: assets.pop(ASSET),
    "cannot download": lambda hub, assets: hub.faults.append(Fault(cut_after=10)),
    "rate limit": lambda hub, assets: setattr(hub, "refusal", (403,)),
    "says it is": lambda hub, assets: hub.publish(NEWER, tar({"opencodez": stub("1.2.3")})),
    "not an opencodez release": lambda hub, assets: hub.publish("v99.0.0"),
    "has no release": lambda hub, assets: hub.releases.clear(),
}


@pytest.mark.parametrize("reason", SPOILERS)
def test_a_failure_keeps_the_old_program(user, install, github, reason):
    user.write(user.program, stub(OLDER)).chmod(0o755)
    SPOILERS[reason](github, github.publish(NEWER))
    assert reason in install(code=1).err
    assert list(user.program.parent.iterdir()) == [user.program] and user.program.read_bytes() == stub(OLDER)


def test_the_copy_in_the_repository_names_no_source(user, install):
    del user.env["OPENCODEZ_RELEASE_REPO"]
    assert "--repo OWNER/REPO" in install(code=1).err


def test_a_script_that_is_cut_short_does_nothing(user, github):
    github.publish(NEWER)
    text = (REPOSITORY / "install.sh").read_text().rstrip()
    line_ends = [at for at, char in enumerate(text) if char == "\n"]
    for length in [*line_ends, *range(line_ends[-1], len(text))]:
        subprocess.run(["sh"], input=text[:length], env=user.env, cwd=user.project, text=True, capture_output=True)
    assert github.requests == [] and not user.program.parent.exists()
