/* The part of the conversation that the full screen shows. It follows the end until the user
 * scrolls, and then stays with a row of a card whatever arrives or however the window changes. */
#pragma once

#include "tui/state/chat.h"
#include "tui/term/input.h"

struct area {
    int top, left, height, width;
};

void viewport_draw(struct area area);
void viewport_scroll(int rows);
int viewport_height(void);
void viewport_follow(void);
bool viewport_follows(void);
/* Brings a row of a card near the top. */
void viewport_reveal(const struct card *card, int row);
/* Marks text wherever it shows, more strongly in one row. A NULL query ends that. */
void viewport_mark(const char *query, const struct card *card, int row);
/* Marks a card's first row and brings it into sight. NULL ends that. */
void viewport_choose(const struct card *card);
/* Opens or closes a card; for a subagent's call, shows its session and returns true. */
bool viewport_open(struct card *card);
/* The indexes of the cards in the top and the bottom row; chat_end() where there is none. */
size_t viewport_first(void);
size_t viewport_last(void);
/* The width that cards are laid out for. */
int viewport_width(void);

/* The wheel scrolls, a click opens a card, and a drag selects and copies. */
void viewport_mouse(const struct input *input);
void viewport_unselect(void);
void viewport_release(void);
