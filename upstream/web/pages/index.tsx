// Pages take the conversation's place, at ?page=NAME. Each is loaded when it is first shown.
// On a wide screen, the code stands beside the conversation instead.
import type { ComponentType } from "preact";
import type { IconName } from "../widgets/Icon";
import { useLoaded } from "../widgets/useLoaded";

interface Page {
  name: string;
  title: string;
  icon: IconName;
  needsSession?: boolean;
  /** It is about no conversation, so the composer is left out. */
  standsAlone?: boolean;
  load(): Promise<{ default: ComponentType }>;
}

/** Each gets a button in the header. */
export const PAGES: Page[] = [
  { name: "changes", title: "Changes", icon: "file", needsSession: true, load: () => import("./Changes") },
  { name: "code", title: "Code", icon: "code", load: () => import("../viewer/Viewer") },
  { name: "cockpit", title: "Cockpit", icon: "agent", standsAlone: true, load: () => import("./cockpit/Cockpit") },
];

export function PageView({ page }: { page: Page }) {
  const { value, problem } = useLoaded(page.load);
  return (
    <section class="page" aria-label={page.title} tabIndex={0}>
      {value ? <value.default /> : <p class="bad">{problem}</p>}
    </section>
  );
}
