// Calls the user when an agent or a slot comes to need them, and again while it waits.
import { toast } from "../../state/view";
import { type Agent, type Board, board, placeOf, type Slot, standingOf } from "./state";

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

let audio: AudioContext | undefined;

function chime() {
  // Until then a browser plays nothing, and would play it all at the first click.
  if (navigator.userActivation?.hasBeenActive === false) return;
  audio ??= new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 880 });
  const volume = new GainNode(audio);
  volume.gain.setValueAtTime(0.15, audio.currentTime).exponentialRampToValueAtTime(0.001, audio.currentTime + 0.4);
  tone.connect(volume).connect(audio.destination);
  tone.start();
  tone.stop(audio.currentTime + 0.4);
}

function call(work: Agent | Slot, others: number, { tui_alert, sound, desktop }: Board["notification"]) {
  const title = `${placeOf(work)}: ${standingOf(work).words}${others ? ` (and ${others} more)` : ""}`;
  const body = ("issue" in work ? work.reason : (work.draft?.title ?? work.question)) ?? work.title;
  if (tui_alert) toast(title);
  if (sound) chime();
  if (desktop && window.Notification?.permission === "granted") new Notification(title, { body: body.slice(0, 160) });
}

const waitOf = (work: Agent | Slot) =>
  [work.state, work.since, ...("issue" in work ? [work.id] : [work.sessionID, work.requestID])].join();

/** Runs until the result is called. What already waits is in plain sight, and only gets reminders. */
export function raiseAlerts() {
  let told: Map<string, number> | undefined;
  let timer: number | undefined;
  const update = () => {
    const state = board.peek();
    if (!state) return;
    const now = Date.now();
    const everyMs = state.notification.re_remind_minutes * 60_000 || Number.POSITIVE_INFINITY;
    // An agent with nothing to say has just been opened or stopped, by the user.
    const speaking = state.agents.filter(({ question }) => question);
    const waiting = [...speaking, ...state.slots].filter((work) => standingOf(work).needsUser);
    const lastTold = (work: Agent | Slot) => (told ? (told.get(waitOf(work)) ?? Number.NEGATIVE_INFINITY) : now);
    const due = waiting.filter((work) => now - lastTold(work) >= everyMs);
    told = new Map(waiting.map((work) => [waitOf(work), due.includes(work) ? now : lastTold(work)]));
    if (due[0]) call(due[0], due.length - 1, state.notification);
    clearTimeout(timer);
    const waitMs = Math.min(...told.values()) + everyMs - now;
    if (waitMs < LONGEST_TIMEOUT_MS) timer = setTimeout(update, waitMs);
  };
  const stop = board.subscribe(update);
  return () => {
    stop();
    clearTimeout(timer);
  };
}
