// The server's shapes, as far as the page reads them.

export type Metadata = Record<string, Record<string, unknown> | undefined>;

export interface Tokens {
  input: number;
  output: number;
  reasoning: number;
  cache: { read: number; write: number };
}

export interface Session {
  id: string;
  title: string;
  directory: string;
  parentID?: string;
  time: { created: number; updated: number; archived?: number };
  agent?: string;
  model?: { id: string; providerID: string; variant?: string };
  cost?: number;
  metadata?: Metadata;
  revert?: { messageID: string };
}

export type Status = { type: "busy" | "idle" } | { type: "retry"; attempt: number; message: string; next: number };

export interface Failure {
  name: string;
  data?: { message?: string; statusCode?: number };
}

export interface MessageInfo {
  id: string;
  sessionID: string;
  role: "user" | "assistant";
  time: { created: number; completed?: number };
  parentID?: string;
  agent?: string;
  providerID?: string;
  modelID?: string;
  tokens?: Tokens;
  finish?: string;
  error?: Failure;
  summary?: unknown;
}

export interface FileDiff {
  file: string;
  patch?: string;
  additions: number;
  deletions: number;
  status?: string;
}

export interface Todo {
  content: string;
  status: string;
}

export interface ToolState {
  status: "pending" | "running" | "completed" | "error";
  input?: Record<string, unknown>;
  title?: string;
  output?: string;
  error?: string;
  time?: { start: number; end?: number };
  attachments?: Part[];
  metadata?: {
    output?: string;
    exit?: number | null;
    diff?: string;
    sessionId?: string;
    condensed?: boolean;
    todos?: Todo[];
  };
}

export interface Part {
  id: string;
  sessionID: string;
  messageID: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  time?: { start: number; end?: number };
  tool?: string;
  state?: ToolState;
  mime?: string;
  url?: string;
  filename?: string;
  prompt?: string;
}

export interface StoredMessage {
  info: MessageInfo;
  parts: Part[];
}

export interface Attachment {
  type: "file";
  mime: string;
  url: string;
  filename?: string;
}

export interface QueuedPrompt {
  id: string;
  shell?: string;
  parts: Partial<Part>[];
}

export interface PermissionRequest {
  id: string;
  sessionID: string;
  permission: string;
  patterns: string[];
  always: string[];
  reason?: string;
  metadata?: { command?: string; diff?: string };
}

export interface Question {
  question: string;
  header: string;
  options: { label: string; description: string }[];
  multiple?: boolean;
}

export interface QuestionRequest {
  id: string;
  sessionID: string;
  questions: Question[];
}

export interface Agent {
  name: string;
  mode: string;
  hidden?: boolean;
  description?: string;
  model?: { providerID: string; modelID: string };
}

export interface Model {
  id: string;
  providerID: string;
  name: string;
  limit: { context: number };
  variants?: Record<string, unknown>;
}

export interface Provider {
  id: string;
  name: string;
  models?: Record<string, Model>;
}

export interface Trust {
  trusted: boolean;
  digest: string;
  held: { file: string; key: string; value: unknown; reason: string }[];
}

// The shapes of upstream/api/ui.h.

export type Tone = "good" | "warning" | "bad" | "muted";

export interface Command {
  name: string;
  aliases: string[];
  usage?: string;
  description: string;
  kind: "builtin" | "panel" | "prompt";
  needsSession?: boolean;
  extended?: boolean;
  only?: string;
}

export interface Control {
  label: string;
  title: string;
  command?: string;
  tone?: Tone;
}

export interface Item {
  label: string;
  detail?: string;
  preview?: string;
  current?: boolean;
  tone?: Tone;
}

export interface Row {
  label: string;
  value?: string;
  detail?: string;
  tone?: Tone;
  bar?: number;
  link?: boolean;
}

export interface Action {
  key: string;
  label: string;
  arguments: string;
  input?: { label: string; value?: string; masked?: boolean };
}

export interface Panel {
  title: string;
  sections: { title?: string; rows: Row[] }[];
  actions?: Action[];
  poll?: { ms: number; arguments: string };
}

export interface CommandReply {
  notice?: { text: string; tone?: Tone };
  metadata?: Metadata;
  prompt?: string;
  picker?: { title: string; items: (Item & { arguments: string })[] };
  panel?: Panel;
}

interface Events {
  "server.connected": object;
  "server.instance.disposed": object;
  "vcs.branch.updated": object;
  "cockpit.updated": object;
  "session.created": { info: Session };
  "session.updated": { info: Session };
  "session.deleted": { info: Session };
  "session.status": { status: Status };
  "session.idle": object;
  "session.error": { error?: Failure };
  "session.notice": { level: string; message: string };
  "session.queue": { queue: QueuedPrompt[] };
  "session.diff": object;
  "file.edited": object;
  "mcp.tools.changed": object;
  "review.updated": object;
  "todo.updated": { todos: Todo[] };
  "message.updated": { info: MessageInfo };
  "message.removed": { messageID: string };
  "message.part.updated": { part: Part };
  "message.part.delta": { messageID: string; partID: string; delta: string };
  "message.part.removed": { messageID: string; partID: string };
  "permission.asked": PermissionRequest;
  "permission.replied": { requestID: string };
  "question.asked": QuestionRequest;
  "question.replied": { requestID: string };
  "question.rejected": { requestID: string };
}

export type ServerEvent = {
  [Type in keyof Events]: { id: string; type: Type; properties: Events[Type] & { sessionID: string } };
}[keyof Events];
