import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { closeDialog } from "../state/view";
import { Button } from "./buttons";

interface Props {
  title: string;
  class?: string;
  children: ComponentChildren;
}

export function Dialog({ title, class: kind = "", children }: Props) {
  const frame = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = frame.current;
    element?.showModal();
    (element?.querySelector<HTMLElement>("input:required, input[role=combobox]") ?? element)?.focus();
    // Closing it before it is removed gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog
      ref={frame}
      class={kind}
      aria-label={title}
      tabIndex={-1}
      onCancel={closeDialog}
      onMouseDown={(event) => event.target === frame.current && closeDialog()}
    >
      <div class="dialog-head">
        <h2>{title}</h2>
        <Button icon="close" label="Close" onClick={closeDialog} />
      </div>
      <div class="dialog-body">{children}</div>
    </dialog>
  );
}
