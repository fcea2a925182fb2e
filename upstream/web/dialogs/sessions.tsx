import { get } from "../api/client";
import type { Session } from "../api/types";
import { dayGroup, titleOf } from "../format";
import { deleteSession, rename } from "../state/actions";
import { addressOf, directory, go } from "../state/address";
import { sessions } from "../state/project";
import { closeDialog, dialog } from "../state/view";
import { Button } from "../widgets/buttons";
import { Dialog } from "../widgets/Dialog";
import { Field, Form } from "../widgets/Form";
import { Picker } from "../widgets/Picker";

const toItem = (info: Session) => ({
  session: info.id,
  folder: info.directory,
  label: titleOf(info),
  detail: dayGroup(info.time.updated),
});

/** Titles beyond the list that the page holds, then what was said in any session. */
async function search(query: string) {
  type Hit = { sessionID: string; directory: string; title: string; snippet: string };
  const [titled, hits] = await Promise.all([
    get<Session[]>("/session", { search: query, roots: true, limit: 30 }),
    get<Hit[]>("/session/search", { query, limit: 30 }),
  ]);
  return [
    ...titled.filter(({ id }) => !sessions.value.some((listed) => listed.id === id)).map(toItem),
    ...hits.map((hit) => ({ session: hit.sessionID, folder: hit.directory, label: titleOf(hit), detail: hit.snippet })),
  ];
}

export function findSession() {
  const open = ({ session, folder }: ReturnType<typeof toItem>) =>
    folder === directory.value ? go({ session }) : location.assign(addressOf({ folder, session }));
  dialog.value = (
    <Picker key="find" title="Sessions" items={() => sessions.value.map(toItem)} search={search} onPick={open} />
  );
}

export function renameSession(id: string, title = "") {
  dialog.value = (
    <Dialog title="Rename session" class="small">
      <Form submit="Rename" onSubmit={(field) => rename(id, field("title").trim() || title).then(closeDialog)}>
        <Field name="title" label="Title" value={title} />
      </Form>
    </Dialog>
  );
}

export function confirmDeletion(id: string, title: string) {
  dialog.value = (
    <Dialog title="Delete session" class="small">
      <p>“{title}” will be gone for good. Your files stay as they are.</p>
      <div class="buttons">
        <Button class="button danger" onClick={() => deleteSession(id).then(closeDialog)}>
          Delete
        </Button>
        <Button onClick={closeDialog}>Cancel</Button>
      </div>
    </Dialog>
  );
}
