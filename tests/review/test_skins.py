"""VS Code colour themes as skins."""

from harness import wait_for

BASE = {"colors": {"editor.background": "#102030", "button.background": "#111111"}}
THEME = """\ufeff{ // as such files come
  "include": "./base.json",
  "colors": {
    "button.background": "#C04000",
    "editor.foreground": "url(http://127.0.0.1:1/x)",
    "sideBar.background": "#123456; display: none",
    "errorForeground": ["#ff0000"],
  },
  "tokenColors": [{"scope": "comment, keyword", "settings": {"foreground": "#abc"}}, 7],
}"""


def variable(app, name):
    return app.page.evaluate(f"document.documentElement.style.getPropertyValue('--{name}')")


def test_a_theme_gives_the_app_its_colours_and_nothing_else(agent, serve, visit):
    agent.write(agent.config_dir / "skins/base.json", BASE)
    agent.write(agent.config_dir / "skins/night-color-theme.json", THEME)
    agent.write(agent.config_dir / "skins/broken.json", "{")
    app = visit(serve(agent)).ready()
    app.press("Control+,")
    app.see("broken.json", app.dialog)
    app.dialog.get_by_role("combobox").select_option("night")
    wait_for(lambda: variable(app, "page") == "#102030")
    app.page.reload()
    app.ready()
    names = ["accent", "code-keyword", "text", "bad"]
    assert [variable(app, name) for name in names] == ["#C04000", "#abc", "", ""]
    assert variable(app, "pane").startswith("color-mix(")
    assert app.page.evaluate("document.documentElement.dataset.theme") == "dark"
    app.click("Code")
    app.click("Back to the usual colours")
    wait_for(lambda: variable(app, "page") == "")
    assert app.page.evaluate("document.documentElement.dataset.theme") == "light"


def test_a_theme_includes_only_its_neighbours(agent, serve):
    agent.write(agent.config_dir / "outside.json", BASE)
    agent.write(agent.config_dir / "skins/far.json", {"include": "../outside.json"})
    agent.write(agent.config_dir / "skins/loop.json", {"include": "loop.json"})
    server = serve(agent)
    far, loop = server.get("/skin")
    assert "skins/outside.json" in far["problem"] and "include each other" in loop["problem"]
    server.get("/skin/..%2Foutside.json", status=404)
