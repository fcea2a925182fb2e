// A diff as a pull request shows it, with the comments of the agent and the user.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { baseName, plural } from "../format";
import { useWhenNear } from "../markdown/useWhenNear";
import { saveAs } from "../state/actions";
import { directory, repository, sessionID } from "../state/address";
import { modelName, variant } from "../state/draft";
import { dialog } from "../state/view";
import { Button } from "../widgets/buttons";
import { Counts } from "../widgets/Diff";
import { Icon } from "../widgets/Icon";
import { Picker } from "../widgets/Picker";
import { CommentCard } from "./Comments";
import { Commits } from "./Commits";
import { FileDiff, guessPx } from "./FileDiff";
import { Frame } from "./Frame";
import { List, Mark } from "./List";
import { OpenReview } from "./model";
import { ask, move, showsList, useFollowing } from "./place";
import { Submit } from "./Submit";
import type { Branches, ChangedFile } from "./types";

const GROUP = 40;
const GAP_PX = 12;

/** Comments that are being written outlast a look at the files. */
const unsaved = new Map<string, OpenReview>();

async function chooseTarget() {
  const { current, branches } = await ask<Branches>("GET", "/git/branches");
  const items = [
    {
      label: "This branch",
      detail: `${current ?? "HEAD"}: its own commits, and what is uncommitted`,
      target: "branch",
    },
    { label: "Uncommitted changes", target: "uncommitted" },
    ...branches.filter(({ name }) => name !== current).map(({ name }) => ({ label: name, target: name })),
  ];
  const typed = async (target: string) =>
    items.some(({ label }) => label === target) ? [] : [{ label: `Review ${target}`, target }];
  dialog.value = (
    <Picker
      title="Review a branch, commit, range or #PR"
      items={items}
      search={typed}
      onPick={({ target }) => move({ target })}
    />
  );
}

function Tools({ review }: { review: OpenReview }) {
  const state = review.state.value;
  const agreed = state?.comments.filter(({ status }) => status === "agreed").length;
  const run = () =>
    review.change("POST", "run", {
      sessionID: sessionID.value,
      workspace: directory.value,
      model: modelName.value,
      variant: variant.value,
    });
  const submit = () => {
    dialog.value = <Submit review={review} />;
  };
  return (
    <>
      <Button class="chip" icon="branch" label="Choose what to review" onClick={chooseTarget}>
        <span class="cut">{state?.title ?? review.target}</span>
      </Button>
      <span class="grow" />
      {state && (
        <div class="review-tools">
          <Button
            icon="down"
            label="Export as Markdown"
            onClick={async () => saveAs("review.md", await review.markdown())}
          />
          {state.run?.status === "running" ? (
            <Button onClick={() => review.change("POST", "stop")}>
              <span class="spinner" /> Stop reviewing
            </Button>
          ) : (
            <Button icon="spark" disabled={!review.diff.value?.files.length} onClick={run}>
              Have it reviewed
            </Button>
          )}
          <Button class="button primary" onClick={submit}>
            Submit review{agreed ? ` (${agreed})` : ""}
          </Button>
        </div>
      )}
    </>
  );
}

function Overview({ review, files }: { review: OpenReview; files: ChangedFile[] }) {
  const { summary, run, comments = [] } = review.state.value ?? {};
  const paths = useMemo(() => new Set(files.map(({ path }) => path)), [files]);
  const strays = review.part.value ? [] : comments.filter(({ path }) => !paths.has(path));
  const sum = (key: "additions" | "deletions") => files.reduce((total, file) => total + file[key], 0);
  const viewed = files.filter(({ path }) => review.viewed.value.has(path)).length;
  return (
    <>
      <p class="totals">
        {files.length ? <b>{plural(files.length, "file")} changed</b> : "There are no changes here."}
        {files.length > 0 && <Counts additions={sum("additions")} deletions={sum("deletions")} />}
        {files.length > 0 && <span class="muted">{`${viewed} of ${files.length} viewed`}</span>}
      </p>
      {run?.status === "failed" && (
        <div class="callout bad" role="alert">
          <Icon name="alert" />
          <p>The review failed: {run.error}</p>
        </div>
      )}
      {summary && (
        <div class="callout assessment">
          <Icon name="spark" />
          <p>{summary}</p>
        </div>
      )}
      {strays.map((comment) => (
        <CommentCard key={comment.id} named {...{ review, comment }} />
      ))}
    </>
  );
}

