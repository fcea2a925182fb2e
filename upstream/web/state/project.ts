// What the server knows about the page's directory.
import { batch, signal } from "@preact/signals";
import { get, type Query } from "../api/client";
import { Follower } from "../api/events";
import type * as api from "../api/types";
import { chosenRepository, directory } from "./address";

const SESSIONS_PAGE = 100;

export const agents = signal<api.Agent[]>([]);
export const providers = signal<api.Provider[] | undefined>();
export const defaultModel = signal<string | undefined>();
export const commands = signal<api.Command[]>([]);
export const trust = signal<api.Trust | undefined>();
export const branch = signal<string | undefined>();

/** Newest first, without those of subagents. */
export const sessions = signal<api.Session[]>([]);
export const hasMoreSessions = signal(false);
export const statuses = signal<Record<string, api.Status>>({});
export const permissions = signal<api.PermissionRequest[]>([]);
export const questions = signal<api.QuestionRequest[]>([]);
const parents = signal<Record<string, string | null>>({});
let sessionLimit = SESSIONS_PAGE;

/** For what only some servers have. */
const optional = <T>(path: string, query?: Query) => get<T>(path, query).catch(() => undefined);

/** Gives a function for each load, which tells whether no later load has ended before it. */
function inOrder() {
  let [started, ended] = [0, 0];
  return () => {
    const turn = ++started;
    return () => {
      ended = Math.max(ended, turn);
      return ended === turn;
    };
  };
}

const [commandsTurn, setupTurn, branchTurn] = [inOrder(), inOrder(), inOrder()];

export async function loadCommands() {
  const isLatest = commandsTurn();
  // /project belongs to the workspace, and must stay once a repository is chosen.
  const [own, outer = []] = await Promise.all([
    optional<api.Command[]>("/ui/commands"),
    chosenRepository.peek() ? optional<api.Command[]>("/ui/commands", { directory: directory.peek() }) : [],
  ]);
  if (!own || !isLatest()) return;
  const more = outer.filter(({ name, kind }) => kind === "panel" && !own.some((each) => each.name === name));
  commands.value = [...own, ...more].filter(({ only }) => only !== "tui");
}

export async function loadSetup() {
  const isLatest = setupTurn();
  const [agentList, connected, usual, standing] = await Promise.all([
    get<api.Agent[]>("/agent"),
    get<{ providers: api.Provider[] }>("/config/providers"),
    optional<{ providerID: string; modelID: string }>("/provider/default"),
    optional<api.Trust>("/trust"),
    loadCommands(),
    // Starts the MCP servers, whose prompts then join the commands.
    optional("/mcp", { wait: false }),
  ]);
  if (!isLatest()) return;
  batch(() => {
    agents.value = agentList.filter((agent) => !agent.hidden);
    providers.value = connected.providers;
    defaultModel.value = usual && `${usual.providerID}/${usual.modelID}`;
    trust.value = standing;
  });
}

export async function loadBranch() {
  const isLatest = branchTurn();
  const reply = await optional<{ branch?: string }>("/vcs");
  if (isLatest()) branch.value = reply?.branch;
}

/** Whether `id` is that session or belongs to one of its subagents. */
export function isWithin(id: string | null | undefined, session: string): boolean {
  return !!id && (id === session || isWithin(parents.value[id], session));
}

export function isWaiting(session: string): boolean {
  return [...permissions.value, ...questions.value].some((ask) => isWithin(ask.sessionID, session));
}

async function learnParents(id: string | undefined) {
  if (!id || id in parents.value) return;
  const info = await optional<api.Session>(`/session/${id}`);
  if (info) parents.value = { ...parents.value, [id]: info.parentID ?? null };
  await learnParents(info?.parentID);
}

function putSession(info: api.Session) {
  const others = sessions.value.filter(({ id }) => id !== info.id);
  const listed = !info.parentID && !info.time.archived;
  const all = listed ? [info, ...others].sort((a, b) => b.time.updated - a.time.updated) : others;
  // A script may create thousands while the page is open.
  if (all.length > sessionLimit) hasMoreSessions.value = true;
  sessions.value = all.slice(0, sessionLimit);
}

const without = <T extends { id: string }>(list: T[], gone: string) => list.filter(({ id }) => id !== gone);

function apply({ type, properties }: api.ServerEvent) {
  switch (type) {
    case "session.created":
    case "session.updated":
      return putSession(properties.info);
    case "session.deleted":
      sessions.value = without(sessions.value, properties.info.id);
      break;
    case "session.status": {
      const { [properties.sessionID]: _, ...others } = statuses.value;
      const { status } = properties;
      statuses.value = status.type === "idle" ? others : { ...others, [properties.sessionID]: status };
      break;
    }
    case "permission.asked":
      permissions.value = [...without(permissions.value, properties.id), properties];
      return void learnParents(properties.sessionID);
    case "question.asked":
      questions.value = [...without(questions.value, properties.id), properties];
      return void learnParents(properties.sessionID);
    case "permission.replied":
      permissions.value = without(permissions.value, properties.requestID);
      break;
    case "question.replied":
    case "question.rejected":
      questions.value = without(questions.value, properties.requestID);
      break;
  }
}

export const projectEvents = new Follower(apply);

export function loadActivity() {
  return projectEvents.load(async () => {
    const [list, busy, asked, posed] = await Promise.all([
      get<api.Session[]>("/session", { roots: true, limit: sessionLimit }),
      get<Record<string, api.Status>>("/session/status"),
      get<api.PermissionRequest[]>("/permission"),
      get<api.QuestionRequest[]>("/question"),
    ]);
    for (const ask of [...asked, ...posed]) learnParents(ask.sessionID);
    const install = () => {
      sessions.value = list.filter((info) => !info.time.archived);
      hasMoreSessions.value = list.length === sessionLimit;
      statuses.value = busy;
      permissions.value = asked;
      questions.value = posed;
    };
    return { install };
  });
}

export function loadMoreSessions() {
  sessionLimit += SESSIONS_PAGE;
  return loadActivity();
}
