// The files of the work tree or of a branch.
import { useSignal } from "@preact/signals";
import { useMemo } from "preact/hooks";
import { messageOf } from "../api/client";
import { baseName, count, matches } from "../format";
import { dialog } from "../state/view";
import { Button } from "../widgets/buttons";
import { Picker } from "../widgets/Picker";
import { useLoaded } from "../widgets/useLoaded";
import { Frame } from "./Frame";
import { Lines } from "./Lines";
import { TONES } from "./List";
import { ask, closeFile, move, openFile, place, reference, short, useFollowing, wantedLine } from "./place";
import { rowsOfFile } from "./rows";
import { lookUp } from "./Symbols";
import { Tree } from "./Tree";
import type { Branches, ChangedFile, Review } from "./types";

const MOST_FOUND = 100;

function goToFile(paths: string[]) {
  const item = (path: string) => ({ label: baseName(path), detail: path });
  const search = async (query: string) => {
    const rank = (path: string) => path.length - (matches(baseName(path), query) ? 1000 : 0);
    const fitting = paths.filter((path) => matches(path, query)).map((path) => ({ path, rank: rank(path) }));
    return fitting
      .sort((a, b) => a.rank - b.rank)
      .slice(0, MOST_FOUND)
      .map(({ path }) => item(path));
  };
  const isFew = paths.length <= MOST_FOUND;
  const open = isFew ? paths : place.value.tabs;
  const more = async (query: string) => (await search(query)).filter(({ detail }) => !open.includes(detail));
  dialog.value = (
    <Picker title="Go to file" items={open.map(item)} search={more} onPick={({ detail }) => openFile(detail)} />
  );
}

async function chooseBranch() {
  const { current, branches } = await ask<Branches>("GET", "/git/branches");
  const items = [
    { label: "Working tree", detail: current, ref: undefined },
    ...branches.map(({ name, remote }) => ({ label: name, detail: remote ? "remote" : undefined, ref: name })),
  ].map((item) => ({ ...item, current: item.ref === place.value.ref }));
  dialog.value = <Picker title="Show the files of" items={items} onPick={({ ref }) => move({ ref })} />;
}

interface FileProps {
  root: string;
  path: string;
  /** Changes whenever the file may have. */
  stamp: string;
  isDeleted: boolean;
}

function FileView({ root, path, stamp, isDeleted }: FileProps) {
  const ref = isDeleted ? "HEAD" : place.value.ref;
  const { value, problem } = useLoaded(
    () => ask<{ size: number; binary: boolean; content?: string }>("GET", "/git/file", { path, ref }),
    [ref, stamp],
  );
  const rows = useMemo(() => rowsOfFile(value?.content ?? ""), [value?.content]);
  const remark = value?.binary ? `A binary file of ${count(value.size)} bytes.` : !rows.length && "An empty file.";
  return (
    <>
      <div class="bar path">
        <span class="cut muted">{path}</span>
        {isDeleted && <span class="badge bad">Deleted; as last committed</span>}
        <span class="grow" />
        <Button icon="at" label="Reference the file in the prompt" onClick={() => reference(root, { path }, ref)} />
      </div>
      <div class="scroller">
        {(problem || (value && remark)) && <p class="remark">{problem ?? remark}</p>}
        {rows.length > 0 && (
          <Lines
            {...{ path, rows }}
            wanted={wantedLine.value}
            actions={[{ label: "Reference in the prompt", run: (span) => reference(root, span, ref) }]}
            onName={(name, jumps) => lookUp(name, jumps, place.value.ref)}
          />
        )}
      </div>
    </>
  );
}

function Tabs({ marks }: { marks: Map<string, ChangedFile> }) {
  const { tabs, file } = place.value;
  if (!tabs.length) return null;
  return (
    <nav class="file-tabs" aria-label="Open files">
      {tabs.map((path) => {
        const status = marks.get(path)?.status;
        const keepInSight = (element: Element | null) => element?.scrollIntoView({ block: "nearest" });
        return (
          <div key={path} ref={path === file ? keepInSight : undefined} class="file-tab">
            <Button
              class={status ? TONES[status] : ""}
              label={path}
              pressed={path === file}
              onClick={() => openFile(path)}
            >
              {baseName(path)}
            </Button>
            <Button icon="close" label={`Close ${path}`} onClick={() => closeFile(path)} />
          </div>
        );
      })}
    </nav>
  );
}

export function Files() {
  const { ref, file } = place.value;
  const changes = useSignal<Review | undefined>();
  const trouble = useSignal("");
  useFollowing(async () => {
    try {
      const have = changes.value?.version;
      const reply = await ask<Review>("GET", "/review", { target: "uncommitted", have });
      if (reply.version !== have) changes.value = reply;
      trouble.value = "";
    } catch (error) {
      trouble.value = messageOf(error);
    }
  }, []);
  const { root = "", version = "", base = "" } = changes.value ?? {};
  const stamp = `${version} ${base}`;
  const marks = useMemo(() => new Map(ref ? [] : changes.value?.files.map((each) => [each.path, each])), [ref, stamp]);
  const tree = useLoaded(
    () => ask<{ files: string[]; submodules: string[] }>("GET", "/git/tree", { ref }),
    [ref, stamp],
  );
  const { files = [], submodules = [] } = tree.value ?? {};
  const paths = useMemo(() => [...new Set([...files, ...submodules, ...marks.keys()])], [tree.value, marks]);
  const problem = tree.problem ?? trouble.value;
  const tools = (
    <>
      <Button class="chip" icon="branch" label="Choose a branch" onClick={chooseBranch}>
        <span class="cut">{ref ? short(ref) : "Working tree"}</span>
      </Button>
      <span class="grow" />
      <Button class="chip" icon="search" label="Go to file" onClick={() => goToFile(paths)}>
        <span class="roomy">Go to file</span>
      </Button>
    </>
  );
  return (
    <Frame tools={tools} list={<Tree {...{ paths, submodules, marks }} current={file} />} listFirst={!file && !problem}>
      <Tabs marks={marks} />
      {problem && <p class="remark bad">{problem}</p>}
      {!file && !problem && <p class="remark">Choose a file to read it.</p>}
      {file && submodules.includes(file) ? (
        <p class="remark">A submodule. Open its folder as a project to read it.</p>
      ) : (
        file &&
        changes.value && (
          <FileView
            key={`${ref} ${file}`}
            {...{ root, stamp }}
            path={file}
            isDeleted={marks.get(file)?.status === "deleted"}
          />
        )
      )}
    </Frame>
  );
}
