/* Builds a reply from the bytes of a stream, cut anywhere. Does no I/O. For provider/ only. */
#pragma once

#include "base/json_scan.h"
#include "base/sse.h"
#include "provider/stream.h"
#include "provider/wire.h"

/* Ties the number that a stream gives a block to its place in the reply. */
struct reader_key {
    int64_t key;
    size_t block;
};

struct reader {
    struct reply reply;
    json *error;   /* the first that the stream reported, in the shape of an HTTP error's body */
    bool complete; /* the reply is whole, though its usage may follow */
    bool over;     /* no event follows */
    size_t events; /* that were more than a sign of life */
    bool has_cost; /* the provider reported it */

    const struct wire *wire;
    struct quirks quirks;
    void *state;       /* the wire format's own */
    const json *names; /* tools' names on the wire, to their own where they differ; lent */
    struct sse sse;
    struct json_scanner scanner;
    VEC(struct reader_key) keys;
    size_t bytes;
    size_t stray_len; /* of `sse.stray` at the last event */

    bool closing;
};

void reader_init(struct reader *reader, const struct wire *wire, struct quirks quirks);
void reader_feed(struct reader *reader, struct slice bytes);
/* Call once, when no more bytes will be fed. */
void reader_close(struct reader *reader);
void reader_release(struct reader *reader);

/* For the wire formats. Adding a block moves the others. */

NEVER_NULL struct reply_block *reader_add(struct reader *reader, enum block_type type);
/* Makes up an id if there is none, or if the reply has used it already. */
NEVER_NULL struct reply_block *reader_add_call(struct reader *reader, const char *id,
                                               const char *name);
/* The last block if it has this type and is open, else a new one. */
NEVER_NULL struct reply_block *reader_open(struct reader *reader, enum block_type type);
/* Adds to reader_open's block; NULL and "" add nothing. */
void reader_append(struct reader *reader, enum block_type type, const char *text);
/* Gives the last block a number, and finds a block by its number. */
void reader_key_last(struct reader *reader, int64_t key);
struct reply_block *reader_find(struct reader *reader, int64_t key);
/* Sets `replay`.`provider`.`key`, taking `value`; NULL sets nothing. */
void reader_set_replay(struct reply_block *block, const char *provider, const char *key,
                       json *value);

/* Counts as most providers give them: `input` includes the cache, and `output` the reasoning. */
void reader_set_totals(struct reader *reader, struct usage totals);
/* Both end the stream. */
void reader_fail(struct reader *reader, const json *error);
void reader_fail_with(struct reader *reader, const char *code, const char *message);
