import { SHORTCUTS } from "../shell/shortcuts";
import { commands } from "../state/project";
import { Dialog } from "../widgets/Dialog";
import { Rows } from "./PanelView";

const COMPOSER_KEYS = [
  { label: "Send, or queue while the agent works", value: "Enter" },
  { label: "New line", value: "Shift+Enter" },
  { label: "Take back the queued or last message", value: "↑" },
  { label: "Attach a file of the project", value: "@" },
  { label: "Run a shell command yourself", value: "!" },
];

export function Help() {
  return (
    <Dialog title="Keys and commands">
      <Rows title="In the composer" rows={COMPOSER_KEYS} />
      <Rows title="Anywhere (⌘ works as Ctrl)" rows={SHORTCUTS.map(({ label, keys }) => ({ label, value: keys }))} />
      <Rows
        title="Commands"
        rows={commands.value.map(({ name, usage = "", description }) => ({
          label: `/${name} ${usage}`,
          value: description,
        }))}
      />
    </Dialog>
  );
}
