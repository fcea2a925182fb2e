#include "tui/term/sequence.h"

#include <ctype.h>
#include <utf8proc.h>

enum { ESC = 0x1B, MAX_BYTES = 256, MAX_PARAMS = 4, MAX_PARTS = 3 };

/* ESC [ marker 1:2;3 final */
struct control {
    char marker, final;
    unsigned params[MAX_PARAMS][MAX_PARTS];
};

static enum sequence give_key(struct input *out, uint32_t code, unsigned mods)
{
    *out = (struct input){INPUT_KEY, key_normal(code, mods)};
    return code ? SEQUENCE_EVENT : SEQUENCE_IGNORED;
}

static enum sequence give_code(struct input *out, uint32_t code, unsigned mods)
{
    switch (code) {
    case '\r':
        return give_key(out, KEY_ENTER, mods);
    case '\t':
        return give_key(out, KEY_TAB, mods);
    case ESC:
        return give_key(out, KEY_ESCAPE, mods);
    case 0x7F:
        return give_key(out, KEY_BACKSPACE, mods);
    case 0:
        return give_key(out, ' ', mods | MOD_CTRL);
    case 0x1F:
        return give_key(out, '-', mods | MOD_CTRL);
    }
    if (code < ' ')
        return give_key(out, code + (code <= 26 ? 'a' - 1 : '@'), mods | MOD_CTRL);
    return give_key(out, code < KEY_ENTER && utf8proc_codepoint_valid((int32_t)code) ? code : 0,
                    mods);
}

/* Caps Lock and Num Lock, in the higher bits, are left out. */
static unsigned mods_of(unsigned param)
{
    return param ? (param - 1) & (MOD_SHIFT | MOD_ALT | MOD_CTRL | MOD_SUPER) : 0;
}

static uint32_t key_of_letter(char letter)
{
    static const char letters[] = "ABCDHFPQRS";
    static const uint32_t codes[] = {KEY_UP,  KEY_DOWN, KEY_RIGHT,  KEY_LEFT,   KEY_HOME,
                                     KEY_END, KEY_F1,   KEY_F1 + 1, KEY_F1 + 2, KEY_F1 + 3};
    const char *found = letter ? strchr(letters, letter) : NULL;

    return found ? codes[found - letters] : 0;
}

static uint32_t key_of_number(unsigned number)
{
    static const uint32_t editing[] = {0,           KEY_HOME,      KEY_INSERT, KEY_DELETE, KEY_END,
                                       KEY_PAGE_UP, KEY_PAGE_DOWN, KEY_HOME,   KEY_END};
    static const unsigned function[] = {11, 12, 13, 14, 15, 17, 18, 19, 20, 21, 23, 24};

    for (size_t i = 0; i < ARRAY_LEN(function); i++)
        if (function[i] == number)
            return KEY_F1 + i;
    return number < ARRAY_LEN(editing) ? editing[number] : 0;
}

/* CSI code:shifted:base ; modifiers u. Keys without a character have private-use codes. */
static enum sequence read_extended(struct input *out, const struct control *control)
{
    enum { PRIVATE_FIRST = 0xE000, PRIVATE_LAST = 0xF8FF, KEYPAD = 57399, KEYPAD_MOVES = 57417 };
    static const uint32_t moves[] = {KEY_LEFT,      KEY_RIGHT, KEY_UP,  KEY_DOWN,   KEY_PAGE_UP,
                                     KEY_PAGE_DOWN, KEY_HOME,  KEY_END, KEY_INSERT, KEY_DELETE};
    const unsigned *codes = control->params[0];
    unsigned mods = mods_of(control->params[1][0]), code = codes[0];

