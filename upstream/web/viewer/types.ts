// The shapes of docs/api.md.
type Side = "new" | "old";

export interface ChangedFile {
  path: string;
  oldPath?: string;
  status: "added" | "untracked" | "modified" | "deleted" | "renamed";
  additions: number;
  deletions: number;
  hash: string;
  binary?: boolean;
  submodule?: boolean;
  mode?: string;
}

export interface Commit {
  id: string;
  parents: string[];
  author: string;
  time: number;
  subject: string;
}

/** Lines of a file; without `line`, all of it. */
export interface Span {
  path: string;
  line?: number;
  endLine?: number;
  side?: Side;
}

export interface Comment extends Span {
  id: string;
  text: string;
  severity?: "bug" | "risk" | "question" | "nit";
  author: "agent" | "user";
  status: "open" | "agreed" | "dismissed" | "sent";
  outdated: boolean;
  code?: string;
}

export interface State {
  root: string;
  target: string;
  title: string;
  version: string;
  comments: Comment[];
  viewed: string[];
  summary?: string;
  run?: { sessionID: string; status: "running" | "done" | "stopped" | "failed"; error?: string };
}

export interface Review extends State {
  base?: string;
  head?: string;
  files: ChangedFile[];
  commits: Commit[];
}

export interface Branches {
  root: string;
  current?: string;
  default?: string;
  branches: { name: string; remote: boolean }[];
}

export interface Match {
  path: string;
  line: number;
  text: string;
}
