import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import type { Item } from "../api/types";
import { matches } from "../format";
import { closeDialog } from "../state/view";
import { attempt } from "./buttons";
import { Dialog } from "./Dialog";
import { Icon } from "./Icon";
import { moved, Options } from "./Options";

const MOST_SHOWN = 200;

interface Props<T> {
  title: string;
  /** A function is followed while the picker is open. */
  items: T[] | (() => T[]);
  onPick(item: T): unknown;
  /** Gives more items for what was typed. */
  search?(query: string): Promise<T[]>;
  query?: string;
  children?: ComponentChildren;
}

export function Picker<T extends Item>({ title, onPick, search, children, ...props }: Props<T>) {
  const items = typeof props.items === "function" ? props.items() : props.items;
  const query = useSignal(props.query ?? "");
  const found = useSignal<T[]>([]);
  const cursor = useSignal<number | undefined>();
  const byLabel = items.filter((item) => matches(item.label, query.value));
  const byDetail = items.filter(
    (item) => !matches(item.label, query.value) && matches(`${item.label} ${item.detail ?? ""}`, query.value),
  );
  const shown = [...byLabel, ...byDetail, ...found.value].slice(0, MOST_SHOWN);
  const current = query.value ? 0 : shown.findIndex((item) => item.current);
  const active = cursor.value ?? Math.max(current, 0);
  const hasPreviews = items.some((item) => item.preview);

  const pick = (item: T) => {
    closeDialog();
    attempt(() => onPick(item));
  };
  const filter = async (text: string) => {
    query.value = text;
    cursor.value = undefined;
    found.value = [];
    const more = text.trim() ? await search?.(text) : undefined;
    if (more && query.value === text) found.value = more;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const next = moved(event.key, active, shown.length);
    const chosen = event.key === "Enter" && !event.isComposing ? shown[active] : undefined;
    if (next === undefined && !chosen) return;
    event.preventDefault();
    if (chosen) pick(chosen);
    else cursor.value = next;
  };
  const hover = (index: number) => {
    cursor.value = index;
  };

  return (
    <Dialog title={title} class={hasPreviews ? "picker wide" : "picker"}>
      <div class="filter">
        <Icon name="search" />
        <input
          type="text"
          role="combobox"
          aria-label="Filter"
          aria-expanded={shown.length > 0}
          aria-controls="choices"
          aria-activedescendant={shown.length ? `choices-${active}` : undefined}
          placeholder="Type to filter"
          autocomplete="off"
          spellcheck={false}
          value={query.value}
          onInput={(event) => attempt(() => filter(event.currentTarget.value))}
          onKeyDown={onKeyDown}
        />
      </div>
      <div class="picker-panes">
        {shown.length ? (
          <Options id="choices" label={title} items={shown} active={active} onHover={hover} onPick={pick} />
        ) : (
          <p class="options empty">Nothing matches.</p>
        )}
        {hasPreviews && (
          <section class="preview" aria-label="Preview" tabIndex={0}>
            {shown[active]?.preview}
          </section>
        )}
      </div>
      {children && <div class="dialog-foot">{children}</div>}
    </Dialog>
  );
}
