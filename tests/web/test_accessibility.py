"""axe finds nothing, on a desktop and a phone, in light and dark; and the keyboard is enough."""

from harness import call

ANSWER = "# Title\n\n- [x] [link](https://example.com)\n\n| a |\n| - |\n| 1 |\n\n```js\nconst a = 'b' + 1; // c\n```\n"


def test_the_page_passes_an_accessibility_scan(agent, serve, visit):
    agent.configure(permission={"bash": "ask"})
    server = serve(agent)
    app, faults = visit(server, signed_in=False), []
    app.fill("Password", server.password)
    faults += app.accessibility_faults()
    app.press("Enter")
    agent.model.play([call("write", filePath="a.txt", content="a\n"), {"text": ANSWER, "shell": "false"}])
    app.ready().send("Go")
    app.page.get_by_role("button", name="Write a.txt").click()
    app.see("Run this command?")
    app.page.locator(".hljs-keyword").wait_for()
    app.composer.fill("/co")
    faults += app.accessibility_faults()

    app.page.emulate_media(color_scheme="dark")
    faults += app.accessibility_faults()
    app.page.set_viewport_size(width=360, height=700)
    for command, text in [("/context", "Tool results"), ("/models", "Connect a provider"), ("/connect", "API key")]:
        app.send(command)
        app.see(text, app.dialog)
        faults += app.accessibility_faults()
        app.press("Escape")
    assert faults == []
    assert app.page.evaluate("document.querySelector('.composer').getBoundingClientRect().right") <= 360


def test_the_keyboard_reaches_a_picker_and_gets_its_focus_back(app):
    focused = "document.activeElement.innerText"
    app.press("Tab")
    assert app.page.evaluate(focused) == "Build"
    app.press("Enter")
    app.options()
    app.press("ArrowDown")
    app.press("Enter")
    app.dialog.wait_for(state="hidden")
    assert app.page.evaluate(focused) == "Plan"


def test_the_app_can_be_installed(app, profile):
    manifest = profile.newCDPSession(app.page).send("Page.getInstallabilityErrors")
    assert [error["errorId"] for error in manifest["installabilityErrors"]] in ([], ["in-incognito"])
