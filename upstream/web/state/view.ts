// What the page shows apart from the server's state: dialogs, toasts, panes and the theme.
import { computed, effect, signal } from "@preact/signals";
import type { VNode } from "preact";
import { messageOf } from "../api/client";
import type { Tone } from "../api/types";
import { pageName } from "./address";
import { skinColours } from "./skin";
import { stored } from "./stored";

export const appName = document.querySelector<HTMLMetaElement>("meta[name=application-name]")?.content ?? "";

export const dialog = signal<VNode | undefined>();

export function closeDialog() {
  dialog.value = undefined;
}

export const toasts = signal<{ text: string; tone?: Tone }[]>([]);

export function toast(text: string, tone?: Tone) {
  const added = { text, tone };
  toasts.value = [...toasts.value.filter((old) => old.text !== text).slice(-2), added];
  const isProblem = tone === "bad" || tone === "warning";
  setTimeout(() => dismissToast(added), isProblem ? 12_000 : 3000);
}

export function dismissToast(gone: object) {
  toasts.value = toasts.value.filter((old) => old !== gone);
}

export function report(error: unknown) {
  toast(messageOf(error), "bad");
}

export const THEMES = ["system", "light", "dark"];
export const theme = stored("theme", "system");
export const showsReasoning = stored("reasoning", false);

const systemDark = matchMedia("(prefers-color-scheme: dark)");
function applyTheme() {
  const isDark = skinColours.value?.isDark ?? (theme.value === "system" ? systemDark.matches : theme.value === "dark");
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}
effect(applyTheme);
systemDark.addEventListener("change", applyTheme);

function hasWidth(pixels: number) {
  const room = matchMedia(`(min-width: ${pixels}px)`);
  const holds = signal(room.matches);
  room.addEventListener("change", () => {
    holds.value = room.matches;
  });
  return holds;
}

const isWide = hasWidth(1100);
/** Whether the code viewer stands beside the conversation. */
export const isSplit = computed(() => pageName.value === "code" && isWide.value);

/** A pane stands beside the conversation where there is room, and else covers it until closed. */
function pane(key: string, minWidth: number) {
  const hasRoom = hasWidth(minWidth);
  const fits = computed(() => hasRoom.value && !isSplit.value);
  const docked = stored(key, true);
  const covering = signal(false);
  fits.subscribe(() => {
    covering.value = false;
  });
  return {
    covering,
    isOpen: () => (fits.value ? docked.value : covering.value),
    toggle() {
      const open = fits.value ? docked : covering;
      open.value = !open.value;
    },
  };
}

export const sidebar = pane("sidebar", 800);
export const sidePanel = pane("side-panel", 1180);

export function uncover() {
  sidebar.covering.value = false;
  sidePanel.covering.value = false;
}
