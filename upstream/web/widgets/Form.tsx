import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../api/client";

interface Props {
  /** Gets a reader of the named fields. If it fails, the form says why. */
  onSubmit(field: (name: string) => string): unknown;
  submit: string;
  children: ComponentChildren;
}

/** Takes the focus when it appears. */
export function Form({ onSubmit, submit, children }: Props) {
  const form = useRef<HTMLFormElement>(null);
  const problem = useSignal("");
  useLayoutEffect(() => {
    const first = form.current?.querySelector<HTMLInputElement>("input:required, input:only-of-type");
    first?.focus();
    first?.select();
  }, []);
  const send = async (event: SubmitEvent) => {
    event.preventDefault();
    const data = new FormData(form.current ?? undefined);
    try {
      problem.value = "";
      await onSubmit((name) => String(data.get(name) ?? ""));
    } catch (error) {
      problem.value = messageOf(error);
    }
  };
  return (
    <form ref={form} class="form" onSubmit={send}>
      {children}
      {problem.value && (
        <p class="bad" role="alert">
          {problem.value}
        </p>
      )}
      <button type="submit" class="button primary">
        {submit}
      </button>
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  value?: string;
  placeholder?: string;
  masked?: boolean;
  optional?: boolean;
}

export function Field({ label, name, value, placeholder, masked, optional }: FieldProps) {
  const shared = { name, placeholder, defaultValue: value, required: !optional, autocomplete: "off" };
  return (
    <label class="field">
      {label}
      <input {...(masked ? { type: "password" } : { type: "text" })} spellcheck={false} {...shared} />
    </label>
  );
}
