// Keeps the page in step with its server. Nothing is replayed, so each new stream reloads the state.
import { batch, computed, effect, signal, untracked } from "@preact/signals";
import { ApiError, call, get, messageOf } from "../api/client";
import { readEvents } from "../api/events";
import { activeServer, activeUrl, putServer } from "../api/servers";
import type { ServerEvent, Session } from "../api/types";
import { chosenRepository, directory, go } from "./address";
import { conversation } from "./conversation";
import { changeDraft, draft, loadControls, metadata, scope } from "./draft";
import { loadActivity, loadBranch, loadCommands, loadSetup, projectEvents, statuses } from "./project";
import { loadSkins } from "./skin";
import { report, toast } from "./view";

const FRAME_MS = 16;
/** Drawing streamed text in every frame would leave the browser no idle time for input or its own upkeep. */
const TEXT_FRAME_MS = 60;
const RETRY_FIRST_MS = 250;
const RETRY_LAST_MS = 4000;
const HIDDEN_MS = 15_000;

export const link = signal<"connecting" | "online" | "offline" | "locked">("connecting");
/** Why the server refuses this directory, such as an error in its config. */
export const refusal = signal<string | undefined>();

/** Set by a page that calls the user from a hidden tab. */
export const staysConnected = signal(false);

let stream: AbortController | undefined;
let retry: number | undefined;
let retryMs = RETRY_FIRST_MS;
let inbox: ServerEvent[] = [];
let delivery: { timer: number; delay: number } | undefined;

const listeners = new Set<(event: ServerEvent) => void>();

/** For pages and dialogs that follow events of their own. Gives a function that stops it. */
export function listen(listener: (event: ServerEvent) => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

function reportRefusal(error: unknown) {
  if (!(error instanceof ApiError) || error.status) report(error);
}

async function catchUp() {
  await conversation.value?.load();
  Promise.all([loadSetup(), loadActivity(), loadBranch(), loadControls(), loadSkins()]).catch(reportRefusal);
}

function deliver() {
  const events = inbox;
  inbox = [];
  clearTimeout(delivery?.timer);
  delivery = undefined;
  batch(() => {
    for (const event of events) {
      projectEvents.take(event);
      conversation.value?.events.take(event);
      for (const listener of listeners) listener(event);
      if (event.type === "server.instance.disposed") catchUp();
      if (event.type === "vcs.branch.updated" || event.type === "session.idle") loadBranch();
      if (event.type === "session.idle") loadControls();
      if (event.type === "session.idle" || event.type === "mcp.tools.changed") loadCommands();
    }
  });
}

function take(events: ServerEvent[]) {
  if (events[0]?.type === "server.connected") {
    link.value = "online";
    refusal.value = undefined;
    retryMs = RETRY_FIRST_MS;
    deliver();
    catchUp();
  }
  inbox = inbox.concat(events);
  const delay = events.every(({ type }) => type === "message.part.delta") ? TEXT_FRAME_MS : FRAME_MS;
  if (delivery && delivery.delay <= delay) return;
  clearTimeout(delivery?.timer);
  delivery = { timer: setTimeout(deliver, delay), delay };
}

/** Drafts are kept by directory, and the user may have begun one before that was known. */
function setDirectory(path: string) {
  const { text, files } = draft.value;
  batch(() => {
    changeDraft({ text: "", files: [] });
    directory.value = path;
    if (text || files.length) changeDraft({ text, files });
  });
}

async function findPlace() {
  const continues = new URLSearchParams(location.search).has("continue");
  if (!directory.value) setDirectory((await get<{ directory: string }>("/path")).directory);
  if (continues) go({ session: (await get<Session[]>("/session", { roots: true, limit: 1 }))[0]?.id }, true);
}

function disconnect() {
  clearTimeout(retry);
  stream?.abort();
  stream = undefined;
}

export async function connect() {
  disconnect();
  const own = new AbortController();
  stream = own;
  const error = await findPlace()
    .then(() => readEvents(own, take))
    .catch((error: unknown) => error);
  if (stream !== own) return;
  const status = error instanceof ApiError ? error.status : 0;
  refusal.value = status && status < 502 ? messageOf(error) : undefined;
  link.value = status === 401 ? "locked" : "offline";
  if (status !== 401) retry = setTimeout(connect, retryMs);
  retryMs = Math.min(2 * retryMs, RETRY_LAST_MS);
}

/** A browser allows six connections to one server, so an idle tab in the background gives its own up. */
function restWhileHidden() {
  let timer: number | undefined;
  const isIdle = computed(() => !Object.keys(statuses.value).length && !staysConnected.value);
  const plan = () => {
    clearTimeout(timer);
    if (isIdle.value && document.hidden) timer = setTimeout(disconnect, HIDDEN_MS);
  };
  effect(plan);
  document.addEventListener("visibilitychange", () => {
    plan();
    if (!document.hidden && link.value !== "locked") connect();
  });
}

async function redeemTicket() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (!ticket || activeUrl !== location.origin) return;
  history.replaceState(null, "", location.pathname + location.search);
  try {
    const { token } = await call<{ token: string }>("POST", "/global/sign-in", {
      body: { ticket },
      server: activeServer(),
    });
    putServer({ url: activeUrl, token });
  } catch {
    effect(() => void (link.value === "locked" && untracked(() => toast("That link is used up or has expired."))));
  }
}

export async function start() {
  if (location.hash) await redeemTicket();
  const whileOnline = (work: () => void) => link.peek() === "online" && untracked(work);
  const subject = computed(() => JSON.stringify([scope(), metadata.value]));
  conversation.subscribe((open) => whileOnline(() => open?.load()));
  subject.subscribe(() => whileOnline(loadControls));
  metadata.subscribe((all) => {
    chosenRepository.value = all?.workspace?.directory as string | undefined;
  });
  chosenRepository.subscribe(() => whileOnline(() => Promise.all([loadSetup(), loadBranch()]).catch(reportRefusal)));
  restWhileHidden();
  addEventListener("online", connect);
  addEventListener("hashchange", () => redeemTicket().then(connect));
  connect();
}
