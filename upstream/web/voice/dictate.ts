// Speech into the composer. The words go to the draft of the session in which the user began to talk.
import { get, post } from "../api/client";
import { sessionID } from "../state/address";
import { openSettings } from "../state/commands";
import { changeDraftOf, draftOf, focusComposer } from "../state/draft";
import { toast } from "../state/view";
import { destination, Speech, voice, type Whisper } from "./settings";
import { dictation } from "./state";
import { toWav } from "./wav";

const LONGEST_MS = 10 * 60_000;
const REFUSED = "The browser does not allow this page to use the microphone.";
const SPEECH_ERRORS: Record<string, string> = {
  "not-allowed": REFUSED,
  "audio-capture": "No microphone was found.",
  network: "The browser cannot reach its speech service. Whisper works without one: see Settings → Voice.",
};

/** Each engine listens until `stop`, and gives the words. `cancel` also throws them away. */
interface Signals {
  stop: AbortSignal;
  cancel: AbortSignal;
  show(text: string, isListening: boolean): void;
}

function hearInBrowser({ stop, cancel, show }: Signals): Promise<string> {
  if (!Speech) throw new Error("This browser has no speech service. Choose Whisper in Settings → Voice.");
  const speech = new Speech();
  let heard = "";
  Object.assign(speech, { lang: voice.value.language || navigator.language, continuous: true, interimResults: true });
  stop.onabort = () => (cancel.aborted ? speech.abort() : speech.stop());
  speech.onresult = ({ results }) => {
    heard = [...results].map((result) => result[0].transcript.trim()).join(" ");
    show(`“${heard}” ${destination("browser")}`, !stop.aborted);
  };
  return new Promise((resolve, reject) => {
    speech.onend = () => resolve(heard);
    speech.onerror = ({ error }) => {
      if (!heard && error !== "no-speech" && error !== "aborted")
        reject(new Error(SPEECH_ERRORS[error] ?? `The speech service failed: ${error}.`));
    };
    speech.start();
    show(`Listening. ${destination("browser")}`, true);
  });
}

async function record({ stop, show }: Signals): Promise<Blob | undefined> {
  const stream = await navigator.mediaDevices.getUserMedia({ audio: { channelCount: 1 } }).catch((error: Error) => {
    throw new Error(error.name === "NotAllowedError" ? REFUSED : `The microphone cannot be used: ${error.message}`);
  });
  try {
    if (stop.aborted) return;
    const recorder = new MediaRecorder(stream);
    stop.onabort = () => recorder.stop();
    recorder.onstart = () => stop.aborted || show(`Listening. ${destination("whisper")}`, true);
    recorder.start();
    return await new Promise((resolve) => {
      recorder.ondataavailable = ({ data }) => resolve(data);
    });
  } finally {
    for (const track of stream.getTracks()) track.stop();
  }
}

async function hearWithWhisper(signals: Signals): Promise<string> {
  const { model, language } = voice.value;
  const recording = await record(signals);
  if (!recording?.size || signals.cancel.aborted) return "";
  signals.show(`Transcribing. ${destination("whisper")}`, false);
  return (await post<{ text: string }>("/voice/transcribe", { audio: await toWav(recording), model, language })).text;
}

/** Nobody should talk for a minute to learn that there is no model. */
async function isSetUp(): Promise<boolean> {
  const { engine, model } = voice.value;
  if (engine !== "whisper") return !!engine;
  const { program, models } = await get<Whisper>("/voice");
  return !!program && !!model && models.find(({ name }) => name === model)?.ready !== false;
}

let stopping: AbortController | undefined;

export async function toggle() {
  if (stopping) return stopping.abort();
  if (!isSecureContext) throw new Error("Browsers allow the microphone only on localhost or over HTTPS.");
  const [stop, cancel, session] = [new AbortController(), new AbortController(), sessionID.value];
  const limit = setTimeout(() => stop.abort(), LONGEST_MS);
  const giveUp = () => {
    cancel.abort();
    stop.abort();
    dictation.value = undefined;
    stopping = undefined;
  };
  const show = (text: string, isListening: boolean) => {
    if (!cancel.signal.aborted) dictation.value = { text, isListening, cancel: giveUp };
  };
  stopping = stop;
  try {
    if (!(await isSetUp())) return await openSettings("Voice");
    const hear = voice.value.engine === "whisper" ? hearWithWhisper : hearInBrowser;
    const words = (await hear({ stop: stop.signal, cancel: cancel.signal, show })).trim();
    if (cancel.signal.aborted) return;
    if (!words) return toast("Nothing was heard.");
    changeDraftOf(session, { text: draftOf(session).text.replace(/\S$/, "$& ") + words });
    focusComposer();
  } finally {
    clearTimeout(limit);
    if (stopping === stop) giveUp();
  }
}
