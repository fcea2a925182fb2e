// The part of Chromium's extension API that is used here.
declare namespace chrome {
  interface Event<Listener> {
    addListener(listener: Listener): void;
  }
  const runtime: {
    onInstalled: Event<() => void>;
    onStartup: Event<() => void>;
    onMessage: Event<() => void>;
    sendMessage(message: string): Promise<void>;
  };
  const alarms: {
    create(name: string, when: { periodInMinutes: number }): Promise<void>;
    onAlarm: Event<() => void>;
  };
  const cookies: {
    get(which: { url: string; name: string }): Promise<{ value: string } | null>;
    onChanged: Event<(change: { cookie: { name: string } }) => void>;
  };
  const permissions: Record<"request" | "contains" | "remove", (which: { origins: string[] }) => Promise<boolean>> & {
    onAdded: Event<() => void>;
  };
  const storage: {
    local: { get<T extends object>(defaults: T): Promise<T>; set(values: object): Promise<void> };
    onChanged: Event<() => void>;
  };
  const tabs: {
    create(tab: { url: string; active: boolean }): Promise<{ id: number }>;
    remove(id: number): Promise<void>;
  };
}
