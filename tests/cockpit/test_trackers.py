"""Paging, conditional requests, rate limits and the token, against the scripted GitHub."""

import contextlib
import json
import time

import pytest

from harness import wait_for
from harness.cockpit import ISSUE
from harness.trackers import TOKEN_VARIABLE, GitHub

ISSUES = "/cockpit/project/shop/issue"


def test_every_page_is_read_and_unchanged_ones_are_not_sent_again(cockpit, shop, hub):
    for number in range(120):
        shop.file(f"Issue {number}", ISSUE, label=None)
    shop.call("POST", "/pulls", {"head": "main", "base": "main", "title": "No issue"})
    server = cockpit.start().server
    first = server.get(ISSUES)
    assert [issue["number"] for issue in first] == list(range(120, 0, -1))
    assert server.get(ISSUES) == first
    assert [status for _, _, status in hub.requests] == [200] * 3 + [304] * 3


def test_the_token_follows_no_link_or_redirect_to_another_host(cockpit, shop, hub, tmp_path):
    with contextlib.closing(GitHub(tmp_path / "other")) as other:
        logins = []
        other.answer = lambda method, target, headers, body: logins.append(headers["Authorization"]) or (200, {}, [])
        replies = [(200, {"Link": f'<{other.url}/next>; rel="next"'}, []), (301, {"Location": other.url}, {})]
        hub.before = lambda *_: replies.pop(0)
        assert cockpit.start().server.get(ISSUES) == []
        assert hub.requests[1][1].endswith("page=2") and logins == [None]


@pytest.mark.parametrize(
    "status, headers, message, seconds",
    [
        (429, {"Retry-After": 120}, "slow down", 120),
        (403, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000}, "exceeded", 2000),
        (403, {}, "You have exceeded a secondary rate limit", 60),
    ],
)
def test_nothing_is_sent_while_a_rate_limit_lasts(cockpit, shop, hub, status, headers, message, seconds):
    hub.before = lambda *_: (status, headers, {"message": message})
    server, started = cockpit.start().server, time.time()
    for _ in range(3):
        assert message in server.get(ISSUES, status=502)["data"]["message"]
    assert len(hub.requests) == 1 and cockpit.state()["trackers"][0]["retryAt"] / 1000 >= started + seconds - 1


def test_the_loop_goes_on_when_a_limit_has_passed(cockpit, shop, hub):
    replies = [(429, {"Retry-After": 1}, {})]
    hub.before = lambda method, target: target.endswith("/pulls") and replies and replies.pop()
    shop.file("Greet", ISSUE)
    cockpit.start().loop("shop")
    cockpit.slot("waiting_merge")
    assert not replies and len(shop.pulls()) == 1


def test_a_wrong_or_missing_token_is_named_but_not_shown(cockpit, shop, agent):
    agent.env[TOKEN_VARIABLE] = "wrong0123456789\r"
    cockpit.start().loop("shop")
    assert TOKEN_VARIABLE in cockpit.wait("projects", error=True)["error"]
    assert "wrong0123" not in json.dumps(cockpit.state())
    cockpit.close()
    del agent.env[TOKEN_VARIABLE]
    cockpit.start()
    wait_for(lambda: "is not set" in cockpit.state()["projects"][0].get("error", ""))
