import type { Failure } from "../api/types";
import { openSettings } from "../state/commands";
import { Button } from "../widgets/buttons";
import { Icon } from "../widgets/Icon";

const HEADLINES: Record<string, string> = {
  APIError: "The provider did not answer the request",
  ProviderAuthError: "The provider did not accept the key",
  ContextOverflowError: "The conversation no longer fits the model; /compact shortens it",
  MessageOutputLengthError: "The answer was cut off at the model's output limit",
  ContentFilterError: "The provider's content filter stopped the answer",
  StructuredOutputError: "The answer did not have the form that was asked for",
};

export function Problem({ failure }: { failure: Failure }) {
  if (failure.name === "MessageAbortedError") return <p class="remark">Stopped</p>;
  const name = failure.data?.statusCode === 401 ? "ProviderAuthError" : failure.name;
  return (
    <div class="callout bad" role="alert">
      <Icon name="alert" />
      <div>
        <strong>{HEADLINES[name] ?? "The turn could not go on"}</strong>
        <p>{failure.data?.message}</p>
      </div>
      {name === "ProviderAuthError" && <Button onClick={() => openSettings("Providers")}>Providers</Button>}
    </div>
  );
}
