import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { after, test } from "node:test";
import { createOpencodeClient as firstClient } from "@opencode-ai/sdk";
import { createOpencodeClient, createOpencodeServer } from "@opencode-ai/sdk/v2";
import { call, lastRequest, play, project, read, until } from "./support.js";

const server = await createOpencodeServer({ port: 0, timeout: 30_000, config: { username: "launched" } });
const headers = { authorization: `Basic ${btoa("opencode:secret")}` };
const options = { baseUrl: server.url, headers, directory: project, throwOnError: true, responseStyle: "data" };
const api = createOpencodeClient(options);

const events = [];
const listening = new AbortController();
const { stream } = await api.event.subscribe({}, { signal: listening.signal, sseMaxRetryAttempts: 1 });
await stream.next();
(async () => {
  for await (const event of stream) events.push(event);
})();
after(() => {
  listening.abort();
  server.close();
});

const eventsOf = (type, sessionID) =>
  events.filter((event) => event.type === type && event.properties.sessionID === sessionID).map((e) => e.properties);
const next = (type, sessionID) => until(() => eventsOf(type, sessionID)[0]);
const parts = [{ type: "text", text: "Do the task." }];
const newSession = async () => (await api.session.create()).id;

test("the launcher's config arrives, and a client without the password is refused", async () => {
  assert.equal((await api.config.get()).username, "launched");
  const { response } = await createOpencodeClient({ baseUrl: server.url }).config.get();
  assert.equal(response.status, 401);
});

test("the first-generation client holds a conversation", async () => {
  const old = firstClient(options);
  const { id } = await old.session.create({ body: { title: "Old" } });
  play("Still spoken.");
  const answer = await old.session.prompt({ path: { id }, body: { parts } });
  assert.equal(answer.parts.find((part) => part.type === "text").text, "Still spoken.");
  assert.equal((await old.session.messages({ path: { id } })).length, 2);
});

test("an answer streams as deltas and ends in idle", async () => {
  const sessionID = await newSession();
  play({ text: "Piece by piece, 一つずつ.", chunk: 3 });
  await api.session.promptAsync({ sessionID, parts });
  await next("session.idle", sessionID);
  const deltas = eventsOf("message.part.delta", sessionID).map(({ delta }) => delta);
  assert.equal(deltas.join(""), "Piece by piece, 一つずつ.");
});

test("a command waits for its permission", async () => {
  const sessionID = await newSession();
  play({ shell: "touch made" });
  const turn = api.session.prompt({ sessionID, parts });
  const { id } = await next("permission.asked", sessionID);
  assert.ok(!existsSync("made"));
  await api.permission.reply({ requestID: id, reply: "once" });
  await turn;
  assert.ok(existsSync("made"));
});

test("a question's answer reaches the model", async () => {
  const sessionID = await newSession();
  const choices = ["Left", "Right"].map((label) => ({ label, description: label }));
  play(call("question", { questions: [{ question: "Which way?", header: "Way", options: choices }] }));
  const turn = api.session.prompt({ sessionID, parts });
  await api.question.reply({ requestID: (await next("question.asked", sessionID)).id, answers: [["Straight on"]] });
  await turn;
  assert.match(lastRequest(), /Straight on/);
});

test("a turn is compared, undone and redone", async () => {
  const sessionID = await newSession();
  writeFileSync("count.txt", "one\n");
  play({ shell: "echo two > count.txt" });
  const messageID = (await api.session.prompt({ sessionID, parts })).info.parentID;
  const [change] = await api.session.diff({ sessionID, messageID });
  assert.deepEqual([change.file, change.additions, change.deletions], ["count.txt", 1, 1]);
  await api.session.revert({ sessionID, messageID });
  assert.equal(read("count.txt"), "one\n");
  await api.session.unrevert({ sessionID });
  assert.equal(read("count.txt"), "two\n");
});

test("sessions are renamed, forked, searched and deleted", async () => {
  const sessionID = await newSession();
  await api.session.update({ sessionID, title: "Walrus" });
  const fork = await api.session.fork({ sessionID });
  await api.session.delete({ sessionID });
  const found = await api.session.list({ search: "Walrus" });
  assert.deepEqual(
    found.map(({ id }) => id),
    [fork.id],
  );
  await assert.rejects(api.session.get({ sessionID }));
});

test("files are found and read", async () => {
  assert.equal((await api.find.files({ query: "readme" }))[0], "README.md");
  assert.equal((await api.find.text({ pattern: "Scratch" }))[0].path.text, "README.md");
  assert.equal((await api.file.read({ path: "README.md" })).content, "# Scratch project");
});

test("a TUI is steered", async () => {
  await api.tui.appendPrompt({ text: "from afar" });
  assert.equal((await next("tui.prompt.append")).text, "from afar");
});
