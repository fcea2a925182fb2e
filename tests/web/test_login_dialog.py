from harness.plans import ChatGPT, GitHub, stored


def test_connect_leads_through_copilots_login_to_its_models(agent, serve, visit):
    github = GitHub(agent)
    github.approved = False
    app = visit(serve(agent)).ready()
    app.send("/connect github-copilot")
    app.click("Log in")
    app.dialog.get_by_text("GitHub.com").click()
    app.see("WXYZ-1234", app.dialog)
    assert app.dialog.get_by_role("link").get_attribute("href").endswith("/github/login/device")
    github.approved = True
    app.see("GitHub Copilot is connected")
    app.send("/models")
    app.see("Claude-Sonnet-5", app.dialog)


def test_a_chatgpt_login_takes_the_address_that_the_browser_ended_at(agent, serve, visit):
    ChatGPT(agent)
    app = visit(serve(agent)).ready()
    app.send("/connect openai")
    app.click("Log in with a subscription")
    app.dialog.get_by_text("(browser)").click()
    asked = app.dialog.get_by_role("link").get_attribute("href")
    app.dialog.get_by_role("button", name="Paste the final address").click()
    app.fill("The address that the browser ended at", f"{asked}&code=granted")
    app.click("Apply")
    app.see("OpenAI is connected")
    assert stored(agent)["openai"]["refresh"] == "refresh-1"
