import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { Icon } from "../widgets/Icon";
import { List, Mark, TONES } from "./List";
import { openFile } from "./place";
import type { ChangedFile } from "./types";

interface Entry {
  path: string;
  name: string;
  depth: number;
  isFolder: boolean;
}

const byName = new Intl.Collator(undefined, { numeric: true }).compare;
const foldersOf = (path: string) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** The entries below `prefix`, folders first. Only open folders are looked into. */
function entries(paths: string[], open: Set<string>, prefix = "", depth = 0): Entry[] {
  const folders = new Map<string, string[]>();
  const files: string[] = [];
  for (const path of paths) {
    const end = path.indexOf("/", prefix.length);
    const name = path.slice(prefix.length, end < 0 ? undefined : end);
    if (end < 0) files.push(name);
    else if (!folders.get(name)?.push(path)) folders.set(name, [path]);
  }
  const entry = (name: string, isFolder: boolean) => ({ path: prefix + name, name, depth, isFolder });
  const inside = (name: string) =>
    open.has(prefix + name) ? entries(folders.get(name) ?? [], open, `${prefix}${name}/`, depth + 1) : [];
  return [
    ...[...folders.keys()].sort(byName).flatMap((name) => [entry(name, true), ...inside(name)]),
    ...files.sort(byName).map((name) => entry(name, false)),
  ];
}

interface Props {
  paths: string[];
  submodules: string[];
  marks: Map<string, ChangedFile>;
  current?: string;
}

export function Tree({ paths, submodules, marks, current }: Props) {
  const [open, setOpen] = useState(new Set<string>());
  const items = useMemo(() => entries(paths, open), [paths, open]);
  const changed = useMemo(() => new Set([...marks.keys()].flatMap(foldersOf)), [marks]);
  useLayoutEffect(() => setOpen(new Set([...open, ...foldersOf(current ?? "")])), [current]);
  const toggle = (path: string) => {
    const next = new Set(open);
    if (!next.delete(path)) next.add(path);
    setOpen(next);
  };
  return (
    <List label="Files" items={items} current={items.findIndex(({ path }) => path === current)}>
      {({ path, name, depth, isFolder }) => {
        const status = isFolder ? undefined : marks.get(path)?.status;
        return (
          <button
            key={`${isFolder}${path}`}
            type="button"
            class="item"
            style={{ paddingLeft: `${8 + 12 * depth}px` }}
            title={path}
            aria-expanded={isFolder ? open.has(path) : undefined}
            aria-current={path === current || undefined}
            onClick={() => (isFolder ? toggle(path) : openFile(path))}
          >
            <Icon name={isFolder ? "chevron" : submodules.includes(path) ? "branch" : "file"} />
            <span class={`grow cut ${status ? TONES[status] : ""}`}>{name}</span>
            {status && <Mark status={status} />}
            {isFolder && changed.has(path) && <span class="dot warning" title="Holds changes" />}
          </button>
        );
      }}
    </List>
  );
}
