import type { ComponentChildren } from "preact";
import { capital } from "../format";
import { go, sessionID } from "../state/address";
import { skin, skinColours } from "../state/skin";
import { Button } from "../widgets/buttons";
import { move, place, showsList } from "./place";
import { Symbols } from "./Symbols";

interface Props {
  tools: ComponentChildren;
  list: ComponentChildren;
  /** Where only one of them fits, the list is shown instead of the children. */
  listFirst?: boolean;
  children: ComponentChildren;
}

/** What both modes of the viewer have around them. */
export function Frame({ tools, list, listFirst, children }: Props) {
  const toggleList = () => {
    showsList.value = !showsList.value;
  };
  const dropSkin = () => {
    skin.value = "";
  };
  return (
    <div class={showsList.value || listFirst ? "viewer listing" : "viewer"}>
      <div class="bar top">
        <Button class="icon-button narrow" icon="left" label="Show or hide the list of files" onClick={toggleList} />
        <div class="tabs">
          {(["files", "review"] as const).map((mode) => (
            <Button key={mode} class="tab" pressed={place.value.mode === mode} onClick={() => move({ mode })}>
              {capital(mode)}
            </Button>
          ))}
        </div>
        {tools}
        {skinColours.value && <Button icon="undo" label="Back to the usual colours" onClick={dropSkin} />}
        <Button
          class="icon-button roomy"
          icon="close"
          label="Close the code"
          onClick={() => go({ session: sessionID.value })}
        />
      </div>
      <div class="viewer-list">{list}</div>
      <div class="viewer-main">
        {children}
        <Symbols />
      </div>
    </div>
  );
}
