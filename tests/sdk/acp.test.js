import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import * as acp from "@agentclientprotocol/sdk/unstable";
import { call, lastRequest, play, project, read, until } from "./support.js";

const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const text = (words) => ({ type: "text", text: words });
const choose = (optionId) => ({ outcome: { outcome: "selected", optionId } });

/** A running `acp`, which must end cleanly with the test. The SDK drops updates that it cannot parse. */
async function start(t, { capabilities = {}, env = {}, answer } = {}) {
  const child = spawn(process.env.PROGRAM, ["acp"], {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...process.env, ...env },
  });
  const exit = once(child, "exit");
  const updates = [];
  const asks = [];
  const ask = (context) => {
    asks.push(context.params);
    return answer(context);
  };
  const { agent } = acp
    .client({ name: "test" })
    .onNotification("session/update", ({ params }) => void updates.push(params.update))
    .onRequest("session/request_permission", ask)
    .onRequest("elicitation/create", ask)
    .connect(acp.ndJsonStream(Writable.toWeb(child.stdin), Readable.toWeb(child.stdout)));
  const quit = async () => {
    child.stdin.end();
    assert.deepEqual(await exit, [0, null]);
  };
  t.after(quit);
  const hello = await agent.request("initialize", { protocolVersion: 1, clientCapabilities: capabilities });
  const of = (kind) => updates.filter((update) => update.sessionUpdate === kind);
  const said = (kind = "agent_message_chunk") =>
    of(kind)
      .map(({ content }) => content.text)
      .join("");
  const calls = () =>
    of("tool_call").map(({ toolCallId }) => Object.assign({}, ...updates.filter((u) => u.toolCallId === toolCallId)));
  return { agent, hello, asks, of, said, calls, quit };
}

async function open(t, options) {
  const editor = await start(t, options);
  const session = await editor.agent.request("session/new", { cwd: project, mcpServers: [] });
  const request = (method, params) => editor.agent.request(method, { sessionId: session.sessionId, ...params });
  const prompt = (...blocks) => request("session/prompt", { prompt: blocks.length ? blocks : [text("Do the task.")] });
  const cancel = () => editor.agent.notify("session/cancel", { sessionId: session.sessionId });
  const set = async (configId, value) =>
    (await request("session/set_config_option", { configId, value })).configOptions;
  return { ...editor, session, request, prompt, cancel, set };
}

test("thoughts and text stream, and usage and the title follow", async (t) => {
  const editor = await open(t);
  play({ reasoning: "Hm.", text: "Héllo 世界", chunk: 2, usage: { input: 100, output: 20, cache_read: 5 } });
  const { stopReason, usage } = await editor.prompt();
  assert.deepEqual([stopReason, usage.totalTokens, usage.cachedReadTokens], ["end_turn", 125, 5]);
  const { used, size, cost } = await until(() => editor.of("usage_update")[0]);
  assert.deepEqual([used, size, cost.amount > 0], [125, 1_000_000, true]);
  assert.deepEqual([editor.said("agent_thought_chunk"), editor.said()], ["Hm.", "Héllo 世界"]);
  await until(() => editor.of("session_info_update").some(({ title }) => title === "Scripted session"));
});

test("calls have kinds, locations, diffs and literal output", async (t) => {
  const editor = await open(t);
  const path = join(project, "a.txt");
  writeFileSync(path, "one\ntwo\nthree");
  play(
    call("read", { filePath: "a.txt" }),
    call("edit", { filePath: "a.txt", oldString: "two", newString: "2" }),
    call("write", { filePath: "b.txt", content: "new\n" }),
    { shell: "echo '```'; exit 3" },
  );
  await editor.prompt();
  const [reading, edit, write, shell] = editor.calls();
  assert.deepEqual([reading.kind, reading.status, reading.locations], ["read", "completed", [{ path }]]);
  assert.deepEqual(edit.content, [{ type: "diff", path, oldText: "one\ntwo\nthree", newText: "one\n2\nthree" }]);
  assert.deepEqual([edit.kind, edit.locations], ["edit", [{ path, line: 2 }]]);
  assert.deepEqual(write.content, [{ type: "diff", path: join(project, "b.txt"), newText: "new\n" }]);
  assert.deepEqual([shell.kind, shell.status, shell.rawOutput], ["execute", "failed", { exit: 3 }]);
  assert.equal(shell.content[0].content.text, "````\n```\n````");
});

test("the to-do list is the plan", async (t) => {
  const editor = await open(t);
  const todos = [{ content: "Write it", status: "in_progress", priority: "high" }];
  play(call("todowrite", { todos: [...todos, { content: "Dropped", status: "cancelled", priority: "low" }] }));
  await editor.prompt();
  assert.deepEqual(editor.of("plan")[0].entries, todos);
});

