// The open session. Each message and part is a signal of its own, so a delta redraws one part.
import { computed, type Signal, signal } from "@preact/signals";
import { ApiError, get, messageOf, request } from "../api/client";
import { Follower } from "../api/events";
import type * as api from "../api/types";
import { sessionID } from "./address";
import { statuses } from "./project";

const PAGE = 20;

export interface Message {
  id: string;
  info: Signal<api.MessageInfo>;
  parts: Signal<Signal<api.Part>[]>;
}

function toMessage({ info, parts }: api.StoredMessage): Message {
  return { id: info.id, info: signal(info), parts: signal(parts.map((part) => signal(part))) };
}

/** What the user or the model wrote in a message. */
export function textOf(message: Message): string {
  return writtenIn(message.parts.value.map((part) => part.value));
}

export function writtenIn(parts: Partial<api.Part>[]): string {
  return parts.flatMap((part) => (part.type === "text" && !part.synthetic ? (part.text ?? []) : [])).join("\n\n");
}

export class Conversation {
  readonly path: string;
  readonly info = signal<api.Session | undefined>();
  /** The latest messages, oldest first. */
  readonly messages = signal<Message[]>([]);
  /** Names the page before them, if there is one. */
  readonly cursor = signal<string | null>(null);
  readonly todos = signal<api.Todo[]>([]);
  readonly queue = signal<api.QueuedPrompt[]>([]);
  readonly changes = signal<api.FileDiff[]>([]);
  readonly notices = signal<string[]>([]);
  /** Why the last turn failed, also if no message says so. */
  readonly failure = signal<api.Failure | undefined>();
  /** Why the session cannot be shown. */
  readonly problem = signal<string | undefined>();
  readonly events = new Follower((event) => this.apply(event));
  private olderPage?: Promise<void>;

  /** The messages that are not undone. */
  readonly shown = computed(() => {
    const undone = this.info.value?.revert?.messageID;
    const messages = this.messages.value;
    const end = messages.findIndex(({ id }) => id === undone);
    return undone ? messages.slice(0, Math.max(end, 0)) : messages;
  });

  /** How much of the context window the latest request filled. */
  readonly tokens = computed(() => {
    const latest = this.shown.value.findLast(({ info }) => info.value.tokens?.output)?.info.value;
    if (!latest?.tokens) return 0;
    const { input, output, reasoning, cache } = latest.tokens;
    return latest.summary ? output : input + output + reasoning + cache.read + cache.write;
  });

  constructor(readonly id: string) {
    this.path = `/session/${id}`;
  }

  async load() {
    try {
      await this.events.load(() => this.snapshot());
      this.loadChanges();
    } catch (error) {
      if (error instanceof ApiError && error.status) this.problem.value = messageOf(error);
    }
  }

  loadOlder(): Promise<void> {
    const before = this.cursor.value;
    if (!before) return Promise.resolve();
    this.olderPage ??= this.page(PAGE, before)
      .then((page) => {
        if (this.cursor.value !== before) return;
        this.messages.value = [...page.messages.map(toMessage), ...this.messages.value];
        this.cursor.value = page.cursor;
      })
      .finally(() => {
        this.olderPage = undefined;
      });
    return this.olderPage;
  }

  /** Loads older pages until `find` gives something, or none is left. */
  async search<T>(find: () => T | undefined): Promise<T | undefined> {
    while (!find() && this.cursor.value) await this.loadOlder();
    return find();
  }

  async loadChanges() {
    this.changes.value = await get<api.FileDiff[]>(`${this.path}/diff`).catch(() => this.changes.value);
  }

  private async page(limit: number, before?: string) {
    const response = await request("GET", `${this.path}/message`, { query: { limit, before } });
    const messages: api.StoredMessage[] = await response.json();
    return { messages, cursor: response.headers.get("X-Next-Cursor"), moment: response.headers.get("X-Event-Id") };
  }

  private async snapshot() {
    const [page, info, todos, queue] = await Promise.all([
      this.page(Math.max(PAGE, this.messages.peek().length)),
      get<api.Session>(this.path),
      get<api.Todo[]>(`${this.path}/todo`),
      get<api.QueuedPrompt[]>(`${this.path}/queue`).catch(() => []),
    ]);
    const install = () => {
      const known = new Map(this.messages.value.map((message) => [message.id, message]));
      // A message that was complete stays as it is, so catching up draws only what is new.
      this.messages.value = page.messages.map((stored) => {
        const old = known.get(stored.info.id);
        return old?.info.value.time.completed ? old : toMessage(stored);
      });
      this.cursor.value = page.cursor;
      this.info.value = info;
      this.todos.value = todos;
      this.queue.value = queue;
      this.problem.value = undefined;
    };
    return { install, moment: page.moment };
  }

  private message(id: string) {
    return this.messages.value.findLast((message) => message.id === id);
  }

  private part(messageID: string, id: string) {
    return this.message(messageID)?.parts.value.findLast((part) => part.value.id === id);
  }

  private putMessage(info: api.MessageInfo) {
    const old = this.message(info.id);
    if (old) {
      old.info.value = info;
    } else {
      this.messages.value = [...this.messages.value, toMessage({ info, parts: [] })];
      this.failure.value = undefined;
    }
  }

  private putPart(part: api.Part) {
    const parts = this.message(part.messageID)?.parts;
    const old = this.part(part.messageID, part.id);
    if (old) old.value = part;
    else if (parts) parts.value = [...parts.value, signal(part)];
    if (part.type === "patch") this.loadChanges();
  }

  private apply({ type, properties }: api.ServerEvent) {
    if (properties.sessionID !== this.id) return;
    switch (type) {
      case "message.updated":
        return this.putMessage(properties.info);
      case "message.part.updated":
        return this.putPart(properties.part);
      case "message.part.delta": {
        const part = this.part(properties.messageID, properties.partID);
        if (part) part.value = { ...part.value, text: (part.value.text ?? "") + properties.delta };
        break;
      }
      case "message.removed":
        this.messages.value = this.messages.value.filter(({ id }) => id !== properties.messageID);
        break;
      case "message.part.removed": {
        const parts = this.message(properties.messageID)?.parts;
        if (parts) parts.value = parts.value.filter((part) => part.value.id !== properties.partID);
        break;
      }
      case "session.updated":
        if (properties.info.revert?.messageID !== this.info.value?.revert?.messageID) this.loadChanges();
        this.info.value = properties.info;
        break;
      case "session.deleted":
        this.problem.value = "This session has been deleted.";
        break;
      case "session.status":
        if (properties.status.type === "idle") this.loadChanges();
        break;
      case "session.error":
        this.failure.value = properties.error;
        break;
      case "session.notice":
        this.notices.value = [...new Set([...this.notices.value, properties.message])];
        break;
      case "session.queue":
        this.queue.value = properties.queue;
        break;
      case "todo.updated":
        this.todos.value = properties.todos;
        break;
    }
  }
}

/** Undefined for a draft. */
export const conversation = computed(() => (sessionID.value ? new Conversation(sessionID.value) : undefined));
export const status = computed(() => statuses.value[sessionID.value ?? ""]);
export const isBusy = computed(() => status.value !== undefined);
