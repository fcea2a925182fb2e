import { useState } from "preact/hooks";
import { activeUrl, putServer } from "../api/servers";
import { capital } from "../format";
import { showsReasoning, THEMES, theme } from "../state/view";
import { Button } from "../widgets/buttons";
import { Dialog } from "../widgets/Dialog";
import { Projects } from "./Projects";
import { Providers } from "./Providers";
import { Servers } from "./Servers";

const TABS = ["General", "Projects", "Providers", "Servers"];

function signOut() {
  putServer({ url: activeUrl, token: undefined });
  location.reload();
}

function General() {
  const setTheme = (name: string) => {
    theme.value = name;
  };
  const toggleReasoning = () => {
    showsReasoning.value = !showsReasoning.value;
  };
  return (
    <div class="rows">
      <div class="row">
        <span class="row-text">Theme</span>
        <div class="tabs">
          {THEMES.map((name) => (
            <Button key={name} class="tab" pressed={theme.value === name} onClick={() => setTheme(name)}>
              {capital(name)}
            </Button>
          ))}
        </div>
      </div>
      <label class="row">
        <span class="row-text">Show reasoning unfolded</span>
        <input type="checkbox" checked={showsReasoning.value} onChange={toggleReasoning} />
      </label>
      <div class="row">
        <span class="row-text">This browser remembers the server's password</span>
        <Button onClick={signOut}>Sign out</Button>
      </div>
    </div>
  );
}

export function Settings({ tab, provider }: { tab: string; provider?: string }) {
  const [shown, show] = useState(tab);
  return (
    <Dialog title="Settings">
      <div class="tabs">
        {TABS.map((name) => (
          <Button key={name} class="tab" pressed={name === shown} onClick={() => show(name)}>
            {name}
          </Button>
        ))}
      </div>
      {shown === "General" && <General />}
      {shown === "Projects" && <Projects />}
      {shown === "Providers" && <Providers wanted={provider} />}
      {shown === "Servers" && <Servers />}
    </Dialog>
  );
}
