"""Trackers for the cockpit: a scripted GitHub, and a front for a real Gitea. Both have:

    config, token          an entry for cockpit.trackers, and what belongs in TOKEN_VARIABLE
    add(checkout, name)    makes a private repository of that checkout's branches; gives its Repository
    requests               (method, target, status) of all that the program sent
    before, after          optional hooks on a request's method and target; what `before` returns,
                           as (status, headers, body), stands in for the reply
    down                   while true, connections are dropped
"""

import base64
import hashlib
import http.client
import json
import os
import re
import subprocess
import threading
import time
import urllib.error
from urllib.parse import parse_qsl, urlencode, urlsplit

from .agent import wait_for
from .loopback import BaseHandler, Loopback

OWNER, TOKEN_VARIABLE = "acme", "TRACKER_TOKEN"
GIT_ENV = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}


def git(*words, **options):
    return subprocess.check_output(["git", *map(str, words)], env=GIT_ENV, text=True, **options).strip()


class Handler(BaseHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        site, body = self.server, self.read_body()
        if site.down:
            self.close_connection = True
            return
        reply = site.before and site.before(self.command, self.path)
        status, headers, content = reply or site.answer(self.command, self.path, self.headers, body)
        site.requests.append((self.command, self.path, status))
        if site.after:
            site.after(self.command, self.path)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.answer(status, content, headers | {"Content-Length": len(content)})

    do_POST = do_PATCH = do_DELETE = do_GET


class Site(Loopback):
    def __init__(self, kind, token):
        super().__init__(Handler)
        self.url, self.token = self.origin, token
        self.config = {"type": kind, "url": self.url, "token_env": TOKEN_VARIABLE, "write_gap_ms": 0}
        self.requests, self.before, self.after, self.down = [], None, None, False
        self.start()


class Repository:
    """What a person does and sees at either site."""

    def __init__(self, site, name, folder):
        self.site, self.name, self.folder = site, f"{OWNER}/{name}", folder

    def call(self, method, path, body=None):
        return self.site.call(method, f"/repos/{self.name}{path}", body)

    def label(self, number, name):
        if name not in [label["name"] for label in self.call("GET", "/labels")]:
            self.call("POST", "/labels", {"name": name, "color": "cccccc"})
        self.call("POST", f"/issues/{number}/labels", {"labels": [name]})

    def file(self, title, body, label="todo"):
        number = self.call("POST", "/issues", {"title": title, "body": body})["number"]
        if label:
            self.label(number, label)
        return number

    def issue(self, number):
        return self.call("GET", f"/issues/{number}")

    def labels(self, number):
        return sorted(label["name"] for label in self.issue(number)["labels"])

    def comments(self, number):
        return [comment["body"] for comment in self.call("GET", f"/issues/{number}/comments")]

    def pulls(self):
        return self.call("GET", "/pulls?state=all")

    def close(self, number):
        self.call("PATCH", f"/issues/{number}", {"state": "closed"})

    def merge(self, number):
        wait_for(lambda: self.site.merge(self, number))

    def git(self, *words):
        return git("--git-dir", self.folder, *words)

    def branches(self):
        return self.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split()


class GiteaFront(Site):
    """Passes everything on, so that a test can watch, and cut the line."""

    def __init__(self, gitea, folder):
        scopes = ["write:issue", "write:repository"]
        name = f"token-{id(self)}-{len(gitea.call(f'/users/{OWNER}/tokens'))}"
        super().__init__("gitea", gitea.call(f"/users/{OWNER}/tokens", {"name": name, "scopes": scopes})["sha1"])
        self.gitea, self.folder = gitea, folder

    def answer(self, method, target, headers, body):
        connection = http.client.HTTPConnection(urlsplit(self.gitea.url).netloc)
        passed = {name: value for name, value in headers.items() if name not in ("Transfer-Encoding", "Host")}
        connection.request(method, target, body, passed)
        with connection.getresponse() as reply:
            own = ("Transfer-Encoding", "Content-Length", "Date")
            return reply.status, {name: value for name, value in reply.getheaders() if name not in own}, reply.read()

    def call(self, method, path, body):
        return self.gitea.call(path, body, method=method)

    def add(self, checkout, name):
        self.gitea.call("/user/repos", {"name": name, "private": True, "default_branch": "main"})
        url = self.gitea.url.replace("//", f"//{OWNER}:{self.token}@")
        git("push", "-q", "--all", f"{url}/{OWNER}/{name}.git", cwd=checkout, stderr=subprocess.DEVNULL)
        wait_for(lambda: not self.gitea.call(f"/repos/{OWNER}/{name}")["empty"] or time.sleep(0.2))
        return Repository(self, name, next(self.folder.glob(f"**/{OWNER}/{name}.git")))

    def merge(self, repository, number):
        """Gitea refuses while it is still looking for conflicts."""
        try:
            repository.call("POST", f"/pulls/{number}/merge", {"Do": "squash"})
            return True
        except urllib.error.HTTPError as error:
            assert error.code == 405, error.read()
            time.sleep(0.2)


class GitHub(Site):
    """The part of the REST API that the cockpit uses, and git over HTTP."""

    def __init__(self, folder):
        super().__init__("github", "ghp_scripted0123456789")
        self.folder, self.repositories, self.lock = folder, {}, threading.Lock()

    def add(self, checkout, name):
        folder = self.folder / OWNER / f"{name}.git"
        git("clone", "-q", "--bare", "--template=", checkout, folder)
        self.repositories[name] = Project(self, Repository(self, name, folder))
        return self.repositories[name].repository

    def merge(self, repository, number):
        pull = self.repositories[repository.name.split("/")[1]].find(number)
        pull.update(state="closed", merged=True)
        return True

    def call(self, method, path, body):
        status, content = self.route(method, path, body)
        assert status < 300, content
        return content

    def route(self, method, target, body):
        parts = urlsplit(target)
        name, path = re.fullmatch(rf"(?:/api/v3)?/repos/{OWNER}/([^/]+)(.*)", parts.path).groups()
        with self.lock:
            try:
                return self.repositories[name].route(method, path, dict(parse_qsl(parts.query)), body)
            except (KeyError, IndexError):
                return 404, {"message": "Not Found"}

    def answer(self, method, target, headers, body):
        if ".git/" in target:
            return self.serve_git(method, target, headers, body)
        if headers["Authorization"] != f"Bearer {self.token}":
            return 401, {}, {"message": f"Bad credentials: {headers['Authorization']}"}
        if not headers["User-Agent"]:
            return 403, {}, {"message": "a User-Agent is required"}
        status, content = self.route(method, target, json.loads(body or "null"))
        own = {}
        if method == "GET" and isinstance(content, list):
            content, own = self.page(target, content)
        content = b"" if status == 204 else json.dumps(content).encode()
        own["ETag"] = f'W/"{hashlib.sha1(content).hexdigest()}"'
        return (304, {}, b"") if headers["If-None-Match"] == own["ETag"] else (status, own, content)

    def page(self, target, items):
        parts = urlsplit(target)
        query = dict(parse_qsl(parts.query))
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        link = f'<{self.url}{parts.path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        return items[size * (page - 1) : size * page], {"Link": link} if len(items) > size * page else {}

    def serve_git(self, method, target, headers, body):
        login = base64.b64decode((headers["Authorization"] or "").removeprefix("Basic ")).decode()
        if not login.endswith(f":{self.token}"):
            return 401, {"WWW-Authenticate": 'Basic realm="GitHub"'}, b""
        parts = urlsplit(target)
        env = GIT_ENV | {"GIT_PROJECT_ROOT": self.folder, "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": OWNER}
        env |= {"REQUEST_METHOD": method, "PATH_INFO": parts.path, "QUERY_STRING": parts.query}
        env |= {"CONTENT_TYPE": headers.get("Content-Type", ""), "GIT_PROTOCOL": headers.get("Git-Protocol", "")}
        env |= {"HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", "")}
        head, content = subprocess.check_output(["git", "http-backend"], input=body, env=env).split(b"\r\n\r\n", 1)
        return 200, dict(line.split(": ", 1) for line in head.decode().split("\r\n")), content


