/* A target takes any bytes, and aborts if a parser breaks its contract on them. It has a row in
 * main.c and a folder in seeds/. */
#pragma once

#include "base/buf.h"

#define CHECK(truth) ((truth) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #truth))

_Noreturn void fuzz_fail(const char *file, int line, const char *claim);
/* For targets with several inputs: takes what precedes the next "\n%%\n" off *rest, as a string. */
NEVER_NULL char *fuzz_field(struct slice *rest);
/* A small size, which varies with the input, for the pieces that a stream is cut into. */
size_t fuzz_step(struct slice input);
/* Takes up to `step` bytes off *rest as a copy in *piece, freeing the last one, so that a parser
 * which keeps a pointer or reads past the end is caught. *piece starts as zeroes. */
bool fuzz_piece(struct slice *rest, size_t step, struct slice *piece);
/* A resolved scratch folder, which is also the home. */
NEVER_NULL const char *fuzz_folder(void);
/* Writes a file there. The path is lent until the next call. */
NEVER_NULL const char *fuzz_file(const char *name, struct slice bytes);

typedef void fuzz_fn(struct slice input);

fuzz_fn fuzz_sse, fuzz_anthropic, fuzz_chat, fuzz_gemini, fuzz_responses, fuzz_jsonrpc;
fuzz_fn fuzz_json, fuzz_jsonc, fuzz_frontmatter, fuzz_version;
fuzz_fn fuzz_patch, fuzz_edit, fuzz_html, fuzz_shell;
fuzz_fn fuzz_ignore, fuzz_glob, fuzz_outline, fuzz_index, fuzz_archive;
fuzz_fn fuzz_keys, fuzz_markdown;
