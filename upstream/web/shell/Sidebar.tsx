import { useComputed } from "@preact/signals";
import { Fragment } from "preact";
import { activeServer, serverName } from "../api/servers";
import { confirmDeletion, findSession, renameSession } from "../dialogs/sessions";
import { baseName, dayGroup, titleOf } from "../format";
import { newSession } from "../state/actions";
import { directory, linkTo, sessionID } from "../state/address";
import { openHelp, openSettings } from "../state/commands";
import { link } from "../state/connection";
import { hasMoreSessions, isWaiting, loadMoreSessions, sessions, statuses } from "../state/project";
import { Button } from "../widgets/buttons";
import { Icon } from "../widgets/Icon";

function SessionRow({ id, title }: { id: string; title: string }) {
  const isOpen = useComputed(() => sessionID.value === id).value;
  const state = useComputed(() => (isWaiting(id) ? "waiting" : id in statuses.value && "working")).value;
  return (
    <div class="session">
      <a {...linkTo({ session: id })} aria-current={isOpen ? "page" : undefined}>
        <span class="cut">{title}</span>
        {state === "waiting" && <span class="badge warning">Needs you</span>}
        {state === "working" && <span class="spinner" role="img" aria-label="Working" />}
      </a>
      <div class="session-actions">
        <Button icon="edit" label={`Rename ${title}`} onClick={() => renameSession(id, title)} />
        <Button icon="trash" label={`Delete ${title}`} onClick={() => confirmDeletion(id, title)} />
      </div>
    </div>
  );
}

export function Sidebar() {
  const groups = sessions.value.map(({ time }) => dayGroup(time.updated));
  return (
    <nav class="sidebar" aria-label="Sessions">
      <Button class="menu-row project" label={directory.value} onClick={() => openSettings("Projects")}>
        <span class="logo">
          <Icon name="prompt" />
        </span>
        <span class="cut">{baseName(directory.value) || "Project"}</span>
        <Icon name="chevron" />
      </Button>
      <Button class="menu-row" icon="plus" label="Ctrl+Shift+O" onClick={newSession}>
        New session
      </Button>
      <Button class="menu-row" icon="search" label="Ctrl+K" onClick={findSession}>
        Search
      </Button>
      <div class="session-list">
        {sessions.value.map((session, index) => (
          <Fragment key={session.id}>
            {groups[index] !== groups[index - 1] && <p class="caption">{groups[index]}</p>}
            <SessionRow id={session.id} title={titleOf(session)} />
          </Fragment>
        ))}
        {hasMoreSessions.value && (
          <Button class="menu-row muted" onClick={loadMoreSessions}>
            Show older sessions
          </Button>
        )}
      </div>
      <div class="sidebar-foot">
        <Button class="menu-row muted" label="Servers" onClick={() => openSettings("Servers")}>
          <span class={link.value === "online" ? "dot good" : "dot warning"} />
          <span class="cut">{serverName(activeServer())}</span>
        </Button>
        <Button icon="help" label="Keys and commands" onClick={openHelp} />
        <Button icon="settings" label="Settings" onClick={() => openSettings("General")} />
      </div>
    </nav>
  );
}
