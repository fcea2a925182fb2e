// The composer's bottom row.
import { chooseAgent, chooseModel, chooseVariant } from "../dialogs/choosers";
import { capital, count, percent } from "../format";
import { openContext, runPanel } from "../state/commands";
import { conversation } from "../state/conversation";
import { agentName, controls, metadata, model, modelName, variant } from "../state/draft";
import { providers } from "../state/project";
import { Button } from "../widgets/buttons";

export function Choices() {
  if (!providers.value) return <div class="choices" />;
  return (
    <div class="choices" role="toolbar" aria-label="Choices for the next message">
      <Button class="chip strong" label="Agent" onClick={chooseAgent}>
        {capital(agentName.value ?? "Agent")}
      </Button>
      <Button class="chip" label="Model" onClick={chooseModel}>
        {model.value?.name ?? modelName.value ?? "Choose a model"}
      </Button>
      <Button class="chip" label="Reasoning effort" onClick={chooseVariant}>
        {capital(variant.value ?? "Reasoning")}
      </Button>
      {controls.value.map(({ label, title, command, tone }, index) => (
        <Button key={index} class={`chip ${tone ?? ""}`} label={title} onClick={() => command && runPanel(command)}>
          {label}
        </Button>
      ))}
    </div>
  );
}

export function contextUse() {
  const tokens = conversation.value?.tokens.value ?? 0;
  const limit = model.value?.limit.context ?? 0;
  return { tokens, limit, share: limit ? Math.min(tokens / limit, 1) : 0 };
}

export function Gauges() {
  const { tokens, limit, share } = contextUse();
  return (
    <div class="gauges">
      <Button class="chip" icon="shield" label="Approvals" onClick={() => runPanel("approvals")}>
        {metadata.value?.approvals?.mode === "ask" ? "Ask first" : "Auto approvals"}
      </Button>
      <Button class="chip" label={`${count(tokens)} of ${count(limit)} tokens`} onClick={openContext}>
        <span class="ring" style={{ "--share": percent(share) }} />
        {percent(share)} of context
      </Button>
    </div>
  );
}
