// A tool call: one line that opens to its command, output or diff.
import type { Part, ToolState } from "../api/types";
import { Markdown } from "../markdown/Markdown";
import { directory, linkTo } from "../state/address";
import { Diff, PatchCounts } from "../widgets/Diff";
import { Icon, type IconName } from "../widgets/Icon";
import { LongText } from "../widgets/Pieces";
import { Todos } from "../widgets/Todos";
import { Fold } from "./Fold";

const LIVE_LINES = 8;

/** The icon, the verb, and the argument that says what a call is about. */
const TOOLS: Record<string, [IconName, string, string?]> = {
  bash: ["prompt", "Run", "command"],
  read: ["file", "Read", "filePath"],
  write: ["edit", "Write", "filePath"],
  edit: ["edit", "Edit", "filePath"],
  apply_patch: ["edit", "Patch"],
  glob: ["search", "Find", "pattern"],
  grep: ["search", "Search", "pattern"],
  webfetch: ["globe", "Fetch", "url"],
  websearch: ["globe", "Search the web", "query"],
  task: ["agent", "Subagent", "description"],
  todowrite: ["list", "Plan"],
  question: ["help", "Question"],
  skill: ["spark", "Skill", "name"],
};

export function Output({ text, class: kind = "" }: { text?: string; class?: string }) {
  return text ? (
    <pre class={`output ${kind}`} tabIndex={0}>
      <LongText text={text.trimEnd()} />
    </pre>
  ) : null;
}

export function Attachment({ file }: { file: Partial<Part> }) {
  const name = file.filename ?? "Attachment";
  if (file.url?.startsWith("data:image/")) return <img class="attachment" src={file.url} alt={name} />;
  return (
    <span class="tag">
      <Icon name="file" />
      {name}
    </span>
  );
}

function Result({ tool, state }: { tool: string; state: ToolState }) {
  const { input, metadata, output, error } = state;
  if (metadata?.diff && !error) return <Diff patch={metadata.diff} />;
  if (metadata?.todos) return <Todos todos={metadata.todos} />;
  if (tool === "task")
    return <Markdown text={output?.replace(/<\/?task(_result)?\b[^>]*>/g, "") ?? String(input?.prompt ?? "")} />;
  if (tool === "bash")
    return (
      <>
        <Output class="command" text={String(input?.command ?? "")} />
        <Output text={metadata?.output || output} />
      </>
    );
  return (
    <>
      {(error || !TOOLS[tool]) && <Output class="command" text={JSON.stringify(input, null, 2)} />}
      <Output text={output} />
    </>
  );
}

export function describe(tool: string, state: ToolState) {
  const { input, metadata, error } = state;
  const [icon, verb, argument = ""] = TOOLS[tool] ?? ["spark", tool];
  const todos = metadata?.todos;
  const progress = todos && `${todos.filter((todo) => todo.status === "completed").length} of ${todos.length} done`;
  const subject = String(progress ?? input?.[argument] ?? state.title ?? "").replace(`${directory.value}/`, "");
  const failure = error ? "failed" : metadata?.exit ? `exit ${metadata.exit}` : metadata?.exit === null && "stopped";
  return { icon, verb, subject: subject.slice(0, 300), failure };
}

export function Step({ tool, state, isOpen }: { tool: string; state: ToolState; isOpen?: boolean }) {
  const { status, metadata, error } = state;
  const { icon, verb, subject, failure } = describe(tool, state);
  const isRunning = status === "running" || status === "pending";
  const head = (
    <>
      {isRunning ? <span class="spinner" role="img" aria-label="Running" /> : <Icon name={icon} />}
      <span class="verb">{verb}</span>
      <span class={tool === "bash" ? "subject mono" : "subject"}>{subject}</span>
      {status === "completed" && metadata?.diff && <PatchCounts patch={metadata.diff} />}
      {metadata?.condensed && <span class="badge">condensed</span>}
      {failure && <span class="badge bad">{failure}</span>}
    </>
  );
  return (
    <div class="step">
      <Fold head={head} class="boxed" isOpen={isOpen}>
        {() => (
          <>
            <Result tool={tool} state={state} />
            <Output class="bad" text={error} />
            {state.attachments?.map((file) => (
              <Attachment key={file.id} file={file} />
            ))}
          </>
        )}
      </Fold>
      {metadata?.sessionId && (
        <a class="step-link" {...linkTo({ session: metadata.sessionId })}>
          Open its session
        </a>
      )}
      {isRunning && (
        <Output class="live" text={metadata?.output?.trimEnd().split("\n").slice(-LIVE_LINES).join("\n")} />
      )}
    </div>
  );
}
