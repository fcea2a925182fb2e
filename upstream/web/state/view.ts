// What the page shows apart from the server's state: dialogs, toasts, panes and the theme.
import { effect, signal } from "@preact/signals";
import type { VNode } from "preact";
import { messageOf } from "../api/client";
import type { Tone } from "../api/types";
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
  document.documentElement.dataset.theme =
    theme.value === "system" ? (systemDark.matches ? "dark" : "light") : theme.value;
}
effect(applyTheme);
systemDark.addEventListener("change", applyTheme);

/** A pane stands beside the conversation where there is room, and else covers it until closed. */
function pane(key: string, minWidth: number) {
  const room = matchMedia(`(min-width: ${minWidth}px)`);
  const fits = signal(room.matches);
  const docked = stored(key, true);
  const covering = signal(false);
  room.addEventListener("change", () => {
    fits.value = room.matches;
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
