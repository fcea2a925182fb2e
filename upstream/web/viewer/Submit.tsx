import { useState } from "preact/hooks";
import { plural } from "../format";
import { sendPrompt } from "../state/actions";
import { go, sessionID } from "../state/address";
import { addToDraft, agentName, primaryAgents } from "../state/draft";
import { load, save } from "../state/stored";
import { closeDialog, isSplit, report } from "../state/view";
import { Dialog } from "../widgets/Dialog";
import { Form } from "../widgets/Form";
import type { OpenReview } from "./model";
import type { State } from "./types";

export function Submit({ review }: { review: OpenReview }) {
  const { root, target, comments = [] } = review.state.value ?? {};
  const key = `review note ${root} ${target}`;
  const [note, setNote] = useState(() => load(key, ""));
  const total = (status: string) => comments.filter((comment) => comment.status === status).length;
  const agent = primaryAgents.value.some(({ name }) => name === "build") ? "build" : agentName.value;
  const edit = (text: string) => {
    setNote(text);
    save(key, text);
  };
  const send = async () => {
    const { text } = await review.change<State & { text: string }>("POST", "send", { note });
    localStorage.removeItem(key);
    closeDialog();
    // An @ in the quoted code is no mention. If the prompt is refused, it waits in the composer.
    await sendPrompt(text, [], { agent, mentions: false }).catch((error) => {
      addToDraft(text);
      report(error);
    });
    if (!isSplit.value) go({ session: sessionID.value });
  };
  return (
    <Dialog title="Submit review">
      <Form submit="Send to the agent" onSubmit={send}>
        <p>
          Sends {plural(total("agreed"), "agreed comment")} to the {agent} agent in one message, with their lines.
          {total("open") > 0 && <span class="muted"> Left out: {plural(total("open"), "open comment")}.</span>}
        </p>
        <label class="field">
          Overall note
          <textarea class="note" value={note} onInput={({ currentTarget }) => edit(currentTarget.value)} />
        </label>
      </Form>
    </Dialog>
  );
}
