import { useEffect, useState } from "preact/hooks";
import { ApiError, call } from "../api/client";
import { activeUrl, loginToken, normalUrl, putServer, type Server, serverName, servers } from "../api/servers";
import { addressOf } from "../state/address";
import { connect } from "../state/connection";
import { Button } from "../widgets/buttons";
import { Field, Form } from "../widgets/Form";
import { useLoaded } from "../widgets/useLoaded";

const CHECK_EVERY_MS = 5000;

async function health(server: Server) {
  try {
    const signal = AbortSignal.timeout(CHECK_EVERY_MS - 500);
    const { version } = await call<{ version: string }>("GET", "/global/health", { server, signal });
    return { tone: "good", text: `Healthy · ${version}` };
  } catch (error) {
    if (error instanceof ApiError && error.status === 401)
      return { tone: "warning", text: server.token ? "Wrong password" : "Needs a password" };
    const hint = server.url === location.origin ? "" : `, or not started with --cors ${location.origin}`;
    return { tone: "bad", text: `Unreachable${hint}` };
  }
}

function ServerRow({ server, onEdit }: { server: Server; onEdit(): void }) {
  const { value: state, reload } = useLoaded(() => health(server), [server.token]);
  const name = serverName(server);
  useEffect(() => {
    const timer = setInterval(reload, CHECK_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
  const forget = () => {
    servers.value = servers.value.filter(({ url }) => url !== server.url);
  };
  return (
    <li class="row">
      <span class={`dot ${state?.tone ?? "muted"}`} />
      <div class="row-text">
        {name}
        <small>
          {server.name && `${server.url} · `}
          {state?.text ?? "Checking…"}
        </small>
      </div>
      {server.url === activeUrl ? (
        <span class="badge">In use</span>
      ) : (
        <a class="button" href={addressOf({ server: server.url, folder: "" })} aria-label={`Use ${name}`}>
          Use
        </a>
      )}
      <Button icon="edit" label={`Edit ${name}`} onClick={onEdit} />
      {![activeUrl, location.origin].includes(server.url) && (
        <Button icon="trash" label={`Remove ${name}`} onClick={forget} />
      )}
    </li>
  );
}

function ServerForm({ server, onDone }: { server: Partial<Server>; onDone(): void }) {
  const save = (field: (name: string) => string) => {
    const url = server.url ?? normalUrl(field("url").trim());
    if (!url) throw new Error("Write the address as http://HOST:PORT.");
    const login = field("password") ? { token: loginToken(field("user"), field("password")) } : {};
    putServer({ url, name: field("name").trim(), ...login });
    if (url === activeUrl) connect();
    onDone();
  };
  return (
    <Form submit="Save server" onSubmit={save}>
      {server.url ? <h3>{server.url}</h3> : <Field name="url" label="Address" placeholder="http://192.168.1.20:4096" />}
      <Field name="name" label="Name" value={server.name} optional />
      <Field name="user" label="User" value="opencode" optional />
      <Field name="password" label="Password" placeholder={server.token && "Unchanged"} masked optional />
    </Form>
  );
}

export function Servers() {
  const [edited, edit] = useState<Partial<Server>>();
  return (
    <>
      <ul class="rows" aria-label="Servers">
        {servers.value.map((server) => (
          <ServerRow key={server.url} server={server} onEdit={() => edit(server)} />
        ))}
      </ul>
      {edited ? (
        <ServerForm key={edited.url} server={edited} onDone={() => edit(undefined)} />
      ) : (
        <div class="buttons">
          <Button icon="plus" onClick={() => edit({})}>
            Add a server
          </Button>
        </div>
      )}
    </>
  );
}
