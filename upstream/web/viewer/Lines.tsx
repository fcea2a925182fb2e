// Numbered lines that can be selected. They are drawn in pieces, each when it comes near the screen.
import { type Signal, useComputed, useSignal } from "@preact/signals";
import { type ComponentChildren, Fragment } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useWhenNear } from "../markdown/useWhenNear";
import { Button } from "../widgets/buttons";
import { highlighter, languageOf, loadHighlighter, paint, type Row, spanOf } from "./rows";
import { nameAt } from "./Symbols";
import type { Span } from "./types";

const PIECE = 100;
/** Up to this, lines are coloured together, so that no comment or string is cut by a piece's edge. */
const PAINTED_WHOLE = 1500;
export const ROW_PX = 20;

interface Props {
  path: string;
  rows: Row[];
  isDiff?: boolean;
  /** A line to select and show. */
  wanted?: { line: number };
  /** What can be done with the selected lines. */
  actions: { label: string; run(span: Span): unknown }[];
  below?(row: Row): ComponentChildren;
  onName?(name: string, jumps: boolean): void;
}

type Selection = { anchor: number; focus: number } | undefined;
const bounds = (of: Selection): [number, number] =>
  of ? [Math.min(of.anchor, of.focus), Math.max(of.anchor, of.focus)] : [-1, -1];

function Actions({ path, rows, actions, selection }: Props & { selection: Signal<Selection> }) {
  const finish = (run?: (span: Span) => unknown) => {
    const [first, last] = bounds(selection.value);
    selection.value = undefined;
    return run?.(spanOf(path, rows.slice(first, last + 1)));
  };
  return (
    <div class="line-actions">
      {actions.map(({ label, run }) => (
        <Button key={label} class="chip" onClick={() => finish(run)}>
          {label}
        </Button>
      ))}
      <Button icon="close" label="Clear the selection" onClick={finish} />
    </div>
  );
}

interface PieceProps extends Props {
  start: number;
  selection: Signal<Selection>;
  isDragging: Signal<boolean>;
  painted?: Map<Row, string | undefined>;
}

function Piece(props: PieceProps) {
  const { path, rows, start, selection, isDiff, isDragging, below } = props;
  const [element, isNear] = useWhenNear<HTMLDivElement>(start === 0);
  const touches = useComputed(() => {
    const [first, last] = bounds(selection.value);
    return first < start + PIECE && last >= start ? selection.value : undefined;
  }).value;
  const [first, last] = bounds(touches);
  const own = useMemo(() => rows.slice(start, start + PIECE), [rows]);
  const isShown = isNear || (!!touches && touches.focus >= start && touches.focus < start + PIECE);
  const painted = useMemo(
    () => props.painted ?? (isShown ? paint(own, languageOf(path)) : undefined),
    [own, props.painted, isShown, highlighter.value],
  );
  // The bare text lets the browser's own search find lines that are not drawn yet.
  if (!isShown)
    return (
      <div ref={element} class="piece far" style={{ height: `${own.length * ROW_PX}px` }}>
        {own.map(({ text }) => text).join("\n")}
      </div>
    );
  return (
    <div ref={element} class="piece">
      {own.map((row, offset) => {
        const [at, html] = [start + offset, painted?.get(row)];
        return (
          <Fragment key={at}>
            <div class={`code-line ${row.kind}${at >= first && at <= last ? " selected" : ""}`} data-at={at}>
              {isDiff && <span class="gutter" data-old={row.old} />}
              <span class="gutter" data-new={row.new} />
              <code
                data-ending={row.ending || undefined}
                {...(html ? { dangerouslySetInnerHTML: { __html: html } } : { children: row.text })}
              />
            </div>
            {at === last && !isDragging.value && <Actions {...props} />}
            {below?.(row)}
          </Fragment>
        );
      })}
    </div>
  );
}

export function Lines(props: Props) {
  const { path, rows, isDiff, wanted, onName } = props;
  const element = useRef<HTMLDivElement>(null);
  const selection = useSignal<Selection>();
  const isDragging = useSignal(false);
  const painted = useMemo(
    () => (rows.length <= PAINTED_WHOLE ? paint(rows, languageOf(path)) : undefined),
    [rows, highlighter.value],
  );

  const select = (focus: number, extend: boolean) => {
    if (rows[focus] && rows[focus].kind !== "gap")
      selection.value = { anchor: extend ? (selection.value?.anchor ?? focus) : focus, focus };
  };
  const reveal = (at: number, block: ScrollLogicalPosition) =>
    requestAnimationFrame(() => element.current?.querySelector(`[data-at="${at}"]`)?.scrollIntoView({ block }));
  useEffect(() => void loadHighlighter(), []);
  useLayoutEffect(() => {
    selection.value = undefined;
  }, [rows]);
  useLayoutEffect(() => {
    if (!wanted) return;
    select(wanted.line - 1, false);
    reveal(wanted.line - 1, "center");
  }, [wanted]);

  const rowAt = ({ target }: Event) => Number((target as Element).closest<HTMLElement>("[data-at]")?.dataset.at);
  const onMouseDown = (event: MouseEvent) => {
    if (event.button || !(event.target as Element).matches(".gutter")) return;
    event.preventDefault();
    element.current?.focus({ preventScroll: true });
    select(rowAt(event), event.shiftKey);
    isDragging.value = true;
    const drop = () => {
      isDragging.value = false;
    };
    addEventListener("mouseup", drop, { once: true });
  };
  const onClick = (event: MouseEvent) => {
    const name = (event.target as Element).closest(".code-line:not(.gap) > code") && nameAt(event);
    if (name) onName?.(name, event.ctrlKey || event.metaKey);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const focus = selection.value?.focus;
    if (event.key === "Escape" && focus !== undefined) selection.value = undefined;
    else if (step && event.target === element.current) {
      const next = focus === undefined ? 0 : focus + step;
      const at = rows[next]?.kind === "gap" ? next + step : next;
      select(at, event.shiftKey);
      reveal(at, "nearest");
    } else return;
    event.preventDefault();
  };
  const digits = String(rows.at(-1)?.new ?? rows.at(-1)?.old ?? 0).length;
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset is for the fields of a form
    <div
      ref={element}
      class={isDiff ? "lines two-sided" : "lines"}
      style={{ "--digits": `${Math.max(digits, 3)}ch` }}
      role="group"
      aria-label={`Lines of ${path}`}
      tabIndex={0}
      onMouseDown={onMouseDown}
      onMouseMove={(event) => isDragging.value && rowAt(event) !== selection.value?.focus && select(rowAt(event), true)}
      onClick={onClick}
      onKeyDown={onKeyDown}
    >
      {Array.from({ length: Math.ceil(rows.length / PIECE) }, (_, index) => (
        <Piece key={index} {...props} {...{ selection, isDragging, painted }} start={index * PIECE} />
      ))}
    </div>
  );
}
