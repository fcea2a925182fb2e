// Cuts growing Markdown into segments that can each be drawn alone. Every character is scanned
// once and only the last segment changes, so a long reply costs time in proportion to its length.

/** Shorter text stays whole, so that its reference links work. */
const PROSE_ENOUGH = 2000;
/** Past this, text is cut even inside a paragraph, list or table. */
const PROSE_MOST = 20_000;
const CODE_CHUNK = 6000;

export type Segment = { kind: "prose"; text: string } | { kind: "code"; language: string; chunks: string[] };

export class Segmenter {
  private done: Segment[] = [];
  /** The whole lines of the last segment, or of its last chunk. */
  private open = "";
  private scanned = 0;
  private afterBlank = false;
  private fence?: { mark: string; language: string; chunks: string[] };

  /** `text` must continue what was given before. */
  segments(text: string): Segment[] {
    for (;;) {
      const rest = text.slice(this.scanned, this.scanned + PROSE_MOST);
      const length =
        rest.indexOf("\n") + 1 || (rest.length === PROSE_MOST ? rest.lastIndexOf(" ") + 1 || PROSE_MOST : 0);
      if (!length) return [...this.done, this.last(rest)];
      this.addLine(rest.slice(0, length));
      this.scanned += length;
    }
  }

  private last(unfinished: string): Segment {
    if (!this.fence) return { kind: "prose", text: this.open + unfinished };
    const { language, chunks } = this.fence;
    return { kind: "code", language, chunks: [...chunks, this.open + (this.closes(unfinished) ? "" : unfinished)] };
  }

  private finish() {
    if (this.fence || this.open.trim()) this.done.push(this.last(""));
    this.open = "";
    this.fence = undefined;
  }

  private closes(line: string): boolean {
    return !!this.fence && /^ {0,3}(`+|~+)\s*$/.test(line) && line.trimStart().startsWith(this.fence.mark);
  }

  private addLine(line: string) {
    if (this.fence) return this.addCode(this.fence.chunks, line);
    const [, mark, info = ""] = /^(`{3,}(?!.*`)|~{3,})(.*)/.exec(line) ?? [];
    const startsBlock = this.afterBlank && /^(?![-*+] |\d+[.)] )\S/.test(line);
    if (mark || this.open.length > (startsBlock ? PROSE_ENOUGH : PROSE_MOST)) this.finish();
    if (mark) this.fence = { mark, language: info.trim().split(/\s/)[0] ?? "", chunks: [] };
    else this.open += line;
    this.afterBlank = !line.trim();
  }

  private addCode(chunks: string[], line: string) {
    if (this.closes(line)) return this.finish();
    // After a blank line a chunk rarely starts inside a string or comment, which would colour it wrongly.
    if (this.open.length > (this.afterBlank ? CODE_CHUNK / 2 : CODE_CHUNK)) {
      chunks.push(this.open);
      this.open = "";
    }
    this.open += line;
    this.afterBlank = !line.trim();
  }
}
