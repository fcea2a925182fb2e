// One row for each project, agent and slot. A button's `data-key` is its hotkey within the row.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { post, remove } from "../../api/client";
import { dollars, titleOf } from "../../format";
import { addressOf } from "../../state/address";
import { attempt } from "../../widgets/buttons";
import { Icon } from "../../widgets/Icon";
import { clarify, confirmRemoval, showDraft, showIssues } from "./dialogs";
import { type Agent, type Project, placeOf, routeOf, type Slot, standingOf, startSession, webAddress } from "./state";

export const now = signal(Date.now());

function Age({ since }: { since: number }) {
  const minutes = Math.floor((now.value - since) / 60_000);
  const hours = Math.floor(minutes / 60);
  if (minutes < 1) return <>just now</>;
  return <>{hours < 1 ? `${minutes} min` : hours < 48 ? `${hours} h` : `${Math.floor(hours / 24)} days`}</>;
}

interface ActionProps {
  hotkey: string;
  class?: string;
  run?(): unknown;
  href?: string;
  children: ComponentChildren;
}

export function Action({ hotkey, class: kind = "", run, href, children }: ActionProps) {
  const shared = { class: `button ${kind}`, "data-key": hotkey, "aria-keyshortcuts": hotkey, title: `Key: ${hotkey}` };
  if (run)
    return (
      <button type="button" {...shared} onClick={() => attempt(run)}>
        {children}
      </button>
    );
  return href ? (
    <a {...shared} href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ) : null;
}

export function ProjectRow({ project }: { project: Project }) {
  const { name, running } = project;
  const route = routeOf("project", project.id);
  const askRemoval = () =>
    confirmRemoval("Remove project", `“${name}” leaves your config. Its files stay as they are.`, route);
  return (
    <li class="board-row" tabIndex={-1} aria-label={name}>
      <div class="board-text">
        <p class="board-title">
          <b class="cut">{name}</b>
          {running && <span class="badge good">loop on</span>}
          {[...new Set([project.profile, ...project.tags])].map((tag) => tag && <Tag key={tag} text={tag} />)}
        </p>
        <small class="cut">{[project.repo, project.path].filter(Boolean).join(" · ")}</small>
        {project.error && <p class="bad">{project.error}</p>}
      </div>
      <div class="buttons">
        <Action hotkey="Enter" run={() => startSession(project, "session")}>
          New session
        </Action>
        {project.repo && (
          <>
            <Action hotkey="c" run={() => clarify(project)}>
              Clarify
            </Action>
            <Action hotkey="s" run={() => showIssues(project)}>
              Issues
            </Action>
            <Action hotkey="l" run={() => post(`${route}/loop`, { running: !running })}>
              {running ? "Stop loop" : "Start loop"}
            </Action>
          </>
        )}
        <Action hotkey="r" run={() => startSession(project, "review")}>
          Review
        </Action>
        <Action hotkey="o" class="quiet square" href={addressOf({ folder: project.path })}>
          <Icon name="folder" />
          <span class="unseen">Open the folder</span>
        </Action>
        <Action hotkey="p" class="quiet square" href={webAddress(project.url)}>
          <Icon name="globe" />
          <span class="unseen">Open the tracker</span>
        </Action>
        <Action hotkey="u" class="quiet square" run={askRemoval}>
          <Icon name="trash" />
          <span class="unseen">Remove</span>
        </Action>
      </div>
    </li>
  );
}

const Tag = ({ text }: { text: string }) => <span class="badge">{text}</span>;

interface WorkProps {
  work: Agent | Slot;
  title: string;
  facts: (string | false | undefined)[];
  quote?: string;
  error?: string;
  children: ComponentChildren;
}

function WorkRow({ work, title, facts, quote, error, children }: WorkProps) {
  const { words, tone } = standingOf(work);
  return (
    <li class="board-row" tabIndex={-1} aria-label={title}>
      <span class={`dot ${tone}`} />
      <div class="board-text">
        <p class="board-title">
          <b class="cut">{title}</b>
          <span class={`badge ${tone}`}>{words}</span>
        </p>
        <small>
          {[placeOf(work), ...facts].filter(Boolean).join(" · ")} · <Age since={work.since} />
        </small>
        {quote && work.state !== "ended" && <blockquote>{quote}</blockquote>}
        {error && <p class="bad">{error}</p>}
      </div>
      <div class="buttons">{children}</div>
    </li>
  );
}

export function AgentRow({ agent }: { agent: Agent }) {
  const { draft, sessionID, state } = agent;
  return (
    <WorkRow work={agent} title={titleOf(agent)} facts={[]} quote={draft ? `Draft: ${draft.title}` : agent.question}>
      {draft && !draft.issue && (
        <Action hotkey="d" class="primary" run={() => showDraft(agent, draft)}>
          Show draft
        </Action>
      )}
      <Action hotkey="Enter" href={addressOf({ folder: agent.directory, session: sessionID })}>
        Attach
      </Action>
      {state !== "working" && !agent.requestID && (
        <Action hotkey="x" class="quiet" run={() => remove(routeOf("agent", sessionID))}>
          Dismiss
        </Action>
      )}
    </WorkRow>
  );
}

export function SlotRow({ slot }: { slot: Slot }) {
  const { pull, sessionID, round, cost } = slot;
  const { isOver } = standingOf(slot);
  const route = routeOf("slot", slot.id);
  const title = `#${slot.issue} ${slot.title}`;
  const facts = [round > 1 && `round ${round} of ${slot.maxRounds}`, cost > 0 && dollars(cost)];
  const giveUp = () =>
    confirmRemoval("Give up", `The agents of ${title} stop. A worktree with unpushed work is kept.`, route);
  return (
    <WorkRow work={slot} title={title} facts={facts} quote={slot.reason} error={slot.error}>
      {(slot.error || ["needs_person", "kept"].includes(slot.state)) && (
        <Action hotkey="t" run={() => post(`${route}/retry`)}>
          Try again
        </Action>
      )}
      <Action hotkey="p" class={slot.state === "waiting_merge" ? "primary" : ""} href={webAddress((pull ?? slot).url)}>
        {pull ? `Pull request ${pull.number}` : "Issue"}
      </Action>
      {sessionID && !isOver && (
        <Action hotkey="Enter" href={addressOf({ folder: slot.worktree, session: sessionID })}>
          Attach
        </Action>
      )}
      <Action hotkey="x" class="quiet" run={isOver ? () => remove(route) : giveUp}>
        {isOver ? "Dismiss" : "Give up"}
      </Action>
    </WorkRow>
  );
}
