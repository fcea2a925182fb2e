// Long content in pieces. Inside an element of the class "long", only those near the screen are laid out.
import { type ComponentChildren, Fragment } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { soon } from "../state/soon";

/** The browser checks each piece's place in every frame, but not those of a group that is far away. */
const GROUP = 16;
const ADDED_AT_ONCE = 4 * GROUP;
const COLUMNS = 100;
const TEXT_PIECE = /[\s\S]{1,2000}(?:\n|$)|[\s\S]{1,2000}[^\ud800-\udbff]/g;

/** A guess, which holds until the texts have been laid out. */
export function heightOf(texts: string[]) {
  let rows = 0;
  for (const text of texts) for (const line of text.split("\n")) rows += Math.floor(line.length / COLUMNS) + 1;
  return { containIntrinsicHeight: `auto ${Math.max(rows - 1, 1)}lh` };
}

interface Props<T> {
  pieces: T[];
  /** Called once for a piece, for as long as it is the same. */
  draw(piece: T, index: number): ComponentChildren;
}

export function Pieces<T>({ pieces: all, draw }: Props<T>) {
  // Preact skips an element that it has been given before.
  const known = useRef<{ piece: T; element: ComponentChildren }[]>([]).current;
  const groups = useRef<ComponentChildren[]>([]).current;
  const pieces = all.slice(0, known.length + ADDED_AT_ONCE);
  const [, drawMore] = useState({});
  useLayoutEffect(() => (pieces.length < all.length ? soon(() => drawMore({})) : undefined));
  const changed = new Set([Math.ceil(pieces.length / GROUP) - 1]);
  for (const [index, piece] of pieces.entries()) {
    if (known[index]?.piece === piece) continue;
    known[index] = { piece, element: <Fragment key={index}>{draw(piece, index)}</Fragment> };
    changed.add(Math.floor(index / GROUP));
  }
  known.length = pieces.length;
  for (const at of changed)
    groups[at] = (
      <div key={at} class={pieces.length > GROUP ? "pieces several" : "pieces"}>
        {known.slice(at * GROUP, (at + 1) * GROUP).map(({ element }) => element)}
      </div>
    );
  return <>{groups.slice(0, Math.ceil(pieces.length / GROUP))}</>;
}

/** Plain text of any length, for an element that keeps white space. */
export function LongText({ text }: { text: string }) {
  const pieces = useMemo(() => text.match(TEXT_PIECE) ?? [], [text]);
  if (pieces.length < 4) return <>{text}</>;
  return (
    <div class="long">
      <Pieces pieces={pieces} draw={(piece) => <div>{piece}</div>} />
    </div>
  );
}
