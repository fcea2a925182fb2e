/* Reading a Chat Completions stream. */
#pragma once

#include "provider/reader.h"

/* A call joins the reply only once its name is known. */
struct chat_call {
    int64_t index; /* -1 if it came with none */
    char *id;
    struct buf early_arguments;
    bool named;
    size_t block;
};

/* Local models may open their text with reasoning in <think> tags. */
enum chat_tag { TAG_UNDECIDED, TAG_INSIDE, TAG_JUST_CLOSED, TAG_PAST };

struct chat_state {
    VEC(struct chat_call) calls;
    enum chat_tag tag;
    struct buf held;        /* text that may be the start of a tag */
    json *details;          /* OpenRouter's reasoning_details */
    struct buf detail_text; /* of the last of those, while it grows */
};

void chat_read(struct reader *reader, const json *event);
void chat_close(struct reader *reader);
