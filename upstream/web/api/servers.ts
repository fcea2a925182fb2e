// The servers that this browser knows. A page talks to one of them for as long as it is loaded.
import { stored } from "../state/stored";

export interface Server {
  url: string;
  name?: string;
  /** "user:password" in base64 */
  token?: string;
}

declare global {
  interface Window {
    OPENCODE_WEB_SERVERS?: Server[];
  }
}

export const servers = stored<Server[]>("servers", []);

/** One spelling for each address; undefined for what is not a plain http or https address. */
export function normalUrl(text: string): string | undefined {
  try {
    const url = new URL(text.includes("://") ? text : `http://${text}`);
    const usable = /^https?:$/.test(url.protocol) && !url.username && !url.password;
    return usable ? url.origin + url.pathname.replace(/\/+$/, "") : undefined;
  } catch {
    return undefined;
  }
}

/** Adds a server, or sets the given members of the one with that URL. */
export function putServer(server: Server) {
  const known = servers.value.some(({ url }) => url === server.url);
  servers.value = known
    ? servers.value.map((old) => (old.url === server.url ? { ...old, ...server } : old))
    : [...servers.value, server];
}

export function loginToken(user: string, password: string): string {
  return toBase64(`${user}:${password}`);
}

export function toBase64(text: string): string {
  return btoa(String.fromCharCode(...new TextEncoder().encode(text)));
}

export function serverName(server: Server): string {
  return server.name || server.url.replace(/^https?:\/\//, "");
}

putServer({ url: location.origin });
for (const seed of window.OPENCODE_WEB_SERVERS ?? []) {
  const url = normalUrl(seed.url);
  if (url) putServer({ ...seed, url });
}

// A link may name only a server that is listed, or it could send the user's prompts anywhere.
const named = new URLSearchParams(location.search).get("server");
export const activeUrl = servers.value.find(({ url }) => url === named)?.url ?? location.origin;

export function activeServer(): Server {
  return servers.peek().find(({ url }) => url === activeUrl) ?? { url: activeUrl };
}
