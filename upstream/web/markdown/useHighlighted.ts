import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { soon } from "../state/soon";

const answers: ((html?: string) => void)[] = [];
let worker: Worker | undefined;

/** If the worker cannot be loaded, this never settles and code stays plain. */
function highlight(text: string, language: string): Promise<string | undefined> {
  if (!worker) {
    const address = document.querySelector<HTMLMetaElement>("meta[name=highlighter]")?.content;
    worker = new Worker(address ?? "", { type: "module" });
    worker.onmessage = ({ data }) => answers.shift()?.(data);
  }
  worker.postMessage({ text, language });
  return new Promise((take) => answers.push(take));
}

/** Escaped HTML for as much of a growing `text` as has been highlighted, and the rest. */
export function useHighlighted(text: string, language: string): [string, string] {
  const [last, setLast] = useState<{ text: string; language: string; html?: string }>();
  const isAsking = useRef(false);
  useLayoutEffect(() => {
    if (!language || isAsking.current || (last?.text === text && last.language === language)) return;
    isAsking.current = true;
    highlight(text, language).then((html) =>
      soon(() => {
        isAsking.current = false;
        setLast({ text, language, html });
      }),
    );
  }, [text, language, last]);
  const holds = last?.language === language && text.startsWith(last.text);
  return holds && last.html ? [last.html, text.slice(last.text.length)] : ["", text];
}
