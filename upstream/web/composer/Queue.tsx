import { takeBack, withdraw } from "../state/actions";
import { conversation, isBusy, writtenIn } from "../state/conversation";
import { Button } from "../widgets/buttons";

export function Queue() {
  const open = conversation.value;
  if (!open?.queue.value.length) return null;
  return (
    <ul class="queue" aria-label="Queued messages">
      {open.queue.value.map((prompt) => (
        <li key={prompt.id}>
          <span class="badge">{isBusy.value ? "Queued" : "Goes with your next message"}</span>
          <span class="cut">{prompt.shell ?? (writtenIn(prompt.parts) || prompt.parts[0]?.type)}</span>
          <Button icon="edit" label="Edit queued message" onClick={() => takeBack(open, prompt)} />
          <Button icon="close" label="Remove queued message" onClick={() => withdraw(open, prompt)} />
        </li>
      ))}
    </ul>
  );
}
