// What the composer holds for each session, and for the one that is not created yet.
import { computed, effect, signal, untracked } from "@preact/signals";
import { post } from "../api/client";
import { activeUrl } from "../api/servers";
import type { Attachment, Control, Metadata, Model } from "../api/types";
import { directory, sessionID } from "./address";
import { conversation } from "./conversation";
import { agents, defaultModel, providers } from "./project";
import { load, save } from "./stored";

export interface Draft {
  text: string;
  files: Attachment[];
  /** These three hold a choice only until it is sent; from then on the session does. */
  agent?: string;
  model?: string;
  /** "" is the model's default */
  variant?: string;
  metadata?: Metadata;
}

const drafts = signal<Record<string, Draft>>({});
const keyOf = (session?: string) => `draft ${activeUrl} ${session ?? directory.value}`;

export function draftOf(session: string | undefined): Draft {
  return drafts.value[keyOf(session)] ?? load(keyOf(session), { text: "", files: [] }, sessionStorage);
}

export const draft = computed(() => draftOf(sessionID.value));

export function changeDraftOf(session: string | undefined, changes: Partial<Draft>) {
  const changed = { ...draftOf(session), ...changes };
  drafts.value = { ...drafts.value, [keyOf(session)]: changed };
  // Attachments are too large to write out at every key.
  save(keyOf(session), { ...changed, files: [] }, sessionStorage);
}

export function changeDraft(changes: Partial<Draft>) {
  changeDraftOf(sessionID.value, changes);
}

/** Adds to what the composer holds, such as dictated words or a reference to lines of code. */
export function addToDraft(text: string, files: Attachment[] = []) {
  const old = draft.value;
  changeDraft({ text: [old.text, text].filter(Boolean).join("\n\n"), files: [...old.files, ...files] });
  focusComposer();
}

export function focusComposer() {
  document.getElementById("prompt")?.focus();
}

export const nameOf = (model: Model) => `${model.providerID}/${model.id}`;
export const models = computed(() => providers.value?.flatMap((each) => Object.values(each.models ?? {})) ?? []);
export const primaryAgents = computed(() => agents.value.filter(({ mode }) => mode !== "subagent"));

const session = computed(() => conversation.value?.info.value);

export const agentName = computed(() => draft.value.agent ?? session.value?.agent ?? primaryAgents.value[0]?.name);

export const modelName = computed(() => {
  const used = session.value?.model;
  const own = agents.value.find(({ name }) => name === agentName.value)?.model;
  const usual = own ? `${own.providerID}/${own.modelID}` : defaultModel.value;
  return draft.value.model ?? (used ? `${used.providerID}/${used.id}` : usual);
});

export const model = computed(() => models.value.find((each) => nameOf(each) === modelName.value));
export const variants = computed(() => Object.keys(model.value?.variants ?? {}));

export const variant = computed(() => {
  const wanted = draft.value.variant ?? session.value?.model?.variant;
  return variants.value.find((name) => name === wanted);
});

// Once the session has taken a choice over, it is followed again, wherever it changes next.
effect(() => {
  const { agent, model: used } = session.value ?? {};
  const wish = draft.peek();
  if (!used) return;
  untracked(() =>
    changeDraft({
      agent: wish.agent === agent ? undefined : wish.agent,
      model: wish.model === `${used.providerID}/${used.id}` ? undefined : wish.model,
      variant: wish.variant === used.variant ? undefined : wish.variant,
    }),
  );
});

export const metadata = computed(() => (sessionID.value ? session.value?.metadata : draft.value.metadata));

/** The members of a prompt that say who answers it. */
export function choice() {
  // Until the session has loaded, the defaults must not replace its own choices.
  const isLoading = sessionID.value && !session.value;
  const chosen = isLoading ? draft.value : { agent: agentName.value, model: modelName.value, variant: variant.value };
  const [, providerID, modelID] = /^(.*?)\/(.*)$/.exec(chosen.model ?? "") ?? [];
  return { agent: chosen.agent, model: modelID ? { providerID, modelID } : undefined, variant: chosen.variant };
}

/** What a request to /ui is about. */
export function scope() {
  const subject = sessionID.value ? { sessionID: sessionID.value } : { metadata: metadata.value };
  return { ...subject, model: modelName.value, agent: agentName.value };
}

export const controls = signal<Control[]>([]);
let controlLoads = 0;

export async function loadControls() {
  const turn = ++controlLoads;
  const list = await post<Control[]>("/ui/controls", scope()).catch(() => controls.value);
  if (turn === controlLoads) controls.value = list;
}
