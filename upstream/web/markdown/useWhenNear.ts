import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { cancelSoon, soon } from "../state/soon";

const waiting = new WeakMap<Element, () => void>();
const observer = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      const draw = waiting.get(target);
      if (draw) (isIntersecting ? soon : cancelSoon)(draw);
    }
  },
  { rootMargin: "600px", scrollMargin: "600px" } as IntersectionObserverInit,
);

/** A ref for an element, and whether that has been on or near the screen. */
export function useWhenNear<T extends Element>(fromTheStart = false) {
  const ref = useRef<T>(null);
  const [isNear, setNear] = useState(fromTheStart);
  useLayoutEffect(() => {
    const element = ref.current;
    if (isNear || !element) return;
    waiting.set(element, () => setNear(true));
    observer.observe(element);
    return () => observer.unobserve(element);
  }, [isNear]);
  return [ref, isNear] as const;
}
