// What stands in the way of a turn, shown above the composer.
import { openRare, openSettings } from "../state/commands";
import { link, refusal } from "../state/connection";
import { models } from "../state/draft";
import { providers, trust } from "../state/project";
import { Button } from "../widgets/buttons";
import { Icon } from "../widgets/Icon";

export function Banners() {
  const standing = trust.value;
  return (
    <>
      {link.value === "offline" && (
        <div class="callout warning" role="alert">
          <Icon name="alert" />
          <p>{refusal.value ?? "The connection to the server is lost. Reconnecting…"}</p>
          {refusal.value && <Button onClick={() => openSettings("Projects")}>Projects</Button>}
        </div>
      )}
      {providers.value && !models.value.length && (
        <div class="callout">
          <Icon name="spark" />
          <p>No model is set up yet.</p>
          <Button class="button primary" onClick={() => openSettings("Providers")}>
            Connect a provider
          </Button>
        </div>
      )}
      {standing && !standing.trusted && standing.held.length > 0 && (
        <div class="callout">
          <Icon name="shield" />
          <p>Some of this project's settings wait for your trust.</p>
          <Button onClick={() => openRare(({ Trust }) => <Trust {...standing} />)}>Review</Button>
        </div>
      )}
    </>
  );
}
