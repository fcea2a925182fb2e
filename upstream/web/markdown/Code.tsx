import { CopyButton } from "../widgets/buttons";
import { heightOf, Pieces } from "../widgets/Pieces";
import { useHighlighted } from "./useHighlighted";
import { useWhenNear } from "./useWhenNear";

const LONG_LINE = /^.{1000}/m;

function Chunk({ text, language }: { text: string; language: string }) {
  const [element, isNear] = useWhenNear<HTMLElement>();
  // Minified code wraps and stays plain: unwrapped, a megabyte of it would be on one screen.
  const wraps = LONG_LINE.test(text);
  const [html, rest] = useHighlighted(text, isNear && !wraps ? language : "");
  return (
    <code ref={element} class={wraps ? "wraps" : undefined} style={heightOf([text])}>
      <span dangerouslySetInnerHTML={{ __html: html }} />
      {rest}
    </code>
  );
}

export function Code({ language, chunks }: { language: string; chunks: string[] }) {
  return (
    <div class="code">
      <div class="code-head">
        <span>{language}</span>
        <CopyButton label="Copy code" text={() => chunks.join("").replace(/\n$/, "")} />
      </div>
      <pre class={chunks.length > 1 ? "long" : undefined} tabIndex={0}>
        <Pieces key={language} pieces={chunks} draw={(text) => <Chunk text={text} language={language} />} />
      </pre>
    </div>
  );
}
