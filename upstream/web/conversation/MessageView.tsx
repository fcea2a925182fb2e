import type { Signal } from "@preact/signals";
import type { Part } from "../api/types";
import { capital, duration } from "../format";
import { Markdown } from "../markdown/Markdown";
import { fork, undoFrom } from "../state/actions";
import { type Conversation, type Message, textOf } from "../state/conversation";
import { models } from "../state/draft";
import { showsReasoning } from "../state/view";
import { Button, CopyButton } from "../widgets/buttons";
import { Icon } from "../widgets/Icon";
import { LongText } from "../widgets/Pieces";
import { Fold } from "./Fold";
import { Problem } from "./Problem";
import { Attachment, Step } from "./Step";

interface Props {
  open: Conversation;
  message: Message;
}

function Aside({ label, text, isOpen }: { label: string; text: string; isOpen?: boolean }) {
  const head = (
    <>
      <Icon name="spark" />
      <span>{label}</span>
    </>
  );
  return (
    <Fold class="aside" head={head} isOpen={isOpen}>
      {() => <Markdown text={text} />}
    </Fold>
  );
}

function PartView({ part, isSummary }: { part: Signal<Part>; isSummary: boolean }) {
  const { type, text, time, tool, state } = part.value;
  if (tool && state) return <Step tool={tool} state={state} />;
  if (!text) return null;
  if (type === "text") return isSummary ? <Aside label="Summary" text={text} /> : <Markdown text={text} />;
  const took = time?.end && time.end - time.start;
  const label = took === undefined ? "Thinking" : took < 1000 ? "Thought" : `Thought for ${duration(took)}`;
  return type === "reasoning" ? <Aside label={label} text={text} isOpen={showsReasoning.value} /> : null;
}

function TurnEnd({ open, message }: Props) {
  const { agent = "", providerID, modelID, parentID, time } = message.info.value;
  const asked = open.messages.peek().findLast(({ id }) => id === parentID)?.info.value.time ?? time;
  const model = models.value.find((each) => each.id === modelID && each.providerID === providerID);
  return (
    <div class="turn-end">
      <CopyButton label="Copy answer" text={() => textOf(message)} />
      {capital(agent)} · {model?.name ?? modelID} · {duration((time.completed ?? 0) - asked.created)}
    </div>
  );
}

function Answer({ open, message }: Props) {
  const { error, finish, summary, time } = message.info.value;
  const endsTurn = time.completed && finish && finish !== "tool-calls" && !summary && !error && textOf(message);
  return (
    <div class="answer">
      {message.parts.value.map((part) => (
        <PartView key={part.peek().id} part={part} isSummary={summary === true} />
      ))}
      {error && <Problem failure={error} />}
      {endsTurn && <TurnEnd open={open} message={message} />}
    </div>
  );
}

function Prompt({ open, message }: Props) {
  const parts = message.parts.value.map((part) => part.value);
  const files = parts.filter(({ type }) => type === "file");
  const text = textOf(message) || parts.find(({ type }) => type === "subtask")?.prompt;
  if (parts.some(({ type }) => type === "compaction")) return <p class="divider">Conversation summarised</p>;
  if (!text && !files.length) return null;
  return (
    <div class="prompt">
      {files.length > 0 && (
        <div class="attachments">
          {files.map((file) => (
            <Attachment key={file.id} file={file} />
          ))}
        </div>
      )}
      {text && (
        <div class="bubble" tabIndex={text.length > 500 ? 0 : undefined}>
          <LongText text={text} />
        </div>
      )}
      <div class="prompt-actions">
        <CopyButton label="Copy message" text={() => text ?? ""} />
        <Button icon="branch" label="Fork from here" onClick={() => fork(open, message)} />
        <Button icon="undo" label="Undo from here" onClick={() => undoFrom(open, message)} />
      </div>
    </div>
  );
}

export function MessageView(props: Props) {
  return props.message.info.value.role === "user" ? <Prompt {...props} /> : <Answer {...props} />;
}
