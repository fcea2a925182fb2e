/* The demo's stand-in for a model: a fixed script behind a Chat Completions server on loopback, in
 * this process. Everything else in a demo is the real agent. */
#pragma once

#include "base/json.h"

#define DEMO_PROVIDER "scripted-demo"
#define DEMO_MODEL "no-real-model"
#define DEMO_PROMPT "The tests fail. Find out why and fix it."

/* Makes a new temporary folder with the project that the script works on. */
char *demo_make_project(struct error *err);
/* The script's answer to a request's body: {text, tool?, input?}, the input being JSON text. */
NEVER_NULL json *demo_answer(const json *request);

/* Starts the server if need be, and gives a config that describes it; NULL if it cannot listen. */
const json *demo_config(void);
void demo_stop(void);
