import { get, post, remove } from "../../api/client";
import { directory } from "../../state/address";
import { closeDialog, dialog, toast } from "../../state/view";
import { Button } from "../../widgets/buttons";
import { Dialog } from "../../widgets/Dialog";
import { Field, Form } from "../../widgets/Form";
import { useLoaded } from "../../widgets/useLoaded";
import { type Agent, type Draft, type Issue, type Project, routeOf, startSession, webAddress } from "./state";

export function addProject() {
  const add = (field: (name: string) => string) =>
    post("/cockpit/project", { path: field("path").trim(), name: field("name").trim() || undefined }).then(closeDialog);
  dialog.value = (
    <Dialog title="Add a project" class="small">
      <Form submit="Add" onSubmit={add}>
        <Field name="path" label="Folder on the server" value={directory.value} />
        <Field name="name" label="Name" placeholder="The folder's" optional />
      </Form>
    </Dialog>
  );
}

export function clarify(project: Project) {
  const start = (text: string) => startSession(project, "clarify", { text }).then(closeDialog);
  dialog.value = (
    <Dialog title={`Clarify a requirement for ${project.name}`} class="small">
      <Form submit="Start" onSubmit={(field) => start(field("text"))}>
        <Field name="text" label="What do you want done?" />
      </Form>
    </Dialog>
  );
}

export function confirmRemoval(title: string, text: string, route: string) {
  dialog.value = (
    <Dialog title={title} class="small">
      <p>{text}</p>
      <div class="buttons">
        <Button class="button danger" onClick={() => remove(route).then(closeDialog)}>
          {title}
        </Button>
        <Button onClick={closeDialog}>Cancel</Button>
      </div>
    </Dialog>
  );
}

/** As written, not as Markdown, which could hide part of what the agents will read. */
const IssueText = ({ text }: { text: string }) => <pre class="issue-text">{text}</pre>;

/** What is filed is what was shown, even if the clarifier has written another draft since. */
export function showDraft({ sessionID, project = "" }: Agent, { title, body, problems }: Draft) {
  const file = async () => {
    const issue = await post<Issue>(`${routeOf("project", project)}/issue`, { sessionID, title, body });
    toast(`Filed as #${issue.number}, pending. Confirm it under Issues.`, "good");
    closeDialog();
  };
  dialog.value = (
    <Dialog title="Drafted issue">
      <b>{title}</b>
      {problems.map((problem) => (
        <p key={problem} class="bad">
          {problem}
        </p>
      ))}
      <IssueText text={body} />
      <div class="buttons">
        {!problems.length && (
          <Button class="button primary" onClick={file}>
            File as pending
          </Button>
        )}
        <Button onClick={closeDialog}>Not yet</Button>
      </div>
    </Dialog>
  );
}

function Issues({ project }: { project: Project }) {
  const route = `${routeOf("project", project.id)}/issue`;
  const { value, problem, reload } = useLoaded(() => get<Issue[]>(route));
  if (problem) return <p class="bad">{problem}</p>;
  if (!value?.length) return <p class="muted">{value ? "None are open." : "Loading…"}</p>;
  return (
    <ul class="issues">
      {value.map(({ number, title, body, url, status }) => (
        <li key={number}>
          <details>
            <summary>
              <span class="muted">#{number}</span> {title}
            </summary>
            <IssueText text={body} />
          </details>
          {status && <span class={status === "pending" ? "badge warning" : "badge"}>{status}</span>}
          {status === "pending" && (
            <Button class="button primary" onClick={() => post(`${route}/${number}/confirm`).then(reload)}>
              Confirm
            </Button>
          )}
          <a class="button quiet" href={webAddress(url)} target="_blank" rel="noreferrer">
            Open
          </a>
        </li>
      ))}
    </ul>
  );
}

export function showIssues(project: Project) {
  dialog.value = (
    <Dialog title={`Issues of ${project.name}`}>
      <Issues project={project} />
    </Dialog>
  );
}
