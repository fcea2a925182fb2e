import type { Todo } from "../api/types";
import { Icon, type IconName } from "./Icon";

const ICONS: Record<string, IconName> = { completed: "done", in_progress: "doing", cancelled: "close" };

export function Todos({ todos }: { todos: Todo[] }) {
  return (
    <ul class="todos">
      {todos.map(({ content, status }, index) => (
        <li key={index} data-status={status}>
          <Icon name={ICONS[status] ?? "circle"} />
          <span>
            {content} <span class="unseen">({status.replace("_", " ")})</span>
          </span>
        </li>
      ))}
    </ul>
  );
}
