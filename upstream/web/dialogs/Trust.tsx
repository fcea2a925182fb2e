import { post } from "../api/client";
import type { Trust as Standing } from "../api/types";
import { closeDialog } from "../state/view";
import { Button } from "../widgets/buttons";
import { Dialog } from "../widgets/Dialog";
import { Rows } from "./PanelView";

export function Trust({ held, digest }: Standing) {
  const rows = held.map(({ key, value, reason, file }) => ({
    label: `${key} = ${JSON.stringify(value)}`,
    detail: `${reason} · ${file}`,
  }));
  return (
    <Dialog title="Trust this project?">
      <p>These settings of the project are held back. Trust it only if you know who wrote them.</p>
      <Rows rows={rows} />
      <div class="buttons">
        <Button class="button primary" onClick={() => post("/trust", { digest }).then(closeDialog)}>
          Trust
        </Button>
        <Button onClick={closeDialog}>Not now</Button>
      </div>
    </Dialog>
  );
}
