/* The conversation on the screen, as one flat list of cards. It opens with its last page; older
 * ones are put in front on demand. A card's rows are made when it is first seen (view/card.h). */
#pragma once

#include "tui/app.h"
#include "tui/text/markdown.h"

enum card_kind {
    CARD_USER, /* a whole message */
    CARD_TEXT,
    CARD_REASONING,
    CARD_CALL,
    CARD_ENDING, /* closes an assistant's message, whose parts stand before it */
    CARD_NOTE,   /* a warning, which is not stored */
};

enum depth { DEPTH_UNSET, DEPTH_FOLDED, DEPTH_LIST, DEPTH_OPEN, DEPTH_WHOLE };

struct card {
    enum card_kind kind;
    size_t index;
    char *id, *message_id;
    json *data;       /* the message's info, the part, or {level} */
    json *parts;      /* of CARD_USER */
    struct buf text;  /* of text, reasoning and notes */
    enum depth depth; /* chosen for this card alone */

    struct lines rows;
    struct markdown *stream; /* holds the rows instead, for text that was seen arriving */
    size_t fed;
    int width;
    unsigned look, revision;
    bool stale, was_live;
};

struct chat {
    VEC(struct card *) cards;
    char *cursor;      /* of the next older page; NULL if there is none */
    unsigned revision; /* goes up with every change but streamed text */
    bool loading;      /* the last page has not arrived */
};

extern struct chat chat;

/* Empties it, and loads the last page of app.session if there is one. */
void chat_open(void);
/* Loads one older page, or all. `then` is optional, and is called if that succeeds. */
void chat_load_older(bool all, void (*then)(void));
/* Takes an event of the session on the screen. */
void chat_event(const char *type, const json *properties);
void chat_note(const char *level, const char *text);
void chat_release(void);

/* By the id of a message or a part. */
struct card *chat_find(const char *id);
/* How many cards come before what was undone. */
size_t chat_end(void);
/* The last message before `index` that the user wrote, or NULL. */
struct card *chat_prompt_before(size_t index);
/* The number of a call, or 0; and whether some are still being asked for. */
int chat_handle(const struct card *card);
bool chat_awaits_handles(void);
/* The tokens that the latest step filled the window with. */
int64_t chat_tokens(void);

/* What the user typed, from a list of parts. */
NEVER_NULL char *parts_text(const json *parts);
/* Whether the agent is still adding to it. */
bool card_is_live(const struct card *card);
