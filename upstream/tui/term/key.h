/* Keys, and their names as tui.json spells them. */
#pragma once

#include "base/buf.h"

/* Any smaller code is a Unicode character. */
enum {
    KEY_ENTER = 0x110000,
    KEY_TAB,
    KEY_ESCAPE,
    KEY_BACKSPACE,
    KEY_DELETE,
    KEY_INSERT,
    KEY_UP,
    KEY_DOWN,
    KEY_LEFT,
    KEY_RIGHT,
    KEY_HOME,
    KEY_END,
    KEY_PAGE_UP,
    KEY_PAGE_DOWN,
    KEY_F1, /* F2 to F12 follow */
};

enum { MOD_SHIFT = 1, MOD_ALT = 2, MOD_CTRL = 4, MOD_SUPER = 8, MOD_LEADER = 16 };

/* Typed text has no MOD_SHIFT: "A" is {'A', 0}. With another modifier, a letter is in lower case:
 * {'a', MOD_ALT | MOD_SHIFT}. */
struct key {
    uint32_t code;
    unsigned mods;
};

/* Whether it is `code` with no modifier. */
static inline bool key_plain(struct key key, uint32_t code)
{
    return key.code == code && !key.mods;
}

/* Whether it types a character. */
static inline bool key_is_text(struct key key)
{
    return key.code < KEY_ENTER && !key.mods;
}

/* The one spelling, as described above, of a key that a terminal or a person gave. */
struct key key_normal(uint32_t code, unsigned mods);
/* Reads "ctrl+x", "shift+return", "<leader>n", ... in either case. */
bool key_parse(struct key *out, struct slice name);
/* Appends its name, without the leader. */
void key_write(struct buf *out, struct key key);
/* Appends a Unicode character as UTF-8. */
void key_write_character(struct buf *out, uint32_t code);
