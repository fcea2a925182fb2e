// Slash commands. The server lists them; those of kind "builtin" are carried out here.
import type { VNode } from "preact";
import { post, remove } from "../api/client";
import type { Attachment, Command, CommandReply } from "../api/types";
import { chooseAgent, chooseModel, chooseTheme, chooseVariant, showTimeline } from "../dialogs/choosers";
import { findSession, renameSession } from "../dialogs/sessions";
import { copyText } from "../widgets/buttons";
import { Picker } from "../widgets/Picker";
import * as actions from "./actions";
import { go, sessionID } from "./address";
import { type Conversation, conversation, textOf } from "./conversation";
import { changeDraft, loadControls, scope } from "./draft";
import { commands } from "./project";
import { closeDialog, dialog, report, showsReasoning, sidePanel, toast } from "./view";

export async function openRare(draw: (rare: typeof import("../dialogs/rare")) => VNode) {
  dialog.value = draw(await import("../dialogs/rare"));
}

export const openSettings = (tab: string, provider?: string) =>
  openRare(({ Settings }) => <Settings tab={tab} provider={provider} />);
export const openContext = () => openRare(({ Context }) => <Context />);
export const openHelp = () => openRare(({ Help }) => <Help />);

/** Sends a command to the server, and applies all of its reply but a picker or a panel. */
export async function askPanel(name: string, words: string): Promise<CommandReply> {
  const reply = await post<CommandReply>(`/ui/command/${encodeURIComponent(name)}`, { ...scope(), arguments: words });
  if (reply.metadata && !sessionID.value) changeDraft({ metadata: reply.metadata });
  if (reply.notice) toast(reply.notice.text, reply.notice.tone);
  if (reply.prompt) await actions.sendPrompt(reply.prompt);
  loadControls();
  return reply;
}

export async function showReply(name: string, { picker, panel }: CommandReply) {
  if (panel) await openRare(({ PanelDialog }) => <PanelDialog name={name} panel={panel} />);
  else if (picker) dialog.value = <Picker {...picker} onPick={(item) => runPanel(name, item.arguments)} />;
  else closeDialog();
}

export async function runPanel(name: string, words = "") {
  const before = dialog.value;
  const reply = await askPanel(name, words);
  // A late reply does not close what the user has opened since.
  if (reply.picker || reply.panel || dialog.value === before) await showReply(name, reply);
}

async function startNew(words: string) {
  const isExtended = words && findCommand("new")?.extended;
  const reply = isExtended ? await post<CommandReply>("/ui/command/new", { arguments: words }) : {};
  actions.newSession();
  changeDraft({ metadata: reply.metadata });
}

async function copyAnswer(open: Conversation) {
  const answer = open.shown.value.findLast((each) => each.info.value.role === "assistant" && textOf(each));
  if (answer) await copyText(textOf(answer));
  toast(answer ? "Copied the last answer." : "There is no answer to copy.");
}

async function showTodos(open: Conversation, words: string) {
  if (words === "clear") await remove(`${open.path}/todo`);
  else if (!open.todos.value.length) toast("The to-do list is empty.");
  else if (!sidePanel.isOpen()) sidePanel.toggle();
}

async function showCalls(open: Conversation, words: string) {
  const { listCalls, showCall } = await import("../dialogs/rare");
  await (words ? showCall(open, words) : listCalls(open));
}

const anywhere: Record<string, (words: string) => unknown> = {
  new: startNew,
  sessions: findSession,
  models: chooseModel,
  variants: chooseVariant,
  agents: chooseAgent,
  themes: chooseTheme,
  context: openContext,
  connect: (provider) => openSettings("Providers", provider),
  status: () => openRare(({ Status }) => <Status />),
  help: openHelp,
  review: async (target) => (await import("../viewer/Viewer")).openReview(target),
  thinking() {
    showsReasoning.value = !showsReasoning.value;
    toast(showsReasoning.value ? "Reasoning is shown." : "Reasoning is folded.");
  },
};

const inSession: Record<string, (open: Conversation, words: string) => unknown> = {
  compact: () => void actions.compact().catch(report),
  undo: actions.undo,
  redo: actions.redo,
  timeline: showTimeline,
  fork: (open) => actions.fork(open),
  rename: (open, title) => (title ? actions.rename(open.id, title) : renameSession(open.id, open.info.value?.title)),
  diff: (open) => go({ session: open.id, page: "changes" }),
  copy: copyAnswer,
  export: actions.download,
  todos: showTodos,
  calls: showCalls,
  call: showCalls,
};

export function findCommand(name: string): Command | undefined {
  const list = commands.value;
  return list.find((each) => each.name === name) ?? list.find((each) => each.aliases.includes(name));
}

export async function runCommand({ name, kind }: Command, words = "", files: Attachment[] = []) {
  if (kind === "prompt") return actions.sendCommand(name, words, files);
  if (kind === "panel") return runPanel(name, words);
  const open = conversation.value;
  if (anywhere[name]) await anywhere[name](words);
  else if (!inSession[name]) throw new Error(`/${name} works only in the terminal.`);
  else if (open) await inSession[name](open, words);
  else throw new Error(`/${name} needs a session. Send a message first.`);
}
