// The skin in force. Its colours are remembered, so that the next load starts in them.
import { effect, signal } from "@preact/signals";
import { get } from "../api/client";
import { activeUrl } from "../api/servers";
import { stored } from "./stored";

export interface Colours {
  isDark: boolean;
  /** By the names in styles/colours.css, without the dashes. */
  variables: Record<string, string>;
}

export const skins = signal<{ name: string; isDefault?: boolean; problem?: string }[] | undefined>();
/** The user's choice: "" is no skin, and null leaves it to the server. */
export const skin = stored<string | null>(`skin ${activeUrl}`, null);
export const skinColours = stored<Colours | null>(`skin colours ${activeUrl}`, null);

export const skinName = () => skin.value ?? skins.value?.find(({ isDefault }) => isDefault)?.name ?? "";

export async function loadSkins() {
  skins.value = await get<typeof skins.value>("/skin").catch(() => skins.value);
}

async function wear(name: string) {
  const usable = skins.peek()?.some((each) => each.name === name && !each.problem);
  const colours = usable ? await (await import("../dialogs/skin")).coloursOf(name) : null;
  if (name === skinName()) skinColours.value = colours;
}

// If it cannot be fetched, the colours stay as they are.
effect(() => void (skins.value && wear(skinName()).catch(() => {})));

effect(() => {
  const { style } = document.documentElement;
  const entries = Object.entries(skinColours.value?.variables ?? {});
  for (const [name, value] of entries) style.setProperty(`--${name}`, value);
  return () => {
    for (const [name] of entries) style.removeProperty(`--${name}`);
  };
});
