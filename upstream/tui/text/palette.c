#include "tui/text/palette.h"

#include "base/text.h"

enum hue { BACK, TEXT, MUTED, PRIMARY, SECONDARY, ACCENT, RED, AMBER, GREEN, CYAN, HUE_COUNT };

enum { MAX_REFERENCES = 16 };

#define CALM_DARK 0x8b909c, 0x7fb0f5, 0xc4a2f0, 0xe8b07c, 0xf0808a, 0xe3c078, 0x93c98b, 0x70c5cc
#define CALM_LIGHT 0x646a76, 0x1f5fc4, 0x7b44b8, 0xa14e0e, 0xbf2a35, 0x8a6100, 0x21722f, 0x0b6e7a

/* A theme's dark side comes first. The named ones follow the public colour schemes so called. */
static const struct builtin {
    const char *name;
    bool is_light;
    int32_t hues[HUE_COUNT];
} builtins[] = {
    /* clang-format off */
    {"default", false, {NO_RGB, NO_RGB, CALM_DARK}},
    {"default", true, {NO_RGB, NO_RGB, CALM_LIGHT}},
    {"dark", false, {0x15171c, 0xdcdfe5, CALM_DARK}},
    {"light", true, {0xfcfcfb, 0x22252b, CALM_LIGHT}},
    {"catppuccin", false, {0x1e1e2e, 0xcdd6f4, 0x9399b2, 0x89b4fa, 0xcba6f7,
                           0xfab387, 0xf38ba8, 0xf9e2af, 0xa6e3a1, 0x94e2d5}},
    {"catppuccin", true, {0xeff1f5, 0x4c4f69, 0x6c6f85, 0x1e66f5, 0x8839ef,
                          0xfe640b, 0xd20f39, 0xdf8e1d, 0x40a02b, 0x179299}},
    {"dracula", false, {0x282a36, 0xf8f8f2, 0x8592c0, 0xbd93f9, 0xff79c6,
                        0xffb86c, 0xff5555, 0xf1fa8c, 0x50fa7b, 0x8be9fd}},
    {"everforest", false, {0x2d353b, 0xd3c6aa, 0x9da9a0, 0x7fbbb3, 0xd699b6,
                           0xe69875, 0xe67e80, 0xdbbc7f, 0xa7c080, 0x83c092}},
    {"github", false, {0x0d1117, 0xc9d1d9, 0x8b949e, 0x58a6ff, 0xbc8cff,
                       0xffa657, 0xf85149, 0xe3b341, 0x3fb950, 0x39c5cf}},
    {"github", true, {0xffffff, 0x24292f, 0x57606a, 0x0969da, 0x8250df,
                      0xbc4c00, 0xcf222e, 0x9a6700, 0x1a7f37, 0x1b7c83}},
    {"gruvbox", false, {0x282828, 0xebdbb2, 0xa89984, 0x83a598, 0xd3869b,
                        0xfe8019, 0xfb4934, 0xfabd2f, 0xb8bb26, 0x8ec07c}},
    {"gruvbox", true, {0xfbf1c7, 0x3c3836, 0x7c6f64, 0x076678, 0x8f3f71,
                       0xaf3a03, 0x9d0006, 0xb57614, 0x79740e, 0x427b58}},
    {"kanagawa", false, {0x1f1f28, 0xdcd7ba, 0x938aa9, 0x7e9cd8, 0x957fb8,
                         0xffa066, 0xe46876, 0xe6c384, 0x98bb6c, 0x7aa89f}},
    {"monokai", false, {0x272822, 0xf8f8f2, 0x9d9880, 0x66d9ef, 0xae81ff,
                        0xfd971f, 0xf92672, 0xe6db74, 0xa6e22e, 0xa1efe4}},
    {"nord", false, {0x2e3440, 0xeceff4, 0x96a0b5, 0x88c0d0, 0xb48ead,
                     0xd08770, 0xbf616a, 0xebcb8b, 0xa3be8c, 0x8fbcbb}},
    {"one-dark", false, {0x282c34, 0xabb2bf, 0x828997, 0x61afef, 0xc678dd,
                         0xd19a66, 0xe06c75, 0xe5c07b, 0x98c379, 0x56b6c2}},
    {"opencode", false, {0x0a0a0a, 0xeeeeee, 0x808080, 0xfab283, 0x5c9cf5,
                         0x9d7cd8, 0xe06c75, 0xf5a742, 0x7fd88f, 0x56b6c2}},
    {"opencode", true, {0xffffff, 0x1a1a1a, 0x707070, 0x3b7dd8, 0x7b5bb6,
                        0xb0701a, 0xd1383d, 0xa87718, 0x3d9a57, 0x318795}},
    {"rosepine", false, {0x191724, 0xe0def4, 0x908caa, 0x9ccfd8, 0xc4a7e7,
                         0xebbcba, 0xeb6f92, 0xf6c177, 0x5ba3bf, 0x9ccfd8}},
    {"solarized", false, {0x002b36, 0x93a1a1, 0x71878e, 0x268bd2, 0x6c71c4,
                          0xcb4b16, 0xdc322f, 0xb58900, 0x859900, 0x2aa198}},
    {"solarized", true, {0xfdf6e3, 0x073642, 0x586e75, 0x268bd2, 0x6c71c4,
                         0xcb4b16, 0xdc322f, 0xb58900, 0x859900, 0x2aa198}},
    {"tokyonight", false, {0x1a1b26, 0xc0caf5, 0x828bb8, 0x7aa2f7, 0xbb9af7,
                           0xff9e64, 0xf7768e, 0xe0af68, 0x9ece6a, 0x7dcfff}},
    {"tokyonight", true, {0xe1e2e7, 0x343b58, 0x5a638c, 0x2e7de9, 0x7847bd,
                          0xb15c00, 0xc64343, 0x8c6c3e, 0x587539, 0x007197}},
    /* clang-format on */
};

