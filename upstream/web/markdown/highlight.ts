import hljs from "highlight.js/lib/common";

/** HTML in which all of `text` is escaped, or undefined for an unknown language. */
export function highlight(text: string, language: string): string | undefined {
  return hljs.getLanguage(language) && hljs.highlight(text, { language, ignoreIllegals: true }).value;
}
