import { useState } from "preact/hooks";
import { get, put, remove } from "../api/client";
import type { Provider } from "../api/types";
import { runPanel } from "../state/commands";
import { loadSetup, providers } from "../state/project";
import { Button } from "../widgets/buttons";
import { Field, Form } from "../widgets/Form";
import { useLoaded } from "../widgets/useLoaded";

interface Credentials {
  stored: { id: string }[];
  environment: { id: string; variable: string }[];
}

interface Method {
  type: "api" | "oauth";
  prompts?: object[];
}

const isPlainKey = ({ type, prompts }: Method) => type === "api" && !prompts;

export function Providers({ wanted }: { wanted?: string }) {
  const all = useLoaded(() => get<{ all: Provider[] }>("/provider", { models: "none" }));
  const credentials = useLoaded(() => get<Credentials>("/auth"));
  const methods = useLoaded(() => get<Record<string, Method[]>>("/provider/auth"));
  const [round, setRound] = useState(0);
  const [chosen, choose] = useState(wanted);
  const ways = methods.value?.[chosen ?? ""] ?? [];
  const takesKey = !ways.length || ways.some(isPlainKey);
  const logIn = () => runPanel("signin", chosen);
  const change = async (id: string, key?: string) => {
    const path = `/auth/${encodeURIComponent(id)}`;
    await (key ? put(path, { type: "api", key }) : remove(path));
    await loadSetup();
    credentials.reload();
    setRound(round + 1);
  };
  const isStored = (id: string) => credentials.value?.stored.some((each) => each.id === id);
  const variable = (id: string) => credentials.value?.environment.find((each) => each.id === id)?.variable;
  return (
    <>
      <section class="rows">
        <h3>Connected</h3>
        {providers.value?.map(({ id, name }) => (
          <div key={id} class="row">
            <span class="dot good" />
            <div class="row-text">
              {name}
              <small>{isStored(id) ? "Saved on the server" : (variable(id) ?? "From the config, or local")}</small>
            </div>
            {isStored(id) && <Button icon="trash" label={`Remove the key for ${name}`} onClick={() => change(id)} />}
          </div>
        ))}
        {!providers.value?.length && <p class="muted">None yet.</p>}
      </section>
      <h3>Add a provider</h3>
      {all.problem && <p class="bad">{all.problem}</p>}
      <Form
        key={round}
        submit={takesKey ? "Save key" : "Log in"}
        onSubmit={(field) => (takesKey ? change(field("provider"), field("key").trim()) : logIn())}
      >
        <label class="field">
          Provider
          <select name="provider" required value={chosen ?? ""} onChange={(event) => choose(event.currentTarget.value)}>
            <option value="">Choose…</option>
            {all.value?.all
              .toSorted((a, b) => a.name.localeCompare(b.name))
              .map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
          </select>
        </label>
        {takesKey && !ways.every(isPlainKey) && <Button onClick={logIn}>Log in with a subscription</Button>}
        {takesKey && <Field name="key" label="API key" masked />}
      </Form>
    </>
  );
}
