// Turns a VS Code colour theme into the variables of styles/colours.css.
import { get } from "../api/client";
import type { Colours } from "../state/skin";

interface Theme {
  type?: string;
  colors: Record<string, unknown>;
  /** The foreground of each TextMate scope. */
  tokens: Record<string, unknown>;
}

const COLORS: Record<string, string[]> = {
  page: ["editor.background"],
  text: ["editor.foreground", "foreground"],
  pane: ["sideBar.background"],
  raised: ["editorWidget.background"],
  hover: ["list.hoverBackground"],
  line: ["editorGroup.border", "sideBar.border"],
  muted: ["descriptionForeground"],
  accent: ["button.background"],
  "on-accent": ["button.foreground"],
  "accent-text": ["textLink.foreground", "terminal.ansiBlue"],
  good: ["gitDecoration.untrackedResourceForeground", "terminal.ansiGreen"],
  warning: ["gitDecoration.modifiedResourceForeground", "terminal.ansiYellow"],
  bad: ["errorForeground", "editorError.foreground", "terminal.ansiRed"],
  added: ["diffEditor.insertedLineBackground", "diffEditor.insertedTextBackground"],
  removed: ["diffEditor.removedLineBackground", "diffEditor.removedTextBackground"],
};

const TOKENS: Record<string, string[]> = {
  "code-comment": ["comment.line"],
  "code-keyword": ["keyword.control", "storage.type"],
  "code-string": ["string.quoted"],
  "code-number": ["constant.numeric"],
  "code-name": ["entity.name.function", "support.function"],
  "code-type": ["entity.name.type", "support.type", "entity.name.class"],
};

/** The share of the text's colour in the page's, for what a theme leaves out. */
const SHADES = { pane: 3, raised: 4, sunken: 3, hover: 10, bubble: 8, line: 12, "line-strong": 22, muted: 72 };

const isColour = (value: unknown): value is string =>
  typeof value === "string" && /^#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})$/i.test(value);

/** "a.b.c", "a.b", "a" */
const widening = (scope: string) =>
  scope.split(".").map((_, cut, parts) => parts.slice(0, parts.length - cut).join("."));

function isDarkColour(colour: string): boolean {
  const digits = colour.length < 6 ? colour.replace(/\w/g, "$&$&") : colour;
  const [red = 0, green = 0, blue = 0] = [1, 3, 5].map((at) => Number.parseInt(digits.slice(at, at + 2), 16));
  return 0.3 * red + 0.6 * green + 0.1 * blue < 128;
}

/** Of the theme, nothing but hexadecimal colours gets through. */
export async function coloursOf(name: string): Promise<Colours> {
  const { type, colors, tokens } = await get<Theme>(`/skin/${encodeURIComponent(name)}`);
  const variables: Record<string, string> = {};
  const take = (variable: string, candidates: unknown[]) => {
    const colour = candidates.find(isColour);
    if (colour) variables[variable] = colour;
  };
  for (const [variable, share] of Object.entries(SHADES))
    variables[variable] = `color-mix(in srgb, var(--text) ${share}%, var(--page))`;
  for (const [variable, keys] of Object.entries(COLORS))
    take(
      variable,
      keys.map((key) => colors[key]),
    );
  for (const [variable, scopes] of Object.entries(TOKENS))
    take(
      variable,
      scopes.flatMap(widening).map((scope) => tokens[scope]),
    );
  return { variables, isDark: variables.page ? isDarkColour(variables.page) : !/light/i.test(type ?? "") };
}
