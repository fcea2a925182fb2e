import { render } from "preact";
import { CODE, exchange } from "./link";
import { allowedAmong, BLANK, originsOf, recall, remember } from "./memory";
import { keyOf, type Site, STATES } from "./sites";

const wake = () => chrome.runtime.sendMessage("sync");

async function pair(event: SubmitEvent) {
  event.preventDefault();
  const code = String(new FormData(event.target as HTMLFormElement).get("code")).trim();
  try {
    if (!CODE.test(code)) throw new Error("That is not a code from a server on 127.0.0.1 or localhost.");
    await remember({ ...BLANK, code, sites: await exchange(code) });
  } catch (error) {
    await remember({ problem: (error as Error).message });
  }
}

async function setApproval(site: Site, approved: string[], allows: boolean) {
  const others = approved.filter((key) => key !== keyOf(site));
  // The browser's own question can close this popup, so the approval is stored without waiting for it.
  await Promise.all([
    remember({ approved: allows ? [...others, keyOf(site)] : others }),
    allows && chrome.permissions.request(originsOf(site)),
  ]);
  await wake();
  await draw();
}

async function unpair(code: string) {
  await remember(BLANK);
  // The plugins forget what they were given, if the server is there to hear it.
  await exchange(code, []).catch(() => {});
}

function SiteRow({ site, approved, isAllowed }: { site: Site; approved: string[]; isAllowed: boolean }) {
  const { value, tone } = STATES[site.state];
  return (
    <div class="row">
      <span class="row-text">
        {site.url}
        <small>
          {site.plugin} wants {site.cookies.join(", ")}
        </small>
        {isAllowed && <small class={tone}>{value}</small>}
      </span>
      <button
        type="button"
        class={isAllowed ? "button" : "button primary"}
        onClick={() => setApproval(site, approved, !isAllowed)}
      >
        {isAllowed ? "Stop" : "Allow"}
      </button>
    </div>
  );
}

async function draw() {
  const { code, sites, approved, problem } = await recall();
  const allowed = await allowedAmong(sites, approved);
  render(
    <main class="stack">
      <h1>{document.title}</h1>
      {problem && (
        <p class="bad" role="alert">
          {problem}
        </p>
      )}
      {code ? (
        <div class="rows">
          {!sites.length && <p class="row muted">No plugin asks for cookies.</p>}
          {sites.map((site) => (
            <SiteRow key={keyOf(site)} {...{ site, approved }} isAllowed={allowed.includes(site)} />
          ))}
          <div class="row">
            <small class="row-text">Paired with {code.split("#")[0]}</small>
            <button type="button" class="button quiet" onClick={() => unpair(code)}>
              Unpair
            </button>
          </div>
        </div>
      ) : (
        <form class="form" onSubmit={pair}>
          <label class="field">
            The code from the web app's Settings → Browser
            <input type="password" name="code" autocomplete="off" required />
          </label>
          <button type="submit" class="button primary">
            Pair
          </button>
        </form>
      )}
    </main>,
    document.body,
  );
}

document.documentElement.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
chrome.storage.onChanged.addListener(draw);
draw();
wake();
