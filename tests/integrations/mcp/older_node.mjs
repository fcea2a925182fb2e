// The conformance suite imports fs.globSync, which Node 20 lacks and no client scenario calls.
import { register } from "node:module";

const inline = (code) => `data:text/javascript,${encodeURIComponent(code)}`;
const fs = JSON.stringify(inline('export * from "node:fs"; export const globSync = undefined;'));

register(
  inline(`export const resolve = (name, context, next) =>
    name === "fs" && context.parentURL?.includes("/conformance/")
      ? { url: ${fs}, shortCircuit: true }
      : next(name, context);`),
);