    if (code >= KEYPAD && code < KEYPAD_MOVES)
        return give_code(out, "0123456789./*-+\r=,"[code - KEYPAD], mods);
    if (code >= PRIVATE_FIRST && code <= PRIVATE_LAST)
        return give_key(
            out, code - KEYPAD_MOVES < ARRAY_LEN(moves) ? moves[code - KEYPAD_MOVES] : 0, mods);
    /* Shortcuts keep their place on a keyboard of another script. */
    if (code > 0x7F && codes[2] && mods & ~MOD_SHIFT)
        code = codes[2];
    else if (codes[1] && mods == MOD_SHIFT)
        code = codes[1];
    return give_code(out, code, mods);
}

static enum sequence give_mouse(struct input *out, unsigned button, int column, int row,
                                bool released)
{
    enum { MODIFIERS = 4 | 8 | 16, MOTION = 32, WHEEL = 64 };

    *out = (struct input){INPUT_MOUSE,
                          {0, (button & MODIFIERS) >> 2},
                          .row = MAX_OF(row - 1, 0),
                          .column = MAX_OF(column - 1, 0)};
    switch (button & ~MODIFIERS) {
    case 0:
        out->mouse = released ? MOUSE_RELEASE : MOUSE_PRESS;
        return SEQUENCE_EVENT;
    case 3: /* the old encoding does not say which button */
        out->mouse = MOUSE_RELEASE;
        return SEQUENCE_EVENT;
    case MOTION:
        out->mouse = MOUSE_DRAG;
        return SEQUENCE_EVENT;
    case WHEEL:
    case WHEEL + 1:
        out->mouse = button & 1 ? MOUSE_WHEEL_DOWN : MOUSE_WHEEL_UP;
        return SEQUENCE_EVENT;
    default:
        return SEQUENCE_IGNORED;
    }
}

static enum sequence interpret(struct input *out, const struct control *control)
{
    unsigned first = control->params[0][0], second = control->params[1][0],
             third = control->params[2][0];

    if (control->marker == '<')
        return give_mouse(out, first, (int)second, (int)third, control->final == 'm');
    if (control->marker) {
        *out = (struct input){INPUT_EXTENDED_KEYS};
        return control->marker == '?' && control->final == 'u' ? SEQUENCE_EVENT : SEQUENCE_IGNORED;
    }
    switch (control->final) {
    case 'u':
        return read_extended(out, control);
    case '~':
        if (first == 27)
            return give_code(out, third, mods_of(second));
        return first == 200 ? SEQUENCE_PASTE_START
                            : give_key(out, key_of_number(first), mods_of(second));
    case 'Z':
        return give_key(out, KEY_TAB, MOD_SHIFT);
    case 'I':
    case 'O':
        *out = (struct input){INPUT_FOCUS, .focused = control->final == 'I'};
        return SEQUENCE_EVENT;
    default:
        return give_key(out, key_of_letter(control->final), mods_of(second));
    }
}

static enum sequence read_control(struct input *out, size_t *len, struct slice bytes)
{
    const uint8_t *raw = (const uint8_t *)bytes.data;
    struct control control = {0};
    size_t param = 0, part = 0;

    if (slice_starts(bytes, "\033[M"))
        return (*len = 6) > bytes.len
                   ? SEQUENCE_PARTIAL
                   : give_mouse(out, raw[3] - ' ', raw[4] - ' ', raw[5] - ' ', false);
    if (slice_starts(bytes, "\033[[")) /* the Linux console's F1 to F5 */
        return (*len = 4) > bytes.len
                   ? SEQUENCE_PARTIAL
                   : give_key(out, raw[3] >= 'A' && raw[3] <= 'E' ? KEY_F1 + raw[3] - 'A' : 0, 0);
    for (*len = 2; *len < bytes.len;) {
        uint8_t byte = raw[*len];

        if (byte < ' ' || byte > '~' || (*len)++ > MAX_BYTES)
            return SEQUENCE_IGNORED;
        if (byte >= '@') {
            control.final = (char)byte;
            return interpret(out, &control);
        }
        if (byte == ';')
            param++, part = 0;
        else if (byte == ':')
            part++;
        else if (!isdigit(byte))
            control.marker = (char)byte;
        else if (param < MAX_PARAMS && part < MAX_PARTS && control.params[param][part] < KEY_ENTER)
            control.params[param][part] = control.params[param][part] * 10 + (byte - '0');
    }
    return SEQUENCE_PARTIAL;
}

