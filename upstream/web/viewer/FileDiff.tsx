import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { useWhenNear } from "../markdown/useWhenNear";
import { toast } from "../state/view";
import { attempt, Button } from "../widgets/buttons";
import { Counts } from "../widgets/Diff";
import { Icon } from "../widgets/Icon";
import { useLoaded } from "../widgets/useLoaded";
import { CommentCard, NewComment } from "./Comments";
import { Lines, ROW_PX } from "./Lines";
import { Mark } from "./List";
import type { OpenReview } from "./model";
import { move, openFile, reference } from "./place";
import type { Row } from "./rows";
import { lookUp } from "./Symbols";
import type { ChangedFile, Span } from "./types";

const HEAD_PX = 42;
const USUAL_CONTEXT = 7;

interface Props {
  review: OpenReview;
  file: ChangedFile;
}

const bodyPx = ({ additions, deletions }: ChangedFile) => (additions + deletions + USUAL_CONTEXT) * ROW_PX;
export const guessPx = (file: ChangedFile, isViewed: boolean) => HEAD_PX + (isViewed ? 0 : bodyPx(file));
const endsAt = (span: Span, row: Row) => !!span.line && row[span.side ?? "new"] === (span.endLine ?? span.line);

function write(review: OpenReview, span: Span) {
  const unsaved = review.writing.value?.text ?? "";
  if (unsaved) toast("The comment that you had not saved has moved here.");
  review.write(span, unsaved);
}

function refer(review: OpenReview, span: Span) {
  reference(review.diff.value?.root ?? "", span, review.origin(span.side));
}

function remarkOn({ binary, submodule, status, mode, additions, deletions }: ChangedFile): string | undefined {
  if (binary) return "A binary file.";
  if (additions + deletions) return;
  if (submodule) return "A submodule.";
  return status === "renamed" ? "Renamed without changes." : mode ? "Only the mode changed." : "An empty file.";
}

function Body({ review, file }: Props) {
  const { path } = file;
  const [round, setRound] = useState(0);
  const loaded = useLoaded(async () => (remarkOn(file) ? [] : review.rows(file)), [file.hash, round]);
  const rows = loaded.value;
  useLayoutEffect(() => void (loaded.problem && setRound(round + 1)), [review.diff.value]);
  const comments = review.commentsByPath.value.get(path) ?? [];
  const writing = review.writing.value?.path === path ? review.writing.value : undefined;
  const isOnRow = (span: Span) => !!rows?.some((row) => endsAt(span, row));
  const placed = useMemo(() => comments.filter((each) => !each.outdated && isOnRow(each)), [comments, rows]);
  const card = (comment: (typeof comments)[0]) => <CommentCard key={comment.id} {...{ review, comment }} />;
  const below = (row: Row) => [
    placed.filter((comment) => endsAt(comment, row)).map(card),
    writing && endsAt(writing, row) && <NewComment key={writing.line} review={review} />,
  ];
  if (!rows && !loaded.problem) return <div style={{ height: `${bodyPx(file)}px` }} />;
  return (
    <>
      {comments.filter((comment) => !placed.includes(comment)).map(card)}
      {writing && !isOnRow(writing) && <NewComment review={review} />}
      {rows?.length ? (
        <Lines
          isDiff
          {...{ path, rows }}
          below={comments.length || writing ? below : undefined}
          actions={[
            { label: "Comment", run: (span) => write(review, span) },
            { label: "Reference in the prompt", run: (span) => refer(review, span) },
          ]}
          onName={(name, jumps) => lookUp(name, jumps, review.diff.value?.head)}
        />
      ) : (
        <p class="remark">{loaded.problem ?? remarkOn(file)}</p>
      )}
    </>
  );
}

function Shown({ review, file, onFold }: Props & { onFold(): void }) {
  const { path, oldPath, status, mode } = file;
  const isViewed = review.viewed.value.has(path);
  const [wish, setWish] = useState<boolean>();
  useLayoutEffect(() => setWish(undefined), [isViewed]);
  const isOpen = wish ?? !isViewed;
  const isGone = status === "deleted";
  const tick = (event: MouseEvent) => {
    event.preventDefault();
    attempt(() => review.change("PUT", "viewed", { path, viewed: !isViewed }).then(onFold));
  };
  const comment = () => {
    setWish(true);
    write(review, { path });
  };
  const read = () => {
    move({ ref: review.diff.value?.head });
    openFile(path);
  };
  return (
    <>
      <div class="bar file-head">
        <button type="button" class="item" aria-expanded={isOpen} title={path} onClick={() => setWish(!isOpen)}>
          <Icon name="chevron" />
          <Mark status={status} />
          <span class="cut mono">{oldPath ? `${oldPath} → ${path}` : path}</span>
        </button>
        {file.submodule && <span class="badge">Submodule</span>}
        {mode && <span class="badge roomy">{mode}</span>}
        {!remarkOn(file) && <Counts {...file} />}
        <span class="grow" />
        <Button icon="comment" label={`Comment on ${path}`} onClick={comment} />
        <Button
          class="icon-button roomy"
          icon="at"
          label={`Reference ${path} in the prompt`}
          onClick={() => refer(review, { path, side: isGone ? "old" : "new" })}
        />
        {!isGone && !review.diff.value?.target.startsWith("pr:") && (
          <Button class="icon-button roomy" icon="file" label={`Open ${path}`} onClick={read} />
        )}
        <label class="chip">
          <input type="checkbox" checked={isViewed} onClick={tick} />
          Viewed
        </label>
      </div>
      {isOpen && <Body review={review} file={file} />}
    </>
  );
}

/** Far from the screen it is an empty box of about the right height. */
export function FileDiff({ review, file, isWanted }: Props & { isWanted: boolean }) {
  const [element, isNear] = useWhenNear<HTMLElement>();
  const isShown = isNear || isWanted;
  const style = isShown ? undefined : { height: `${guessPx(file, review.viewed.peek().has(file.path))}px` };
  const onFold = () => requestAnimationFrame(() => element.current?.scrollIntoView({ block: "nearest" }));
  return (
    <section ref={element} class="file-diff" aria-label={file.path} style={style}>
      {isShown && <Shown {...{ review, file, onFold }} />}
    </section>
  );
}
