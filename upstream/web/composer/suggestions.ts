// What completes the word at the caret: a command after a leading "/", a file or subagent after "@".
import { get } from "../api/client";
import type { Command, Item } from "../api/types";
import { sessionID } from "../state/address";
import { agents, commands } from "../state/project";

export interface Suggestion extends Item {
  /** Replaces the text from `start` to the caret. */
  insert: string;
  start: number;
  command?: Command;
}

export function suggestCommands(before: string): Suggestion[] {
  const typed = /^\/(\S*)$/.exec(before)?.[1]?.toLowerCase();
  if (typed === undefined) return [];
  const rank = ({ name, aliases }: Command) =>
    [name === typed, aliases.includes(typed), name.startsWith(typed), aliases.some((each) => each.startsWith(typed))]
      .concat(name.includes(typed))
      .indexOf(true);
  return commands.value
    .filter((command) => rank(command) >= 0 && (sessionID.value || !command.needsSession))
    .sort((a, b) => rank(a) - rank(b))
    .map((command) => ({
      label: `/${command.name}`,
      detail: command.description,
      insert: `/${command.name} `,
      start: 0,
      command,
    }));
}

export async function suggestMentions(before: string): Promise<Suggestion[]> {
  const query = /(?:^|[\s(])@([^\s"]*)$/.exec(before.slice(-300))?.[1];
  if (query === undefined) return [];
  const start = before.length - query.length - 1;
  const paths = await get<string[]>("/find/file", { query, limit: 12 });
  const subagents = agents.value.filter(({ name, mode }) => mode !== "primary" && query && name.startsWith(query));
  return [
    ...subagents.map(({ name }) => ({ label: name, detail: "subagent", insert: `@${name} `, start })),
    ...paths.map((path) => ({ label: path, insert: /\s/.test(path) ? `@"${path}" ` : `@${path} `, start })),
  ];
}
