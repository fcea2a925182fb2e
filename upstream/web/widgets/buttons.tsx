import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { report } from "../state/view";
import { Icon, type IconName } from "./Icon";

interface Props {
  /** May be async; a failure is shown to the user. */
  onClick(): unknown;
  class?: string;
  /** The tooltip, and the name of a button without text. */
  label?: string;
  icon?: IconName;
  disabled?: boolean;
  pressed?: boolean;
  children?: ComponentChildren;
}

export async function attempt(work: () => unknown) {
  try {
    await work();
  } catch (error) {
    report(error);
  }
}

export function Button({ onClick, label, icon, disabled, pressed, children, class: kind }: Props) {
  return (
    <button
      type="button"
      class={kind ?? (children ? "button" : "icon-button")}
      title={label}
      aria-label={children ? undefined : label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={() => attempt(onClick)}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export async function copyText(text: string) {
  if (isSecureContext) return navigator.clipboard.writeText(text);
  // A page that comes over plain HTTP from another machine has only the old way.
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  const copied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  if (!copied) throw new Error("The browser did not allow copying.");
}

export function CopyButton({ text, label = "Copy" }: { text(): string; label?: string }) {
  const copied = useSignal(false);
  const copy = async () => {
    await copyText(text());
    copied.value = true;
    setTimeout(() => {
      copied.value = false;
    }, 1500);
  };
  return <Button icon={copied.value ? "check" : "copy"} label={copied.value ? "Copied" : label} onClick={copy} />;
}
