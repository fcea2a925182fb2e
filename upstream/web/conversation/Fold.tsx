import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Icon } from "../widgets/Icon";

interface Props {
  head: ComponentChildren;
  class?: string;
  /** Holds until the user opens or closes it. */
  isOpen?: boolean;
  /** Called only while it is open. */
  children(): ComponentChildren;
}

export function Fold({ head, class: kind = "", isOpen = false, children }: Props) {
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? isOpen;
  return (
    <div class={`fold ${kind}`}>
      <button type="button" class="fold-head" aria-expanded={open} onClick={() => choose(!open)}>
        {head}
        <Icon name="chevron" />
      </button>
      {open && <div class="fold-body">{children()}</div>}
    </div>
  );
}
