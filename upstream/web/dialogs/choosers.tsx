// The pickers of the page's own choices. Given an exact name, each chooses without a dialog.
import type { ComponentChildren } from "preact";
import type { Item } from "../api/types";
import { capital, count } from "../format";
import { isPrompt, undoFrom } from "../state/actions";
import { openSettings } from "../state/commands";
import { type Conversation, textOf } from "../state/conversation";
import * as chosen from "../state/draft";
import { providers } from "../state/project";
import { skin, skinName } from "../state/skin";
import { dialog, THEMES, theme } from "../state/view";
import { Button } from "../widgets/buttons";
import { Picker } from "../widgets/Picker";

type Named = Item & { name: string };

function choose(
  title: string,
  items: () => Named[],
  words: string,
  take: (name: string) => void,
  foot?: ComponentChildren,
) {
  const exact =
    words && items().find(({ name, label }) => name === words || label.toLowerCase() === words.toLowerCase());
  if (exact) return take(exact.name);
  dialog.value = (
    <Picker key={title} title={title} items={items} query={words} onPick={({ name }) => take(name)}>
      {foot}
    </Picker>
  );
}

export function chooseAgent(words = "") {
  const items = chosen.primaryAgents.value.map(({ name, description }) => ({
    name,
    label: capital(name),
    detail: description,
    current: name === chosen.agentName.value,
  }));
  choose(
    "Agent",
    () => items,
    words,
    (agent) => chosen.changeDraft({ agent }),
  );
}

export function nextAgent() {
  const names = chosen.primaryAgents.value.map(({ name }) => name);
  chosen.changeDraft({ agent: names[(names.indexOf(chosen.agentName.value ?? "") + 1) % names.length] });
}

function modelItems() {
  const items = (providers.value ?? []).flatMap((provider) =>
    Object.values(provider.models ?? {}).map((model) => ({
      name: chosen.nameOf(model),
      label: model.name,
      detail: `${provider.name}${model.limit.context ? ` · ${count(model.limit.context)}` : ""}`,
      current: model === chosen.model.value,
    })),
  );
  return items.sort((a, b) => Number(b.current) - Number(a.current));
}

export function chooseModel(words = "") {
  const connect = (
    <Button class="button quiet" icon="plus" onClick={() => openSettings("Providers")}>
      Connect a provider
    </Button>
  );
  choose("Model", modelItems, words, (model) => chosen.changeDraft({ model }), connect);
}

export function chooseVariant(words = "") {
  const levels = chosen.variants.value;
  const items = ["", ...levels].map((name) => ({
    name,
    label: capital(name || "default"),
    detail: levels.length ? undefined : "This model has no levels to choose from",
    current: name === (chosen.variant.value ?? ""),
  }));
  choose(
    "Reasoning effort",
    () => items,
    words,
    (variant) => chosen.changeDraft({ variant }),
  );
}

export function chooseTheme(words = "") {
  const items = THEMES.map((name) => ({ name, label: capital(name), current: name === theme.value }));
  choose(
    "Theme",
    () => items,
    words,
    (name) => {
      theme.value = name;
      if (skinName()) skin.value = "";
    },
  );
}

export async function showTimeline(open: Conversation) {
  const prompts = () => open.shown.value.filter(isPrompt);
  await open.search(() => prompts().at(20));
  const items = prompts().map((message) => ({
    message,
    label: textOf(message).slice(0, 200),
    detail: new Date(message.info.value.time.created).toLocaleString([], { dateStyle: "short", timeStyle: "short" }),
  }));
  dialog.value = (
    <Picker title="Undo back to" items={items.reverse()} onPick={({ message }) => undoFrom(open, message)} />
  );
}
