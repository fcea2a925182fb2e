/* A request to a model, in no protocol's terms, and its bytes on the wire. */
#pragma once

#include "provider/model.h"

enum block_type { BLOCK_TEXT, BLOCK_REASONING, BLOCK_IMAGE, BLOCK_CALL };

/* A piece of a message. Strings and values are the message's own. */
struct block {
    enum block_type type;
    char *text; /* for a call, its result */
    /* What the provider wants back with this block, as its reply gave it. */
    json *replay;
    /* Images and PDFs, as a list of {mime, url} with data: URLs. A call's belong to its result. */
    json *files;
    char *call_id, *name;
    char *arguments; /* the text of a JSON object */
    bool failed;
    char *wire_id; /* request_encode's own: the id under which the call is sent */
};

/* What the user said, or one step of the model. A call holds its own result, so the two cannot be
 * parted. A message with nothing to send is skipped. */
struct message {
    bool from_model;
    /* Another model wrote it: its reasoning and `replay` values are not sent. */
    bool foreign;
    /* Later requests will repeat all up to its end even if they change what follows, so it deserves
     * a cache mark. The last message gets one anyway. Only the latest two such hints are used. */
    bool cache_here;
    VEC(struct block) blocks;
    /* Its wire form, kept from one request to the next. Release it when the message changes, and
     * when the model does. */
    struct buf encoded;
};

void block_release(struct block *block);
void message_release(struct message *message);

struct request {
    const struct model *model;
    const char *variant;    /* a key of the model's variants, or NULL */
    const json *options;    /* the agent's, over the model's; also temperature and topP */
    const char *session_id; /* for cache routing */
    const char *system;
    const json *tools;   /* a list of {name, description, parameters}, or NULL */
    bool tools_declined; /* they are listed, to keep the prefix, but must not be called */
    bool from_person;    /* it ends in what the person has just typed, which Copilot bills */
    struct message **messages;
    size_t message_count;
    int64_t max_output; /* 0 is model_max_output() */
};

/* Appends the body, encoding only the messages that have no wire form yet. */
void request_encode(struct buf *out, const struct request *request);

/* What a provider demands of the reasoning in a history. */
enum reasoning_rule {
    REASONING_UNSENT,   /* it is never sent back */
    REASONING_OPTIONAL, /* any of it may be left out */
    REASONING_IN_TURN,  /* that of the running turn must come back; older blocks may go */
    /* As IN_TURN, but a signature also covers all that precedes its block, so an edit voids every
     * later block. Those left must form one unbroken run. */
    REASONING_BOUND,
    REASONING_ALWAYS, /* all of it must come back */
};

/* It speaks of reasoning blocks only: the `replay` of a call or a text always goes back. */
enum reasoning_rule request_reasoning_rule(const struct model *model);
/* Whether the server of a REASONING_BOUND model is asked to drop voided reasoning itself, so that
 * an edit cannot fail a request. False where that depends on the variant. */
bool request_forgives_edits(const struct model *model);
