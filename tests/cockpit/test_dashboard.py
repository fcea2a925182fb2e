"""The command `cockpit`, and its dashboard in the terminal."""

import contextlib
import getpass
import json
import os
import shlex
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from tui.conftest import Screen

from harness import call, wait_for
from harness.cockpit import ISSUE
from harness.server import free_port

QUESTION = call("question", questions=[{"question": "In which language?", "header": "Language", "options": []}])
NASTY = "<b>$(touch x)\x1b]0;owned\x07\x1b[2J"
NO_TMUX = {"before": "unset TMUX"}


@pytest.fixture
def board(agent, cockpit):
    """Opens the dashboard in tmux. The engine that it may have started is stopped after the test."""
    with contextlib.ExitStack() as stack:
        stack.callback(agent.command, "cockpit", "stop")

        def start(**options):
            screen = Screen(agent, "cockpit", "--port", str(free_port()), **{"columns": 120, "rows": 32} | options)
            stack.callback(screen.close)
            screen.see("Projects ─")
            return screen

        yield start


@pytest.fixture
def stand_in(agent):
    """Puts a program on PATH, and gives a function that lists the words and variables of its calls."""
    folder = agent.root / "bin"
    agent.env["PATH"] = f"{folder}:{agent.env['PATH']}"

    def install(name):
        log = agent.write(folder / f"{name}.log", "")
        record = f"print(json.dumps([sys.argv[1:], dict(os.environ)]), file=open('{log}', 'a'))"
        agent.write(folder / name, f"#!/usr/bin/env python3\nimport json, os, sys\n{record}\n").chmod(0o755)
        return lambda: [json.loads(line) for line in log.read_text().split("\n")[:-1]]

    return install


def status(agent):
    return agent.command("cockpit", "status", "--json").json


def ask_engine(agent, text):
    return agent.start("run", "--attach", status(agent)["url"], "--dir", agent.project, text)


def leave_session(screen):
    screen.send("/exit")
    screen.see("Projects ─")


def test_commands_share_one_engine_until_it_is_stopped(agent, shop, board):
    assert "not running" in agent.command("cockpit", "status", code=1).err
    with ThreadPoolExecutor() as pool:
        starts = pool.map(lambda _: agent.command("cockpit", "start", "--port", free_port()).out, range(4))
    (said,) = set(starts)
    first = status(agent)
    assert first["url"] in said and "shop" in agent.command("cockpit", "status").out
    os.kill(first["pid"], signal.SIGKILL)
    wait_for(lambda: agent.command("cockpit", "status", code=None).code == 1)
    agent.command("cockpit", "start", "--port", free_port())
    assert status(agent)["pid"] != first["pid"]
    assert "stopped" in agent.command("cockpit", "stop").err
    agent.command("cockpit", "status", code=1)


def test_a_server_that_cannot_start_is_explained(agent):
    assert "port must be" in agent.command("cockpit", "start", "--port", 99999, code=1).err
    assert "needs a terminal" in agent.command("cockpit", code=1).err
    agent.command("cockpit", "status", code=1)


def test_a_wish_is_clarified_shown_filed_confirmed_and_worked_on(cockpit, shop, board):
    cockpit.scripts["clarifier"] = [f"```markdown\n# Greet people\n\n{ISSUE}\n```"]
    screen = board(**NO_TMUX)
    screen.press("c")
    screen.see("What do you want done?")
    screen.send("Say hello", "commands")
    leave_session(screen)
    screen.see("Draft (d shows it): Greet people")
    screen.press("d")
    screen.see("AC-2: It says hello.", "File as pending")
    assert shop.call("GET", "/issues") == []
    screen.keys("Right", "Enter")
    screen.see("Filed as #1")
    screen.press("s")
    screen.see("Issues of", "pending  ")
    screen.press("y")
    screen.see("#1 is now todo")
    screen.escape("Issues of")
    screen.press("l")
    screen.see("loop on", "ready to merge", "#1 Greet people", "PR 2")
    screen.click("PR 2")
    screen.press("x")
    screen.see("Give this issue up?")
    screen.press("Enter")
    screen.gone("Give this issue up?")
    shop.merge(2)
    screen.see("✓ merged")


def test_the_engine_works_on_when_the_screen_has_closed(agent, shop, board):
    screen = board()
    screen.press("l")
    screen.see("loop on")
    screen.press("q")
    screen.see("The engine runs on")
    screen.hang_up()
    shop.file("Greet", ISSUE)
    wait_for(shop.pulls)


def test_a_project_is_added_edited_and_removed(agent, board):
    screen = board(EDITOR="sed -i s/\\\"path\\\"/\\\"name\\\":\\\"Renamed\\\",\\\"path\\\"/", columns=80, rows=24)
    screen.see("Press a to add one")
    screen.press("a")
    screen.send("/missing", "missing")
    screen.gone("The project's folder")
    screen.keys("a", "Enter")
    screen.see("loop off")
    screen.press("e")
    screen.see("Renamed")
    screen.shrink_and_restore()
    screen.press("?")
    screen.see("Clarify a requirement")
    screen.escape("Clarify a requirement")
    screen.press("u")
    screen.see("Remove this project?")
    screen.keys("Right", "Enter")
    screen.see("Press a to add one")


