// The lines that the viewer draws, from a file or a patch, and their colours.
import { signal } from "@preact/signals";
import type { Span } from "./types";

const LONGEST_PAINTED = 2000;
const LANGUAGES: Record<string, string> = { h: "c", vue: "xml", svelte: "xml", zsh: "bash", gnumakefile: "makefile" };

export interface Row {
  kind: "same" | "added" | "removed" | "gap";
  old?: number;
  new?: number;
  text: string;
  /** How the line ends, where that may be all that changed. */
  ending?: string;
}

export function rowsOfFile(content: string): Row[] {
  const lines = content.split(/\r?\n/);
  if (!lines.at(-1)) lines.pop();
  return lines.map((text, index) => ({ kind: "same", new: index + 1, text }));
}

export function rowsOfPatch(patch: string): Row[] {
  const rows: Row[] = [];
  const isMixed = /^[-+ ][^\n]*\r\n/m.test(patch) && /(^|\n)[-+ ][^\r\n]*\n(?!\\)/.test(patch);
  let [before, after] = [0, 0];
  for (const line of patch.split("\n")) {
    const hunk = line[0] === "@" && /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const hasReturn = line.endsWith("\r");
    const shared = { text: line.slice(1, hasReturn ? -1 : undefined), ending: hasReturn && isMixed ? "CRLF" : "" };
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      rows.push({ kind: "gap", text: line });
    } else if (line[0] === "+") rows.push({ kind: "added", new: after++, ...shared });
    else if (line[0] === "-") rows.push({ kind: "removed", old: before++, ...shared });
    else if (line[0] === " ") rows.push({ kind: "same", old: before++, new: after++, ...shared });
    else if (line[0] === "\\") Object.assign(rows.at(-1) ?? {}, { ending: "no final newline" });
  }
  return rows;
}

/** The new lines among `rows`; the old ones if all were removed. */
export function spanOf(path: string, rows: Row[]): Span {
  const side = rows.some((row) => row.new) ? "new" : "old";
  return {
    path,
    side,
    line: rows.find((row) => row[side])?.[side],
    endLine: rows.findLast((row) => row[side])?.[side],
  };
}

export const highlighter = signal<typeof import("../markdown/highlight") | undefined>();

/** If it cannot be loaded, code stays plain. */
export async function loadHighlighter() {
  highlighter.value ??= await import("../markdown/highlight").catch(() => undefined);
}

export function languageOf(path: string): string {
  const ending = /[^./]*$/.exec(path.toLowerCase())?.[0] ?? "";
  return Object.hasOwn(LANGUAGES, ending) ? String(LANGUAGES[ending]) : ending;
}

/** Spans that cross a line's end are closed there and opened again. */
function splitLines(html: string): string[] {
  const open: string[] = [];
  return html.split("\n").map((line) => {
    const start = open.join("");
    for (const [tag] of line.matchAll(/<[^>]*>/g)) tag[1] === "/" ? open.pop() : open.push(tag);
    return start + line + "</span>".repeat(open.length);
  });
}

/** Escaped HTML for each row that has colours. Each side of each hunk is read as one text. */
export function paint(rows: Row[], language: string): Map<Row, string | undefined> {
  const painted = new Map<Row, string | undefined>();
  const hunks: Row[][] = [[]];
  for (const row of rows) {
    if (row.kind === "gap") hunks.push([]);
    else if (row.text.length < LONGEST_PAINTED) hunks.at(-1)?.push(row);
  }
  for (const hunk of hunks)
    for (const side of hunk.some(({ kind }) => kind === "removed") ? (["old", "new"] as const) : (["new"] as const)) {
      const own = hunk.filter((row) => row[side]);
      const html = highlighter.value?.highlight(own.map(({ text }) => text).join("\n"), language);
      const lines = html ? splitLines(html) : [];
      for (const [index, row] of own.entries()) painted.set(row, lines[index]);
    }
  return painted;
}
