// Pairs the browser extension, and lists the sites whose cookies plugins want.
import { useEffect, useState } from "preact/hooks";
import { get, post, remove } from "../api/client";
import { activeUrl } from "../api/servers";
import { type Site, STATES } from "../extension/sites";
import { Button, CopyButton } from "../widgets/buttons";
import { useLoaded } from "../widgets/useLoaded";
import { Rows } from "./PanelView";

const POLL_MS = 1000;

export function Browser() {
  const { value, problem, reload } = useLoaded(() =>
    get<{ paired: boolean; seen?: number; sites: Site[] }>("/browser"),
  );
  const [pairing, setPairing] = useState<{ secret: string; folder: string }>();
  useEffect(() => {
    const timer = setInterval(reload, POLL_MS);
    return () => clearInterval(timer);
  }, []);
  if (!value) return <p class="bad">{problem}</p>;
  const { paired, seen, sites } = value;
  const code = `${activeUrl}#${pairing?.secret}`;
  const contact = seen ? `Last heard from at ${new Date(seen).toLocaleTimeString()}` : "Not heard from yet";
  const rows = sites.map(({ url, plugin, cookies, state }) => ({
    label: url,
    detail: `${plugin} wants ${cookies.join(", ")}`,
    ...STATES[state],
  }));
  return (
    <div class="stack">
      <div class="row">
        <span class="row-text">
          Browser extension
          <small>{paired ? contact : "Hands a plugin the cookies that it names, for sites that you allow"}</small>
        </span>
        {paired && (
          <Button
            onClick={() =>
              remove("/browser/pairing")
                .then(() => setPairing(undefined))
                .then(reload)
            }
          >
            Unpair
          </Button>
        )}
        <Button onClick={() => post<typeof pairing>("/browser/pairing").then(setPairing).then(reload)}>
          {paired ? "Pair again" : "Pair"}
        </Button>
      </div>
      {pairing && !seen && (
        <div class="rows">
          <div class="row">
            <span class="row-text">
              1. At chrome://extensions, turn on Developer mode and load this folder unpacked
              <code class="muted">{pairing.folder}</code>
            </span>
            <CopyButton label="Copy the folder" text={() => pairing.folder} />
          </div>
          <div class="row">
            <span class="row-text">
              2. Paste this code into the extension. It is shown only now
              <code class="muted">{code}</code>
            </span>
            <CopyButton label="Copy the code" text={() => code} />
          </div>
        </div>
      )}
      <Rows title="Sites" rows={rows.length ? rows : [{ label: "No plugin asks for cookies", tone: "muted" }]} />
    </div>
  );
}
