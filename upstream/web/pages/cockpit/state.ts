// The engine's state, as docs/api.md describes it.
import { signal } from "@preact/signals";
import { get, messageOf, post } from "../../api/client";
import { baseName } from "../../format";
import { addressOf } from "../../state/address";
import { link, listen, staysConnected } from "../../state/connection";

export interface Project {
  id: string;
  name: string;
  path: string;
  tags: string[];
  running: boolean;
  profile?: string;
  repo?: string;
  url?: string;
  error?: string;
}

export interface Draft {
  title: string;
  body: string;
  problems: string[];
  issue?: number;
}

export interface Agent {
  sessionID: string;
  directory: string;
  title: string;
  state: string;
  since: number;
  project?: string;
  role?: string;
  question?: string;
  requestID?: string;
  draft?: Draft;
}

export interface Slot {
  id: string;
  project: string;
  issue: number;
  title: string;
  url: string;
  state: string;
  since: number;
  round: number;
  maxRounds: number;
  cost: number;
  worktree: string;
  sessionID?: string;
  pull?: { number: number; url: string };
  reason?: string;
  error?: string;
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  url: string;
  status?: string;
}

export interface Board {
  projects: Project[];
  agents: Agent[];
  slots: Slot[];
  trackers: { name: string; error?: string }[];
  warnings: string[];
  notification: { tui_alert: boolean; sound: boolean; desktop: boolean; re_remind_minutes: number };
}

export const board = signal<Board | undefined>();
export const problem = signal<string | undefined>();

const STANDINGS: Record<string, { words?: string; tone: string; needsUser?: boolean; isOver?: boolean }> = {
  waiting: { words: "waiting for you", tone: "warning", needsUser: true },
  permission: { words: "needs permission", tone: "bad", needsUser: true },
  ended: { tone: "muted", isOver: true },
  waiting_merge: { words: "ready to merge", tone: "warning", needsUser: true },
  needs_person: { words: "needs you", tone: "bad", needsUser: true },
  cleaning: { words: "cleaning up", tone: "good" },
  done: { words: "merged", tone: "muted", isOver: true },
  closed: { tone: "muted", isOver: true },
  kept: { words: "worktree kept", tone: "warning", isOver: true },
};

export const standingOf = ({ state }: Agent | Slot) => ({ words: state, ...(STANDINGS[state] ?? { tone: "good" }) });

export const placeOf = (work: Agent | Slot) =>
  board.value?.projects.find(({ id }) => id === work.project)?.name ??
  baseName("directory" in work ? work.directory : work.project);

/** A tracker's addresses are outside text, and could otherwise be scripts. */
export const webAddress = (url?: string) => (url && /^https?:\/\//.test(url) ? url : undefined);

export const routeOf = (kind: "project" | "slot" | "agent", id: string) => `/cockpit/${kind}/${encodeURIComponent(id)}`;

/** In a new tab, so that the dashboard stays. */
function openTab(address?: string) {
  if (address) window.open(address, "_blank", "noopener");
}

export async function startSession(project: Project, kind: "session" | "clarify" | "review", body = {}) {
  const made = await post<{ id: string; directory: string }>(`${routeOf("project", project.id)}/${kind}`, body);
  openTab(addressOf({ folder: made.directory, session: made.id }));
}

/** Keeps `board` current until the result is called. */
export function follow() {
  let changes = 0;
  const take = (state: Board) => {
    changes++;
    board.value = state;
    problem.value = undefined;
  };
  const load = () => {
    const before = changes;
    get<Board>("/cockpit").then(
      (state) => changes === before && take(state),
      (error) => {
        problem.value = messageOf(error);
      },
    );
  };
  const stop = listen(({ type, properties }) => {
    if (type === "server.connected") load();
    if (type === "cockpit.updated") take(properties as unknown as Board);
  });
  if (link.peek() === "online") load();
  staysConnected.value = true;
  return () => {
    stop();
    staysConnected.value = false;
    board.value = undefined;
  };
}