/* Each role's key in a theme file, and its hue in a built-in theme. */
static const struct {
    const char *key;
    enum hue hue;
} roles[ROLE_COUNT] = {
    [ROLE_TEXT] = {"text", TEXT},
    [ROLE_MUTED] = {"textMuted", MUTED},
    [ROLE_BORDER] = {"border", MUTED},
    [ROLE_PRIMARY] = {"primary", PRIMARY},
    [ROLE_SECONDARY] = {"secondary", SECONDARY},
    [ROLE_ACCENT] = {"accent", ACCENT},
    [ROLE_SUCCESS] = {"success", GREEN},
    [ROLE_WARNING] = {"warning", AMBER},
    [ROLE_ERROR] = {"error", RED},
    [ROLE_INFO] = {"info", CYAN},
    [ROLE_HEADING] = {"markdownHeading", PRIMARY},
    [ROLE_LINK] = {"markdownLink", PRIMARY},
    [ROLE_CODE] = {"markdownCode", CYAN},
    [ROLE_QUOTE] = {"markdownBlockQuote", MUTED},
    [ROLE_BULLET] = {"markdownListItem", MUTED},
    [ROLE_ADDED] = {"diffAdded", GREEN},
    [ROLE_REMOVED] = {"diffRemoved", RED},
    [ROLE_COMMENT] = {"syntaxComment", MUTED},
    [ROLE_KEYWORD] = {"syntaxKeyword", SECONDARY},
    [ROLE_FUNCTION] = {"syntaxFunction", PRIMARY},
    [ROLE_STRING] = {"syntaxString", GREEN},
    [ROLE_NUMBER] = {"syntaxNumber", ACCENT},
    [ROLE_TYPE] = {"syntaxType", CYAN},
};

static const char *const ground_keys[GROUND_COUNT] = {
    [GROUND_NONE] = "background",           [GROUND_PANEL] = "backgroundPanel",
    [GROUND_ELEMENT] = "backgroundElement", [GROUND_ADDED] = "diffAddedBg",
    [GROUND_REMOVED] = "diffRemovedBg",
};

static int channel(int32_t rgb, int index)
{
    return rgb >> (16 - 8 * index) & 0xFF;
}

bool rgb_is_light(int32_t rgb)
{
    return 299 * channel(rgb, 0) + 587 * channel(rgb, 1) + 114 * channel(rgb, 2) > 128000;
}

int32_t rgb_mix(int32_t from, int32_t to, int percent)
{
    int32_t mixed = 0;

    for (int i = 0; i < 3; i++)
        mixed = mixed << 8 | (channel(from, i) * (100 - percent) + channel(to, i) * percent) / 100;
    return mixed;
}