class Project:
    """One repository's issues at the scripted GitHub. As there, a pull request is also an issue."""

    def __init__(self, site, repository):
        self.site, self.repository, self.issues, self.labels, self.comments = site, repository, [], [], {}

    def find(self, number):
        return self.issues[int(number) - 1]

    def create(self, fields):
        number = len(self.issues) + 1
        url = f"{self.site.url}/{self.repository.name}/issues/{number}"
        labels = [{"name": name} for name in fields.get("labels", [])]
        self.issues.append(fields | {"number": number, "state": "open", "html_url": url, "labels": labels})
        self.comments[number] = []
        return 201, self.issues[-1]

    def list_issues(self, query):
        wanted = [{"name": name} for name in query.get("labels", "").split(",") if name]
        found = [issue for issue in self.issues if query.get("state", "open") in ("all", issue["state"])]
        return [issue for issue in reversed(found) if all(label in issue["labels"] for label in wanted)]

    def open_pull(self, body):
        head = {"ref": body["head"], "sha": self.repository.git("rev-parse", body["head"])}
        return self.create(body | {"head": head, "base": {"ref": body["base"]}, "pull_request": {}, "merged": False})

    def route_issue(self, method, issue, rest, body):
        match method, rest:
            case "GET", []:
                return 200, issue
            case "PATCH", []:
                issue.update(body)
                return 200, issue
            case "GET", ["comments"]:
                return 200, self.comments[issue["number"]]
            case "POST", ["comments"]:
                self.comments[issue["number"]].append(body)
                return 201, body
            case "POST", ["labels"]:
                issue["labels"] += [{"name": name} for name in body["labels"] if {"name": name} not in issue["labels"]]
                return 200, issue["labels"]
            case "DELETE", ["labels", name] if {"name": name} in issue["labels"]:
                issue["labels"].remove({"name": name})
                return 200, issue["labels"]
        raise KeyError

    def route(self, method, path, query, body):
        match method, path.split("/")[1:]:
            case "GET", []:
                return 200, {"default_branch": "main"}
            case "GET", ["labels"]:
                return 200, self.labels
            case "POST", ["labels"]:
                self.labels.append(body)
                return 201, body
            case "GET", ["issues"]:
                return 200, self.list_issues(query)
            case "POST", ["issues"]:
                return self.create(body)
            case _, ["issues" | "pulls", number, *rest]:
                return self.route_issue(method, self.find(number), rest, body)
            case "GET", ["pulls"]:
                pulls = [issue for issue in self.list_issues(query) if "pull_request" in issue]
                return 200, [pull for pull in pulls if query.get("head") in (None, f"{OWNER}:{pull['head']['ref']}")]
            case "POST", ["pulls"]:
                return self.open_pull(body)
        raise KeyError
