// Where the viewer is: its repository, its mode and its tabs. The tab remembers them over a reload.
import { computed, signal } from "@preact/signals";
import { useLayoutEffect } from "preact/hooks";
import { call, type Query } from "../api/client";
import { activeUrl } from "../api/servers";
import { repository } from "../state/address";
import { listen } from "../state/connection";
import { addToDraft } from "../state/draft";
import { stored } from "../state/stored";
import type { Span } from "./types";

const POLL_MS = 2000;
/** In a slow repository, git gets at most a fifth of the time. */
const REST_FACTOR = 4;

interface Place {
  mode: "files" | "review";
  target: string;
  /** The branch whose files are shown; none is the work tree. */
  ref?: string;
  tabs: string[];
  file?: string;
}

const places = stored<Record<string, Place>>(`viewer ${activeUrl}`, {}, sessionStorage);
export const place = computed<Place>(
  () => places.value[repository.value] ?? { mode: "files", target: "branch", tabs: [] },
);

export function move(changes: Partial<Place>) {
  places.value = { ...places.value, [repository.value]: { ...place.value, ...changes } };
}

/** On a narrow screen the list of files covers the code. */
export const showsList = signal(false);
export const wantedLine = signal<{ line: number } | undefined>();

export function openFile(file: string, line?: number) {
  const { tabs } = place.value;
  wantedLine.value = line ? { line } : undefined;
  showsList.value = false;
  move({ mode: "files", file, tabs: tabs.includes(file) ? tabs : [...tabs, file] });
}

export function closeFile(gone: string) {
  const { tabs, file } = place.value;
  const left = tabs.filter((tab) => tab !== gone);
  wantedLine.value = undefined;
  move({ tabs: left, file: file === gone ? (left[tabs.indexOf(gone)] ?? left.at(-1)) : file });
}

export function ask<T>(method: string, path: string, fields: object = {}): Promise<T> {
  const inQuery = method === "GET" || method === "DELETE";
  return call(method, path, inQuery ? { query: fields as Query } : { body: fields });
}

/** Calls `look`, which must not fail, now and every few seconds while the page is seen. */
export function useFollowing(look: () => Promise<void>, inputs: unknown[]) {
  useLayoutEffect(() => {
    let timer: number | undefined;
    let [isLooking, isDue, isOver] = [false, false, false];
    const run = async () => {
      clearTimeout(timer);
      isDue = isLooking;
      if (isLooking || isOver) return;
      isLooking = true;
      const started = performance.now();
      await look();
      isLooking = false;
      const rest = Math.max(POLL_MS, REST_FACTOR * (performance.now() - started));
      if (!isOver && !document.hidden) timer = setTimeout(run, isDue ? 0 : rest);
    };
    const stop = listen(({ type }) => /^(review.updated|session.idle|server.connected)$/.test(type) && run());
    document.addEventListener("visibilitychange", run);
    run();
    return () => {
      isOver = true;
      clearTimeout(timer);
      stop();
      document.removeEventListener("visibilitychange", run);
    };
  }, inputs);
}

export const short = (ref: string) => ref.replace(/^([0-9a-f]{10})[0-9a-f]{30,}$/, "$1");
export const rangeOf = ({ line, endLine = line }: Span) => (endLine === line ? `${line}` : `${line}-${endLine}`);

/** Lines of the work tree are attached when the prompt is sent. Others, `at` some commit, are only named. */
export function reference(root: string, span: Span, at?: string) {
  const whole = `${root}/${span.path}`;
  const path = whole.startsWith(`${repository.value}/`) ? whole.slice(repository.value.length + 1) : whole;
  const named = span.line ? `${path}:${rangeOf(span)}` : path;
  addToDraft(at ? `${named} at ${short(at)} ` : /\s/.test(named) ? `@"${named}" ` : `@${named} `);
}
