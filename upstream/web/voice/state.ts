// The little of dictation that the first load needs.
import { signal } from "@preact/signals";

/** While the microphone is in use, what the composer says about it. */
export const dictation = signal<{ isListening: boolean; text: string; cancel(): void } | undefined>();

export const toggleDictation = async () => (await import("./dictate")).toggle();
