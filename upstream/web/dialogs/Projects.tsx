import { get } from "../api/client";
import { baseName } from "../format";
import { addressOf, directory } from "../state/address";
import { Field, Form } from "../widgets/Form";
import { Icon } from "../widgets/Icon";
import { useLoaded } from "../widgets/useLoaded";

/** The server checks the folder and resolves "~" and links. */
async function openFolder(path: string) {
  const { directory: folder } = await get<{ directory: string }>("/path", { directory: path });
  location.assign(addressOf({ folder }));
}

export function Projects() {
  const recent = useLoaded(() => get<{ directory: string }[]>("/session", { scope: "all", roots: true, limit: 500 }));
  const projects = useLoaded(() => get<{ worktree: string }[]>("/project"));
  const folders = new Set([
    directory.value,
    ...(recent.value?.map((session) => session.directory) ?? []),
    ...(projects.value?.map(({ worktree }) => worktree) ?? []),
  ]);
  return (
    <>
      <div class="rows">
        {[...folders]
          .filter((folder) => folder.length > 1)
          .map((folder) => (
            <a key={folder} class="row" href={addressOf({ folder })}>
              <Icon name="folder" />
              <div class="row-text">
                {baseName(folder)}
                <small>{folder}</small>
              </div>
              {folder === directory.value && <span class="badge">Open</span>}
            </a>
          ))}
      </div>
      <Form submit="Open folder" onSubmit={(field) => openFolder(field("path").trim())}>
        <Field name="path" label="Another folder on the server" placeholder="~/code/project" />
      </Form>
    </>
  );
}
