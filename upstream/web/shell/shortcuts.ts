import { answerPermission } from "../composer/Asks";
import { chooseModel, nextAgent } from "../dialogs/choosers";
import { findSession } from "../dialogs/sessions";
import { newSession, stop } from "../state/actions";
import { go, pageName, sessionID } from "../state/address";
import { openHelp, openSettings } from "../state/commands";
import { dialog, sidebar, sidePanel, uncover } from "../state/view";
import { dictation, toggleDictation } from "../voice/state";
import { attempt } from "../widgets/buttons";

function closeOrStop() {
  if (dictation.value) return dictation.value.cancel();
  return sidebar.covering.value || sidePanel.covering.value ? uncover() : stop();
}

const toggleCode = () => go({ session: sessionID.value, page: pageName.value === "code" ? undefined : "code" });

export const SHORTCUTS: { keys: string; label: string; run(): unknown }[] = [
  { keys: "Ctrl+K", label: "Find a session", run: findSession },
  { keys: "Ctrl+Shift+O", label: "New session", run: newSession },
  { keys: "Ctrl+Shift+M", label: "Choose the model", run: () => chooseModel() },
  { keys: "Ctrl+Shift+E", label: "Show or hide the code", run: toggleCode },
  { keys: "Ctrl+Shift+Space", label: "Talk", run: toggleDictation },
  { keys: "Ctrl+.", label: "Next agent", run: nextAgent },
  { keys: "Escape", label: "Stop the turn", run: closeOrStop },
  { keys: "Alt+Y", label: "Allow a request once", run: () => answerPermission("once") },
  { keys: "Alt+A", label: "Always allow it", run: () => answerPermission("always") },
  { keys: "Alt+N", label: "Deny it", run: () => answerPermission("reject") },
  { keys: "Ctrl+B", label: "Show or hide the sessions", run: sidebar.toggle },
  { keys: "Ctrl+I", label: "Show or hide the details", run: sidePanel.toggle },
  { keys: "Ctrl+,", label: "Settings", run: () => openSettings("General") },
  { keys: "Ctrl+/", label: "Keys and commands", run: openHelp },
];

export function onShortcut(event: KeyboardEvent) {
  if (event.defaultPrevented || event.isComposing || event.repeat || dialog.value) return;
  const { ctrlKey, metaKey, altKey, shiftKey, key = "" } = event;
  const name = key === " " ? "Space" : key.length === 1 ? key.toUpperCase() : key;
  const keys = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && "Shift", name].filter(Boolean).join("+");
  const shortcut = SHORTCUTS.find((each) => each.keys === keys);
  if (!shortcut) return;
  event.preventDefault();
  attempt(shortcut.run);
}
