"""`update` against a scripted GitHub."""

import filecmp
import io
import os
import pty
import random
import re
import resource
import shutil
import threading
import time
import zipfile

import pytest

from github import ASSET, NEWER, OLDER, Fault, stub, tar
from harness import wait_for

BULKY = tar({"filler": random.Random(1).randbytes(1_500_000), "opencodez": stub(NEWER)})


def current(agent):
    return agent.command("update", "--current").out.strip()


def beside(agent):
    return [file for file in agent.program.parent.iterdir() if file != agent.program]


def refused(agent, *words, **options):
    """Returns the reason, having checked that the old program is untouched."""
    run = agent.command("update", *words, code=1, **options)
    assert filecmp.cmp(agent.program, agent.built, shallow=False) and run.out == ""
    return run.err


def test_an_update_replaces_the_program_and_leaves_nothing_else(installed, github):
    github.publish(NEWER, tar({"../beside": b"x", "LICENSE": b"x", "./opencodez": stub(NEWER)}))
    installed.program.chmod(0o750)
    before = current(installed)
    run = installed.command("upgrade")
    assert f"Updated from {before} to {NEWER}" in run.out
    assert installed.program.read_bytes() == stub(NEWER) and installed.program.stat().st_mode & 0o777 == 0o750
    assert beside(installed) == [] and not (installed.home / ".local/beside").exists()


def test_a_zip_archive_works_like_a_tar(installed, github):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("LICENSE", "x")
        archive.writestr("opencodez", stub(NEWER))
    github.publish(NEWER, out.getvalue())
    installed.command("update")
    assert current(installed) == NEWER


def test_a_link_to_the_program_stays_a_link(installed, github):
    github.publish(NEWER)
    real, installed.program = installed.program, installed.home / "opencodez"
    installed.program.symlink_to(real)
    installed.command("update")
    assert installed.program.is_symlink() and real.read_bytes() == stub(NEWER)


def test_a_check_reports_and_changes_nothing(installed, github):
    github.publish(NEWER)
    before = sorted(installed.home.rglob("*"))
    assert f"{NEWER} is available" in installed.command("update", "--check").out
    assert sorted(installed.home.rglob("*")) == before and github.downloads() == []


def test_the_current_version_is_installed_again_only_by_force(installed, github):
    github.publish(current(installed))
    assert "is up to date" in installed.command("update").out and github.downloads() == []
    assert "Updated" in installed.command("update", "--force").out


def test_a_newer_build_goes_back_only_to_a_named_version(installed, github):
    github.publish(f"v{OLDER}")
    assert "newer than the latest release" in installed.command("update", "--force").out
    assert github.downloads() == []
    installed.command("update", OLDER)
    assert current(installed) == OLDER


@pytest.mark.parametrize("version, reason", [(OLDER, f"has no release {OLDER}"), ("1.2.3", "not a release version")])
def test_a_version_that_does_not_exist_is_refused(installed, github, version, reason):
    github.publish(NEWER)
    assert reason in refused(installed, version)


def test_another_projects_release_is_refused(installed, github):
    github.publish("v99.0.0")
    assert "no release of opencodez" in refused(installed)


@pytest.mark.parametrize(
    "env, reason",
    [
        ({"OPENCODEZ_RELEASE_REPO": None}, "no release source"),
        ({"OPENCODEZ_RELEASE_REPO": "owner/repo/../other"}, "must be OWNER/REPO"),
        ({"OPENCODE_DISABLE_AUTOUPDATE": "1"}, "turned off by OPENCODE_DISABLE_AUTOUPDATE"),
    ],
)
def test_a_setting_can_stop_an_update_before_any_request(installed, github, env, reason):
    assert reason in refused(installed, env=env) and github.requests == []


def test_the_users_config_turns_updates_off_but_not_checks(installed, github):
    github.publish(NEWER)
    installed.configure(autoupdate=False)
    assert '"autoupdate": false' in refused(installed)
    assert "is available" in installed.command("update", "--check").out
    assert "Updated" in installed.command("update", "--force").out


