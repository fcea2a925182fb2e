import type { Attachment } from "../api/types";
import { sendPrompt, sendShell } from "../state/actions";
import { findCommand, runCommand } from "../state/commands";
import { addToDraft, changeDraft, draft } from "../state/draft";
import { loadCommands } from "../state/project";
import { report, toasts } from "../state/view";

async function dispatch(text: string, files: Attachment[]) {
  // A path such as /usr/bin at the start of a message is not a command.
  const [, name, words = ""] = /^\/([^\s]+)(?:\s+([\s\S]*))?$/.exec(text) ?? [];
  changeDraft({ text: "", files: [] });
  // The list may not have come yet, and a command must not reach the model as a message.
  if (name && !findCommand(name)) await loadCommands();
  const command = name ? findCommand(name) : undefined;
  const takesFiles = command ? command.kind === "prompt" : !text.startsWith("!");
  if (!takesFiles) changeDraft({ files });
  if (command) return runCommand(command, words, files);
  if (name && !words && /^[\w-]+$/.test(name)) throw new Error(`There is no command /${name}. /help lists them.`);
  return text.startsWith("!") ? sendShell(text.slice(1)) : sendPrompt(text, files);
}

/** Sends what the composer holds, and puts it back if that fails. */
export async function submit(text = draft.value.text) {
  const { files } = draft.value;
  if (!text.trim() && !files.length) return;
  toasts.value = [];
  try {
    await dispatch(text.trim(), files);
  } catch (error) {
    addToDraft(
      text,
      files.filter((file) => !draft.value.files.includes(file)),
    );
    report(error);
  }
}
