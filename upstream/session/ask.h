/* Waiting for the user: permission requests, questions, and what "always" has granted. */
#pragma once

#include "permission/policy.h"
#include "project/project.h"

enum ask_kind { ASK_PERMISSION, ASK_QUESTION };

struct ask;

/* Gets the body of the reply, or for a refusal {reply: "reject"}. The ask is gone by then. */
typedef void (*ask_fn)(void *arg, const json *reply);

/* `tool` is {messageID, callID}, and is taken. The policy and the need are lent until it ends. */
NEVER_NULL struct ask *ask_permission(const json *session, const struct policy *policy,
                                      const struct need *need, json *tool, ask_fn done, void *arg);
NEVER_NULL struct ask *ask_question(const json *session, const json *questions, json *tool,
                                    ask_fn done, void *arg);
/* Tells the clients that it is over, without calling `done`. */
void ask_withdraw(struct ask *ask);

/* The open requests of a directory. */
NEVER_NULL json *asks_list(enum ask_kind kind, const char *directory);
/* `reply` is {reply: once|always|reject, message?, keep?} or, to a question, {answers}. With
 * `keep`, "always" outlasts the process. */
int ask_answer(enum ask_kind kind, const char *id, const json *reply, struct error *err);

/* The verdict on a need, with what was granted in the session's directory. */
enum action ask_judge(const json *session, const struct policy *policy, const struct need *need,
                      char **why);
/* What is granted in a directory, as a list of rules that each say whether they are `kept`. */
NEVER_NULL json *grants_list(const char *directory);
int grants_clear(const char *directory, struct error *err);