@pytest.mark.parametrize("allowed", [True, False])
def test_a_projects_config_has_no_say(installed, github, allowed):
    github.publish(NEWER)
    installed.configure(autoupdate=allowed)
    installed.write("opencode.json", {"autoupdate": not allowed})
    installed.command("update", env={"OPENCODEZ_TRUST": "1"}, code=0 if allowed else 1)


def test_a_broken_config_does_not_stop_an_update(installed, github):
    github.publish(NEWER)
    installed.config_file.write_text("{")
    assert "Updated" in installed.command("update").out


def test_a_package_managers_program_is_left_to_it(installed, github):
    github.publish(NEWER)
    keg = installed.home / "Cellar/opencodez/1/bin"
    keg.mkdir(parents=True)
    installed.program = shutil.move(installed.program, keg)
    assert "belongs to Homebrew" in refused(installed)
    assert "belongs to Homebrew" in installed.command("uninstall", "--force", code=1).err


def test_an_unwritable_folder_gets_a_remedy(installed, github):
    github.publish(NEWER)
    installed.root.chmod(0o755)
    (installed.root / "runs").chmod(0o777)
    installed.program.parent.chmod(0o555)
    reason = refused(installed, **({"user": 65534} if os.geteuid() == 0 else {}))
    installed.program.parent.chmod(0o755)
    assert f"cannot write to {installed.program.parent}" in reason and "as its owner" in reason


@pytest.mark.parametrize(
    "status, headers, reason",
    [
        (403, {"x-ratelimit-remaining": 0}, r"rate limit.* in (20|21) min, or .* OPENCODEZ_RELEASE_TOKEN"),
        (429, {"retry-after": 90}, "rate limit.* in 2 min"),
        (403, {}, r"refused with 403 \(No entry\)"),
        (502, {}, "answered 502"),
    ],
)
def test_a_refusal_is_explained(installed, github, status, headers, reason):
    github.refusal = (status, b'{"message": "No entry"}', headers | {"x-ratelimit-reset": int(time.time()) + 1230})
    assert re.search(reason, refused(installed))


def test_the_token_reaches_the_api_and_not_the_storage(installed, github):
    github.publish(NEWER)
    installed.command("update", env={"OPENCODEZ_RELEASE_TOKEN": "hush-hush"})
    sent = {(path.split("/")[1], headers["Authorization"]) for path, headers in github.requests}
    assert sent == {("repos", "Bearer hush-hush"), ("assets", "Bearer hush-hush"), ("storage", None)}
    assert github.requests[-1][0].endswith("?sig=a%2Bb")


@pytest.mark.parametrize("name", [ASSET, "SHA256SUMS"])
def test_a_missing_asset_gets_a_remedy(installed, github, name):
    del github.publish(NEWER)[name]
    assert f"has no {name}; try again later" in refused(installed)


def test_a_corrupt_download_is_dropped(installed, github):
    github.publish(NEWER)[ASSET] = tar({"opencodez": stub(NEWER) + b"# changed\n"})
    assert "does not match SHA256SUMS" in refused(installed) and beside(installed) == []


FAULTY = {
    "says it is": lambda: tar({"opencodez": stub(OLDER)}),
    "does not run here": lambda: tar({"opencodez": b"#!/bin/sh\nexit 3\n"}),
    "holds no file named": lambda: tar({"opencodez": "LICENSE", "LICENSE": stub(NEWER)}),
    "over the limit": lambda: tar({"opencodez": bytes(100_000_001)}),
    "is damaged": lambda: BULKY[:-5000],
}


@pytest.mark.parametrize("reason", FAULTY)
def test_a_faulty_release_is_not_installed(installed, github, reason):
    github.publish(NEWER, FAULTY[reason]())
    assert reason in refused(installed) and beside(installed) == []


