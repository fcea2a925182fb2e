import { activeServer, activeUrl, serverName } from "../api/servers";
import { stored } from "../state/stored";

export interface Choice {
  /** Nothing is recorded until the user has picked one. */
  engine?: "browser" | "whisper";
  /** A model's name, or the path of a file on the server. */
  model?: string;
  /** Such as "de"; empty is the browser's language, or for Whisper whatever it hears. */
  language?: string;
}

export interface Whisper {
  program?: string;
  source: string;
  models: { name: string; megabytes?: number; ready: boolean; done?: number; total?: number; problem?: string }[];
}

interface Recognition {
  lang: string;
  continuous: boolean;
  interimResults: boolean;
  onresult(event: { results: Iterable<{ 0: { transcript: string } }> }): void;
  onerror(event: { error: string }): void;
  onend(): void;
  start(): void;
  stop(): void;
  abort(): void;
}

const scope = window as { SpeechRecognition?: new () => Recognition; webkitSpeechRecognition?: new () => Recognition };
export const Speech = scope.SpeechRecognition ?? scope.webkitSpeechRecognition;

export const voice = stored<Choice>(`voice ${activeUrl}`, {});

export function destination(engine: Choice["engine"]): string {
  if (engine === "whisper") return `The audio goes only to your server, ${serverName(activeServer())}.`;
  const makers = { Edg: "Microsoft", Chrome: "Google", Safari: "Apple" };
  const maker = Object.entries(makers).find(([mark]) => navigator.userAgent.includes(`${mark}/`))?.[1];
  return `The browser sends the audio to ${maker ?? "its maker"}.`;
}