static int32_t rgb_of_index(int index)
{
    static const int32_t basic[] = {0x000000, 0xcd3131, 0x0dbc79, 0xc9a400, 0x2472c8, 0xbc3fbc,
                                    0x11a8cd, 0xe5e5e5, 0x666666, 0xf14c4c, 0x23d18b, 0xf5f543,
                                    0x3b8eea, 0xd670d6, 0x29b8db, 0xffffff};
    static const int32_t levels[] = {0, 95, 135, 175, 215, 255};

    if (index < 16)
        return basic[index];
    if (index >= 232)
        return (8 + 10 * (index - 232)) * 0x010101;
    index -= 16;
    return levels[index / 36] << 16 | levels[index / 6 % 6] << 8 | levels[index % 6];
}

int rgb_to_index(int32_t rgb)
{
    int best = 16, least = INT32_MAX;

    for (int index = 16; index < 256; index++) {
        int distance = 0;
        for (int i = 0; i < 3; i++) {
            int gap = channel(rgb, i) - channel(rgb_of_index(index), i);
            distance += gap * gap;
        }
        if (distance < least)
            least = distance, best = index;
    }
    return best;
}

void palette_names(struct strv *out)
{
    for (size_t i = 0; i < ARRAY_LEN(builtins); i++)
        strv_add_once(out, builtins[i].name);
}

bool palette_builtin(struct palette *out, const char *name, bool light)
{
    const struct builtin *found = NULL;

    for (const struct builtin *each = builtins; each < builtins + ARRAY_LEN(builtins); each++)
        if (str_is(each->name, name) && (!found || each->is_light == light))
            found = each;
    if (!found)
        return false;
    for (int role = 0; role < ROLE_COUNT; role++)
        out->roles[role] = found->hues[roles[role].hue];
    for (int ground = 0; ground < GROUND_COUNT; ground++)
        out->grounds[ground] = NO_RGB;
    out->roles[ROLE_BORDER] = NO_RGB;
    out->grounds[GROUND_NONE] = found->hues[BACK];
    out->is_light = found->is_light;
    return true;
}

/* #rgb, #rrggbb, or #rrggbbaa, which counts only if it is nearly opaque. */
static int32_t parse_hex(const char *digits)
{
    size_t len = strspn(digits, "0123456789abcdefABCDEF");
    unsigned long value = strtoul(digits, NULL, 16);

    if (len == 3)
        return (int32_t)((value >> 8 << 16 | (value >> 4 & 15) << 8 | (value & 15)) * 17);
    if (len == 8 && (value & 0xFF) >= 0xC0)
        return (int32_t)(value >> 8);
    return len == 6 ? (int32_t)value : NO_RGB;
}

/* A value is a colour, a terminal colour's number, a pair of sides, or the name of another. */
static int32_t read_color(const json *file, const char *key, bool light, int32_t otherwise)
{
    const json *colors = json_get(file, "theme"), *value = key ? json_get(colors, key) : NULL;

    for (int hops = 0; value && hops < MAX_REFERENCES; hops++) {
        const char *text = json_str(value, NULL);

        if (json_kind(value) == JSON_NUMBER)
            return rgb_of_index((int)(json_int(value, NULL, 0) & 0xFF));
        if (str_starts(text, "#"))
            return parse_hex(text + 1);
        if (str_is(text, "none") || str_is(text, "transparent"))
            return NO_RGB;
        if (!text)
            value = json_get(value, light ? "light" : "dark");
        else if (!(value = json_get(json_get(file, "defs"), text)))
            value = json_get(colors, text);
    }
    return otherwise;
}

void palette_from_json(struct palette *out, const json *file, bool light)
{
    int32_t backdrop = read_color(file, ground_keys[GROUND_NONE], light, NO_RGB);

    palette_builtin(out, "default", backdrop == NO_RGB ? light : rgb_is_light(backdrop));
    for (int role = 0; role < ROLE_COUNT; role++)
        out->roles[role] = read_color(file, roles[role].key, light, out->roles[role]);
    for (int ground = 0; ground < GROUND_COUNT; ground++)
        out->grounds[ground] = read_color(file, ground_keys[ground], light, NO_RGB);
}
