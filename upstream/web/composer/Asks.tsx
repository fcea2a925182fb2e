// Permission requests and questions, one at a time. They never take the focus: the user may be typing.
import { useState } from "preact/hooks";
import { post } from "../api/client";
import type { PermissionRequest, Question, QuestionRequest } from "../api/types";
import { capital } from "../format";
import { sessionID } from "../state/address";
import { focusComposer } from "../state/draft";
import { isWithin, permissions, questions } from "../state/project";
import { attempt, Button } from "../widgets/buttons";
import { Diff } from "../widgets/Diff";
import { Field, Form } from "../widgets/Form";
import { Icon } from "../widgets/Icon";

const HEADLINES: Record<string, string> = {
  bash: "Run this command?",
  edit: "Make this change?",
  read: "Read this file?",
  webfetch: "Fetch this page?",
  external_directory: "Reach outside the project?",
  private_address: "Reach an address on your own network?",
  doom_loop: "Repeat the same call again?",
};

const isHere = (ask: { sessionID: string }) => isWithin(ask.sessionID, sessionID.value ?? "");

export async function answerPermission(reply: string, message?: string) {
  const ask = permissions.value.find(isHere);
  if (!ask) return;
  await post(`/permission/${ask.id}/reply`, { reply, message });
  focusComposer();
}

/** The second click of a double click would land on the next request, unread. */
function ignoreRepeat(event: MouseEvent) {
  if (event.detail > 1) event.stopPropagation();
}

function PermissionCard({ ask }: { ask: PermissionRequest }) {
  const [explains, setExplains] = useState(false);
  const { command, diff } = ask.metadata ?? {};
  const patterns = ask.patterns.join("\n");
  return (
    <section class="ask" aria-label="Permission request">
      <h2 aria-live="assertive">
        <Icon name="shield" />
        {HEADLINES[ask.permission] ?? `Allow ${ask.permission}?`}
        {ask.sessionID !== sessionID.value && <span class="badge">subagent</span>}
      </h2>
      <div class="ask-subject">
        {command && (
          <pre class="output command" tabIndex={0}>
            {command}
          </pre>
        )}
        {(ask.permission !== "bash" || !command) && <pre class="output command">{patterns}</pre>}
        {diff && <Diff patch={diff} />}
      </div>
      {ask.reason && <p class="muted">{capital(ask.reason)}</p>}
      {explains && (
        <Form submit="Deny and send" onSubmit={(field) => answerPermission("reject", field("message"))}>
          <Field name="message" label="What to do instead" />
        </Form>
      )}
      <div class="buttons" onClickCapture={ignoreRepeat}>
        <Button class="button primary" label="Alt+Y" onClick={() => answerPermission("once")}>
          Allow once
        </Button>
        {ask.always.length > 0 && (
          <Button label="Alt+A" onClick={() => answerPermission("always")}>
            Always allow <code>{ask.always.join(", ")}</code>
          </Button>
        )}
        <Button label="Alt+N" onClick={() => answerPermission("reject")}>
          Deny
        </Button>
        <Button class="button quiet" onClick={() => setExplains(!explains)}>
          Say what to do instead
        </Button>
      </div>
    </section>
  );
}

function QuestionFields({ question, name }: { question: Question; name: string }) {
  const clearChoice = ({ currentTarget }: { currentTarget: HTMLInputElement }) => {
    for (const radio of currentTarget.parentElement?.querySelectorAll<HTMLInputElement>("[type=radio]") ?? [])
      radio.checked = false;
  };
  return (
    <fieldset>
      <legend>{question.question}</legend>
      {question.options.map(({ label, description }) => (
        <label key={label} class="choice">
          <input {...(question.multiple ? { type: "checkbox" } : { type: "radio" })} name={name} value={label} />
          <span>
            {label} <span class="muted">{description}</span>
          </span>
        </label>
      ))}
      <input type="text" name={name} aria-label="Your own answer" placeholder="Your own answer" onInput={clearChoice} />
    </fieldset>
  );
}

function QuestionCard({ ask }: { ask: QuestionRequest }) {
  const send = (event: SubmitEvent & { currentTarget: HTMLFormElement }) => {
    event.preventDefault();
    const data = new FormData(event.currentTarget);
    const answers = ask.questions.map(({ multiple }, index) =>
      data
        .getAll(`answer-${index}`)
        .filter(Boolean)
        .slice(0, multiple ? undefined : 1),
    );
    attempt(() => post(`/question/${ask.id}/reply`, { answers }).then(focusComposer));
  };
  return (
    <form class="ask" aria-label="Question" onSubmit={send}>
      <h2 aria-live="assertive">
        <Icon name="help" />
        {ask.questions.map(({ header }) => header).join(" · ")}
      </h2>
      {ask.questions.map((question, index) => (
        <QuestionFields key={index} question={question} name={`answer-${index}`} />
      ))}
      <div class="buttons">
        <button type="submit" class="button primary">
          Answer
        </button>
        <Button onClick={() => post(`/question/${ask.id}/reject`)}>Dismiss</Button>
      </div>
    </form>
  );
}

export function Asks() {
  const permission = permissions.value.find(isHere);
  const question = questions.value.find(isHere);
  if (permission) return <PermissionCard key={permission.id} ask={permission} />;
  return question ? <QuestionCard key={question.id} ask={question} /> : null;
}
