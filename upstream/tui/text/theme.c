/* Exact colours are used only on a background that is known to suit them: the theme's own backdrop,
 * or the terminal's once it has told us. Otherwise text takes the terminal's 16 colours. */
#include "tui/text/theme.h"

#include <stdio.h>

#include "base/file.h"
#include "base/jsonc.h"
#include "base/path.h"
#include "base/text.h"
#include "tui/text/palette.h"

enum { THEME_MAX_BYTES = 1 << 20, CODE_BYTES = sizeof(";38;2;255;255;255") };

#define SYSTEM_THEME "system"

static struct {
    char *name;
    json *file;
    struct strv folders;
    enum color_depth depth;
    int32_t background;
    bool backdrop_allowed;
    unsigned generation;
} theme = {.depth = COLORS_16, .background = NO_RGB, .generation = 1};

/* The parameters for each role and ground, worked out once for each generation. */
static struct {
    unsigned generation;
    bool exact;
    char roles[ROLE_COUNT][CODE_BYTES], grounds[GROUND_COUNT][CODE_BYTES];
} codes;

/* Running text avoids yellow, cyan and dark blue, each of which fades on some background. */
static const char *basic_code(enum role role, bool light)
{
    switch (role) {
    case ROLE_MUTED:
    case ROLE_BORDER:
    case ROLE_QUOTE:
    case ROLE_BULLET:
    case ROLE_COMMENT:
        return ";2";
    case ROLE_PRIMARY:
    case ROLE_HEADING:
    case ROLE_LINK:
    case ROLE_FUNCTION:
    case ROLE_INFO:
    case ROLE_CODE:
        return light ? ";34" : ";94";
    case ROLE_SECONDARY:
    case ROLE_ACCENT:
    case ROLE_KEYWORD:
        return ";35";
    case ROLE_SUCCESS:
    case ROLE_ADDED:
    case ROLE_STRING:
    case ROLE_NUMBER:
        return ";32";
    case ROLE_WARNING:
        return light ? ";31" : ";33";
    case ROLE_ERROR:
    case ROLE_REMOVED:
        return ";31";
    default:
        return "";
    }
}

static void set_code(char *code, int layer, int32_t rgb)
{
    if (rgb == NO_RGB)
        *code = '\0';
    else if (theme.depth == COLORS_TRUE)
        snprintf(code, CODE_BYTES, ";%c8;2;%d;%d;%d", '0' + layer, rgb >> 16 & 0xFF,
                 rgb >> 8 & 0xFF, rgb & 0xFF);
    else
        snprintf(code, CODE_BYTES, ";%c8;5;%d", '0' + layer, (uint8_t)rgb_to_index(rgb));
}

static void derive_missing(struct palette *palette, int32_t back)
{
    int32_t ink = palette->is_light ? 0x000000 : 0xFFFFFF, *roles = palette->roles;
    const struct {
        int32_t toward;
        int percent;
    } tints[GROUND_COUNT] = {
        [GROUND_PANEL] = {ink, palette->is_light ? 4 : 6},
        [GROUND_ELEMENT] = {ink, palette->is_light ? 8 : 10},
        [GROUND_SELECTED] = {roles[ROLE_PRIMARY], 24},
        [GROUND_MATCH] = {roles[ROLE_WARNING], 34},
        [GROUND_ADDED] = {palette->is_light ? 0x20B040 : 0x40D060, 13},
        [GROUND_REMOVED] = {0xF04050, 13},
    };

    if (roles[ROLE_BORDER] == NO_RGB)
        roles[ROLE_BORDER] = rgb_mix(back, ink, 27);
    for (int ground = GROUND_PANEL; ground < GROUND_COUNT; ground++)
        if (palette->grounds[ground] == NO_RGB)
            palette->grounds[ground] =
                rgb_mix(back, tints[ground].toward == NO_RGB ? ink : tints[ground].toward,
                        tints[ground].percent);
    /* Of 256 colours, the nearest to both of these tints is the same grey. */
    if (theme.depth == COLORS_256) {
        palette->grounds[GROUND_ADDED] = palette->is_light ? 0xD7FFD7 : 0x005F00;
        palette->grounds[GROUND_REMOVED] = palette->is_light ? 0xFFD7D7 : 0x5F0000;
    }
}

/* False if exact colours cannot be trusted here. */
static bool choose_palette(struct palette *palette, bool light)
{
    if (theme.depth < COLORS_256)
        return false;
    if (theme.file)
        palette_from_json(palette, theme.file, light);
    else if (!palette_builtin(palette, theme_name(), light))
        return false;
    if (theme.backdrop_allowed && palette->grounds[GROUND_NONE] != NO_RGB) {
        if (palette->roles[ROLE_TEXT] == NO_RGB)
            palette->roles[ROLE_TEXT] = palette->is_light ? 0x202020 : 0xE0E0E0;
        derive_missing(palette, palette->grounds[GROUND_NONE]);
        return true;
    }
    if (theme.background == NO_RGB)
        return false;
    if (palette->is_light != light)
        palette_builtin(palette, "default", light);
    palette->grounds[GROUND_NONE] = NO_RGB;
    derive_missing(palette, theme.background);
    return true;
}

