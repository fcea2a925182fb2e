#include "tui/term/key.h"

#include <strings.h>
#include <utf8proc.h>

#include "base/text.h"

struct name {
    const char *text;
    uint32_t value;
};

/* The first name of each is the one shown. */
static const struct name key_names[] = {
    {"enter", KEY_ENTER},
    {"return", KEY_ENTER},
    {"tab", KEY_TAB},
    {"esc", KEY_ESCAPE},
    {"escape", KEY_ESCAPE},
    {"backspace", KEY_BACKSPACE},
    {"delete", KEY_DELETE},
    {"del", KEY_DELETE},
    {"insert", KEY_INSERT},
    {"up", KEY_UP},
    {"down", KEY_DOWN},
    {"left", KEY_LEFT},
    {"right", KEY_RIGHT},
    {"home", KEY_HOME},
    {"end", KEY_END},
    {"pageup", KEY_PAGE_UP},
    {"pgup", KEY_PAGE_UP},
    {"pagedown", KEY_PAGE_DOWN},
    {"pgdown", KEY_PAGE_DOWN},
    {"space", ' '},
    {"comma", ','},
    {"f1", KEY_F1},
    {"f2", KEY_F1 + 1},
    {"f3", KEY_F1 + 2},
    {"f4", KEY_F1 + 3},
    {"f5", KEY_F1 + 4},
    {"f6", KEY_F1 + 5},
    {"f7", KEY_F1 + 6},
    {"f8", KEY_F1 + 7},
    {"f9", KEY_F1 + 8},
    {"f10", KEY_F1 + 9},
    {"f11", KEY_F1 + 10},
    {"f12", KEY_F1 + 11},
    {0},
};

static const struct name prefixes[] = {
    {"ctrl+", MOD_CTRL},      {"alt+", MOD_ALT},       {"shift+", MOD_SHIFT},
    {"super+", MOD_SUPER},    {"meta+", MOD_ALT},      {"option+", MOD_ALT},
    {"control+", MOD_CTRL},   {"cmd+", MOD_SUPER},     {"<leader>+", MOD_LEADER},
    {"<leader>", MOD_LEADER}, {"leader+", MOD_LEADER}, {0},
};

struct key key_normal(uint32_t code, unsigned mods)
{
    if (code >= KEY_ENTER)
        return (struct key){code, mods};
    uint32_t lower = utf8proc_tolower((int32_t)code), upper = utf8proc_toupper((int32_t)code);

    if (!(mods & (MOD_ALT | MOD_CTRL | MOD_SUPER)))
        return (struct key){mods & MOD_SHIFT ? upper : code, mods & ~MOD_SHIFT};
    return (struct key){lower, lower != code ? mods | MOD_SHIFT : mods};
}

/* The entry that `text` starts with, if `whole` then all of it. */
static const struct name *find_name(const struct name *names, struct slice text, bool whole)
{
    for (; names->text; names++) {
        size_t len = strlen(names->text);

        if ((whole ? len == text.len : len < text.len) && !strncasecmp(names->text, text.data, len))
            return names;
    }
    return NULL;
}

bool key_parse(struct key *out, struct slice name)
{
    const struct name *found;
    unsigned mods = 0;
    int32_t code;

    for (name = slice_trim(name); (found = find_name(prefixes, name, false)); mods |= found->value)
        name = slice_trim(slice_part(name, strlen(found->text), name.len));
    if ((found = find_name(key_names, name, true)))
        code = (int32_t)found->value;
    else if (!name.len || utf8proc_iterate((const uint8_t *)name.data, (ssize_t)name.len, &code) !=
                              (ssize_t)name.len)
        return false;
    else if (mods & ~MOD_LEADER)
        code = utf8proc_tolower(code);
    *out = key_normal(code, mods);
    return true;
}

void key_write_character(struct buf *out, uint32_t code)
{
    uint8_t bytes[4];

    buf_add(out, bytes, utf8proc_encode_char((int32_t)code, bytes));
}

void key_write(struct buf *out, struct key key)
{
    for (const struct name *prefix = prefixes; prefix->text; prefix++)
        if (key.mods & prefix->value & ~MOD_LEADER) {
            buf_add_str(out, prefix->text);
            key.mods &= ~prefix->value;
        }
    for (const struct name *name = key_names; name->text; name++)
        if (name->value == key.code) {
            buf_add_str(out, name->text);
            return;
        }
    key_write_character(out, key.code);
}
