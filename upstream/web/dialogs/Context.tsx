// The inspector: what the next request holds.
import { useState } from "preact/hooks";
import { get, post, put } from "../api/client";
import type { Panel } from "../api/types";
import { Fold } from "../conversation/Fold";
import { Output } from "../conversation/Step";
import { count, dollars, percent } from "../format";
import { askPanel, findCommand } from "../state/commands";
import { conversation } from "../state/conversation";
import { choice, metadata } from "../state/draft";
import { Button } from "../widgets/buttons";
import { Dialog } from "../widgets/Dialog";
import { useLoaded } from "../widgets/useLoaded";
import { PanelView } from "./PanelView";

interface Segment {
  kind: string;
  id: string;
  origin: string;
  tokens: number;
  text?: string;
  preview?: string;
  handle?: number;
  pruned?: boolean;
  pinned?: boolean;
  dropped?: boolean;
}

interface Report {
  tokens: number;
  limit: { context: number };
  segments: Segment[];
}

interface Usage {
  total: { steps: number; cost: number; cacheHit: number; saved: { tokens: number } };
}

const ROWS_AT_ONCE = 100;
const GROUP_OF: Record<string, string> = {
  tool: "Tools",
  environment: "Instructions",
  instructions: "Instructions",
  summary: "Messages",
  user: "Messages",
  attachment: "Messages",
  reminder: "Messages",
  assistant: "Messages",
  call: "Messages",
  reasoning: "Reasoning",
  result: "Tool results",
};
const GROUPS = ["Prompts", "Instructions", "Tools", "Messages", "Reasoning", "Tool results"];

const sum = (segments: Segment[]) => segments.reduce((total, { tokens }) => total + tokens, 0);

/** The values in the start of a call's arguments, which may be cut anywhere. */
function withoutPunctuation(json = ""): string {
  const tokens = json.matchAll(/"((?:\\.|[^"\\])*)(?:"(\s*:)?|\\?$)/g);
  return [...tokens].flatMap(([, text, isKey]) => (isKey ? [] : text)).join(" · ") || json;
}

function SegmentRow({ segment, onChange }: { segment: Segment; onChange(): void }) {
  const { kind, id, origin, preview, text, tokens, handle, pruned, pinned, dropped } = segment;
  const set = (state: string) => put(`${conversation.value?.path}/result/${handle}`, { state }).then(onChange);
  const head = (
    <>
      <span class="verb">{handle ? `#${handle} ${id}` : preview === undefined ? id || kind : kind}</span>
      <span class="subject">{handle ? withoutPunctuation(preview) : (preview ?? origin)}</span>
      {(pruned || dropped) && <span class="badge">{dropped ? "dropped" : "pruned"}</span>}
    </>
  );
  return (
    <div class="segment">
      <Fold head={head} class="boxed">
        {() => <Output text={text || "(empty)"} />}
      </Fold>
      {kind === "result" && (
        <>
          <Button
            icon="pin"
            label={`Pin #${handle}`}
            pressed={pinned}
            onClick={() => set(pinned ? "auto" : "pinned")}
          />
          <Button
            icon="trash"
            label={`Drop #${handle}`}
            pressed={dropped}
            onClick={() => set(dropped ? "auto" : "dropped")}
          />
        </>
      )}
      <span class="row-value">{count(tokens)}</span>
    </div>
  );
}

function Breakdown({ report, onChange }: { report: Report; onChange(): void }) {
  const groups = GROUPS.map((name) => report.segments.filter(({ kind }) => (GROUP_OF[kind] ?? "Prompts") === name));
  const [chosen, choose] = useState(groups.at(-1)?.length ? GROUPS.length - 1 : 0);
  const [limit, setLimit] = useState(ROWS_AT_ONCE);
  const rows = groups[chosen] ?? [];
  return (
    <>
      <div class="chart" role="img" aria-label="Shares of the next request, as listed below">
        {groups.map((group, index) => (
          <span key={index} class={`series-${index}`} style={{ flexGrow: sum(group) }} hidden={!sum(group)} />
        ))}
      </div>
      <div class="legend">
        {groups.map((group, index) => (
          <Button key={index} class="chip" pressed={index === chosen} onClick={() => choose(index)}>
            <span class={`swatch series-${index}`} />
            {GROUPS[index]} <b>{count(sum(group))}</b>
          </Button>
        ))}
      </div>
      <div>
        {rows.length > limit && (
          <Button class="button quiet" onClick={() => setLimit(limit + ROWS_AT_ONCE)}>
            Show earlier ones
          </Button>
        )}
        {rows.slice(-limit).map((segment, index) => (
          <SegmentRow key={`${chosen} ${index}`} segment={segment} onChange={onChange} />
        ))}
        {!rows.length && <p class="muted">The next request holds none.</p>}
      </div>
    </>
  );
}

/** An extension that prunes offers its settings as the panel of /pruning. */
function PruningSettings({ onChange }: { onChange(): void }) {
  const [changed, setChanged] = useState<Panel>();
  const first = useLoaded(() => askPanel("pruning", "")).value?.panel;
  const panel = changed ?? first;
  const run = async (words: string) => {
    setChanged((await askPanel("pruning", words)).panel);
    onChange();
  };
  return panel ? <PanelView panel={panel} run={run} /> : null;
}

function Figure({ value, label }: { value: string; label: string }) {
  return (
    <div>
      <b>{value}</b>
      <small>{label}</small>
    </div>
  );
}

export function Context() {
  const path = conversation.value?.path;
  const inspect = () => post<Report>(`${path ?? ""}/context`, { ...choice(), metadata: metadata.value, text: true });
  const { value: report, problem, reload } = useLoaded(inspect, [metadata.value, conversation.value?.tokens.value]);
  const total = useLoaded(async () => (path ? get<Usage>(`${path}/usage`) : undefined)).value?.total;
  return (
    <Dialog title="Context" class="wide">
      {problem && <p class="bad">{problem}</p>}
      {report && (
        <>
          <div class="figures">
            <Figure value={count(report.tokens)} label={`of ${count(report.limit.context)} tokens, estimated`} />
            {total && <Figure value={percent(total.cacheHit)} label="came from the cache" />}
            {total && <Figure value={count(total.saved.tokens)} label="tokens saved by pruning" />}
            {total && <Figure value={dollars(total.cost)} label={`for ${total.steps} requests`} />}
          </div>
          <Breakdown report={report} onChange={reload} />
        </>
      )}
      {findCommand("pruning")?.kind === "panel" && (
        <Fold class="settings" head={<span class="verb">Pruning settings</span>}>
          {() => <PruningSettings onChange={reload} />}
        </Fold>
      )}
    </Dialog>
  );
}
