import { useEffect } from "preact/hooks";
import { get, post } from "../api/client";
import { type Choice, destination, Speech, voice, type Whisper } from "../voice/settings";
import { Button } from "../widgets/buttons";
import { useLoaded } from "../widgets/useLoaded";

const POLL_MS = 400;
const LANGUAGES = "ar cs da de el en es fi fr he hi hu id it ja ko nl no pl pt ro ru sv th tr uk vi zh".split(" ");
const languageNames = new Intl.DisplayNames("en", { type: "language" });

function choose(changes: Choice) {
  voice.value = { ...voice.value, ...changes };
}

function Models({ whisper, reload }: { whisper: Whisper; reload(): void }) {
  const { model } = voice.value;
  const isListed = whisper.models.some(({ name }) => name === model);
  const fetchModel = async (name: string) => {
    await post(`/voice/model/${name}`);
    choose({ model: name });
    reload();
  };
  return (
    <section class="rows">
      <h3>Model, downloaded from {whisper.source}. Those with .en hear only English</h3>
      {whisper.models.map(({ name, megabytes, ready, done, total = 0, problem }) => (
        <div key={name} class="row">
          <input
            type="radio"
            name="model"
            aria-label={name}
            disabled={!ready}
            checked={name === model}
            onChange={() => choose({ model: name })}
          />
          <div class="row-text">
            {name}
            {problem && <small class="bad">{problem}</small>}
            {done !== undefined && (
              <progress aria-label={`Downloading ${name}`} value={total > 0 ? done / total : undefined} />
            )}
          </div>
          <span class="row-value">
            {ready ? "Ready" : `${done === undefined ? "" : `${Math.floor(done / 2 ** 20)} of `}${megabytes} MB`}
          </span>
          {!ready && done === undefined && (
            <Button icon="down" label={`Download ${name}`} onClick={() => fetchModel(name)} />
          )}
        </div>
      ))}
      <label class="field">
        Or a model file on the server
        <input
          type="text"
          placeholder="~/models/ggml-large-v3.bin"
          spellcheck={false}
          value={isListed ? "" : model}
          onInput={({ currentTarget }) => choose({ model: currentTarget.value })}
        />
      </label>
    </section>
  );
}

export function Voice() {
  const { value: whisper, problem, reload } = useLoaded(() => get<Whisper>("/voice"));
  const { engine, language = "" } = voice.value;
  useEffect(() => {
    const timer = whisper?.models.some(({ done }) => done !== undefined) ? setTimeout(reload, POLL_MS) : undefined;
    return () => clearTimeout(timer);
  }, [whisper]);
  const option = (value: Choice["engine"], title: string, lack?: string | false) => {
    const model = voice.value.model ?? whisper?.models.find(({ ready }) => ready)?.name;
    return (
      <label class="choice">
        <input
          type="radio"
          name="engine"
          disabled={!!lack}
          checked={engine === value}
          onChange={() => choose({ engine: value, model })}
        />
        <span class="row-text">
          {title}
          <small>{lack || destination(value)}</small>
        </span>
      </label>
    );
  };
  if (!whisper) return <p class="bad">{problem}</p>;
  return (
    <div class="stack">
      <p class="muted">Choose how speech becomes text, then click the microphone or press Ctrl+Shift+Space.</p>
      {option("whisper", "Whisper", !whisper.program && "Needs whisper.cpp's whisper-cli on the server's PATH.")}
      {option("browser", "The browser's speech service", !Speech && "This browser has none.")}
      {engine === "whisper" && <Models whisper={whisper} reload={reload} />}
      <label class="field">
        Language
        <select value={language} onChange={({ currentTarget }) => choose({ language: currentTarget.value })}>
          <option value="">Automatic</option>
          {LANGUAGES.map((code) => (
            <option key={code} value={code}>
              {languageNames.of(code)}
            </option>
          ))}
        </select>
      </label>
    </div>
  );
}