/* 11;rgb:RRRR/GGGG/BBBB, with one to four digits each. */
static enum sequence read_background(struct input *out, struct slice text)
{
    struct slice part;

    if (!slice_starts(text, "11;rgb") || !slice_split(&text, ':', &part))
        return SEQUENCE_IGNORED;
    *out = (struct input){INPUT_BACKGROUND};
    for (int i = 0; i < 3; i++) {
        if (!slice_split(&text, '/', &part) || !part.len)
            return SEQUENCE_IGNORED;
        char digits[] = {part.data[0], part.data[part.len > 1], '\0'};
        out->rgb = out->rgb << 8 | (strtoul(digits, NULL, 16) & 0xFF);
    }
    return SEQUENCE_EVENT;
}

static enum sequence read_answer(struct input *out, size_t *len, struct slice bytes)
{
    for (size_t at = 2; at < bytes.len; at++) {
        if (bytes.data[at] == ESC && at + 1 == bytes.len)
            break;
        if ((uint8_t)bytes.data[at] >= ' ' && at < MAX_BYTES)
            continue;
        *len = at + (bytes.data[at] == '\a' ? 1 : 0) +
               (slice_starts(slice_part(bytes, at, bytes.len), "\033\\") ? 2 : 0);
        return read_background(out, slice_part(bytes, 2, at));
    }
    return SEQUENCE_PARTIAL;
}

static enum sequence read_character(struct input *out, size_t *len, struct slice bytes,
                                    unsigned mods)
{
    const uint8_t *raw = (const uint8_t *)bytes.data;
    size_t wanted = (size_t)utf8proc_utf8class[raw[0]], have = 1;
    int32_t code;

    while (have < MIN_OF(wanted, bytes.len) && (raw[have] & 0xC0) == 0x80)
        have++;
    if (have < wanted && have == bytes.len)
        return SEQUENCE_PARTIAL;
    *len = have;
    return utf8proc_iterate(raw, (ssize_t)have, &code) < 0 ? SEQUENCE_IGNORED
                                                           : give_code(out, code, mods);
}

static enum sequence read_escaped(struct input *out, size_t *len, struct slice bytes, bool last)
{
    struct slice rest = slice_part(bytes, 1, bytes.len);
    enum sequence result;

    if (!last && (!rest.len || (rest.len == 1 && strchr("[O]\033", rest.data[0]))))
        return SEQUENCE_PARTIAL;
    if (rest.len > 1 && rest.data[0] == '[')
        return read_control(out, len, bytes);
    if (rest.len > 1 && rest.data[0] == ']' && isdigit((uint8_t)rest.data[1]))
        return read_answer(out, len, bytes);
    if (rest.len > 1 && rest.data[0] == 'O') {
        *len = 3;
        return give_key(out, rest.data[1] == 'M' ? KEY_ENTER : key_of_letter(rest.data[1]), 0);
    }
    if (!rest.len || rest.data[0] == ESC) {
        *len = 1;
        return give_key(out, KEY_ESCAPE, 0);
    }
    result = read_character(out, len, rest, MOD_ALT);
    ++*len;
    return result;
}

enum sequence sequence_read(struct input *out, size_t *len, struct slice bytes, bool last)
{
    *len = 0;
    enum sequence result = bytes.data[0] == ESC ? read_escaped(out, len, bytes, last)
                                                : read_character(out, len, bytes, 0);

    if (result != SEQUENCE_PARTIAL || !last)
        return result;
    *len = bytes.len;
    return SEQUENCE_IGNORED;
}
