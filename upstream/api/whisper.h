/* whisper.cpp's program and its models, which live in the data root's whisper/ folder. */
#pragma once

#include "base/json.h"

/* {program?, source, models[{name, megabytes?, ready, done?, total?, problem?}]}. `done` and
 * `total` are bytes, while a download runs. */
NEVER_NULL json *whisper_status(void);
/* Starts to download a listed model, unless that is under way or done. */
int whisper_download(const char *name, struct error *err);
/* The words in a WAV file. `model` is a name or a path; a blank `language` has it detected.
 * Blocking; for workers. */
char *whisper_transcribe(struct slice wav, const char *model, const char *language,
                         struct error *err);