static void refresh_codes(void)
{
    if (codes.generation == theme.generation)
        return;
    bool light = theme.background != NO_RGB && rgb_is_light(theme.background);
    struct palette palette = {0};

    codes.generation = theme.generation;
    codes.exact = choose_palette(&palette, light);
    for (int role = 0; role < ROLE_COUNT; role++) {
        const char *basic = basic_code(role, light);

        if (codes.exact)
            set_code(codes.roles[role], 3, palette.roles[role]);
        else
            snprintf(codes.roles[role], CODE_BYTES, "%s",
                     theme.depth > COLORS_NONE || str_is(basic, ";2") ? basic : "");
    }
    for (int ground = 0; ground < GROUND_COUNT; ground++)
        set_code(codes.grounds[ground], 4, codes.exact ? palette.grounds[ground] : NO_RGB);
}

static bool is_reversed(struct style style)
{
    return !codes.exact && (style.ground == GROUND_SELECTED || style.ground == GROUND_MATCH);
}

void theme_write_style(struct buf *out, struct style style)
{
    static const char *const attributes[] = {";1", ";2", ";3", ";4", ";9", ";7"};

    refresh_codes();
    if (is_reversed(style))
        style = STYLE(ROLE_TEXT, (style.attrs & ~ATTR_DIM) | ATTR_REVERSE);
    buf_add_str(out, "\033[0");
    for (size_t bit = 0; bit < ARRAY_LEN(attributes); bit++)
        if (style.attrs & 1 << bit)
            buf_add_str(out, attributes[bit]);
    buf_add_str(out, codes.roles[style.role]);
    buf_add_str(out, codes.grounds[style.ground]);
    buf_add_char(out, 'm');
}

bool theme_is_blank(struct style style)
{
    refresh_codes();
    return !*codes.grounds[style.ground] && !is_reversed(style) &&
           !(style.attrs & (ATTR_UNDERLINE | ATTR_STRIKE | ATTR_REVERSE));
}

void theme_list(struct strv *out)
{
    palette_names(out);
    strv_add_once(out, SYSTEM_THEME);
    for (size_t i = 0; i < theme.folders.len; i++) {
        struct strv names = {0};

        folder_list(&names, theme.folders.at[i], NULL);
        for (size_t j = 0; j < names.len; j++)
            if (str_ends(names.at[j], ".json") || str_ends(names.at[j], ".JSON")) {
                *strrchr(names.at[j], '.') = '\0';
                strv_add_once(out, names.at[j]);
            }
        strv_release(&names);
    }
    strv_sort(out);
}

static char *find_file(const char *name)
{
    for (size_t i = theme.folders.len; i-- > 0 && !strchr(name, '/');) {
        char *path = xasprintf("%s/%s.json", theme.folders.at[i], name);

        if (!file_exists(path))
            memcpy(strrchr(path, '.'), ".JSON", sizeof(".JSON"));
        if (file_exists(path))
            return path;
        free(path);
    }
    return NULL;
}

static json *read_file(const char *path, struct error *err)
{
    struct buf text = {0};
    json *file = NULL;

    if (file_read(&text, path, THEME_MAX_BYTES, err) == 0 &&
        !(file = jsonc_parse(buf_slice(&text), err)))
        error_fill_prefix(err, "cannot load %s", path);
    if (file && json_kind(json_get(file, "theme")) != JSON_OBJECT) {
        error_fill(err, ERROR_INVALID, "cannot load %s: it has no \"theme\" object", path);
        json_free(file);
        file = NULL;
    }
    buf_release(&text);
    return file;
}

int theme_select(const char *name, struct error *err)
{
    char *path = find_file(name);
    json *file = path ? read_file(path, err) : NULL;
    bool unreadable = path && !file;
    struct palette palette;

    free(path);
    if (unreadable)
        return -1;
    if (!file && !str_is(name, SYSTEM_THEME) && !palette_builtin(&palette, name, false))
        return error_set_kind(err, ERROR_NOT_FOUND, "there is no theme \"%s\"", name);
    str_set(&theme.name, name);
    json_free(theme.file);
    theme.file = file;
    theme.generation++;
    return 0;
}

const char *theme_name(void)
{
    return theme.name ? theme.name : "default";
}

void theme_add_folder(const char *path)
{
    strv_add_once(&theme.folders, path);
}

void theme_set_depth(enum color_depth depth)
{
    theme.generation += depth != theme.depth;
    theme.depth = depth;
}

void theme_set_background(uint32_t rgb)
{
    theme.generation += (int32_t)rgb != theme.background;
    theme.background = (int32_t)rgb;
}

void theme_allow_backdrop(bool allowed)
{
    theme.generation += allowed != theme.backdrop_allowed;
    theme.backdrop_allowed = allowed;
}

unsigned theme_generation(void)
{
    return theme.generation;
}