@pytest.mark.parametrize("mode, layout", [("new_window", "2 1"), ("new_pane", "1 2")])
def test_enter_attaches_beside_the_dashboard_in_tmux(agent, cockpit, shop, board, mode, layout):
    agent.configure(cockpit={"terminal": {"tmux_mode": mode}})
    cockpit.scripts[None] = [QUESTION]
    screen = board(XDG_STATE_HOME=agent.home / "state", OPENCODE_SERVER_PASSWORD="hunter2")
    screen.press("Enter")
    screen.see("commands")
    screen.send("Go", "In which language?")
    assert screen.ask("#{session_windows} #{window_panes}") == layout
    line = screen.ask("#{pane_start_command}")
    assert "hunter2" not in line and (agent.home / "state" / agent.name / "server/password").read_text() not in line
    screen.escape("In which language?")
    screen.gone("esc stop")
    screen.send("/exit", "Projects ─")


def test_enter_opens_a_windows_terminal_tab_and_a_toast_calls(agent, cockpit, shop, stand_in, board):
    tabs, toasts = stand_in("wt.exe"), stand_in("powershell.exe")
    cockpit.scripts[None] = ["Is '$(calc)' right?"]
    screen = board(WSL_DISTRO_NAME="Debian", WT_SESSION="1", **NO_TMUX)
    ask_engine(agent, "Go").finish()
    ((words, variables),) = wait_for(toasts)
    assert variables["NOTICE_BODY"] == "Is '$(calc)' right?" and "calc" not in "".join(words)
    screen.keys("Tab", "Enter")
    ((words, _),) = wait_for(tabs)
    assert words[:9] == ["-w", "0", "new-tab", "--title", "shop", "wsl.exe", "-d", "Debian", "--exec"]
    screen.tmux("new-window", "--", *words[9:])
    screen.see("commands", "Is '$(calc)' right?")
    leave_session(screen)


def test_a_server_with_a_chosen_password_is_attached_in_place(cockpit, shop, board):
    screen = board(OPENCODE_SERVER_PASSWORD=cockpit.start().server.password)
    screen.see(cockpit.server.url)
    screen.press("Enter")
    screen.see("commands")
    assert screen.ask("#{session_windows}") == "1"
    leave_session(screen)
    cockpit.server.close()
    screen.see("No connection to the engine")


def test_a_waiting_agent_rings_and_reminds_and_its_text_stays_text(agent, cockpit, shop, stand_in, board):
    notices = stand_in("notify-send")
    agent.configure(permission={"bash": "ask"}, cockpit={"notification": {"re_remind_minutes": 0.005}})
    cockpit.scripts[None] = [{"shell": "ls"}, NASTY]
    shop.file(NASTY, NASTY, label="pending")
    server = cockpit.start().server
    screen = board(OPENCODE_SERVER_PASSWORD=server.password, DISPLAY="none")
    rings = screen.written().count(b"\a")
    server.prompt(server.session(title=NASTY), wait=False)
    screen.see("▲ needs permission", "│ bash: ls", "1 needs you")
    wait_for(lambda: len(notices()) >= 2 and screen.written().count(b"\a") >= rings + 2)
    assert notices()[0][0] == ["--", "shop: needs permission", "bash: ls"]
    server.post(f"/permission/{cockpit.wait('agents', requestID=True)['requestID']}/reply", {"reply": "once"})
    screen.see("◆ waiting for you", "│ <b>$(touch x)")
    wait_for(lambda: notices()[-1][0][2].startswith("&#60;b&#62;"))
    screen.keys("s")
    screen.see("pending  ")
    screen.press("Enter")
    screen.see("scroll")
    assert b"\x1b]0;owned" not in screen.written()


@pytest.fixture
def ssh(agent):
    """The system's sshd on loopback, with keys and config of its own. Gives the client's command."""
    folder, port = agent.root / "ssh", free_port()
    folder.mkdir()
    if os.getuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    for key in ("host", "user"):
        subprocess.check_call(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key])
    settings = [f"ListenAddress 127.0.0.1:{port}", f"HostKey {folder}/host", f"AuthorizedKeysFile {folder}/user.pub"]
    settings += ["PidFile none", "StrictModes no", "PasswordAuthentication no", "KbdInteractiveAuthentication no"]
    settings += ["PermitUserRC no", f"SetEnv HOME={agent.home}"]
    config = agent.write(folder / "config", "\n".join(settings) + "\n")
    known = agent.write(folder / "known", f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    options = [f"UserKnownHostsFile={known}", "IdentitiesOnly=yes", "IdentityAgent=none", "BatchMode=yes"]
    log = agent.write(folder / "log", "")
    with subprocess.Popen(["/usr/sbin/sshd", "-D", "-f", config, "-E", log]) as daemon:
        try:
            wait_for(lambda: "listening" in log.read_text())
            client = ["ssh", "-t", "-F", "/dev/null", "-i", f"{folder}/user", "-p", str(port)]
            yield [*client, *(f"-o{option}" for option in options), f"{getpass.getuser()}@127.0.0.1"]
        finally:
            daemon.terminate()


def test_clients_over_ssh_share_one_live_state(agent, cockpit, shop, ssh, board):
    variables = [f"{name}={value}" for name, value in agent.env.items()]
    login = [*ssh, shlex.join(["env", *variables, str(agent.program), "cockpit", "--port", str(free_port())])]
    cockpit.scripts[None] = [QUESTION]
    screen = board(before=f"exec {shlex.join(login)}")
    screen.tmux("new-window", "--", *login)
    screen.see("loop off")
    screen.keys("l", "Enter")
    screen.see("commands")
    screen.send("Go", "In which language?")
    screen.tmux("select-window", "-t", "0")
    screen.see("loop on", "waiting for you", "│ In which language?")
    screen.press("q")
    screen.see("The engine runs on")
    screen.tmux("kill-window", "-t", "1")
    assert [each["state"] for each in status(agent)["agents"]] == ["waiting"]
