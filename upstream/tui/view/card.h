/* A card's rows. They are kept until the card, the width or a display setting changes, so a frame
 * costs the same late in a session as early. */
#pragma once

#include "tui/state/chat.h"

/* Lent until the card changes. The first *settled will stay as they are; `settled` may be NULL. */
NEVER_NULL const struct lines *card_rows(struct card *card, int width, size_t *settled);
/* How far in its rows are shown, so that prose lines up with the text behind marks and bars. */
int card_indent(const struct card *card);
/* Whether no more rows will come, and none will change. */
bool card_is_settled(const struct card *card);
/* Whether a blank row goes before it. */
bool card_has_gap(const struct card *card, int width);
/* Opens or closes it, or unfolds the calls that it stands for. */
void card_toggle(struct card *card);
/* After a display setting has changed. */
void cards_restyle(void);
/* How much of each call is shown, unless its card says otherwise. */
enum depth cards_depth(void);
extern const char *const depth_names[];
/* The colour that stands for an agent. */
enum role agent_role(const char *name);