interface GroupProps {
  review: OpenReview;
  files: ChangedFile[];
  wanted?: string;
}

/** Files are grouped, so that a thousand of them start as a few empty boxes. */
function Group({ review, files, wanted }: GroupProps) {
  const [element, isNear] = useWhenNear<HTMLDivElement>();
  const isShown = isNear || files.some(({ path }) => path === wanted);
  const guess = () => files.reduce((px, file) => px + GAP_PX + guessPx(file, review.viewed.value.has(file.path)), 0);
  return (
    <div ref={element} style={isShown ? undefined : { height: `${guess()}px` }}>
      {isShown &&
        files.map((file) => <FileDiff key={file.path} {...{ review, file }} isWanted={file.path === wanted} />)}
    </div>
  );
}

export function ReviewPage({ target }: { target: string }) {
  const key = `${repository.value} ${target}`;
  const review = useMemo(() => unsaved.get(key) ?? new OpenReview(target), []);
  const scroller = useRef<HTMLDivElement>(null);
  const [wanted, setWanted] = useState<{ path: string }>();
  const diff = review.diff.value;
  const files = diff?.files ?? [];
  const hasWorkTree = useRef(false);
  if (!review.part.value && diff) hasWorkTree.current = !review.origin("new");

  useFollowing(() => review.look(), [review.part.value]);
  useLayoutEffect(() => () => void (review.writing.value ? unsaved.set(key, review) : unsaved.delete(key)), []);
  useLayoutEffect(() => {
    if (wanted) scroller.current?.querySelector(`[aria-label="${CSS.escape(wanted.path)}"]`)?.scrollIntoView();
  }, [wanted]);
  useLayoutEffect(() => {
    showsList.value = false;
    scroller.current?.scrollTo(0, 0);
  }, [review.part.value]);

  const show = (path: string) => {
    showsList.value = false;
    setWanted({ path });
  };
  const list = (
    <>
      <h2 class="caption">
        Changed files <span>{files.length || ""}</span>
      </h2>
      <ChangedFiles {...{ review, files }} current={wanted?.path} onPick={show} />
      <Commits review={review} hasWorkTree={hasWorkTree.current} />
    </>
  );
  return (
    <Frame tools={<Tools review={review} />} list={list}>
      <div ref={scroller} class="scroller diffs">
        {review.problem.value && <p class="remark bad">{review.problem.value}</p>}
        {diff && <Overview {...{ review, files }} />}
        {Array.from({ length: Math.ceil(files.length / GROUP) }, (_, index) => (
          <Group
            key={index}
            review={review}
            files={files.slice(index * GROUP, (index + 1) * GROUP)}
            wanted={(wanted ?? files[0])?.path}
          />
        ))}
      </div>
    </Frame>
  );
}

function ChangedFiles({
  review,
  files,
  current,
  onPick,
}: GroupProps & { current?: string; onPick(path: string): void }) {
  const [viewed, comments] = [review.viewed.value, review.commentsByPath.value];
  return (
    <List label="Changed files" items={files}>
      {({ path, status }) => {
        const live = comments.get(path)?.filter((each) => each.status === "open" || each.status === "agreed").length;
        return (
          <button
            key={path}
            type="button"
            class="item"
            title={path}
            aria-current={path === current || undefined}
            onClick={() => onPick(path)}
          >
            <Mark status={status} />
            <span class="grow cut">
              {baseName(path)} <small>{path.slice(0, Math.max(path.lastIndexOf("/"), 0))}</small>
            </span>
            {!!live && (
              <span class="badge" title={plural(live, "comment")}>
                {live}
              </span>
            )}
            {viewed.has(path) && <Icon name="check" />}
          </button>
        );
      }}
    </List>
  );
}
