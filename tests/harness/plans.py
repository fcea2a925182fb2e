"""GitHub Copilot and ChatGPT as pages of an Agent's scripted model, with the config that leads there."""

import base64
import json
import threading
import time
from urllib.parse import parse_qsl


def listed(name, endpoints, *, picker=True, policy="enabled", **supports):
    limits = {"max_context_window_tokens": 200_000, "max_prompt_tokens": 128_000, "max_output_tokens": 8_000}
    return {"id": name, "name": name.title(), "model_picker_enabled": picker, "policy": {"state": policy},
            "supported_endpoints": endpoints,
            "capabilities": {"limits": limits, "supports": {"tool_calls": True, "vision": True} | supports}}


COPILOT_MODELS = [
    listed("gpt-4.1", ["/chat/completions"]),
    listed("gpt-5-mini", ["/chat/completions", "/responses"], reasoning_effort=["low", "high"]),
    listed("claude-sonnet-5", ["/chat/completions", "/v1/messages"], max_thinking_budget=4000),
    listed("claude-haiku-4.5", ["/chat/completions"]),
    listed("gemini-3-pro", ["/chat/completions"]),
    listed("hidden", ["/responses"], picker=False),
    listed("barred", ["/responses"], policy="disabled"),
]


def stored(agent):
    path = agent.data_dir / "auth.json"
    return json.loads(path.read_text()) if path.exists() else {}


def store(agent, provider, credential):
    agent.write(agent.data_dir / "auth.json", stored(agent) | {provider: credential})


def visits(agent, path):
    return [request for request in agent.model.page_requests if request.path == path]


def form(request):
    assert request.headers["content-type"] == "application/x-www-form-urlencoded"
    return dict(parse_qsl(request.raw.decode()))


def jwt(**claims):
    return "e30." + base64.urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=") + ".signature"


class GitHub:
    """Polls get `answers` in turn, then wait until `approved`."""

    def __init__(self, agent, root="/github", api="/copilot"):
        self.agent, self.answers, self.approved = agent, [], True
        origin = agent.model.origin
        login = {"issuer": f"{origin}/github", "api": f"{origin}/copilot",
                 "enterpriseIssuer": origin + "/{domain}", "enterpriseApi": origin + "/api.{domain}"}
        agent.configure(provider={"github-copilot": {"login": login}})
        code = {"device_code": "device-1", "user_code": "WXYZ-1234", "interval": 0,
                "verification_uri": f"{origin}{root}/login/device"}
        agent.model.pages |= {f"{root}/login/device/code": {"body": code},
                              f"{root}/login/oauth/access_token": self.poll,
                              f"{api}/models": {"body": {"data": COPILOT_MODELS}}}

    def poll(self, request):
        assert request.body["device_code"] == "device-1"
        assert request.body["grant_type"] == "urn:ietf:params:oauth:grant-type:device_code"
        if self.answers:
            return self.answers.pop(0)
        return {"body": {"access_token": "gho_secret_token"} if self.approved else {"error": "authorization_pending"}}

    def log_in(self):
        store(self.agent, "github-copilot",
              {"type": "oauth", "access": "gho_secret_token", "refresh": "gho_secret_token", "expires": 0})
        return self


class ChatGPT:
    """Each refresh token works once. The token address answers only while `open` is set."""

    def __init__(self, agent):
        self.agent, self.round, self.grants, self.life = agent, 0, [], 3600
        self.open, self._lock = threading.Event(), threading.Lock()
        self.open.set()
        self.issuer = f"{agent.model.origin}/issuer"
        login = {"issuer": self.issuer, "api": f"{agent.model.origin}/codex", "port": 0}
        agent.configure(provider={"openai": {"login": login}})
        agent.model.pages["/issuer/oauth/token"] = self.grant

    def access(self, number):
        return jwt(round=number, **{"https://api.openai.com/auth": {"chatgpt_compute_residency": "eu"}})

    def grant(self, request):
        fields = form(request)
        self.grants.append(fields)
        assert self.open.wait(30)
        with self._lock:
            if fields["grant_type"] == "refresh_token" and fields["refresh_token"] != f"refresh-{self.round}":
                return {"status": 401, "body": {"error": {"code": "refresh_token_reused", "message": "already used"}}}
            self.round += 1
            return {"body": {"access_token": self.access(self.round), "refresh_token": f"refresh-{self.round}",
                             "id_token": jwt(**{"https://api.openai.com/auth": {"chatgpt_account_id": "acct-1"}}),
                             "expires_in": self.life}}

    def log_in(self, seconds_left=3600):
        store(self.agent, "openai", {"type": "oauth", "access": self.access(0), "refresh": "refresh-0",
                                     "accountId": "acct-1", "expires": int((time.time() + seconds_left) * 1000)})
        self.agent.configure(model="openai/gpt-5.5")
        return self

    def rounds(self):
        """Which token each request to the model carried."""
        bearers = [f"Bearer {self.access(number)}" for number in range(self.round + 1)]
        return [bearers.index(request.headers["authorization"]) for request in self.agent.model.requests]
