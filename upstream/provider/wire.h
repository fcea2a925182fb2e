/* What a wire format supplies, and what its request side may use. For provider/ only. */
#pragma once

#include "provider/quirks.h"
#include "provider/request.h"

/* What Gemini takes in place of the signature on a call that another model made. */
#define WIRE_NO_THOUGHT_SIGNATURE "skip_thought_signature_validator"

struct reader;

/* One request while it is being written. */
struct encoder {
    const struct request *request;
    const struct model *model;
    const struct wire *wire;
    struct quirks quirks;
    json *options; /* the model's, under the agent's, under the variant's */
    int64_t max_output;
};

struct wire {
    const char *list_key; /* where the messages go, last in the body */
    void (*add_path)(const struct encoder *encoder, struct buf *url);
    /* Optional: the value of the anthropic-beta header. */
    const char *(*betas)(const struct encoder *encoder);
    /* The body but for its messages. */
    json *(*head)(const struct encoder *encoder);
    /* Appends the list's items for one message. They depend on the model, never on options. */
    void (*message)(const struct encoder *encoder, const struct message *message, json *items);
    /* Optional: the text of an item that goes before `next`. `previous` is NULL for the first. */
    char *(*before)(const struct encoder *encoder, const struct message *previous,
                    const struct message *next);
    /* Optional: whether to place cache marks. The last item of a message must then end in a list of
     * blocks. */
    bool (*takes_marks)(const struct encoder *encoder);
    enum reasoning_rule (*reasoning_rule)(const struct model *model, const struct quirks *quirks);
    bool (*forgives_edits)(const struct encoder *encoder); /* optional */

    /* The size of the reader's `state`, which starts as zeroes. */
    size_t state_size;
    void (*read)(struct reader *reader, const json *event);
    /* Optional: comes once, after the last event or in its place, and releases the state. */
    void (*close)(struct reader *reader);
};

extern const struct wire wire_anthropic, wire_chat, wire_gemini, wire_responses;

void encoder_init(struct encoder *encoder, const struct request *request);
void encoder_release(struct encoder *encoder);
void encoder_write_body(const struct encoder *encoder, struct buf *out);
bool encoder_sends_files(const struct encoder *encoder);
/* Whether the server takes a limit on the output. */
bool encoder_caps_output(const struct encoder *encoder);
/* Gives the URL and the headers. */
NEVER_NULL char *encoder_address(const struct encoder *encoder, json **headers);

/* Where an option goes in the body, as keys joined by dots. Tables end in a row of zeroes. */
struct option_place {
    const char *option, *path;
    bool samples; /* it steers sampling, which many reasoning models refuse */
};

void wire_place_options(const struct encoder *encoder, const struct option_place *places,
                        bool may_sample, json *body);

/* A name that every provider accepts, as a string. A name that is already one stays as it is. */
NEVER_NULL json *wire_tool_name(const char *name);
/* The schema of a tool's parameters, as the model takes it. */
json *wire_schema(const struct encoder *encoder, const json *spec);
/* A call's arguments as an object, or as the text of one; empty if the model wrote anything else.
 */
NEVER_NULL json *wire_arguments(const struct block *call);
NEVER_NULL json *wire_arguments_text(const struct block *call);
/* A block's `replay` value at `path`, unless another model made it. */
const json *wire_replay(const struct message *message, const struct block *block, const char *path);
bool wire_has_calls(const struct message *message);
/* How many of a message's blocks may be sent: reasoning that led to nothing is left out. */
size_t wire_block_count(const struct message *message);

/* An image or a PDF. If `note` is set, the model cannot take the file and gets that text instead.
 */
struct wire_file {
    const char *note;
    const char *mime, *url, *base64;
    bool is_pdf;
};

struct wire_file wire_file_of(const struct encoder *encoder, const json *file);
