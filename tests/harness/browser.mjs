// Lets browser.py call Playwright. A line on stdin is {target, method, args}; the answer on stdout is
// {value}, {handle} or {error}. Handle 0 is the object `tools` below.
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const executablePath = process.argv[2];
const args = [
  "--disable-gpu",
  "--disable-quic",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  "--use-fake-device-for-media-stream",
];
const browser = await chromium.launch({ executablePath, args });
const records = new Map();

const tools = {
  async profile(options) {
    const context = await browser.newContext(options);
    const record = { requests: [], faults: [] };
    records.set(context, record);
    context.setDefaultTimeout(30_000);
    context.on("request", (request) => record.requests.push(request.url()));
    context.on("weberror", (fault) => record.faults.push(fault.error().stack));
    context.on("console", (line) => /Content.Security.Policy/.test(line.text()) && record.faults.push(line.text()));
    return context;
  },
  /** A second browser, since an extension needs a profile on disk. Gives it with its worker running. */
  async withExtension(profile, folder) {
    const context = await chromium.launchPersistentContext(profile, {
      executablePath,
      args: [...args, `--load-extension=${folder}`],
      ignoreDefaultArgs: ["--disable-extensions"],
    });
    if (!context.serviceWorkers().length) await context.waitForEvent("serviceworker");
    return context;
  },
  extensionWorker: (context) => context.serviceWorkers()[0],
  pageUrls: (context) => context.pages().map((page) => page.url()),
  record: (context) => records.get(context),
  async downloaded(page, action) {
    const [download] = await Promise.all([page.waitForEvent("download"), action.press("Enter")]);
    return { name: download.suggestedFilename(), path: await download.path() };
  },
};

const handles = [tools];

function revive(_, value) {
  if (value?.$handle !== undefined) return handles[value.$handle];
  return value?.$pattern === undefined ? value : new RegExp(value.$pattern);
}

const isData = (value) => !value || typeof value !== "object" || Array.isArray(value) || value.constructor === Object;

for await (const line of createInterface({ input: process.stdin })) {
  const { target, method, args } = JSON.parse(line, revive);
  let answer;
  try {
    const member = handles[target][method];
    const value = typeof member === "function" ? await member.apply(handles[target], args) : member;
    answer = isData(value) ? { value } : { handle: handles.push(value) - 1 };
  } catch (error) {
    answer = { error: error.message };
  }
  console.log(JSON.stringify(answer));
}
await browser.close();
