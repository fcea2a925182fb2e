import { Fold } from "../conversation/Fold";
import { conversation } from "../state/conversation";
import { Counts, Diff } from "../widgets/Diff";

const OPEN_AT_FIRST = 8;

export default function Changes() {
  const changes = conversation.value?.changes.value ?? [];
  return (
    <div class="changes">
      {!changes.length && <p class="muted">This session has changed no files.</p>}
      {changes.map((change, index) => {
        const head = (
          <>
            <span class="verb cut">{change.file}</span>
            {change.status !== "modified" && <span class="badge">{change.status}</span>}
            <Counts {...change} />
          </>
        );
        return (
          <Fold key={change.file} class="boxed" head={head} isOpen={index < OPEN_AT_FIRST}>
            {() => <Diff patch={change.patch ?? ""} />}
          </Fold>
        );
      })}
    </div>
  );
}
