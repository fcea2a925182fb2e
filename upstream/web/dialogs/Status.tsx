import { get, post } from "../api/client";
import { activeUrl } from "../api/servers";
import { directory, sessionID } from "../state/address";
import { choice } from "../state/draft";
import { providers } from "../state/project";
import { Dialog } from "../widgets/Dialog";
import { useLoaded } from "../widgets/useLoaded";
import { Rows } from "./PanelView";

export function Status() {
  const version = useLoaded(() => get<{ version: string }>("/global/health")).value?.version;
  const warnings = useLoaded(() => get<string[]>("/config/warnings")).value ?? [];
  const report = useLoaded(() => post<{ segments: { kind: string; origin: string }[] }>("/context", choice())).value;
  const instructions = report?.segments.filter(({ kind }) => kind === "instructions") ?? [];
  const connected = (providers.value ?? []).map(({ name, models = {} }) => ({
    label: name,
    value: `${Object.keys(models).length} model${Object.keys(models).length === 1 ? "" : "s"}`,
  }));
  const servers = useLoaded(() =>
    get<Record<string, { status: string; error?: string }>>("/mcp", { wait: false }),
  ).value;
  const mcp = Object.entries(servers ?? {}).map(([label, { status, error }]) => ({
    label,
    value: status.replaceAll("_", " "),
    detail: error,
  }));
  const place = [
    { label: "Server", value: activeUrl },
    { label: "Version", value: version },
    { label: "Folder", value: directory.value },
    { label: "Session", value: sessionID.value ?? "not started" },
  ];
  return (
    <Dialog title="Status">
      <Rows rows={place} />
      <Rows title="Providers" rows={connected.length ? connected : [{ label: "None", tone: "muted" }]} />
      {mcp.length > 0 && <Rows title="MCP servers" rows={mcp} />}
      <Rows
        title="Instructions"
        rows={instructions.length ? instructions.map(({ origin }) => ({ label: origin })) : [{ label: "None" }]}
      />
      {warnings.length > 0 && <Rows title="Warnings" rows={warnings.map((label) => ({ label, tone: "warning" }))} />}
    </Dialog>
  );
}
