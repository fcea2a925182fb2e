// Talks to the server. Both ways are sealed with the pairing's secret, which itself never travels,
// so a program that has taken the server's port learns nothing. upstream/api/bridge.h has the format.
import type { Site } from "./sites";

const NONCE_BYTES = 12;
const TIMEOUT_MS = 10_000;

export const CODE = /^(http:\/\/(?:127\.0\.0\.1|localhost)(?::\d+)?)#([A-Za-z0-9]{32})$/;

export interface Delivery {
  plugin: string;
  url: string;
  cookies: Record<string, string>;
}

const bytesOf = (text: string) => new TextEncoder().encode(text);
const toBase64 = (bytes: Iterable<number>) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** Gives the sites that plugins want. Without `deliveries` it only asks. */
export async function exchange(code: string, deliveries?: Delivery[]): Promise<Site[]> {
  const [, server, secret = ""] = CODE.exec(code) ?? [];
  const key = await crypto.subtle.importKey("raw", bytesOf(secret), "AES-GCM", false, ["encrypt", "decrypt"]);
  const nonce = crypto.getRandomValues(new Uint8Array(NONCE_BYTES));
  const plain = bytesOf(JSON.stringify({ time: Date.now(), deliveries }));
  const closed = new Uint8Array(await crypto.subtle.encrypt({ name: "AES-GCM", iv: nonce }, key, plain));
  const response = await fetch(`${server}/browser/exchange`, {
    method: "POST",
    credentials: "omit",
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
    body: JSON.stringify({ sealed: toBase64([...nonce, ...closed]) }),
  }).catch(() => {
    throw new Error(`No server answers at ${server}.`);
  });
  if (response.status === 403) throw new Error("The server refuses this code. Pair again.");
  if (response.status === 409) throw new Error("The server's clock is more than five minutes from this one.");
  try {
    const sealed = Uint8Array.from(atob((await response.json()).sealed), (letter) => letter.charCodeAt(0));
    const how = { name: "AES-GCM", iv: sealed.slice(0, NONCE_BYTES), additionalData: nonce };
    const { sites } = JSON.parse(
      new TextDecoder().decode(await crypto.subtle.decrypt(how, key, sealed.slice(NONCE_BYTES))),
    );
    return (sites as Site[]).filter(({ url }) => /^https?:\/\//.test(url) && URL.canParse(url));
  } catch {
    throw new Error(`What answers at ${server} is not the paired server.`);
  }
}
