/* What the files of this folder share.
 *
 * The editor's requests are handled one at a time and outside any callback, so a handler may use
 * api_wait. Only a prompt outlasts its handler. Events and replies to our own requests arrive in
 * callbacks, also while a handler waits. */
#pragma once

#include "api/client.h"
#include "base/jsonrpc.h"
#include "base/map.h"

enum { ACP_AUTH_REQUIRED = -32000, ACP_NOT_FOUND = -32002 };

struct editor {
    struct jsonrpc *rpc;
    struct api_client *api; /* for what is about no open session */
    json *capabilities;
    struct map chats; /* by session id */
};

/* A session that the editor has open. */
struct chat {
    struct editor *editor;
    struct api_client *api;
    char *id, *directory, *title;
    json *agents, *providers, *commands; /* what there is to choose from */
    char *agent, *model, *variant;       /* what the next prompt is sent with */

    struct strv children; /* its subagents' sessions */
    struct map messages;  /* the ids of the answers being streamed */
    struct map texts;     /* how much was sent of their text and reasoning, by part id */
    json *calls;          /* the unfinished tool parts, by id */
    VEC(struct ask *) asks;

    json *prompt_id; /* of the request that the running turn answers */
    json *usage;     /* of that turn */
    int64_t context; /* the tokens of the last step, until they are reported */
    bool idle, cancelled, at_limit;
};

struct request {
    struct editor *editor;
    struct chat *chat; /* for the methods that need an open session */
    const json *id, *params;
    struct error err;
    int code; /* of the error, if its kind does not tell */
};

/* A method returns its result. NULL with no error means that it answers by itself. */

/* chats.c */
json *acp_new(struct request *request);
json *acp_load(struct request *request);
json *acp_resume(struct request *request);
json *acp_fork(struct request *request);
json *acp_list(struct request *request);
json *acp_close(struct request *request);
json *acp_delete(struct request *request);
json *acp_set_title(struct request *request);
/* Stops its turn first. */
void acp_close_chat(struct chat *chat);

/* options.c */
json *acp_authenticate(struct request *request);
json *acp_set_mode(struct request *request);
json *acp_set_model(struct request *request);
json *acp_set_option(struct request *request);
/* Loads the choices, and starts from those of `session`, which may be NULL. */
int acp_options_load(struct request *request, struct chat *chat, const json *session);
/* {modes, models, configOptions} */
NEVER_NULL json *acp_options_describe(struct chat *chat);
const json *acp_options_model(const struct chat *chat);

/* prompt.c */
json *acp_prompt(struct request *request);
json *acp_cancel(struct request *request);
void acp_stop_turn(struct chat *chat);
void acp_announce_commands(struct chat *chat);

/* content.c: between content blocks and a message's parts. */
json *acp_parts_of(const json *blocks, struct error *err);
/* NULL if the part is not for showing. */
json *acp_content_of(const json *part);

/* updates.c. acp_update takes `fields`. */
void acp_update(struct chat *chat, const char *kind, json *fields);
void acp_notice(struct chat *chat, const char *severity, const char *text);
void acp_on_event(void *arg, const json *event);
int acp_replay(struct chat *chat, const json *session, struct error *err);

/* calls.c */
NEVER_NULL json *acp_call_describe(const struct chat *chat, const json *part);
/* Sets a tool call's content and locations to the hunks of a unified diff, if it has any. */
void acp_show_patch(json *call, const char *patch);
/* Appends text to a tool call's content, to be shown as it stands. */
void acp_show_text(json *call, const char *text);

/* asks.c: permission requests and questions. */
void acp_asks_on_event(struct chat *chat, const char *type, const json *properties);
void acp_asks_release(struct chat *chat);
