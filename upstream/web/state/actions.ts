// What the user can do to a session.
import { get, patch, post, remove } from "../api/client";
import type { Attachment, Part, QueuedPrompt, Session } from "../api/types";
import { go, sessionID } from "./address";
import { type Conversation, conversation, isBusy, type Message, textOf, writtenIn } from "./conversation";
import { addToDraft, changeDraft, changeDraftOf, choice, draft, focusComposer } from "./draft";
import { isSplit, toast } from "./view";

const NO_CHOICE = { agent: undefined, model: undefined, variant: undefined };
let creation: Promise<string> | undefined;

/** Makes a session of the draft, with what was chosen for it. */
async function createSession(): Promise<string> {
  const { metadata } = draft.value;
  const { id } = await post<Session>("/session", { metadata });
  if (!sessionID.value) {
    changeDraftOf(id, { ...draft.value, metadata: undefined });
    changeDraft({ text: "", files: [], metadata: undefined, ...NO_CHOICE });
    go({ session: id, page: isSplit.value ? "code" : undefined });
  }
  return id;
}

async function sendTo(route: string, body: object) {
  if (!sessionID.value)
    creation ??= createSession().finally(() => {
      creation = undefined;
    });
  const id = sessionID.value ?? (await creation);
  if (conversation.value) conversation.value.notices.value = [];
  await post(`/session/${id}/${route}`, body);
}

export function sendPrompt(text: string, files: Attachment[] = [], changes: object = {}) {
  const parts = [...(text ? [{ type: "text", text }] : []), ...files];
  return sendTo("prompt_async", { ...choice(), parts, mentions: true, afterTurn: true, ...changes });
}

export function sendCommand(command: string, words: string, parts: Attachment[]) {
  return sendTo("command?async=true", { ...choice(), command, arguments: words, parts, afterTurn: true });
}

export function sendShell(command: string) {
  return sendTo("shell", { ...choice(), command });
}

export function compact() {
  return sendTo("summarize", choice().model ?? {});
}

export async function stop() {
  if (isBusy.value) await post(`/session/${sessionID.value}/abort`);
}

export function newSession() {
  go({});
  focusComposer();
}

export function rename(id: string, title: string) {
  return patch(`/session/${id}`, { title });
}

export async function deleteSession(id: string) {
  await remove(`/session/${id}`);
  if (sessionID.value === id) go({}, true);
}

function attachmentsIn(parts: Partial<Part>[]): Attachment[] {
  return parts.flatMap(({ mime, url, filename }) =>
    mime && url?.startsWith("data:") ? { type: "file" as const, mime, url, filename } : [],
  );
}

function offerAgain(message: Message) {
  addToDraft(textOf(message), attachmentsIn(message.parts.value.map((part) => part.value)));
}

export function withdraw(open: Conversation, prompt: QueuedPrompt) {
  return remove(`${open.path}/queue/${prompt.id}`);
}

export async function takeBack(open: Conversation, prompt: QueuedPrompt) {
  await withdraw(open, prompt);
  addToDraft(prompt.shell ? `!${prompt.shell}` : writtenIn(prompt.parts), attachmentsIn(prompt.parts));
}

export const isPrompt = (message: Message) => message.info.value.role === "user" && textOf(message) !== "";

async function moveRevert(open: Conversation, messageID?: string) {
  type Reply = Session & { restored?: string[]; left?: string[] };
  const undone = open.messages.value.find(({ id }) => id === open.info.value?.revert?.messageID);
  await stop();
  const reply = await post<Reply>(`${open.path}/${messageID ? "revert" : "unrevert"}`, { messageID });
  if (undone && draft.value.text === textOf(undone)) changeDraft({ text: "", files: [] });
  if (reply.left?.length) toast(`Not restored: ${reply.left.join("; ")}`, "warning");
  else if (reply.restored?.length) toast(`Restored ${reply.restored.join(", ")}`);
}

/** Undoes a prompt and all after it, and puts it back into the composer. */
export async function undoFrom(open: Conversation, message: Message) {
  await moveRevert(open, message.id);
  offerAgain(message);
}

export async function undo(open: Conversation) {
  const last = await open.search(() => open.shown.value.findLast(isPrompt));
  if (last) await undoFrom(open, last);
  else toast("There is nothing to undo.");
}

export async function redo(open: Conversation) {
  const undone = open.info.value?.revert?.messageID;
  if (!undone) return toast("There is nothing to redo.");
  await open.search(() => open.messages.value.find(({ id }) => id === undone));
  await moveRevert(open, open.messages.value.slice(open.shown.value.length + 1).find(isPrompt)?.id);
}

/** Copies the session, or what precedes `message`, which then goes into the composer. */
export async function fork(open: Conversation, message?: Message) {
  const copy = await post<Session>(`${open.path}/fork`, { messageID: message?.id });
  go({ session: copy.id });
  if (message) offerAgain(message);
}

export function saveAs(name: string, text: string) {
  const anchor = document.createElement("a");
  anchor.href = URL.createObjectURL(new Blob([text], { type: "text/markdown" }));
  anchor.download = name;
  anchor.click();
  URL.revokeObjectURL(anchor.href);
}

export async function download(open: Conversation, name: string) {
  const text = await get<string>(`${open.path}/export`, { format: "markdown" });
  saveAs(name || `${open.info.value?.title ?? open.id}.md`, text);
}
