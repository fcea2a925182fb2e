import { useComputed, useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { redo } from "../state/actions";
import { type Conversation, type Message, status } from "../state/conversation";
import { isWaiting } from "../state/project";
import { soon } from "../state/soon";
import { Button } from "../widgets/buttons";
import { Icon } from "../widgets/Icon";
import { MessageView } from "./MessageView";
import { Problem } from "./Problem";

const AT_END_PX = 40;
const LOAD_AHEAD_PX = 1200;
/** Messages are laid out in blocks of this many, so that a change costs the same in a long session. */
const BLOCK = 20;
/** The weight of the older messages that are added in one frame. */
const DRAWN_AT_ONCE = 6000;

function Retry({ attempt, message, next }: { attempt: number; message: string; next: number }) {
  const [now, setNow] = useState(Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  return (
    <div class="callout warning">
      <Icon name="alert" />
      <div>
        <strong>
          Trying again in {Math.max(Math.ceil((next - now) / 1000), 0)} s (retry {attempt})
        </strong>
        <p>{message}</p>
      </div>
    </div>
  );
}

function Ending({ open }: { open: Conversation }) {
  const state = status.value;
  const failure = open.failure.value;
  const isTold = open.messages.value.at(-1)?.info.value.error;
  return (
    <>
      {open.notices.value.map((text) => (
        <div key={text} class="callout warning" role="status">
          <Icon name="alert" />
          <p>{text}</p>
        </div>
      ))}
      {failure && !isTold && <Problem failure={failure} />}
      {open.info.value?.revert && (
        <div class="callout">
          <Icon name="undo" />
          <p>Later messages are undone. Sending a new one discards them.</p>
          <Button onClick={() => redo(open)}>Redo</Button>
        </div>
      )}
      {state?.type === "retry" && <Retry {...state} />}
      <p class="working" role="status">
        {state?.type === "busy" && (isWaiting(open.id) ? "Waiting for you" : "Working…")}
      </p>
    </>
  );
}

/** Where the messages before `end` start that are cheap enough to draw together. */
function startBefore(messages: Message[], end: number): number {
  let [start, left] = [end, DRAWN_AT_ONCE];
  while (start > 0 && left > 0)
    for (const part of messages[--start]?.parts.peek() ?? [])
      left -= 300 + (part.peek().type === "text" ? (part.peek().text?.length ?? 0) : 0);
  return start;
}

/** The newest messages, and in each further frame some older ones. */
function useDrawn(messages: Message[]): Message[] {
  const first = useRef<string | undefined>(undefined);
  const [, drawMore] = useState({});
  let start = messages.findIndex(({ id }) => id === first.current);
  if (start < 0) start = startBefore(messages, messages.length);
  first.current = messages[start]?.id;
  useLayoutEffect(() => {
    if (!start) return;
    return soon(() => {
      first.current = messages[startBefore(messages, start)]?.id;
      drawMore({});
    });
  }, [messages, start]);
  return messages.slice(start);
}

/** Counts blocks from the message that was drawn first, so that each keeps its own. */
function useBlocks(messages: Message[]) {
  const origin = useRef<string | undefined>(undefined);
  origin.current ??= messages[0]?.id;
  const zero = messages.findIndex(({ id }) => id === origin.current);
  const blocks = new Map<number, typeof messages>();
  for (const [index, message] of messages.entries()) {
    const key = Math.floor((index - zero) / BLOCK);
    if (!blocks.get(key)?.push(message)) blocks.set(key, [message]);
  }
  return [...blocks];
}

export function Transcript({ open }: { open: Conversation }) {
  const scroller = useRef<HTMLDivElement>(null);
  const follows = useSignal(true);
  const last = useRef({ top: 0, height: 0, isBehind: false }).current;
  const drawn = useDrawn(open.shown.value);
  const blocks = useBlocks(drawn);
  const first = drawn[0]?.id ?? "";
  last.isBehind = drawn.length < open.shown.value.length;
  const lastPrompt = useComputed(() => open.shown.value.findLast(({ info }) => info.peek().role === "user")?.id).value;

  const toEnd = () => {
    follows.value = true;
    scroller.current?.scrollTo(0, scroller.current.scrollHeight);
    last.top = scroller.current?.scrollTop ?? 0;
  };
  const loadIfNear = () => {
    // After a failure, the next scroll tries again.
    if (scroller.current && scroller.current.scrollTop < LOAD_AHEAD_PX && !last.isBehind)
      open.loadOlder().catch(() => {});
  };
  const onScroll = () => {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    const gap = scrollHeight - scrollTop - clientHeight;
    if (scrollTop < last.top && gap > 1) follows.value = false;
    else if (gap < AT_END_PX) follows.value = true;
    last.top = scrollTop;
    last.height = scrollHeight;
    loadIfNear();
  };
  // What the user opens stays where they clicked it.
  const onClick = ({ target }: MouseEvent) => {
    if (target instanceof Element && target.closest("[aria-expanded=false]")) {
      follows.value = false;
      requestAnimationFrame(onScroll);
    }
  };

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const observer = new ResizeObserver(() => (follows.peek() ? toEnd() : onScroll()));
    observer.observe(element);
    observer.observe(element.firstElementChild);
    element.addEventListener("click", onClick, true);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(toEnd, [lastPrompt]);
  useLayoutEffect(() => {
    const element = scroller.current;
    // Browsers keep the view in place by themselves, except at the very top and in Safari.
    if (element && !follows.peek() && element.scrollTop === last.top)
      element.scrollTop += element.scrollHeight - last.height;
    else if (follows.peek()) toEnd();
    loadIfNear();
  }, [first, open.cursor.value]);

  return (
    <div class="transcript-frame">
      <section ref={scroller} class="transcript" aria-label="Conversation" tabIndex={0} onScroll={onScroll}>
        <div class="column">
          {blocks.map(([key, messages], index) => (
            <div key={key} class={index < 2 || index >= blocks.length - 2 ? "block" : "block inner"}>
              {messages.map((message) => (
                <MessageView key={message.id} open={open} message={message} />
              ))}
            </div>
          ))}
          <Ending open={open} />
        </div>
      </section>
      {!follows.value && <Button class="icon-button to-end" icon="down" label="Go to the end" onClick={toEnd} />}
    </div>
  );
}
