// The target's commits and those before it. Picking some shows only their changes.
import { useState } from "preact/hooks";
import { addToDraft } from "../state/draft";
import { Button } from "../widgets/buttons";
import type { OpenReview } from "./model";
import { ask, short } from "./place";
import type { Commit } from "./types";

const PAGE = 50;
/** Stands above the commits, for what is not committed yet. */
const WORK_TREE = "";

export function Commits({ review, hasWorkTree }: { review: OpenReview; hasWorkTree: boolean }) {
  const [earlier, setEarlier] = useState({ base: "", commits: [] as Commit[], isWhole: false });
  const [picked, setPicked] = useState<[string, string]>();
  const base = review.base.value;
  const own = review.commits.value;
  const history = earlier.base === base ? earlier : { commits: [], isWhole: false };
  const ids = [WORK_TREE, ...[...own, ...history.commits].map(({ id }) => id)];
  const ends = (pair?: [string, string]) => pair?.map((id) => ids.indexOf(id)).sort((a, b) => a - b) ?? [];
  const [top = -1, bottom = -1] = ends(picked);

  const show = (pair?: [string, string]) => {
    const [last, first] = ends(pair).map((index) => ids[index]);
    setPicked(pair);
    const several = `commits:${first}..${last}`;
    review.part.value = pair && (first === WORK_TREE ? "uncommitted" : first === last ? `commit:${first}` : several);
  };
  const more = async () => {
    const page = await ask<Commit[]>("GET", "/git/log", { ref: base, skip: history.commits.length, limit: PAGE });
    setEarlier({ base: base ?? "", commits: [...history.commits, ...page], isWhole: page.length < PAGE });
  };
  const row = (id: string, subject: string, detail?: string) => (
    <div key={id} class="commit">
      <button
        type="button"
        class="item"
        title={subject}
        aria-pressed={ids.indexOf(id) >= top && ids.indexOf(id) <= bottom}
        onClick={({ shiftKey }) => show([shiftKey && picked && top >= 0 ? picked[0] : id, id])}
      >
        <span class="cut">{subject}</span>
        {detail && <small class="cut">{detail}</small>}
      </button>
      {id && (
        <Button
          icon="at"
          label={`Reference commit ${short(id)} in the prompt`}
          onClick={() => addToDraft(`commit ${short(id)} (${subject}) `)}
        />
      )}
    </div>
  );
  const commitRow = ({ id, subject, author, time }: Commit) =>
    row(id, subject, `${id.slice(0, 7)} · ${author} · ${new Date(time).toLocaleDateString()}`);
  if (!own.length && !base) return null;
  return (
    <nav class="commits" aria-label="Commits">
      <h2 class="caption">
        Commits <span>{own.length || ""}</span>
      </h2>
      <Button class="item" pressed={!picked} onClick={() => show()}>
        All changes
      </Button>
      {hasWorkTree && own.length > 0 && row(WORK_TREE, "Not committed yet")}
      {own.map(commitRow)}
      {history.commits.length > 0 && <h2 class="caption">Earlier history</h2>}
      {history.commits.map(commitRow)}
      {base && !history.isWhole && (
        <Button class="item muted" onClick={more}>
          {history.commits.length ? "More" : "Earlier history"}
        </Button>
      )}
    </nav>
  );
}
