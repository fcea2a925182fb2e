import { useEffect, useState } from "preact/hooks";
import { activeUrl, putServer } from "../api/servers";
import { capital } from "../format";
import { loadSkins, skin, skinName, skins } from "../state/skin";
import { showsReasoning, THEMES, theme } from "../state/view";
import { Button } from "../widgets/buttons";
import { Dialog } from "../widgets/Dialog";
import { Browser } from "./Browser";
import { Projects } from "./Projects";
import { Providers } from "./Providers";
import { Servers } from "./Servers";
import { Voice } from "./Voice";

const TABS = ["General", "Projects", "Providers", "Servers", "Voice", "Browser"];

function signOut() {
  putServer({ url: activeUrl, token: undefined });
  location.reload();
}

function Skins() {
  useEffect(() => void loadSkins(), []);
  const list = skins.value ?? [];
  const choose = (name: string) => {
    skin.value = name;
  };
  return (
    <label class="row">
      <span class="row-text">
        Skin
        <small>A VS Code colour theme in the config folder's skins/</small>
        {list.map(
          ({ name, problem }) =>
            problem && (
              <small key={name} class="bad">
                {problem}
              </small>
            ),
        )}
      </span>
      <select class="skins" value={skinName()} onChange={({ currentTarget }) => choose(currentTarget.value)}>
        <option value="">None</option>
        {list.map(({ name, problem }) => (
          <option key={name} value={name} disabled={!!problem}>
            {name.replace(/(-color-theme)?\.jsonc?$/i, "")}
          </option>
        ))}
      </select>
    </label>
  );
}

function General() {
  const setTheme = (name: string) => {
    theme.value = name;
    if (skinName()) skin.value = "";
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
      <Skins />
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
      {shown === "Voice" && <Voice />}
      {shown === "Browser" && <Browser />}
    </Dialog>
  );
}
