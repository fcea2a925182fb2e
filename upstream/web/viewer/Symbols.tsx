// Where a name is defined and used.
import { signal } from "@preact/signals";
import { attempt, Button } from "../widgets/buttons";
import { ask, move, openFile, place } from "./place";
import type { Match } from "./types";

interface Found {
  name: string;
  ref?: string;
  definitions: Match[];
  uses: Match[];
  more?: boolean;
}

export const found = signal<Found | undefined>();
let searches = 0;

/** The name under the pointer, unless the click ended a selection of text. */
export function nameAt({ clientX, clientY }: MouseEvent): string | undefined {
  const selection = getSelection();
  const node = selection?.focusNode;
  if (!selection?.isCollapsed || !(node instanceof Text)) return;
  const at = selection.focusOffset;
  const word = [...node.data.matchAll(/[\p{L}\p{N}_]+/gu)].find((each) => each.index + each[0].length >= at);
  if (!word || /^\d/.test(word[0])) return;
  const range = new Range();
  range.setStart(node, word.index);
  range.setEnd(node, word.index + word[0].length);
  const { left, right, top, bottom } = range.getBoundingClientRect();
  return clientX >= left - 1 && clientX <= right + 1 && clientY >= top - 4 && clientY <= bottom + 4
    ? word[0]
    : undefined;
}

function show({ path, line }: Match, ref?: string) {
  move({ ref });
  openFile(path, line);
}

export function lookUp(name: string, jumps: boolean, ref?: string) {
  const turn = ++searches;
  attempt(async () => {
    const result = await ask<Found>("GET", "/git/symbol", { name, ref });
    if (turn !== searches) return;
    const { definitions } = result;
    const best = definitions.find(({ path }) => path === place.value.file) ?? definitions[0];
    if (jumps && best) show(best, ref);
    found.value = jumps && definitions.length === 1 ? undefined : { ...result, name, ref };
  });
}

export function Symbols() {
  if (!found.value) return null;
  const { name, ref, definitions, uses, more } = found.value;
  const close = () => {
    found.value = undefined;
  };
  const list = (title: string, matches: Match[]) => (
    <>
      <h3 class="caption">{title}</h3>
      {matches.map((match, index) => (
        <Button key={index} class="match" onClick={() => show(match, ref)}>
          <span class="muted cut">{`${match.path}:${match.line}`}</span>
          <code class="cut">{match.text.trim()}</code>
        </Button>
      ))}
    </>
  );
  return (
    <section class="symbols" aria-label="Definitions and uses">
      <div class="bar">
        <code class="grow cut">{name}</code>
        <Button icon="close" label="Close the definitions" onClick={close} />
      </div>
      <div class="matches">
        {list(definitions.length ? "Defined" : "No definition found", definitions)}
        {list(`Used ${uses.length}${more ? "+" : ""} ${uses.length === 1 ? "time" : "times"}`, uses)}
      </div>
    </section>
  );
}
