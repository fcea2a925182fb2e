import { signal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { CopyButton } from "../widgets/buttons";
import { useWhenNear } from "./useWhenNear";

const HIGHLIGHT_MOST = 12_000;
const highlighter = signal<typeof import("./highlight") | undefined>();
let isRequested = false;

async function loadHighlighter() {
  isRequested = true;
  const loaded = await import("./highlight");
  // Loading and the first use are each heavy enough for a task of their own.
  await new Promise((resume) => setTimeout(resume));
  highlighter.value = loaded;
}

function highlighted(text: string, language: string): string | undefined {
  // If it cannot be loaded, code stays plain.
  if (!isRequested) loadHighlighter().catch(() => {});
  return highlighter.value?.highlight(text, language);
}

function Chunk({ text, language }: { text: string; language: string }) {
  const [element, isNear] = useWhenNear<HTMLElement>();
  const wanted = isNear && language !== "" && text.length < HIGHLIGHT_MOST;
  const isReady = highlighter.value !== undefined;
  const html = useMemo(() => (wanted ? highlighted(text, language) : undefined), [text, language, wanted, isReady]);
  const style = useMemo(() => ({ containIntrinsicHeight: `auto ${text.split("\n").length - 1}lh` }), [text]);
  const content = html === undefined ? { children: text } : { dangerouslySetInnerHTML: { __html: html } };
  return <code ref={element} style={style} {...content} />;
}

export function Code({ language, chunks }: { language: string; chunks: string[] }) {
  return (
    <div class="code">
      <div class="code-head">
        <span>{language}</span>
        <CopyButton label="Copy code" text={() => chunks.join("").replace(/\n$/, "")} />
      </div>
      <pre class={chunks.length > 1 ? "long" : undefined} tabIndex={0}>
        {chunks.map((text, index) => (
          <Chunk key={index} text={text} language={language} />
        ))}
      </pre>
    </div>
  );
}
