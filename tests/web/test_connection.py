"""Signing in, several tabs and servers, and catching up."""

import json
import re
from pathlib import Path

import pytest

from harness import call, wait_for
from harness.server import free_port
from harness.tab import Tab

OPTIONS = [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cool"}]
QUESTION = call("question", questions=[{"question": "Which colour?", "header": "Colour", "options": OPTIONS}])


def test_web_opens_a_signed_in_page_with_a_link_that_works_once(agent, profile, browser):
    agent.run(["An earlier answer."])
    opened = agent.root / "opened"
    opener = agent.write(agent.root / "opener", f'#!/bin/sh\necho "$1" >{opened}.new && mv {opened}.new {opened}\n')
    opener.chmod(0o755)
    process = agent.start("web", "-c", "--port", free_port(), env={"BROWSER": str(opener)})
    wait_for(opened.exists)
    link, password = opened.read_text().strip(), Path(agent.state_dir / "server/password").read_text()
    assert password not in link + process.out + process.err

    app = Tab(profile, link)
    app.see("An earlier answer.")
    assert re.fullmatch(r"http://[\d.:]+/L[\w-]+/session/\w+", app.page.url())

    stranger = browser.profile()
    other = Tab(stranger, link)
    other.fill("Password", "a guess")
    other.press("Enter")
    other.see("The password is wrong.")
    other.fill("Password", password)
    other.press("Enter")
    other.see("An earlier answer.")
    stranger.close()
    process.terminate()
    process.finish()


def test_a_second_tab_and_a_reload_show_the_same_stream_and_question(app, agent, server, visit):
    words = " ".join(f"w{number}" for number in range(400))
    agent.model.play([{"text": words, "calls": [QUESTION], "chunk": 5, "pace": 0.004, "stall": 370}, "Blue it is."])
    app.send("Ask me")
    app.see("w1 ")
    second = visit(server, app.page.url().removeprefix(server.url))
    wait_for(agent.model.stalled.is_set)
    for tab in (app, second):
        tab.see("w385 ")
        assert words.startswith(tab.page.locator(".markdown").inner_text())
    agent.model.release()

    app.see("Which colour?")
    second.page.reload()
    second.page.get_by_label("Blue").check()
    second.click("Answer")
    for tab in (app, second):
        tab.see("Blue it is.")
        tab.gone("Which colour?")
    assert "Blue" in agent.results()[0]


def test_the_page_catches_up_after_a_restart_and_a_lost_stream(agent, serve, visit, profile):
    agent.configure(permission={"bash": "ask"})
    server = serve(agent)
    app = visit(server).ready()
    app.turn("Before", "done")
    app.composer.fill("Half a thought")
    server.close()
    app.see("Reconnecting")

    profile.set_offline(True)
    server = serve(agent, "--port", server.port)
    agent.model.play([{"text": "Said in your absence.", "calls": [call("bash", command="echo hi")]}, "All over."])
    server.prompt(app.session, "Meanwhile", wait=False)
    wait_for(lambda: server.get("/permission"))
    assert app.page.get_by_text("Meanwhile").count() == 0
    profile.set_offline(False)

    app.see("Said in your absence.")
    app.gone("Reconnecting")
    app.click("Allow once")
    app.see("All over.")
    app.holds("Half a thought")


@pytest.mark.overlay
def test_seeded_servers_merge_by_url_and_each_has_its_password_and_projects(make_agent, serve, profile):
    port, far_agent = free_port(), make_agent()
    home = f"http://127.0.0.1:{port}"
    far, closed = serve(far_agent, "--cors", home, password="far away"), serve(make_agent())
    seeds = [{"name": "far", "url": f"{far.url}/"}]
    seeds += [{"type": "http", "displayName": "shut", "http": {"url": closed.url}}]
    near = serve(make_agent(), "--port", port, env={"OPENCODE_WEB_SERVERS_JSON": json.dumps(seeds)})
    own = json.dumps([{"url": far.url, "name": "my name"}, {"url": f"{home}/mine", "name": "mine"}])
    profile.add_init_script(f"if (location.host) localStorage.servers ??= '{own}'")
    app = Tab(profile, home)
    app.fill("Password", near.password)
    app.press("Enter")
    app.click(f"127.0.0.1:{port}")

    rows = app.role("list", "Servers").get_by_role("listitem")
    app.see("Needs a password", rows.filter(has_text="far"))
    app.see(f"--cors {home}", rows.filter(has_text="shut"))
    assert [text.split("\n")[0] for text in rows.all_inner_texts()] == ["far", "mine", f"127.0.0.1:{port}", "shut"]
    app.click("Edit far")
    app.fill("Password", "far away")
    app.click("Save server")
    app.see("Healthy", rows.filter(has_text="far"))
    app.role("link", "Use far").click()

    folder = far_agent.write(far_agent.root / "other é/a.txt", "").parent
    app.click("project")
    app.fill("Another folder on the server", folder)
    app.press("Enter")
    app.role("button", "other é").wait_for()
    app.ready().turn("Hello there", "done")
    assert [session["directory"] for session in far.get("/session", scope="all")] == [str(folder)]
    assert near.get("/session", scope="all") == []
