import type { Panel } from "../api/types";
import { askPanel, showReply } from "../state/commands";
import { dialog } from "../state/view";
import { Dialog } from "../widgets/Dialog";
import { PanelView } from "./PanelView";

export function PanelDialog({ name, panel }: { name: string; panel: Panel }) {
  const run = async (words: string) => {
    const reply = await askPanel(name, words);
    // A poll may be answered after the user has closed the panel.
    if (dialog.value?.type === PanelDialog) await showReply(name, reply);
  };
  return (
    <Dialog title={panel.title}>
      <PanelView panel={panel} run={run} />
    </Dialog>
  );
}
