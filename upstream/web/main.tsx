import { effect } from "@preact/signals";
import { render } from "preact";
import { attach } from "./composer/attachments";
import { titleOf } from "./format";
import { App } from "./shell/App";
import { onShortcut } from "./shell/shortcuts";
import { pageName, sessionID } from "./state/address";
import { start } from "./state/connection";
import { conversation } from "./state/conversation";
import { permissions, questions } from "./state/project";
import { appName, uncover } from "./state/view";
import { attempt } from "./widgets/buttons";

function onDrag(event: DragEvent) {
  const { dataTransfer } = event;
  if (!dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  if (event.type === "drop") attempt(() => attach(dataTransfer.files));
}

start();
render(<App />, document.body);

addEventListener("keydown", onShortcut);
addEventListener("dragover", onDrag);
addEventListener("drop", onDrag);
sessionID.subscribe(uncover);
pageName.subscribe(uncover);
effect(() => {
  const info = conversation.value?.info.value;
  const waiting = permissions.value.length + questions.value.length;
  document.title = `${waiting ? `(${waiting}) ` : ""}${info ? `${titleOf(info)} · ` : ""}${appName}`;
});
