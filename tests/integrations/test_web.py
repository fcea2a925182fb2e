"""webfetch and websearch, against pages that the test serves on loopback."""

import base64
import contextlib
import json

import pytest

from harness import FakeModel, call, in_background

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)
PAGE = """<!doctype html><title>The guide</title><style>p{}</style><nav>Menu</nav><main>
<h2>Set <em>up</em></h2><script>evil()</script><p hidden>unseen</p>
<p>Read <a href="../faq?a=1&amp;b">the <b>FAQ</b></a> &check; or run <code>a`b</code>.<a href="/x"></a>
<ol start=3><li><p>one</p><ul><li>inner</ul><li>two</ol>
<blockquote>quoted<br>twice</blockquote>
<pre><code class="language-c">if (a &lt; b)
    go();
</code></pre>
<table><tr><th>Key<th>Use<tr><td>a|b<td><p>both</table><img alt="A cat" src="cat.png"></main>"""
MARKDOWN = """# The guide

## Set *up*

Read [the **FAQ**](ORIGIN/faq?a=1&b) ✓ or run `` a`b ``.

3. one
   - inner
4. two

> quoted
> twice

```c
if (a < b)
    go();
```

| Key | Use |
| --- | --- |
| a\\|b | both |

![A cat](ORIGIN/docs/cat.png)"""


def page(body, kind="text/html", **more):
    return {"body": body, "headers": {"Content-Type": kind}} | more


def redirect(location):
    return {"status": 302, "headers": {"Location": location}}


@pytest.fixture
def other():
    with contextlib.closing(FakeModel()) as site:
        yield site


def fetch(agent, pages, **arguments):
    """Fetches each page in one turn, and gives the calls' states."""
    agent.configure(permission={"private_address": "allow"})
    agent.model.pages |= pages
    calls = [call("webfetch", url=agent.model.origin + path, **arguments) for path in pages]
    return agent.run_json(calls).tools


def test_a_page_comes_as_markdown_text_or_html(agent):
    pages = {"/docs/guide": page(PAGE)}
    [state] = fetch(agent, pages)
    assert state["output"] == MARKDOWN.replace("ORIGIN", agent.model.origin)
    assert state["title"] == f"{agent.model.origin}/docs/guide (text/html)"
    assert "Set up\n\nRead the FAQ ✓ or run a`b." in fetch(agent, pages, format="text")[0]["output"]
    assert fetch(agent, pages, format="html")[0]["output"] == PAGE


def test_encodings_are_decoded(agent):
    pages = {
        "/header": page("“café”".encode("cp1252"), "text/html; charset=ISO-8859-1"),
        "/meta": page('<meta charset="shift_jis">日本語'.encode("shift_jis")),
        "/bom": page("naïve".encode("utf-16"), "text/plain"),
        "/unknown": page(b"a\xffb", "text/plain; charset=nonsense"),
    }
    assert [state["output"] for state in fetch(agent, pages)] == ["“café”", "日本語", "naïve", "a\ufffdb"]


def test_an_image_is_attached(agent):
    agent.configure_model(attachment=True, modalities={"input": ["text", "image"], "output": ["text"]})
    [state] = fetch(agent, {"/a": page(PNG, "application/octet-stream")})
    assert state["attachments"][0]["url"] == "data:image/png;base64," + base64.b64encode(PNG).decode()


def test_what_cannot_be_shown_fails_with_its_cause(agent):
    pages = {
        "/missing": page("<h1>Gone fishing</h1>", status=404),
        "/binary": page(b"\x7fELF\0\0\0", "application/x-executable"),
        "/large": page(b"a" * (6 << 20)),
        "/loop": redirect("/loop"),
        "/file": redirect(f"file://{agent.project}/README.md"),
    }
    causes = ["404: # Gone fishing", "binary file", "larger than", "too many times", "not plain http"]
    for state, cause in zip(fetch(agent, pages), causes, strict=True):
        assert cause in state["error"]
    assert "timed out" in fetch(agent, {"/slow": {"stall": "head"}}, timeout=0.05)[0]["error"]
    assert "http://" in agent.tool("webfetch", url=f"file://{agent.project}/README.md")["error"]


