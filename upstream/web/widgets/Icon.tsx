const FILE = "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zv5h5";
const FRAME = "M5 4h14a2 2 0 0 1 2 2v12a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z";
const RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z";

/** Strokes on a grid of 24. */
const PATHS = {
  agent: "M7 8h10a3 3 0 0 1 3 3v5a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3v-5a3 3 0 0 1 3-3zm5 0V4M9 13v1m6-1v1",
  alert: `${RING}M12 8v5m0 3v.1`,
  at: "M16 12a4 4 0 1 0-8 0 4 4 0 0 0 8 0zm0-4v5a2.5 2.5 0 0 0 5 0v-1a9 9 0 1 0-4 7.5",
  back: "M19 12H5m6-6-6 6 6 6",
  branch: "M7 4v11a2.5 2.5 0 1 0 .01 0M17 9a2.5 2.5 0 1 0-.01 0c0 4-4 5-10 6",
  check: "m5 12.5 4.5 4.5L19 7.5",
  chevron: "m9 6 6 6-6 6",
  circle: RING,
  close: "M6 6l12 12M18 6 6 18",
  code: "m8 7-5 5 5 5m8-10 5 5-5 5M13.5 5l-3 14",
  comment: "M6 4h12a2 2 0 0 1 2 2v9a2 2 0 0 1-2 2h-7l-4 3.5V17H6a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2z",
  copy: "M11 9h7a2 2 0 0 1 2 2v7a2 2 0 0 1-2 2h-7a2 2 0 0 1-2-2v-7a2 2 0 0 1 2-2zM5 15a2 2 0 0 1-1-2V6a2 2 0 0 1 2-2h7a2 2 0 0 1 2 1",
  doing: `${RING}M12 10a2 2 0 1 0 0 4 2 2 0 0 0 0-4z`,
  done: `${RING}M8.5 12.5 11 15l4.5-5.5`,
  down: "M12 5v14m-6-6 6 6 6-6",
  edit: "m4 20 1-4.5L16.5 4a2.4 2.4 0 0 1 3.5 3.5L8.5 19zM14.5 6l3.5 3.5",
  file: FILE,
  folder: "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
  globe: `${RING}M3 12h18M12 3c-5 5-5 13 0 18 5-5 5-13 0-18z`,
  help: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7m0 3v.1`,
  left: `${FRAME}M9 4v16`,
  list: "m4 7 1.5 1.5L8 5.5M4 16l1.5 1.5L8 14.5M12 7h8m-8 9.5h8",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21",
  pin: "M8 4h8m-6.5 0v6L6 15h12l-3.5-5V4M12 15v6",
  plus: "M12 5v14M5 12h14",
  prompt: "m5 7 5 5-5 5m8 0h6",
  right: `${FRAME}M15 4v16`,
  search: "M11 4a7 7 0 1 0 0 14 7 7 0 0 0 0-14zm5 12 4.5 4.5",
  settings: "M4 7h9m5 0h2M4 17h2m5 0h9M15.5 4.5a2.5 2.5 0 1 0 .01 0M8.5 14.5a2.5 2.5 0 1 0 .01 0",
  shield: "m12 3 7.5 3v6c0 4-3 7.5-7.5 9-4.5-1.5-7.5-5-7.5-9V6z",
  spark: "M12 3c1 5.5 3.5 8 9 9-5.5 1-8 3.5-9 9-1-5.5-3.5-8-9-9 5.5-1 8-3.5 9-9z",
  stop: "M8 8h8v8H8zm2 2h4v4h-4zm2 0v4",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M9 14 4 9l5-5M4 9h10a5.5 5.5 0 0 1 0 11h-3",
  up: "M12 19V5m-6 6 6-6 6 6",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
