// The scripted model of test_clients.py. Steps are those of tests/harness/model.py.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const scratch = (name) => join(process.env.SCRATCH, name);

export const project = process.cwd();
export const play = (...steps) => writeFileSync(scratch("script.json"), JSON.stringify(steps));
export const call = (name, input) => ({ name, input });
export const lastRequest = () => readFileSync(scratch("request.json"), "utf8");
export const read = (path) => readFileSync(path, "utf8");

export async function until(condition) {
  for (const deadline = Date.now() + 20_000; Date.now() < deadline; await setTimeout(5)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`never came true: ${condition}`);
}
