// Spreads drawing over frames, so that no task grows with what there is to draw.

/** Laying out what was drawn takes several times as long. */
const DRAWING_MS = 2;

const queue = new Set<() => void>();
let isPlanned = false;

async function work() {
  const end = performance.now() + DRAWING_MS;
  isPlanned = false;
  for (const draw of [...queue]) {
    if (queue.delete(draw)) draw();
    // Preact draws in a microtask.
    await undefined;
    if (performance.now() > end) break;
  }
  plan();
}

function plan() {
  if (isPlanned || !queue.size) return;
  isPlanned = true;
  requestAnimationFrame(() => setTimeout(work));
}

/** Calls `draw` after one of the next frames. Gives a function that cancels it. */
export function soon(draw: () => void) {
  queue.add(draw);
  plan();
  return () => cancelSoon(draw);
}

export function cancelSoon(draw: () => void) {
  queue.delete(draw);
}
