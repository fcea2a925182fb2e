import { contextUse } from "../composer/Controls";
import { count, dollars, percent } from "../format";
import { linkTo } from "../state/address";
import { openContext } from "../state/commands";
import { type Conversation, isBusy } from "../state/conversation";
import { branch } from "../state/project";
import { Button } from "../widgets/buttons";
import { Counts } from "../widgets/Diff";
import { Icon } from "../widgets/Icon";
import { Todos } from "../widgets/Todos";

const MOST_FILES = 100;

export function SidePanel({ open }: { open: Conversation }) {
  const { tokens, limit, share } = contextUse();
  const todos = open.todos.value;
  const changes = open.changes.value;
  return (
    <aside class="side-panel" aria-label="Details">
      {branch.value && (
        <section>
          <h2 class="caption">Branch</h2>
          <p class="fact">
            <Icon name="branch" />
            <span class="cut">{branch.value}</span>
          </p>
        </section>
      )}
      <section>
        <h2 class="caption">
          Context <span>{percent(share)}</span>
        </h2>
        <Button class="usage" label="Inspect the context" onClick={openContext}>
          <span class="meter" style={{ "--share": percent(share) }} />
          <span>
            {count(tokens)} of {count(limit)} tokens
          </span>
          <span>{dollars(open.info.value?.cost ?? 0)}</span>
        </Button>
      </section>
      {todos.length > 0 && (
        <section>
          <h2 class="caption">
            To do
            <span>
              {todos.filter(({ status }) => status === "completed").length} of {todos.length}
            </span>
          </h2>
          <Todos todos={todos} />
        </section>
      )}
      <section>
        <h2 class="caption">
          Changed files <span>{changes.length || ""}</span>
        </h2>
        {!changes.length && <p class="fact muted">{isBusy.value ? "Listed when the turn ends" : "None yet"}</p>}
        {changes.slice(0, MOST_FILES).map((change) => (
          <a key={change.file} class="fact" title={change.file} {...linkTo({ session: open.id, page: "changes" })}>
            <span class="cut">{change.file}</span>
            <Counts {...change} />
          </a>
        ))}
      </section>
    </aside>
  );
}
