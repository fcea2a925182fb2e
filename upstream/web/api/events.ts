import { request } from "./client";
import type { ServerEvent } from "./types";

/** The server sends a heartbeat every ten seconds, so a longer silence is a dead connection. */
const SILENCE_MS = 25_000;
const EVENTS_AT_ONCE = 500;

/** Unlike a timer, a message is not slowed down in a hidden tab. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resume) => {
    port1.onmessage = resume;
  }).then(() => port1.close());
}

/** Reads the directory's events until the stream ends, falls silent or is aborted. */
export async function readEvents(abort: AbortController, take: (events: ServerEvent[]) => void) {
  const watch = () => setTimeout(() => abort.abort(), SILENCE_MS);
  let watchdog = watch();
  try {
    const response = await request("GET", "/event", { signal: abort.signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let piece = await reader?.read(); piece?.value !== undefined; piece = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      const lines = piece.value.split("\n");
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? "";
      const events = lines.filter((line) => line.startsWith("data:"));
      for (let at = 0; at < events.length; at += EVENTS_AT_ONCE) {
        if (at) await nextTask();
        if (abort.signal.aborted) return;
        take(events.slice(at, at + EVENTS_AT_ONCE).map((line) => JSON.parse(line.slice(5))));
      }
    }
  } finally {
    clearTimeout(watchdog);
    abort.abort();
  }
}

/**
 * Joins a snapshot to the events around it, which travel on another connection. Events wait while
 * the snapshot loads, and those that it already holds are dropped.
 */
export class Follower {
  private waiting?: ServerEvent[];
  private moment = "";
  private loads = 0;

  constructor(private readonly apply: (event: ServerEvent) => void) {}

  take(event: ServerEvent) {
    if (this.waiting) this.waiting.push(event);
    else if (!this.holds(event)) this.apply(event);
  }

  /** `fetch` gives a function that installs the snapshot, and the X-Event-Id of its messages. */
  async load(fetch: () => Promise<{ install(): void; moment?: string | null }>) {
    const turn = ++this.loads;
    this.waiting ??= [];
    try {
      const snapshot = await fetch();
      if (turn !== this.loads) return;
      snapshot.install();
      this.moment = snapshot.moment ?? "";
    } finally {
      if (turn === this.loads) {
        const events = this.waiting ?? [];
        this.waiting = undefined;
        for (const event of events) this.take(event);
      }
    }
  }

  // Every event but those of messages sets a value whole, so it does no harm to apply it again.
  private holds(event: ServerEvent): boolean {
    if (event.id > this.moment) this.moment = "";
    return this.moment !== "" && event.type.startsWith("message.");
  }
}
