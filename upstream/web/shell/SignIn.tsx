import { call } from "../api/client";
import { activeServer, activeUrl, loginToken, putServer, serverName } from "../api/servers";
import { openSettings } from "../state/commands";
import { connect } from "../state/connection";
import { appName } from "../state/view";
import { Button } from "../widgets/buttons";
import { Field, Form } from "../widgets/Form";
import { Icon } from "../widgets/Icon";

async function signIn(field: (name: string) => string) {
  const server = { url: activeUrl, token: loginToken(field("user"), field("password")) };
  await call("GET", "/global/health", { server });
  putServer(server);
  connect();
}

export function SignIn() {
  return (
    <main class="sign-in">
      <span class="logo large">
        <Icon name="prompt" />
      </span>
      <h1>Sign in to {serverName(activeServer())}</h1>
      <Form submit="Sign in" onSubmit={signIn}>
        <Field name="user" label="User" value="opencode" optional />
        <Field name="password" label="Password" masked />
      </Form>
      <p class="muted">
        It is the server's <code>OPENCODE_SERVER_PASSWORD</code>, or else in{" "}
        <code>~/.local/state/{appName}/server/password</code> there.
      </p>
      <Button class="button quiet" onClick={() => openSettings("Servers")}>
        Other servers
      </Button>
    </main>
  );
}
