// A panel of upstream/api/ui.h.
import { useEffect, useRef, useState } from "preact/hooks";
import type { Action, Panel, Row } from "../api/types";
import { attempt, Button } from "../widgets/buttons";
import { Field, Form } from "../widgets/Form";

export function Rows({ title, rows }: { title?: string; rows: Row[] }) {
  return (
    <section class="rows">
      {title && <h3>{title}</h3>}
      {rows.map(({ label, value, detail, tone = "", bar, link }, index) => (
        <div key={index} class="row">
          <div class="row-text">
            <span class={value ? "" : tone}>{label}</span>
            {detail && <small>{detail}</small>}
            {bar !== undefined && <progress value={bar} aria-label={label} />}
          </div>
          <span class={`row-value ${tone}`}>
            {link && /^https?:\/\//.test(value ?? "") ? (
              <a href={value} target="_blank" rel="noreferrer">
                {value?.split("?")[0]}
              </a>
            ) : (
              value
            )}
          </span>
        </div>
      ))}
    </section>
  );
}

/** `run` sends the panel's command again, with other arguments. */
export function PanelView({ panel, run }: { panel: Panel; run(words: string): Promise<unknown> }) {
  const [asking, setAsking] = useState<Action>();
  const element = useRef<HTMLDivElement>(null);
  const start = (action: Action) => (action.input ? setAsking(action) : run(action.arguments));

  useEffect(() => {
    const { poll } = panel;
    const timer = poll && setTimeout(() => attempt(() => run(poll.arguments)), poll.ms);
    const frame = element.current?.closest("dialog");
    const onKey = (event: KeyboardEvent) => {
      const action = panel.actions?.find(({ key }) => key === event.key);
      if (!action || event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      attempt(() => start(action));
    };
    frame?.addEventListener("keydown", onKey);
    return () => {
      clearTimeout(timer);
      frame?.removeEventListener("keydown", onKey);
    };
  }, [panel]);

  const answer = async (action: Action, text: string) => {
    await run(`${action.arguments} ${text}`);
    setAsking(undefined);
    element.current?.closest("dialog")?.focus();
  };
  return (
    <div ref={element} class="stack">
      {panel.sections.map((section, index) => (
        <Rows key={index} {...section} />
      ))}
      {asking?.input && (
        <Form key={asking.key} submit="Apply" onSubmit={(field) => answer(asking, field("text"))}>
          <Field name="text" {...asking.input} />
        </Form>
      )}
      <div class="buttons">
        {panel.actions?.map((action) => (
          <Button key={action.key} onClick={() => start(action)}>
            {action.label} <kbd>{action.key}</kbd>
          </Button>
        ))}
      </div>
    </div>
  );
}
