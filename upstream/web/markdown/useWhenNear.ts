import { useEffect, useRef, useState } from "preact/hooks";

const waiting = new WeakMap<Element, () => void>();
const observer = new IntersectionObserver(
  (entries) => {
    // A task for each, so that many at once do not hold the page up.
    for (const entry of entries) if (entry.isIntersecting) setTimeout(() => waiting.get(entry.target)?.());
  },
  { rootMargin: "600px", scrollMargin: "600px" } as IntersectionObserverInit,
);

/** A ref for an element, and whether that has been on or near the screen. */
export function useWhenNear<T extends Element>(fromTheStart = false) {
  const ref = useRef<T>(null);
  const [isNear, setNear] = useState(fromTheStart);
  useEffect(() => {
    const element = ref.current;
    if (isNear || !element) return;
    waiting.set(element, () => setNear(true));
    observer.observe(element);
    return () => observer.unobserve(element);
  }, [isNear]);
  return [ref, isNear] as const;
}
