import { effect, type Signal, signal } from "@preact/signals";

export function load<T>(key: string, otherwise: T, storage = localStorage): T {
  try {
    return JSON.parse(storage.getItem(key) ?? "null") ?? otherwise;
  } catch {
    return otherwise;
  }
}

export function save(key: string, value: unknown, storage = localStorage) {
  try {
    storage.setItem(key, JSON.stringify(value));
  } catch {
    // The storage is full. The value then lasts as long as the page.
  }
}

/** A signal that the browser remembers, and that follows what other tabs set. */
export function stored<T>(key: string, otherwise: T, storage = localStorage): Signal<T> {
  const value = signal(load(key, otherwise, storage));
  effect(() => save(key, value.value, storage));
  addEventListener("storage", (event) => {
    if (event.storageArea === storage && event.key === key) value.value = load(key, otherwise, storage);
  });
  return value;
}
