import { useMemo, useState } from "preact/hooks";
import { Button } from "./buttons";

const CONTEXT = 4;
const LINES_AT_ONCE = 400;

interface Line {
  kind: "added" | "removed" | "same" | "gap" | "file";
  number?: number;
  text: string;
}

/** A hunk's header counts its lines, which tells a removed "-- x" from the next file's header. */
function parseDiff(patch: string): Line[] {
  const lines: Line[] = [];
  let [before, after, left, file] = [0, 0, 0, ""];
  for (const row of patch.split("\n")) {
    const text = row.slice(1);
    const hunk = left <= 0 && /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@(.*)/.exec(row);
    if (hunk) {
      [before, after, left] = [Number(hunk[1]), Number(hunk[3]), Number(hunk[2] ?? 1) + Number(hunk[4] ?? 1)];
      lines.push(file ? { kind: "file", text: file } : { kind: "gap", text: `⋯${hunk[5]}` });
      file = "";
    } else if (left <= 0) {
      file = /^(?:---|\+\+\+) (?!\/dev\/null)(?:[ab]\/)?([^\t]*)/.exec(row)?.[1] ?? file;
    } else if (row[0] === "+") {
      lines.push({ kind: "added", number: after++, text });
      left--;
    } else if (row[0] === "-") {
      lines.push({ kind: "removed", number: before++, text });
      left--;
    } else if (row[0] !== "\\") {
      lines.push({ kind: "same", number: after++, text });
      before++;
      left -= 2;
    }
  }
  return lines.filter(({ kind }) => kind === "file").length === 1 ? lines.slice(1) : lines;
}

/** Some patches hold the whole file. This keeps a few lines around each change. */
function nearChanges(lines: Line[]): Line[] {
  const isNear = (at: number) =>
    lines.slice(Math.max(at - CONTEXT, 0), at + CONTEXT + 1).some(({ kind }) => kind !== "same");
  return lines.flatMap((line, at): Line[] => {
    if (isNear(at)) return [line];
    return at > 0 && isNear(at + 1) ? [{ kind: "gap", text: "⋯" }] : [];
  });
}

export function Counts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span class="counts">
      <span class="good">+{additions}</span> <span class="bad">−{deletions}</span>
    </span>
  );
}

export function PatchCounts({ patch }: { patch: string }) {
  const lines = useMemo(() => parseDiff(patch), [patch]);
  const total = (kind: Line["kind"]) => lines.filter((line) => line.kind === kind).length;
  return <Counts additions={total("added")} deletions={total("removed")} />;
}

export function Diff({ patch }: { patch: string }) {
  const lines = useMemo(() => nearChanges(parseDiff(patch)), [patch]);
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  return (
    <div class="diff" tabIndex={0}>
      {lines.slice(0, limit).map(({ kind, number, text }, index) => (
        <div key={index} class={`line ${kind}`}>
          <span class="line-number">{number}</span>
          <span class="line-sign">{kind === "added" ? "+" : kind === "removed" ? "−" : ""}</span>
          <span>{text}</span>
        </div>
      ))}
      {lines.length > limit && (
        <Button class="button quiet" onClick={() => setLimit(limit + LINES_AT_ONCE)}>
          Show more of {lines.length - limit} lines
        </Button>
      )}
    </div>
  );
}