test("always is asked once, and says what it allows", async (t) => {
  const editor = await open(t, { answer: () => choose("always") });
  play({ shell: "touch first" }, { shell: "touch second" });
  await editor.prompt();
  const [{ toolCall, options }, ...more] = editor.asks;
  assert.deepEqual([toolCall.title, toolCall.toolCallId, more], ["touch first", editor.calls()[0].toolCallId, []]);
  assert.equal(options.find(({ kind }) => kind === "allow_always").name, "Always allow bash: touch *");
  assert.ok(existsSync("second"));
});

for (const [name, answer] of Object.entries({
  rejected: () => choose("reject"),
  dismissed: () => ({ outcome: { outcome: "cancelled" } }),
  "answered with an error": () => Promise.reject(acp.RequestError.internalError()),
})) {
  test(`an edit shows its diff, and is not made when ${name}`, async (t) => {
    const editor = await open(t, { answer });
    play(call("write", { filePath: "guarded.txt", content: "x\n" }));
    assert.equal((await editor.prompt()).stopReason, "end_turn");
    assert.equal(editor.asks[0].toolCall.content[0].newText, "x\n");
    assert.deepEqual([existsSync("guarded.txt"), editor.calls()[0].status], [false, "failed"]);
  });
}

test("a subagent's calls and asks are shown, and its words are not", async (t) => {
  const editor = await open(t, { answer: () => choose("once") });
  const task = call("task", { description: "Help", prompt: "Make it.", subagent_type: "general" });
  play(task, { shell: "touch by-child" }, "Child's report.", "Parent's answer.");
  await editor.prompt();
  assert.deepEqual(
    editor.calls().map(({ title }) => title),
    ["task Help", "touch by-child"],
  );
  assert.deepEqual([read("by-child"), editor.said()], ["", "Parent's answer."]);
});

test("a question is a form, and is not offered to an editor without forms", async (t) => {
  const answer = () => ({ action: "accept", content: { choice1: ["Tea"], other1: "Lemonade" } });
  const editor = await open(t, { capabilities: { elicitation: { form: {} } }, answer });
  const options = ["Tea", "Coffee"].map((label) => ({ label, description: "Hot" }));
  play(call("question", { questions: [{ question: "Which?", header: "Drink", options, multiple: true }] }));
  await editor.prompt();
  assert.equal(editor.asks[0].requestedSchema.properties.choice1.items.anyOf[1].const, "Coffee");
  assert.match(lastRequest(), /Tea, Lemonade/);
  await (await open(t)).prompt();
  assert.doesNotMatch(lastRequest(), /"name":"question"/);
});

test("cancelling withdraws an open ask, and the next prompt may follow at once", async (t) => {
  const editor = await open(t, { answer: ({ signal }) => once(signal, "abort").then(() => choose("once")) });
  play({ shell: "touch never" }, "Again.");
  const turn = editor.prompt();
  await until(() => editor.asks.length);
  await assert.rejects(editor.prompt(), /still running/);
  await editor.cancel();
  const stops = (await Promise.all([turn, editor.prompt()])).map(({ stopReason }) => stopReason);
  assert.deepEqual([stops, existsSync("never")], [["cancelled", "end_turn"], false]);
});

test("the end of the input stops a turn", async (t) => {
  const editor = await open(t);
  play({ text: "x".repeat(1000), chunk: 1, pace: 0.1 });
  const turn = editor.prompt();
  await until(editor.said);
  await editor.quit();
  assert.equal((await turn).stopReason, "cancelled");
});

test("each way for a turn to end has its stop reason or error", async (t) => {
  const editor = await open(t);
  play({ text: "No", finish: "filter" });
  assert.equal((await editor.prompt()).stopReason, "refusal");
  play(...Array(9).fill({ text: "Long", finish: "length" }));
  assert.equal((await editor.prompt()).stopReason, "max_tokens");
  play({ status: 400, body: { error: { message: "Not today" } } });
  await assert.rejects(editor.prompt(), { code: -32603, message: /Not today/ });
  play({ status: 401, body: { error: { message: "Bad key" } } });
  await assert.rejects(editor.prompt(), { code: -32000 });
  await editor.set("mode", "brief");
  play({ shell: "true" }, { shell: "true" });
  assert.equal((await editor.prompt()).stopReason, "max_turn_requests");
});