def test_a_cut_download_resumes(installed, github):
    github.publish(NEWER, BULKY)
    github.faults = [Fault(cut_after=1000), Fault(status=503), Fault(cut_after=500_000)]
    installed.command("update")
    assert [headers["Range"] for headers in github.downloads()] == [None, *["bytes=1000-"] * 2, "bytes=501000-"]
    assert current(installed) == NEWER


def test_a_server_that_cannot_resume_starts_over(installed, github):
    github.publish(NEWER, BULKY)
    github.faults = [Fault(cut_after=1000), Fault(ignore_range=True)]
    assert "Updated" in installed.command("update").out


def test_a_download_that_gets_nowhere_ends(installed, github):
    github.publish(NEWER, BULKY)
    github.faults = [Fault(cut_after=1000, ignore_range=True)] * 20
    assert "lost the connection" in refused(installed) and github.faults


def test_a_full_disk_replaces_nothing(installed, github):
    github.publish(NEWER, BULKY)
    reason = refused(installed, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)))
    assert "cannot write" in reason and "Nothing was replaced" in reason


def test_a_killed_update_harms_nothing_and_the_next_goes_on(installed, github):
    github.publish(NEWER, BULKY)
    github.faults = [Fault(cut_after=700_000, hold=(hold := threading.Event()))]
    first = installed.start("update")
    wait_for(lambda: [file.stat().st_size for file in beside(installed)] == [700_000])
    assert "another update" in refused(installed)
    first.kill_group()
    hold.set()
    assert current(installed) != NEWER
    installed.command("update")
    assert github.downloads()[-1]["Range"] == "bytes=700000-" and beside(installed) == []


@pytest.mark.parametrize("fault, last", [(Fault(), "1.5 MB / 1.5 MB, 100%"), (Fault(no_length=True), "1.5 MB")])
def test_a_pipe_gets_plain_lines_of_progress(installed, github, fault, last):
    github.publish(NEWER, BULKY)
    github.faults = [fault]
    lines = installed.command("update").err.split("\n")
    assert lines[:2] == ["Checking the releases of owner/repo", f"Downloading {NEWER}"]
    assert lines[-3:] == [f"  {last}", "Verifying and installing", ""]
    assert not any("\r" in line or "\x1b" in line for line in lines)


def test_a_terminal_sees_one_line_move_while_a_slow_download_runs(installed, github):
    github.publish(NEWER, BULKY)
    github.faults = [Fault(cut_after=700_000, hold=(hold := threading.Event()))]
    ours, theirs = pty.openpty()
    process, seen = installed.start("update", stderr=theirs), b""
    os.close(theirs)
    while b"Verifying" not in seen:
        seen += os.read(ours, 4096)
        if b"%" in seen:
            hold.set()
    process.finish()
    os.close(ours)
    assert re.search(rb"\r  0\.\d MB / 1.5 MB, \d+%[^\n]*\r  1.5 MB / 1.5 MB, 100%", seen)


def test_the_update_panel_checks_shows_progress_and_installs(installed, github, serve):
    github.publish(NEWER, BULKY)
    github.faults = [Fault(cut_after=750_000, hold=(hold := threading.Event()))]
    server = serve(installed)

    def panel(arguments):
        return server.post("/ui/command/update", {"arguments": arguments})["panel"]

    def row():
        return panel("status")["sections"][0]["rows"][0]

    assert panel("")["poll"]["arguments"] == "status"
    (action,) = wait_for(lambda: panel("status")["actions"])
    assert github.downloads() == []
    panel(action["arguments"])
    wait_for(lambda: 0.49 < row().get("bar", 0) < 0.51)
    assert panel("")["sections"][0]["rows"][0]["value"].endswith("MB / 1.5 MB, 49%")
    hold.set()
    wait_for(lambda: "poll" not in panel("status"))
    assert row()["tone"] == "good" and current(installed) == NEWER
    # The server still runs the old version, but goes by the file.
    panel("")
    wait_for(lambda: "is up to date" in row()["label"])


def test_a_turn_and_a_server_ask_for_no_release(installed, github, serve):
    installed.run(["Hi."])
    server = serve(installed)
    server.prompt(server.session())
    assert github.requests == []
