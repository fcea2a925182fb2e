import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Attachment } from "../conversation/Step";
import { isPrompt, stop, takeBack } from "../state/actions";
import { sessionID } from "../state/address";
import { conversation, isBusy, textOf } from "../state/conversation";
import { changeDraft, draft } from "../state/draft";
import { dictation, toggleDictation } from "../voice/state";
import { attempt, Button } from "../widgets/buttons";
import { moved, Options } from "../widgets/Options";
import { useLoaded } from "../widgets/useLoaded";
import { attach, chooseFiles } from "./attachments";
import { Choices } from "./Controls";
import { submit } from "./submit";
import { type Suggestion, suggestCommands, suggestMentions } from "./suggestions";

/** On a phone, Enter adds a line and the keyboard stays down until it is asked for. */
const isTouch = matchMedia("(pointer: coarse)").matches;

/** The up arrow in an empty composer: the last queued message, or else the last one sent. */
function recall() {
  const open = conversation.value;
  const queued = open?.queue.value.at(-1);
  const sent = open?.shown.value.findLast(isPrompt);
  if (open && queued) attempt(() => takeBack(open, queued));
  else if (sent) changeDraft({ text: textOf(sent) });
}

function Files() {
  const { files } = draft.value;
  if (!files.length) return null;
  return (
    <div class="attachments">
      {files.map((file, index) => (
        <div key={index} class="pending-file">
          <Attachment file={file} />
          <Button
            icon="close"
            label={`Remove ${file.filename}`}
            onClick={() => changeDraft({ files: files.filter((other) => other !== file) })}
          />
        </div>
      ))}
    </div>
  );
}

function Dictation() {
  if (!dictation.value) return null;
  const { isListening, text, cancel } = dictation.value;
  return (
    <div class="dictation" role="status">
      <span class={isListening ? "dot bad" : "spinner"} />
      <span>{text}</span>
      <Button icon="close" label="Discard the recording" onClick={cancel} />
    </div>
  );
}

export function Composer() {
  const field = useRef<HTMLTextAreaElement>(null);
  const { text, files } = draft.value;
  // The text before the caret as the user last typed it; any other move ends the suggestions.
  const [typed, setTyped] = useState("");
  const [active, setActive] = useState(0);
  const before = text.startsWith(typed) ? typed : "";
  const mentions = useLoaded(async () => ({ before, items: await suggestMentions(before) }), [before]).value;
  const isFresh = mentions?.before === before;
  const isClose = mentions && /@\S*$/.test(before.slice(-300));
  const suggestions = [...suggestCommands(before), ...(isFresh || isClose ? mentions.items : [])];
  const isEmpty = !text.trim() && !files.length;

  useLayoutEffect(() => {
    if (!field.current || CSS.supports("field-sizing", "content")) return;
    field.current.style.height = "auto";
    field.current.style.height = `${field.current.scrollHeight}px`;
  }, [text]);
  useLayoutEffect(() => void (isTouch || field.current?.focus()), [sessionID.value]);

  const accept = (suggestion: Suggestion, runs = true) => {
    const { command, insert, start } = suggestion;
    setTyped("");
    const wantsWords = command?.kind === "prompt" && command.usage;
    if (runs && command && !wantsWords && text === before) return void submit(insert);
    field.current?.setRangeText(insert, start, before.length, "end");
    changeDraft({ text: field.current?.value });
  };
  const handleKey = ({ key, shiftKey, altKey }: KeyboardEvent): boolean => {
    const suggestion = suggestions[active];
    const next = moved(key, active, suggestions.length);
    const isEnter = key === "Enter" && !shiftKey && !altKey;
    if (next !== undefined) setActive(next);
    else if (suggestion && key === "Escape") setTyped("");
    else if (suggestion && (isEnter || (key === "Tab" && !shiftKey))) accept(suggestion, isEnter);
    else if (isEnter && !isTouch) submit();
    else if (key === "ArrowUp" && !text) recall();
    else return false;
    return true;
  };
  const onInput = ({ currentTarget: { value, selectionStart } }: { currentTarget: HTMLTextAreaElement }) => {
    changeDraft({ text: value });
    setTyped(value.slice(0, selectionStart));
    setActive(0);
  };
  const onPaste = (event: ClipboardEvent) => {
    const { clipboardData } = event;
    // Office programs put a picture of the text beside the text.
    if (!clipboardData?.files.length || clipboardData.types.includes("text/rtf")) return;
    event.preventDefault();
    attempt(() => attach(clipboardData.files));
  };

  return (
    <div class="composer">
      {suggestions.length > 0 && (
        <Options
          id="hints"
          label="Suggestions"
          items={suggestions}
          active={active}
          onHover={setActive}
          onPick={accept}
        />
      )}
      <Files />
      <textarea
        ref={field}
        id="prompt"
        class={text.startsWith("!") ? "mono" : undefined}
        rows={1}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={suggestions.length ? "hints" : undefined}
        aria-activedescendant={suggestions.length ? `hints-${active}` : undefined}
        placeholder={isBusy.value ? "Queue a message for after this turn" : "Ask anything. / for commands, @ for files"}
        value={text}
        onInput={onInput}
        onPaste={onPaste}
        onClick={() => setTyped("")}
        onBlur={() => setTyped("")}
        onKeyDown={(event) => !event.isComposing && handleKey(event) && event.preventDefault()}
      />
      <Dictation />
      <div class="composer-row">
        <Choices />
        <div class="composer-buttons">
          <Button icon="plus" label="Attach files" onClick={chooseFiles} />
          <Button icon="microphone" label="Talk" pressed={!!dictation.value?.isListening} onClick={toggleDictation} />
          {isBusy.value && <Button class="send stop" icon="stop" label="Stop" onClick={stop} />}
          {!(isBusy.value && isEmpty) && (
            <Button class="send" icon="up" label="Send" disabled={isEmpty} onClick={() => submit()} />
          )}
        </div>
      </div>
    </div>
  );
}