def test_deep_and_malformed_pages_do_no_harm(agent):
    malformed = "<table><desc><svg><select><desc><![CDATA[x]]>x</template>"
    deep, broken = fetch(agent, {"/deep": page("<div>" * 3000 + "bottom"), "/broken": page(malformed)})
    assert deep["output"] == "bottom"
    assert "malformed" in broken["error"] if broken["status"] == "error" else "x" in broken["output"]


def test_a_private_address_is_not_contacted_without_leave(agent):
    agent.configure(permission={"webfetch": "allow"})
    port = agent.model.server_address[1]
    for host in ("127.0.0.1", "localhost"):
        assert "refused" in agent.tool("webfetch", url=f"http://{host}:{port}/page")["error"]
    assert agent.model.page_requests == []


def test_a_redirect_to_another_private_server_asks_again(agent, server, other):
    agent.model.pages["/start"] = redirect("/next")
    agent.model.pages["/next"] = redirect(f"{other.origin}/end")
    other.pages["/end"] = page("arrived")
    agent.model.play([call("webfetch", url=f"{agent.model.origin}/start")])
    events = server.events()
    answer = in_background(server.prompt, server.session())
    for site in (agent.model, other):
        asked = events.next("permission.asked")
        assert (asked["permission"], asked["patterns"]) == ("private_address", [site.origin.removeprefix("http://")])
        assert site.page_requests == []
        server.post(f"/permission/{asked['id']}/reply", {"reply": "once"})
    answer.result()
    assert "arrived" in agent.results()[0] and f"redirected to {other.origin}/end" in agent.results()[0]


def test_a_redirect_is_judged_by_the_rules(agent, other):
    agent.configure(permission={"webfetch": {"*/secret": "deny"}})
    states = fetch(agent, {"/a": redirect("/secret"), "/b": redirect(f"{other.origin}/secret")})
    assert all("Denied" in state["error"] for state in states)
    assert [request.path for request in agent.model.page_requests + other.page_requests] == ["/a", "/b"]


@pytest.mark.parametrize("waits_for", ["leave", "the page"])
def test_a_fetch_can_be_aborted(agent, server, waits_for):
    agent.model.pages["/slow"] = {"stall": "head"}
    agent.model.play([call("webfetch", url=f"{agent.model.origin}/slow")])
    events, session = server.events(), server.session()
    answer = in_background(server.prompt, session)
    asked = events.next("permission.asked")
    if waits_for == "the page":
        server.post(f"/permission/{asked['id']}/reply", {"reply": "once"})
        assert agent.model.stalled.wait(20)
    server.post(f"/session/{session}/abort")
    assert [part["state"]["error"] for part in answer.result()["parts"] if "state" in part] == ["Aborted by the user."]
    assert server.get("/permission") == []


def test_search_is_off_until_asked_for_and_a_project_cannot_turn_it_on(agent):
    agent.write("opencode.json", {"websearch": {"url": f"{agent.model.origin}/search"}})
    agent.run([])
    assert b"websearch" not in agent.model.requests[0].raw


def test_search_reads_both_kinds_of_answer_and_reports_failures(agent):
    found = {"jsonrpc": "2.0", "id": 1, "result": {"content": [{"type": "text", "text": "Title: Tides"}]}}
    answers = iter([
        page(f"event: message\ndata: {json.dumps(found)}\n\n", "text/event-stream"),
        {"body": found},
        {"status": 429, "body": {"error": {"message": "slow down"}}},
    ])
    agent.model.pages["/search"] = lambda request: next(answers)
    agent.configure(websearch={"url": f"{agent.model.origin}/search", "headers": {"x-api-key": "own-key"}})
    steps = [call("websearch", query=f"tides {number}", numResults=2) for number in range(3)]
    streamed, plain, failed = agent.run_json(steps, env={"EXA_API_KEY": "exa-secret"}).tools
    assert streamed["output"] == plain["output"] == "Title: Tides"
    assert "429: slow down" in failed["error"]
    sent = agent.model.page_requests[0]
    assert sent.body["params"]["name"] == "web_search_exa" and sent.body["params"]["arguments"]["numResults"] == 2
    assert sent.path == "/search" and sent.headers["x-api-key"] == "own-key"
    assert "own-key" not in agent.command("debug", "config").out
