import { useSignal } from "@preact/signals";
import type { VNode } from "preact";
import { useEffect, useLayoutEffect } from "preact/hooks";
import { link } from "../../state/connection";
import { dialog } from "../../state/view";
import { Button } from "../../widgets/buttons";
import { Icon } from "../../widgets/Icon";
import { raiseAlerts } from "./alerts";
import { addProject } from "./dialogs";
import { Action, AgentRow, now, ProjectRow, SlotRow } from "./rows";
import { type Agent, type Board, board, follow, problem, type Slot, standingOf } from "./state";

const AGES_MS = 30_000;

/** The arrows move among the rows; any other key presses its button in the row, or else in the head. */
function onKey(event: KeyboardEvent) {
  const { key, target } = event;
  if (dialog.value || event.ctrlKey || event.metaKey || event.altKey || !(target instanceof HTMLElement)) return;
  if (target.matches(key === "Enter" ? "a, button" : "input, textarea")) return;
  const rows = [...document.querySelectorAll<HTMLElement>(".board-row")];
  const row = target.closest<HTMLElement>(".board-row");
  if (key === "ArrowDown" || key === "ArrowUp") {
    rows[row ? rows.indexOf(row) + (key === "ArrowDown" ? 1 : -1) : 0]?.focus();
  } else {
    const selector = `[data-key="${CSS.escape(key)}"]`;
    const button = row?.querySelector(selector) ?? document.querySelector(`.board-head ${selector}`);
    if (!(button instanceof HTMLElement)) return;
    if (!event.repeat) button.click();
  }
  event.preventDefault();
}

function Section({ title, empty, children }: { title: string; empty: string; children: VNode[] }) {
  return (
    <section aria-label={title}>
      <h2>
        {title} <span class="muted">{children.length || ""}</span>
      </h2>
      {children.length ? <ul class="board-list">{children}</ul> : <p class="board-empty muted">{empty}</p>}
    </section>
  );
}

function Head({ state }: { state: Board }) {
  const mayAsk = useSignal(window.Notification?.permission === "default");
  const ask = async () => {
    mayAsk.value = (await Notification.requestPermission()) === "default";
  };
  const calling = [...state.agents, ...state.slots].filter((work) => standingOf(work).needsUser).length;
  return (
    <div class="board-head">
      <p class={calling ? "warning" : undefined}>
        <b>{calling}</b> {calling === 1 ? "needs" : "need"} you
      </p>
      <p>
        <b>{state.agents.filter((agent) => agent.state === "working").length}</b> working
      </p>
      <p>
        <b>{state.slots.filter((slot) => !standingOf(slot).isOver).length}</b> in flight
      </p>
      <div class="buttons">
        {state.notification.desktop && mayAsk.value && <Button onClick={ask}>Allow desktop notices</Button>}
        <Action hotkey="a" run={addProject}>
          <Icon name="plus" /> Add project
        </Action>
      </div>
    </div>
  );
}

const endedLast = <T extends Agent | Slot>(list: T[]) =>
  [...list].sort((a, b) => Number(!!standingOf(a).isOver) - Number(!!standingOf(b).isOver));

function troublesOf(state?: Board) {
  return [
    link.value === "offline" ? "No connection to the engine. Trying again…" : problem.value,
    ...(state?.trackers.map(({ name, error }) => error && `Tracker ${name}: ${error}`) ?? []),
    ...(state?.warnings ?? []),
  ].filter(Boolean);
}

export default function Cockpit() {
  useEffect(follow, []);
  useEffect(raiseAlerts, []);
  useLayoutEffect(() => {
    const tick = () => {
      now.value = Date.now();
    };
    const timer = setInterval(tick, AGES_MS);
    tick();
    addEventListener("keydown", onKey);
    return () => {
      clearInterval(timer);
      removeEventListener("keydown", onKey);
    };
  }, []);
  const state = board.value;
  return (
    <div class="board">
      {troublesOf(state).map((text) => (
        <div key={text} class="callout bad" role="alert">
          <Icon name="alert" />
          <p>{text}</p>
        </div>
      ))}
      {state && (
        <>
          <Head state={state} />
          <Section title="Projects" empty="None yet. Add a git checkout to begin.">
            {state.projects.map((project) => (
              <ProjectRow key={project.id} project={project} />
            ))}
          </Section>
          <Section title="Agents" empty="None at work. A session shows here once it has started a turn.">
            {endedLast(state.agents).map((agent) => (
              <AgentRow key={agent.sessionID} agent={agent} />
            ))}
          </Section>
          <Section title="Loop" empty="No issues in flight. A project's loop takes those labelled todo.">
            {endedLast(state.slots).map((slot) => (
              <SlotRow key={slot.id} slot={slot} />
            ))}
          </Section>
          <small>
            <kbd>↑</kbd> <kbd>↓</kbd> choose a row. Point at a button to see its key.
          </small>
        </>
      )}
    </div>
  );
}
