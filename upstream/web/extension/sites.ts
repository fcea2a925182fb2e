/** A site whose cookies a plugin wants, as the server lists it. */
export interface Site {
  plugin: string;
  url: string;
  cookies: string[];
  keepAliveMinutes: number;
  state: keyof typeof STATES;
}

export const STATES = {
  waiting: { value: "No cookies yet", tone: "muted" },
  received: { value: "Handed over", tone: "muted" },
  works: { value: "Logged in", tone: "good" },
  failed: { value: "Log in again", tone: "warning" },
} as const;

/** What the user approves. If the plugin asks for anything else, that needs approval again. */
export const keyOf = ({ plugin, url, cookies }: Site) => JSON.stringify([plugin, url, cookies]);
