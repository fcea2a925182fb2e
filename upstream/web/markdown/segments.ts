// Cuts growing Markdown into segments that can each be drawn alone. Every character is scanned
// once and only the last segment changes, so a long reply costs time in proportion to its length.

/** Shorter text stays whole, so that its reference links work. */
const PROSE_ENOUGH = 2000;
/** Past this weight, text is cut even inside a paragraph, list or table. */
const PROSE_MOST = 8000;
/** A longer line is cut. */
const LINE_MOST = 5000;
const CODE_CHUNK = 3000;
/** What one call scans, in characters and in segments. */
const CALL_LENGTH = 48_000;
const CALL_SEGMENTS = 24;

const MARKUP = /[|*`[\n]/g;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[-|: ]+\r?\n$/;

/** What drawing a text costs, in plain characters. */
export function weightOf(text: string): number {
  return text.length + 10 * (text.match(MARKUP)?.length ?? 0);
}

export type Segment = { kind: "prose"; text: string } | { kind: "code"; language: string; chunks: string[] };

/** Where to cut a line that is too long: after a word, and never inside a surrogate pair. */
function cutOf(line: string): number {
  return line.lastIndexOf(" ") + 1 || line.length - Number(/[\ud800-\udbff]/.test(line.slice(-1)));
}

export class Segmenter {
  private done: Segment[] = [];
  /** The whole lines of the last segment, or of its last chunk. */
  private open = "";
  private weight = 0;
  private scanned = 0;
  private previous = "";
  /** The first two lines of the open table, with which it starts again after a cut. */
  private tableHead = "";
  private fence?: { mark: string; language: string; chunks: string[] };

  /** `text` must continue what was given before. If the result is not whole, the next call goes on. */
  segments(text: string): { segments: Segment[]; isWhole: boolean } {
    const [lengthMost, segmentsMost] = [this.scanned + CALL_LENGTH, this.done.length + CALL_SEGMENTS];
    while (this.scanned < lengthMost && this.done.length < segmentsMost) {
      const rest = text.slice(this.scanned, this.scanned + LINE_MOST);
      const length = rest.indexOf("\n") + 1 || (rest.length === LINE_MOST ? cutOf(rest) : 0);
      if (!length) return { segments: [...this.done, this.last(rest)], isWhole: true };
      const line = rest.slice(0, length);
      if (this.fence) this.addCode(this.fence.chunks, line);
      else this.addProse(line);
      this.previous = line;
      this.scanned += length;
    }
    return { segments: [...this.done, this.last("")], isWhole: false };
  }

  private last(unfinished: string): Segment {
    if (!this.fence) return { kind: "prose", text: this.open + unfinished };
    const { language, chunks } = this.fence;
    return { kind: "code", language, chunks: [...chunks, this.open + (this.closes(unfinished) ? "" : unfinished)] };
  }

  private finish() {
    if (this.fence || this.open.trim()) this.done.push(this.last(""));
    this.open = "";
    this.weight = 0;
    this.fence = undefined;
  }

  private closes(line: string): boolean {
    return !!this.fence && /^ {0,3}(`+|~+)\s*$/.test(line) && line.trimStart().startsWith(this.fence.mark);
  }

  private addProse(line: string) {
    const [, mark, info = ""] = /^(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    if (mark || !line.trim()) this.tableHead = "";
    if (mark || this.isDue(line)) this.finish();
    if (mark) {
      this.fence = { mark, language: info.trim().split(/\s/)[0] ?? "", chunks: [] };
      return;
    }
    this.open = (this.open || this.tableHead) + line;
    this.weight += weightOf(line);
    if (TABLE_RULE.test(line)) this.tableHead ||= this.previous + line;
  }

  private isDue(line: string): boolean {
    if (!this.previous.trim() && /^(?![-*+] |\d+[.)] )\S/.test(line))
      return this.open.length > PROSE_ENOUGH || this.weight > PROSE_MOST;
    if (this.previous && !this.previous.endsWith("\n")) return true;
    // These belong to the line before.
    const continues = /^\s/.test(line) || TABLE_RULE.test(line);
    return this.weight > (continues ? 3 * PROSE_MOST : PROSE_MOST);
  }

  private addCode(chunks: string[], line: string) {
    if (this.closes(line)) return this.finish();
    // After a blank line a chunk rarely starts inside a string or comment, which would colour it wrongly.
    if (this.open.length > (this.previous.trim() ? CODE_CHUNK : CODE_CHUNK / 2)) {
      chunks.push(this.open);
      this.open = "";
    }
    this.open += line;
  }
}