test("images, embedded text and linked lines reach the model", async (t) => {
  const editor = await open(t);
  writeFileSync("my notes.txt", "first-line\nsecond-line\nthird-line\n");
  play();
  await editor.prompt(
    text("Look."),
    { type: "image", mimeType: "image/png", data: PIXEL },
    { type: "resource", resource: { uri: "file:///unsaved.c", text: "int unsaved;" } },
    { type: "resource_link", name: "notes", uri: `${pathToFileURL("my notes.txt")}#L2:2` },
  );
  for (const expected of [PIXEL, "/unsaved.c", "int unsaved;", "second-line"])
    assert.ok(lastRequest().includes(expected), expected);
  assert.doesNotMatch(lastRequest(), /first-line|third-line/);
  await assert.rejects(editor.prompt({ type: "audio", mimeType: "audio/wav", data: "" }), { code: -32602 });
});

test("commands are announced and run", async (t) => {
  const editor = await open(t);
  const { availableCommands } = await until(() => editor.of("available_commands_update")[0]);
  for (const name of ["greet", "init", "compact"]) assert.ok(availableCommands.some((each) => each.name === name));
  play("Hello.");
  await editor.prompt(text("/greet Ada"));
  assert.match(lastRequest(), /Greet Ada warmly/);
  await editor.prompt(text("/etc/hosts is a file"));
  assert.match(lastRequest(), /\/etc\/hosts is a file/);
  await editor.prompt(text("/compact"));
  assert.match(editor.said(), /Compacting/);
  assert.doesNotMatch(editor.said(), /Scripted session/);
});

test("a loaded session replays, with the mode, model and effort that it had", async (t) => {
  const first = await open(t);
  await first.request("session/set_mode", { modeId: "plan" });
  await first.set("model", "local/other");
  await first.set("effort", "high");
  await assert.rejects(first.set("model", "local/missing"), { code: -32602 });
  play(call("read", { filePath: "README.md" }), "Read it.");
  await first.prompt(text("Remember this."));
  const { model, reasoning_effort } = JSON.parse(lastRequest());
  assert.deepEqual([model, reasoning_effort], ["other", "high"]);
  await first.quit();

  const second = await start(t);
  const loaded = await second.agent.request("session/load", { ...first.session, cwd: project, mcpServers: [] });
  assert.deepEqual(
    loaded.configOptions.slice(0, 3).map((o) => o.currentValue),
    ["plan", "local/other", "high"],
  );
  assert.deepEqual([second.said("user_message_chunk"), second.said()], ["Remember this.", "Read it."]);
  assert.equal(second.calls()[0].status, "completed");
});

test("System and Tone are options", { skip: !process.env.HAS_OVERLAY }, async (t) => {
  const editor = await open(t);
  const tone = editor.session.configOptions.find(({ id }) => id === "tone");
  const { value } = tone.options.find((option) => option.value !== tone.currentValue);
  assert.equal((await editor.set("tone", value)).find(({ id }) => id === "tone").currentValue, value);
  assert.ok(editor.session.configOptions.some(({ id }) => id === "system"));
});

test("sessions are renamed, listed, closed, resumed, forked and deleted", async (t) => {
  const editor = await open(t);
  const place = { cwd: project, mcpServers: [] };
  const titles = async () =>
    (await editor.agent.request("session/list", { cwd: project })).sessions.map((s) => s.title);
  play("Noted.");
  await editor.request("session/set_title", { title: "Walrus" });
  await editor.prompt(text("The word is tusk."));
  await editor.request("session/close");
  await assert.rejects(editor.prompt(), { code: -32002 });
  await editor.request("session/resume", place);
  await editor.prompt();
  assert.match(lastRequest(), /tusk/);
  assert.deepEqual(editor.of("user_message_chunk"), []);
  await editor.request("session/fork", place);
  await editor.request("session/delete");
  assert.deepEqual(
    (await titles()).filter((title) => title.startsWith("Walrus")),
    ["Walrus (fork #1)"],
  );
});

test("with no provider, a session needs a login", async (t) => {
  const env = { XDG_CONFIG_HOME: join(project, "nowhere") };
  const { agent, hello } = await start(t, { env, capabilities: { auth: { terminal: true } } });
  assert.deepEqual(hello.authMethods[0].args, ["--login"]);
  await assert.rejects(agent.request("session/new", { cwd: project, mcpServers: [] }), { code: -32000 });
  await assert.rejects(agent.request("authenticate", { methodId: "login" }), { code: -32000 });
  await assert.rejects(agent.request("session/new", { cwd: "relative", mcpServers: [] }), { code: -32602 });
  await assert.rejects(agent.request("_unknown", {}), { code: -32601 });
});
