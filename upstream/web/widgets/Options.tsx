// The list of a combobox. The focus stays in the text field, whose keys move through it.
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Item } from "../api/types";
import { Icon } from "./Icon";

interface Props<T> {
  id: string;
  label: string;
  items: T[];
  active: number;
  onHover(index: number): void;
  onPick(item: T): void;
}

/** Where an arrow key moves the highlight; undefined for other keys. */
export function moved(key: string, active: number, count: number): number | undefined {
  const step = key === "ArrowDown" ? 1 : key === "ArrowUp" ? -1 : 0;
  return step && count ? (active + step + count) % count : undefined;
}

export function Options<T extends Item>({ id, label, items, active, onHover, onPick }: Props<T>) {
  const list = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void list.current?.children[active]?.scrollIntoView({ block: "nearest" }), [active]);
  return (
    <div ref={list} id={id} class="options" role="listbox" aria-label={label}>
      {items.map((item, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the combobox has the keys
        <div
          key={index}
          id={`${id}-${index}`}
          class="option"
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          aria-current={item.current}
          onMouseMove={() => onHover(index)}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onPick(item)}
        >
          <span class={`option-label ${item.tone ?? ""}`}>{item.label}</span>
          <span class="option-detail">{item.detail}</span>
          {item.current && <Icon name="check" />}
        </div>
      ))}
    </div>
  );
}
