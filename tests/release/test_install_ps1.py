"""install.ps1 under PowerShell, with this machine standing in for WSL."""

import subprocess

import pytest

from github import NEWER, OLDER, stub
from harness.agent import REPOSITORY
from harness.tools import conda_tool

FAKE_WSL = """#!/bin/sh
[ "$1" != --distribution ] || { [ "$2" = Debian ] && shift 2; } || exit 1
shift
[ "$1" != wslpath ] || exec echo "$3"
exec "$@"
"""


@pytest.fixture
def powershell(user, github):
    for version in (OLDER, NEWER):
        github.publish(version, more={"install.sh": (REPOSITORY / "install.sh").read_bytes()})
    user.write(user.root / "windows/wsl.exe", FAKE_WSL).chmod(0o755)
    user.env |= {"PATH": f"{user.root}/windows:{user.env['PATH']}", "LOCALAPPDATA": f"{user.root}/windows/Local"}
    user.env |= {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off"}
    user.env |= {"DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1"}
    program = conda_tool("pwsh", "powershell")

    def run(command):
        line = [program, "-NoProfile", "-Command", f"try {{ {command} }} catch {{ $_.Exception.Message; exit 1 }}"]
        return subprocess.run(line, env=user.env, cwd=REPOSITORY, text=True, capture_output=True)

    return run


def test_piped_it_installs_and_leaves_a_command_that_passes_arguments_on(user, powershell):
    done = powershell("Get-Content -Raw install.ps1 | Invoke-Expression")
    assert done.returncode == 0 and user.program.read_bytes() == stub(NEWER), done
    user.program.write_text('#!/bin/sh\nprintf "[%s]" "$@"')
    # Windows splits this line as sh would, but leaves "$" alone.
    line = (user.root / "windows/Local/opencodez/opencodez.cmd").read_text()[1:].replace("$", r"\$")
    out = subprocess.check_output(line.replace("%*", 'run "two words"'), shell=True, env=user.env, text=True)
    assert out.endswith("[run][two words]")


def test_options_choose_the_version_and_the_distribution(user, powershell):
    assert powershell(f"./install.ps1 -Version {OLDER} -Distribution Debian").returncode == 0
    assert user.program.read_bytes() == stub(OLDER)
    assert "--distribution Debian --exec" in (user.root / "windows/Local/opencodez/opencodez.cmd").read_text()


def test_a_changed_installer_is_not_run(user, github, powershell):
    github.releases[NEWER]["install.sh"] += b"\n"
    assert "does not match SHA256SUMS" in powershell("./install.ps1").stdout
    assert not user.program.exists() and not (user.root / "windows/Local").exists()


def test_without_wsl_it_says_how_to_get_it(user, powershell):
    (user.root / "windows/wsl.exe").unlink()
    done = powershell("./install.ps1")
    assert done.returncode == 1 and "wsl --install" in done.stdout
