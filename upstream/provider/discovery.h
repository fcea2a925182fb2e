/* Asks an OpenAI-compatible server for its models. Ollama, LM Studio, llama.cpp and vLLM also tell
 * the context size in force, which is often far below what the model was trained for. */
#pragma once

#include "base/json.h"
#include "base/loop.h"

/* Asks the server at `address` unless it has just been asked or discovery is off. If `model_id` is
 * one that Ollama has not loaded, it is loaded, since only then is its size known. `done` always
 * comes, within a few seconds, and may come before this returns. */
void discovery_start(const char *address, const char *key, const json *headers,
                     const char *model_id, loop_fn done, void *arg);
/* The latest outcome, or NULL: {models, kind?} with entries in the catalog's shape, or {failure}.
 * `kind` is the built-in provider that the server turned out to be. */
const json *discovery_report(const char *address);
/* Drops what is under way and what is known. Those waiting are told at once. */
void discovery_stop(void);
