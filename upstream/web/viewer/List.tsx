import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ChangedFile } from "./types";

const ITEM_PX = 28;
const SPARE = 8;

interface Props<T> {
  label: string;
  items: T[];
  /** The index of an item to keep in sight when it changes. */
  current?: number;
  children(item: T): ComponentChildren;
}

/** Items of one height, of which only those in sight are drawn. */
export function List<T>({ label, items, current = -1, children }: Props<T>) {
  const element = useRef<HTMLElement>(null);
  const [top, setTop] = useState(0);
  const first = Math.max(Math.min(top, items.length) - SPARE, 0);
  const shown = items.slice(first, top + Math.ceil(innerHeight / ITEM_PX) + SPARE);
  useLayoutEffect(() => {
    const [view, at] = [element.current, current * ITEM_PX];
    if (view && current >= 0 && (at < view.scrollTop || at + ITEM_PX > view.scrollTop + view.clientHeight))
      view.scrollTop = at - view.clientHeight / 2;
  }, [items[current] && JSON.stringify(items[current])]);
  return (
    <nav
      ref={element}
      class="list"
      aria-label={label}
      onScroll={({ currentTarget }) => setTop(Math.floor(currentTarget.scrollTop / ITEM_PX))}
    >
      <div style={{ height: `${items.length * ITEM_PX}px`, paddingTop: `${first * ITEM_PX}px` }}>
        {shown.map(children)}
      </div>
    </nav>
  );
}

export const TONES = { added: "good", untracked: "good", modified: "warning", renamed: "warning", deleted: "bad" };

export function Mark({ status }: { status: ChangedFile["status"] }) {
  return (
    <span class={`mark ${TONES[status]}`} title={status}>
      {status.charAt(0).toUpperCase()}
    </span>
  );
}
