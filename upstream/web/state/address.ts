// The page's address: /DIRECTORY/session/ID?server=URL&page=NAME, with the directory in base64url.
import { computed, signal } from "@preact/signals";
import { activeUrl, toBase64 } from "../api/servers";

function directoryIn(path: string): string {
  try {
    const bytes = atob((path.split("/")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/"));
    return new TextDecoder().decode(Uint8Array.from(bytes, (byte) => byte.charCodeAt(0)));
  } catch {
    return "";
  }
}

/** Empty until the server has said which directory is its own. */
export const directory = signal(directoryIn(location.pathname));
/** In a workspace, the repository that the session has chosen. */
export const chosenRepository = signal<string | undefined>();
export const repository = computed(() => chosenRepository.value ?? directory.value);
export const sessionID = signal<string | undefined>();
export const pageName = signal<string | undefined>();

interface Place {
  server?: string;
  folder?: string;
  session?: string;
  page?: string;
}

export function addressOf({ server = activeUrl, folder = directory.value, session, page }: Place): string {
  const encoded = toBase64(folder).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const query = new URLSearchParams({ ...(server !== location.origin && { server }), ...(page && { page }) });
  return `/${encoded}${session ? `/session/${session}` : ""}${String(query) && `?${query}`}`;
}

function readAddress() {
  sessionID.value = /\/session\/(\w+)$/.exec(location.pathname)?.[1];
  pageName.value = new URLSearchParams(location.search).get("page") ?? undefined;
}

/** Moves within this server and directory. Others take a new load of addressOf(). */
export function go(place: Pick<Place, "session" | "page">, replace = false) {
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(place));
  readAddress();
}

/** The properties of a link that moves as go() does, and still opens in a new tab. */
export function linkTo(place: Pick<Place, "session" | "page">) {
  return {
    href: addressOf(place),
    onClick(event: MouseEvent) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(place);
    },
  };
}

addEventListener("popstate", readAddress);
readAddress();
