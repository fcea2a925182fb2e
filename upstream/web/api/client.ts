import { directory, repository } from "../state/address";
import { activeServer, type Server } from "./servers";

export class ApiError extends Error {
  /** `status` is 0 if no answer came. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Routes that are about the repository that a session works in. */
const OF_REPOSITORY = /^\/(vcs|find|git|review|trust|ui\/commands)\b/;

export type Query = Record<string, string | number | boolean | undefined>;

interface Options {
  query?: Query;
  body?: unknown;
  server?: Server;
  signal?: AbortSignal;
}

/** Gives a successful response, or throws an ApiError in plain words. */
export async function request(method: string, path: string, options: Options = {}): Promise<Response> {
  const { query, body, signal, server = activeServer() } = options;
  const url = new URL(server.url + path);
  const folder = OF_REPOSITORY.test(path) ? repository : directory;
  for (const [name, value] of Object.entries({ directory: options.server ? "" : folder.peek(), ...query }))
    if (value !== undefined && (value !== "" || name !== "directory")) url.searchParams.set(name, String(value));
  const response = await fetch(url, {
    method,
    signal,
    // Keeps the browser from showing its own password dialog.
    credentials: "omit",
    // Or the browser holds a request back until an equal one, such as another tab's stream, has ended.
    cache: "no-store",
    body: body === undefined ? undefined : JSON.stringify(body),
    headers: {
      ...(server.token && { Authorization: `Basic ${server.token}` }),
      ...(body !== undefined && { "Content-Type": "application/json" }),
    },
  }).catch(() => {
    throw new ApiError("The server cannot be reached.", 0);
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => undefined);
  const plain = response.status === 401 ? "The password is wrong." : `The server answered ${response.status}.`;
  throw new ApiError(refusal?.data?.message ?? refusal?.message ?? plain, response.status);
}

export async function call<T>(method: string, path: string, options?: Options): Promise<T> {
  const response = await request(method, path, options);
  return response.status === 204 ? (undefined as T) : response.json();
}

export const get = <T>(path: string, query?: Query) => call<T>("GET", path, { query });
export const post = <T>(path: string, body: unknown = {}) => call<T>("POST", path, { body });
export const put = <T>(path: string, body: unknown) => call<T>("PUT", path, { body });
export const patch = <T>(path: string, body: unknown) => call<T>("PATCH", path, { body });
export const remove = <T>(path: string) => call<T>("DELETE", path);

export function messageOf(error: unknown): string {
  const text = error instanceof Error ? error.message : String(error);
  return text.charAt(0).toUpperCase() + text.slice(1);
}
