import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { capital } from "../format";
import { attempt, Button } from "../widgets/buttons";
import type { OpenReview } from "./model";
import { rangeOf } from "./place";
import type { Comment, Span } from "./types";

const TONES = { bug: "bad", risk: "warning", question: "", nit: "", agreed: "good", dismissed: "", sent: "" };

const placeOf = (span: Span) =>
  span.line
    ? `${span.side === "old" ? "removed " : ""}line${rangeOf(span).includes("-") ? "s" : ""} ${rangeOf(span)}`
    : "the file";

interface EditorProps {
  label: string;
  text: string;
  onInput?(text: string): void;
  onSave(text: string): Promise<unknown>;
  onCancel(): void;
}

function Editor({ label, text, onInput, onSave, onCancel }: EditorProps) {
  const field = useRef<HTMLTextAreaElement>(null);
  const isSaving = useRef(false);
  useLayoutEffect(() => field.current?.focus(), []);
  const save = async () => {
    const written = field.current?.value.trim();
    if (!written || isSaving.current) return;
    isSaving.current = true;
    await attempt(() => onSave(written));
    isSaving.current = false;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) save();
    else if (event.key !== "Escape") return;
    else if (field.current?.value === text && !(onInput && text)) onCancel();
    event.preventDefault();
  };
  return (
    <div class="comment">
      <textarea
        ref={field}
        aria-label={label}
        placeholder={label}
        defaultValue={text}
        onInput={({ currentTarget }) => onInput?.(currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="buttons">
        <Button class="button primary" label="Ctrl+Enter" onClick={save}>
          Save comment
        </Button>
        <Button class="button quiet" onClick={onCancel}>
          Cancel
        </Button>
      </div>
    </div>
  );
}

export function NewComment({ review }: { review: OpenReview }) {
  const writing = review.writing.value;
  if (!writing) return null;
  const close = () => {
    review.writing.value = undefined;
  };
  return (
    <Editor
      label={`Comment on ${placeOf(writing)}`}
      text={writing.text}
      onInput={(text) => Object.assign(writing, { text })}
      onSave={(text) => review.change("POST", "comment", { ...writing, text }).then(close)}
      onCancel={close}
    />
  );
}

export function CommentCard({ review, comment, named }: { review: OpenReview; comment: Comment; named?: boolean }) {
  const { id, text, severity, author, status, outdated, code } = comment;
  const [isEditing, setEditing] = useState(false);
  const change = (fields: object) => review.change("PATCH", `comment/${id}`, fields);
  const verdict = (label: string, next: Comment["status"]) => (
    <Button onClick={() => change({ status: next })}>{label}</Button>
  );
  const close = () => setEditing(false);
  if (isEditing)
    return (
      <Editor label="Comment" text={text} onSave={(next) => change({ text: next }).then(close)} onCancel={close} />
    );
  return (
    <article class={`comment ${status}`}>
      <div class="comment-head">
        <b>{author === "user" ? "You" : "Agent"}</b>
        <span class="muted cut">
          on {placeOf(comment)} {named && comment.path}
        </span>
        {severity && <span class={`badge ${TONES[severity]}`}>{capital(severity)}</span>}
        {outdated && <span class="badge warning">Outdated</span>}
        {status !== "open" && <span class={`badge ${TONES[status]}`}>{capital(status)}</span>}
        <span class="grow" />
        {author === "user" && <Button icon="edit" label="Edit the comment" onClick={() => setEditing(true)} />}
        <Button icon="trash" label="Delete the comment" onClick={() => review.change("DELETE", `comment/${id}`)} />
      </div>
      {(outdated || named) && code && <pre>{code}</pre>}
      <p>{text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 ? <code key={index}>{piece}</code> : piece))}</p>
      <div class="buttons">
        {status === "open" && verdict("Agree", "agreed")}
        {status === "open" && verdict("Dismiss", "dismissed")}
        {status !== "open" && (author === "agent" || status !== "agreed") && verdict("Reopen", "open")}
      </div>
    </article>
  );
}
