// What the extension keeps. No cookie's value is among it.
import { keyOf, type Site } from "./sites";

interface Memory {
  /** The server's address, "#", and the secret. */
  code: string;
  approved: string[];
  sites: Site[];
  problem: string;
  /** When each site was last fetched to keep it alive, and opened to renew its login. */
  fetched: Record<string, number>;
  opened: Record<string, number>;
}

export const BLANK: Memory = { code: "", approved: [], sites: [], problem: "", fetched: {}, opened: {} };
export const recall = () => chrome.storage.local.get(BLANK);
export const remember = (changes: Partial<Memory>) => chrome.storage.local.set(changes);

export function originsOf({ url }: Site) {
  const { protocol, hostname } = new URL(url);
  return { origins: [`${protocol}//${hostname}/*`] };
}

/** Both the user's word here and the browser's own permission are needed. */
export async function allowedAmong(sites: Site[], approved: string[]): Promise<Site[]> {
  const isAllowed = async (site: Site) =>
    approved.includes(keyOf(site)) && chrome.permissions.contains(originsOf(site));
  const verdicts = await Promise.all(sites.map(isAllowed));
  return sites.filter((_, index) => verdicts[index]);
}
