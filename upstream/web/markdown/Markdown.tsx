// Markdown becomes elements straight from its tokens. No HTML in it is ever parsed, and no image fetched.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { type ComponentChildren, h } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { soon } from "../state/soon";
import { heightOf, Pieces } from "../widgets/Pieces";
import { Code } from "./Code";
import { type Segment, Segmenter, weightOf } from "./segments";
import { useWhenNear } from "./useWhenNear";

const ENTITY = /&(#\d+|#x[\da-f]+|[a-z\d]+);/gi;
const entityReader = document.createElement("textarea");

function decoded(text: string): string {
  return text.replace(ENTITY, (entity) => {
    entityReader.innerHTML = entity;
    return entityReader.value;
  });
}

function link(href: string, children: ComponentChildren) {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return children;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer noopener">
      {children}
    </a>
  );
}

function table({ header, rows }: Tokens.Table) {
  const row = (cells: Tokens.TableCell[]) =>
    h("tr", null, ...cells.map((cell) => h(cell.header ? "th" : "td", { class: cell.align }, drawAll(cell.tokens))));
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>{row(header)}</thead>
        <tbody>{rows.map(row)}</tbody>
      </table>
    </div>
  );
}

function draw(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "paragraph":
      return <p>{drawAll(token.tokens)}</p>;
    case "heading":
      return h("h2", { class: `level-${token.depth}` }, drawAll(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, drawAll(token.tokens));
    case "hr":
    case "br":
      return h(token.type, null);
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{drawAll(token.items)}</ol>
      ) : (
        <ul>{drawAll(token.items)}</ul>
      );
    case "list_item":
      return <li class={token.task ? "task" : undefined}>{drawAll(token.tokens)}</li>;
    case "checkbox":
      return <input type="checkbox" disabled checked={token.checked} aria-label={token.checked ? "Done" : "To do"} />;
    case "table":
      return table(token);
    case "code":
      return <Code language={token.lang ?? ""} chunks={[token.text]} />;
    case "codespan":
      return <code>{token.text}</code>;
    case "link":
      return link(decoded(token.href), drawAll(token.tokens));
    case "image":
      return link(decoded(token.href), `[image: ${token.text || token.href}]`);
    case "text":
      return token.tokens ? drawAll(token.tokens) : decoded(token.raw);
    case "html":
      if (/^<br\s*\/?>$/i.test(token.raw)) return <br />;
      return token.block ? <p class="verbatim">{token.raw}</p> : token.raw;
    default:
      return token.text;
  }
}

function drawAll(tokens: Token[]): ComponentChildren {
  return (tokens as MarkedToken[]).map(draw);
}

function drawText(text: string): ComponentChildren {
  try {
    return drawAll(Lexer.lex(text, { gfm: true, breaks: true }));
  } catch {
    // Thousands of nested quotes exhaust the stack.
    return <p class="verbatim">{text}</p>;
  }
}

/** Drawing this much costs less than watching for it to come near. */
const BRIEF = 200;

/** Of a long text, what is far from the screen waits as plain text. */
function Prose({ text, canWait }: { text: string; canWait: boolean }) {
  const isBrief = text.length < BRIEF;
  const [element, isNear] = useWhenNear<HTMLDivElement>(isBrief || !canWait);
  const drawn = useMemo(() => (isNear ? drawText(text) : <p class="verbatim">{text}</p>), [text, isNear]);
  return (
    <div ref={element} class={isBrief ? "prose brief" : "prose"} style={heightOf([text])}>
      {drawn}
    </div>
  );
}

const SHORT = 6000;
const EAGER_WEIGHT = 8000;

/** The last segments are drawn at once, as many as are cheap. */
function firstEager(segments: Segment[]): number {
  let left = EAGER_WEIGHT;
  const heavy = segments.findLastIndex((segment) => {
    left -= 200 + (segment.kind === "prose" ? weightOf(segment.text) : 0);
    return left < 0;
  });
  return Math.min(heavy + 1, segments.length - 1);
}

export function Markdown({ text }: { text: string }) {
  const state = useRef({ length: 0, end: "", segmenter: new Segmenter() }).current;
  const [, drawMore] = useState({});
  // Comparing a stretch at the old end is enough to tell more text from another text.
  if (!text.startsWith(state.end, state.length - state.end.length)) state.segmenter = new Segmenter();
  state.length = text.length;
  state.end = text.slice(-200);
  const { segments, isWhole } = state.segmenter.segments(text);
  useLayoutEffect(() => (isWhole ? undefined : soon(() => drawMore({}))));
  const eager = isWhole ? firstEager(segments) : segments.length;
  const drawSegment = (segment: Segment, index: number) =>
    segment.kind === "code" ? (
      <Code language={segment.language} chunks={segment.chunks} />
    ) : (
      <Prose text={segment.text} canWait={index < eager} />
    );
  return (
    <div class={text.length > SHORT ? "markdown long" : "markdown"}>
      <Pieces pieces={segments} draw={drawSegment} />
    </div>
  );
}
