import { useEffect, useState } from "preact/hooks";
import { messageOf } from "../api/client";

/** Runs `load` at first and whenever `inputs` change. The old value stays until the new one comes. */
export function useLoaded<T>(load: () => Promise<T>, inputs: unknown[] = []) {
  const [result, setResult] = useState<{ value?: T; problem?: string }>({});
  const [round, setRound] = useState(0);
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setResult({ value }),
      (error) => wanted && setResult({ problem: messageOf(error) }),
    );
    return () => {
      wanted = false;
    };
  }, [round, ...inputs]);
  return { ...result, reload: () => setRound((old) => old + 1) };
}
