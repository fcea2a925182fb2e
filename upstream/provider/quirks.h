/* What sets a model and its server apart from others of the same protocol. */
#pragma once

#include "provider/model.h"

enum server {
    SERVER_OTHER,
    SERVER_AZURE,
    SERVER_CEREBRAS,
    SERVER_COPILOT,
    SERVER_DEEPSEEK,
    SERVER_GOOGLE,
    SERVER_GROQ,
    SERVER_KIMI,
    SERVER_MISTRAL,
    SERVER_OPENAI,
    SERVER_OPENROUTER,
    SERVER_XAI,
    SERVER_ZAI,
};

struct quirks {
    enum server server;
    /* The model's version as 100 * major + minor, in the field of its line; 0 in the others. */
    int claude, gemini, gpt;
    bool is_deepseek, is_kimi, is_mistral;
    bool always_thinks;    /* a Claude that refuses to have thinking turned off */
    bool openai_reasoning; /* one of OpenAI's reasoning models */
};

struct quirks quirks_of(const struct model *model);
/* 100 * major + minor, from claude-opus-4-5, claude-4.5-haiku and gpt-5.4 alike; dates and sizes
 * are not versions. 0 if `id` does not name the `line`, and `unnumbered` for gemini-flash-latest.
 */
int quirks_version(const char *id, const char *line, int unnumbered);
