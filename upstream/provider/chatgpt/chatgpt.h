/* OpenAI through a ChatGPT Plus or Pro plan: the logins, the tokens and the plan's models. */
#pragma once

#include "provider/signin.h"

#define CHATGPT_ID "openai"

int chatgpt_sign_in_by_browser(struct signin *signin, struct error *err);
int chatgpt_sign_in_by_code(struct signin *signin, struct error *err);

/* Posts `fields`, which it takes, with the client id to the token address of `login`. */
NEVER_NULL struct oauth_request *chatgpt_ask_for_tokens(const json *login, json *fields,
                                                        oauth_fn done, void *arg);
/* The credential in an answer from there, with what that leaves out taken from `old`, which may be
 * NULL. NULL if the answer has no token. */
json *chatgpt_credential(const json *answer, const json *old);
/* Sets the headers that carry a credential. */
void chatgpt_authorize(json *headers, const json *credential);
/* Turns OpenAI's entries into those of the plan. */
void chatgpt_narrow_models(json *models);
