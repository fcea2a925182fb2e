// One open review: a copy of the server's, and the patches that have come near the screen.
import { batch, computed, signal } from "@preact/signals";
import { ApiError, messageOf } from "../api/client";
import { ask } from "./place";
import { type Row, rowsOfPatch } from "./rows";
import type { ChangedFile, Comment, Commit, Review, Span, State } from "./types";

const isStale = (error: unknown) => error instanceof ApiError && error.status === 409;

export class OpenReview {
  readonly diff = signal<Review | undefined>();
  readonly state = signal<State | undefined>();
  readonly problem = signal("");
  /** The target's own commits, also while only some are shown. */
  readonly commits = signal<Commit[]>([]);
  readonly base = signal<string | undefined>();
  readonly part = signal<string | undefined>();
  /** The comment being written. Meanwhile the diff stands still, so that it lands on the lines meant. */
  readonly writing = signal<(Span & { text: string }) | undefined>();
  readonly viewed = computed(() => new Set(this.state.value?.viewed));
  readonly commentsByPath = computed(() => {
    const groups = new Map<string, Comment[]>();
    for (const comment of this.state.value?.comments ?? [])
      if (!groups.get(comment.path)?.push(comment)) groups.set(comment.path, [comment]);
    return groups;
  });

  /** Counts what makes an answer that is under way out of date. */
  private changes = 0;
  private shownPart?: string;
  private wanted?: { paths: string[]; reply: Promise<{ path: string; patch: string }[]> };

  constructor(readonly target: string) {}

  /** Starts a comment on lines of the diff that is shown now. */
  write(span: Span, text: string) {
    this.writing.value = { ...this.scope(), ...span, text };
  }

  private scope() {
    return { target: this.target, part: this.shownPart, version: this.diff.value?.version };
  }

  async look() {
    const [turn, part] = [this.changes, this.part.value];
    const have = part === this.shownPart ? this.diff.value?.version : undefined;
    const version = this.writing.value && have;
    try {
      const fields = { target: this.target, part, have };
      const reply = await ask<Review>("GET", "/review", { ...fields, version }).catch((error) =>
        isStale(error) ? ask<Review>("GET", "/review", fields) : Promise.reject(error),
      );
      const isOvertaken = part !== this.part.value || (this.writing.value && have && !version);
      if (turn === this.changes && !isOvertaken) batch(() => this.install(reply, part));
    } catch (error) {
      if (part === this.part.value) this.problem.value = messageOf(error);
    }
  }

  private install({ files, commits, base, head, ...state }: Review, part?: string) {
    this.problem.value = "";
    if (JSON.stringify(state) !== JSON.stringify(this.state.value)) this.state.value = state;
    if (!files) return;
    this.shownPart = part;
    this.diff.value = { ...state, files, commits, base, head };
    this.commits.value = commits;
    if (!part) this.base.value = base;
  }

  /** Calls a route that answers with the new state. */
  async change<T extends State>(method: string, route: string, fields: object = {}): Promise<T> {
    this.changes++;
    try {
      const reply = await ask<T>(method, `/review/${route}`, { ...this.scope(), ...fields });
      this.state.value = reply;
      return reply;
    } finally {
      this.changes++;
    }
  }

  async markdown() {
    return (await ask<{ markdown: string }>("GET", "/review/export", this.scope())).markdown;
  }

  /** Files that are asked for together travel in one request. */
  async rows({ path }: ChangedFile): Promise<Row[]> {
    if (!this.wanted) {
      const paths: string[] = [];
      const reply = new Promise((resume) => setTimeout(resume)).then(() => {
        this.wanted = undefined;
        return ask<{ path: string; patch: string }[]>("POST", "/review/patches", { ...this.scope(), paths });
      });
      this.wanted = { paths, reply };
    }
    this.wanted.paths.push(path);
    return rowsOfPatch((await this.wanted.reply).find((each) => each.path === path)?.patch ?? "");
  }

  /** What holds one side's lines, if it is not the work tree. */
  origin(side: Span["side"]): string | undefined {
    const { base, head, target = "" } = this.diff.value ?? {};
    if (target.startsWith("pr:")) return `${side === "old" ? "the base of " : ""}pull request ${target.slice(3)}`;
    return side === "old" ? base : head;
  }
}
