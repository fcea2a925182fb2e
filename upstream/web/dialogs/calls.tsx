import { get } from "../api/client";
import type { Part, StoredMessage } from "../api/types";
import { describe, Output, Step } from "../conversation/Step";
import type { Conversation } from "../state/conversation";
import { dialog } from "../state/view";
import { Dialog } from "../widgets/Dialog";
import { Picker } from "../widgets/Picker";

export async function showCall(open: Conversation, words: string) {
  const handle = /^#?(\d+)$/.exec(words)?.[1];
  if (!handle) throw new Error("A call is named by its number, such as 3; /calls lists them.");
  const { tool = "", state } = await get<Part>(`${open.path}/result/${handle}`);
  if (!state) return;
  dialog.value = (
    <Dialog title={`Call #${handle}`} class="wide call">
      <Step tool={tool} state={state} isOpen />
      <h3 class="caption">Arguments</h3>
      <Output text={JSON.stringify(state.input, null, 2)} />
    </Dialog>
  );
}

export async function listCalls(open: Conversation) {
  const [messages, handles] = await Promise.all([
    get<StoredMessage[]>(`${open.path}/message`),
    get<Record<string, number>>(`${open.path}/result`),
  ]);
  const undone = messages.findIndex(({ info }) => info.id === open.info.value?.revert?.messageID);
  const parts = messages.slice(0, undone < 0 ? undefined : undone).flatMap((message) => message.parts);
  const items = parts.reverse().flatMap(({ id, tool, state }) => {
    if (!tool || !state || !handles[id]) return [];
    const { verb, subject, failure } = describe(tool, state);
    return { handle: `#${handles[id]}`, label: `#${handles[id]} ${verb} ${subject}`, detail: failure || undefined };
  });
  dialog.value = (
    <Picker key="calls" title="Tool calls" items={items} onPick={({ handle }) => showCall(open, handle)} />
  );
}
