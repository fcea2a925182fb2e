/* The agent, model and effort that the next message goes with. Models are "provider/model". */
#pragma once

#include "tui/app.h"

/* Each may be NULL, and is lent until the next change. */
const char *choice_agent(void);
const char *choice_model(void);
const char *choice_variant(void);
/* The chosen model's entry in app.providers, or that of `name`. */
const json *choice_model_info(void);
const json *choice_find_model(const char *name);
const json *choice_find_agent(const char *name);
/* Whether a conversation can be held with that agent. */
bool choice_is_primary(const json *agent);
bool choice_is_local(const json *provider);

/* These three are the user's doing; the last two are remembered. NULL is the default effort. */
void choice_set_agent(const char *name);
void choice_set_model(const char *name);
void choice_set_variant(const char *name);
/* Takes over a session's choices, or only its agent. */
void choice_follow(const json *session);
void choice_follow_agent(const char *name);
/* Takes --model, --agent and --variant, or members of those names. */
void choice_override(const json *flags);
/* Once the providers are known, picks a model if none is chosen. False if the user has to. */
bool choice_settle(void);
/* The members of a prompt that say all this. */
NEVER_NULL json *choice_fields(void);
void choice_release(void);
