"""The browser extension, loaded in Chromium, hands the example plugin a cookie."""

import json

import pytest

from harness import call, wait_for
from harness.example import build_example

FIRST, SECOND, OTHER = "first-cookie-value", "second-cookie-value", "unrelated-cookie-value"
FROM_EXTENSION = {"Origin": "chrome-extension://abc", "Authorization": None}


def board(request):
    cookie = request.headers.get("cookie", "")
    return {"status": 200 if FIRST in cookie else 401, "body": f"Lunch is at noon. You sent {cookie}"}


@pytest.mark.overlay
def test_an_allowed_sites_cookie_reaches_the_plugin_and_nobody_else(make_agent, serve, visit, browser, tmp_path):
    agent = make_agent(program=build_example(tmp_path))
    site = f"{agent.model.url}/board"
    agent.env |= {"GATEWAY_URL": agent.model.url, "BOARD_URL": site}
    agent.model.pages["/v1/board"] = board
    server = serve(agent, "--log-level", "DEBUG")
    app = visit(server).ready()
    wait_for(lambda: app.page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 253, 245)")
    app.press("Control+,")
    app.click("Browser")
    app.click("Pair")
    app.see("Paste this code", app.dialog)
    folder, code = app.dialog.locator("code").all_inner_texts()

    def state():
        return server.get("/browser")["sites"][0]["state"]

    def from_plugin():
        heads = [request.headers for request in agent.model.page_requests]
        return [head.get("cookie") for head in heads if "sec-fetch-mode" not in head]

    chromium = browser.with_extension(tmp_path / "profile", folder)
    try:
        chromium.add_cookies([{"url": site, "name": "session", "value": FIRST, "httpOnly": True},
                              {"url": site, "name": "other", "value": OTHER}])
        worker, popup = browser.extension_worker(chromium), chromium.new_page()
        popup.goto(worker.url().replace("worker.js", "popup.html"))
        for attempt, answer in [(code[:-32] + "x" * 32, "refuses this code"), (code, "notes wants session")]:
            popup.get_by_label("The code").fill(attempt)
            popup.get_by_role("button", name="Pair").click()
            popup.get_by_text(answer).wait_for()
        popup.reload()
        app.see("Last heard from", app.dialog)
        assert state() == "waiting" and from_plugin() == []

        popup.get_by_role("button", name="Allow").click()
        popup.get_by_text("Logged in").wait_for()
        app.see("Logged in", app.dialog)
        assert from_plugin() == [f"session={FIRST}"]
        wait_for(lambda: any(OTHER in each.headers.get("cookie", "") for each in agent.model.page_requests))
        agent.model.play([call("board"), "Noon."])
        server.prompt(server.session())
        assert agent.results() == ["Lunch is at noon. You sent session=***"]

        chromium.add_cookies([{"url": site, "name": "session", "value": SECOND}])
        popup.get_by_text("Log in again").wait_for()
        assert from_plugin()[-1] == f"session={SECOND}"
        wait_for(lambda: any(each.headers.get("sec-fetch-dest") == "document" for each in agent.model.page_requests))
        kept = json.dumps([worker.evaluate("chrome.storage.local.get()"), server.get("/browser"), popup.content()])
        popup.get_by_role("button", name="Stop").click()
        wait_for(lambda: state() == "waiting")

        secret = code.split("#")[1]
        for login in [f"Bearer {secret}", f"Basic {secret}"]:
            server.get("/session", status=401, headers={"Authorization": login})
        server.delete("/browser/pairing")
        popup.reload()
        popup.get_by_text("refuses this code").wait_for()
    finally:
        chromium.close()
    written = b"".join(file.read_bytes() for file in agent.root.rglob("*") if file.is_file())
    sent = b"".join(request.raw for request in agent.model.requests)
    assert b"cookie-value" not in written + sent + kept.encode()


def test_an_extension_without_the_secret_gets_nowhere(server):
    server.post("/browser/exchange", {"sealed": "A" * 80}, status=403, headers=FROM_EXTENSION)
    server.post("/browser/pairing")
    for body in [{"sealed": "A" * 80}, {"sealed": ""}, {"sealed": "A" * 300_000}, {}, None]:
        server.post("/browser/exchange", body, status=403, headers=FROM_EXTENSION)
    server.post("/browser/pairing", status=403, headers=FROM_EXTENSION)
    server.get("/browser", status=403, headers=FROM_EXTENSION)
    server.post("/browser/exchange", {}, status=401, headers={"Authorization": None})
    assert "seen" not in server.get("/browser")
