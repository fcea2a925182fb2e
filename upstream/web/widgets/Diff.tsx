import { useMemo } from "preact/hooks";
import { useWhenNear } from "../markdown/useWhenNear";
import { LongText, Pieces } from "./Pieces";

const CONTEXT = 4;
const PIECE = 50;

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
  const kept: Line[] = [];
  let end = 0;
  lines.forEach(({ kind }, at) => {
    if (kind === "same") return;
    if (at - CONTEXT > end) kept.push({ kind: "gap", text: "⋯" });
    kept.push(...lines.slice(Math.max(at - CONTEXT, end), at + CONTEXT + 1));
    end = at + CONTEXT + 1;
  });
  return kept;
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

/** What is far from the screen waits as plain text, which the browser's search finds. */
function Lines({ lines, isFirst }: { lines: Line[]; isFirst: boolean }) {
  const [element, isNear] = useWhenNear<HTMLDivElement>(isFirst);
  const drawLine = ({ kind, number, text }: Line) => (
    <div class={`line ${kind}`}>
      <span class="line-number">{number}</span>
      <span class="line-sign">{kind === "added" ? "+" : kind === "removed" ? "−" : ""}</span>
      <div>
        <LongText text={text} />
      </div>
    </div>
  );
  return (
    <div ref={element} style={{ containIntrinsicHeight: `auto ${lines.length}lh` }}>
      {isNear ? lines.map(drawLine) : lines.map(({ text }) => text.slice(0, 200)).join("\n")}
    </div>
  );
}

export function Diff({ patch }: { patch: string }) {
  const pieces = useMemo(() => {
    const lines = nearChanges(parseDiff(patch));
    return Array.from({ length: Math.ceil(lines.length / PIECE) }, (_, at) =>
      lines.slice(at * PIECE, (at + 1) * PIECE),
    );
  }, [patch]);
  return (
    <div class={pieces.length > 1 ? "diff long" : "diff"} tabIndex={0}>
      <Pieces pieces={pieces} draw={(lines, index) => <Lines lines={lines} isFirst={index === 0} />} />
    </div>
  );
}
