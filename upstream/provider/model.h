/* One model, with all that is needed to call it. */
#pragma once

#include "base/json.h"

enum protocol { PROTOCOL_CHAT, PROTOCOL_RESPONSES, PROTOCOL_ANTHROPIC, PROTOCOL_GEMINI };

/* A subscription, which has its own rules on top of the protocol. */
enum plan { PLAN_NONE, PLAN_COPILOT, PLAN_CHATGPT };

/* `input` leaves out cached tokens, and `output` leaves out reasoning. */
struct usage {
    int64_t input, output, reasoning, cache_read, cache_write;
};

struct model {
    char *provider_id, *id;
    char *api_id; /* the name on the wire */
    char *name, *family;
    enum protocol protocol;
    char *npm;      /* the catalog's package name, which hints at a server's quirks */
    char *base_url; /* with no final slash */
    char *key;      /* NULL if the server wants none */
    json *headers;  /* extra ones, name to value */
    json *options;  /* the provider's "options" under the model's, without apiKey */
    /* Effort levels in menu order, each name to the options it adds, spelled as in OpenCode's
     * config: reasoningEffort, effort, thinking{type, budgetTokens}, thinkingConfig{...}. */
    json *variants;
    json *cost;                                       /* as in the catalog */
    int64_t context_limit, input_limit, output_limit; /* in tokens; 0 is unknown */
    bool reasons, sees_images, reads_pdfs, takes_temperature;
    char *reasoning_field; /* the catalog's interleaved.field */
    enum plan plan;
    json *login;   /* for a plan, the provider's "login" */
    bool is_local; /* on this machine, so it may be slow */
};

NEVER_NULL struct model *model_copy(const struct model *model);
void model_free(struct model *model);
/* "chat", "responses", "anthropic" or "gemini". */
NEVER_NULL const char *protocol_name(enum protocol protocol);
/* The output cap to send: within the model's limit, and leaving most of the window for input. */
int64_t model_max_output(const struct model *model);
/* Whether it runs neither on this machine nor on a private network. */
bool model_is_hosted(const struct model *model);
/* In US dollars. */
double model_cost(const struct model *model, const struct usage *usage);
/* The headers that any request to its server needs: the key in the protocol's form, Anthropic's
 * version, and over those the model's own. */
NEVER_NULL json *model_headers(const struct model *model);
