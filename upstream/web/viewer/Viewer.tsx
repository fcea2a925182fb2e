import { useEffect } from "preact/hooks";
import { go, repository, sessionID } from "../state/address";
import { Files } from "./Files";
import { move, place } from "./place";
import { ReviewPage } from "./ReviewPage";
import { found } from "./Symbols";

/** /review [TARGET] */
export function openReview(target: string) {
  move({ mode: "review", target: target.trim() || "uncommitted" });
  go({ session: sessionID.value, page: "code" });
}

export default function Viewer() {
  const { mode, target } = place.value;
  useEffect(() => {
    found.value = undefined;
  }, [repository.value]);
  return mode === "files" ? (
    <Files key={repository.value} />
  ) : (
    <ReviewPage key={`${repository.value} ${target}`} target={target} />
  );
}
