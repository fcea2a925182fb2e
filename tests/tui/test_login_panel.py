from harness.plans import GitHub, stored


def test_connect_leads_through_copilots_login_to_its_models(agent, tui):
    github = GitHub(agent)
    github.approved = False
    screen = tui()
    screen.send("/connect github-copilot", "GitHub Enterprise")
    screen.press("Enter")
    screen.see("WXYZ-1234", "/github/login/device")
    github.approved = True
    screen.see("GitHub Copilot is connected")
    screen.send("/models", "Claude-Sonnet-5")


def test_connect_takes_azures_resource_and_hides_its_key(agent, tui):
    screen = tui()
    screen.send("/connect azure", "Azure resource name")
    screen.press("e")
    screen.send("contoso", "API key")
    screen.type("esecret-key")
    screen.press("Enter")
    screen.see("Azure is connected")
    assert stored(agent)["azure"] == {"type": "api", "key": "secret-key", "metadata": {"resourceName": "contoso"}}
