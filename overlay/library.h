/* The prompt library: the user's files under the config root, over the bundled ones, over the
 * agent's built-in System prompts. Nothing is cached, so an edit shows at the next read. */
#pragma once

#include "base/json.h"

enum prompt_kind { PROMPT_SYSTEM, PROMPT_TONE, PROMPT_TEMPLATE, PROMPT_KINDS };

enum { PROMPT_MAX_BYTES = 256 * 1024 };

/* Turns a System or Tone off; no file can have this name. */
#define PROMPT_NONE "none"

struct prompt {
    const char *origin; /* "user", "bundled" or "built-in" */
    char *path;         /* of a user's file */
    struct buf text;    /* UTF-8 with LF line ends, trimmed */
};

/* "system", "tone" or "template": its key in flags, metadata, config and routes. */
NEVER_NULL const char *library_key(enum prompt_kind kind);
NEVER_NULL char *library_folder(enum prompt_kind kind);
/* Adds the sorted names of a kind. */
int library_names(struct strv *out, enum prompt_kind kind, struct error *err);
/* An unknown name is ERROR_NOT_FOUND, and the message offers others. Release `out` either way. */
int library_read(struct prompt *out, enum prompt_kind kind, const char *name, struct error *err);
void prompt_release(struct prompt *prompt);
/* A template's {system?, tone?}. The prompts that it names may not exist. */
json *library_template(const char *name, struct error *err);

/* A prompt's path below the library, such as "tone/brief.md". */
NEVER_NULL char *library_file(enum prompt_kind kind, const char *name);
/* The name and kind of the prompt that a path ends in, or NULL if it is none or holds "..". */
char *library_identify(const char *path, enum prompt_kind *kind);
/* Whether a file's bytes are usable as that kind of prompt. */
int library_check(enum prompt_kind kind, struct slice bytes, struct error *err);
