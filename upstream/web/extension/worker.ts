// Hands cookies over when they change, and every minute for a server that has started since.
import { type Delivery, exchange } from "./link";
import { allowedAmong, recall, remember } from "./memory";
import type { Site } from "./sites";

const MINUTE_MS = 60_000;
const RENEWAL_PAUSE_MS = 15 * MINUTE_MS;
const RENEWAL_MS = 15_000;
/** A plugin needs a moment to try new cookies. */
const VERDICT_MS = 1000;
const VERDICT_LOOKS = 20;

async function read({ plugin, url, cookies: names }: Site): Promise<Delivery> {
  const found = await Promise.all(names.map(async (name) => [name, (await chrome.cookies.get({ url, name }))?.value]));
  return { plugin, url, cookies: Object.fromEntries(found) };
}

/** A visit keeps a login alive, and one in a real tab often renews a login that has lapsed. */
async function tend({ url, keepAliveMinutes, state }: Site) {
  const { fetched, opened } = await recall();
  const now = Date.now();
  if (state === "failed" && now - (opened[url] ?? 0) > RENEWAL_PAUSE_MS) {
    await remember({ opened: { ...opened, [url]: now } });
    const { id } = await chrome.tabs.create({ url, active: false });
    setTimeout(() => chrome.tabs.remove(id).catch(() => {}), RENEWAL_MS);
  } else if (state === "works" && keepAliveMinutes && now - (fetched[url] ?? 0) > keepAliveMinutes * MINUTE_MS) {
    await remember({ fetched: { ...fetched, [url]: now } });
    fetch(url, { credentials: "include", cache: "no-store" }).catch(() => {});
  }
}

let nextLook: number | undefined;

async function handOver(looksLeft: number) {
  const { code, approved } = await recall();
  if (!code) return;
  try {
    const allowed = await allowedAmong(await exchange(code), approved);
    const sites = await exchange(code, await Promise.all(allowed.map(read)));
    await remember({ sites, problem: "" });
    for (const site of await allowedAmong(sites, approved)) await tend(site);
    clearTimeout(nextLook);
    if (looksLeft && sites.some(({ state }) => state === "received"))
      nextLook = setTimeout(() => sync(looksLeft - 1), VERDICT_MS);
  } catch (error) {
    await remember({ problem: (error as Error).message });
  }
}

let queue = Promise.resolve();

/** One at a time, so that old cookies never overtake new ones. */
function sync(looksLeft = VERDICT_LOOKS) {
  queue = queue.then(() => handOver(looksLeft));
}

function start() {
  chrome.alarms.create("sync", { periodInMinutes: 1 });
  sync();
}

chrome.runtime.onInstalled.addListener(start);
chrome.runtime.onStartup.addListener(start);
for (const event of [chrome.runtime.onMessage, chrome.alarms.onAlarm, chrome.permissions.onAdded])
  event.addListener(() => sync());
chrome.cookies.onChanged.addListener(async ({ cookie }) => {
  if ((await recall()).sites.some(({ cookies }) => cookies.includes(cookie.name))) sync();
});
