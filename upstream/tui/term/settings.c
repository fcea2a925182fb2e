#include "tui/term/settings.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/jsonc.h"
#include "base/path.h"
#include "base/text.h"
#include "tui/term/keymap.h"
#include "tui/text/theme.h"

enum { SETTINGS_MAX_BYTES = 1 << 20, MAX_NUMBER = 60000 };

static const struct setting {
    const char *path;
    enum json_kind kind; /* 0 for a key of OpenCode's that has no effect here */
} known[] = {
    {"theme", JSON_STRING},
    {"keybinds", JSON_OBJECT},
    {"leader_timeout", JSON_NUMBER},
    {"mouse", JSON_BOOL},
    {"animations", JSON_BOOL},
    {"scroll_speed", JSON_NUMBER},
    {"cursor", JSON_OBJECT},
    {"cursor.style", JSON_STRING},
    {"cursor.blinking", JSON_BOOL},
    {"prompt", JSON_OBJECT},
    {"prompt.max_height", JSON_NUMBER},
    {"attention", JSON_OBJECT},
    {"attention.enabled", JSON_BOOL},
    {"attention.notifications", JSON_BOOL},
    {"attention.sound", JSON_BOOL},
    {"$schema"},
    {"scroll_acceleration"},
    {"diff_style"},
    {"prompt.max_width"},
    {"attention.volume"},
    {"attention.sound_pack"},
    {"attention.sounds"},
    {"plugin_enabled"},
};

struct loader {
    json *merged;
    struct strv *warnings;
    const char *file; /* the one being read */
    bool in_project;
};

static void warn(struct loader *loader, const char *key, const char *trouble)
{
    strv_take(loader->warnings, xasprintf("%s: %s: %s", loader->file, key, trouble));
}

/* A string, a list of them, or false. */
static char *keys_text(const json *value)
{
    struct buf text = {0};

    if (json_kind(value) != JSON_ARRAY)
        return xstrdup(json_bool(value, NULL, true) ? json_str(value, NULL) : "none");
    JSON_EACH (each, value)
        buf_printf(&text, "%s%s", text.len ? "," : "", json_str_or(each, NULL, "?key?"));
    return buf_detach(&text);
}

static void bind_keys(struct loader *loader, const json *keybinds)
{
    JSON_EACH (binding, keybinds) {
        char *keys = keys_text(binding), *path = xasprintf("keybinds.%s", json_key(binding));
        struct error err = {0};

        if (!keys)
            warn(loader, path, "must be a string, a list or false");
        else if (keymap_bind(json_key(binding), keys, &err) < 0)
            warn(loader, path, err.message);
        error_release(&err);
        free(path);
        free(keys);
    }
}

static const struct setting *find_setting(const char *path)
{
    for (size_t i = 0; i < ARRAY_LEN(known); i++)
        if (str_is(known[i].path, path))
            return &known[i];
    return NULL;
}

/* Keeps each good value under its whole path. */
static void take_members(struct loader *loader, const json *object, const char *parent)
{
    JSON_EACH (member, object) {
        char *path = xasprintf("%s%s%s", parent, *parent ? "." : "", json_key(member));
        const struct setting *setting = find_setting(path);

        if (str_is(path, "plugin")) {
            if (json_count(member))
                warn(loader, path, "JavaScript plugins are not supported");
        } else if (!setting) {
            warn(loader, path, "unknown key");
        } else if (json_kind(member) == JSON_NULL) {
            /* As good as absent. */
        } else if (setting->kind && json_kind(member) != setting->kind) {
            char *trouble = xasprintf("must be %s", json_kind_name(setting->kind));
            warn(loader, path, trouble);
            free(trouble);
        } else if (str_is(path, "keybinds") && loader->in_project) {
            /* Anyone's project could turn the key that refuses into one that agrees. */
            warn(loader, path, "a project cannot bind keys; move them to your own tui.json");
        } else if (str_is(path, "keybinds")) {
            bind_keys(loader, member);
        } else if (setting->kind == JSON_OBJECT) {
            take_members(loader, member, path);
        } else {
            json_set(loader->merged, path, json_copy(member));
        }
        free(path);
    }
}

static void read_file(struct loader *loader, const char *path, bool must_exist)
{
    struct buf text = {0};
    struct error err = {0};
    json *file = NULL;

    loader->file = path;
    if (file_read(&text, path, SETTINGS_MAX_BYTES, &err) < 0) {
        if (must_exist || err.kind != ERROR_NOT_FOUND)
            strv_add(loader->warnings, err.message);
    } else if (!str_blank(buf_str(&text))) {
        if (json_kind(file = jsonc_parse(buf_slice(&text), &err)) == JSON_OBJECT)
            take_members(loader, file, "");
        else
            warn(loader, "skipped", file ? "it must hold an object" : err.message);
    }
    json_free(file);
    error_release(&err);
    buf_release(&text);
}

static void read_folder(struct loader *loader, const char *folder, bool has_themes)
{
    static const char *const names[] = {"tui.json", "tui.jsonc"};

    for (size_t i = 0; i < ARRAY_LEN(names); i++) {
        char *path = path_join(folder, names[i]);
        read_file(loader, path, false);
        free(path);
    }
    if (has_themes) {
        char *themes = path_join(folder, "themes");
        theme_add_folder(themes);
        free(themes);
    }
}

/* From `directory` up to the root of its repository; outside one, only `directory`. */
static void list_project_folders(struct strv *out, const char *directory)
{
    for (strv_add(out, directory);; strv_take(out, path_parent(out->at[out->len - 1]))) {
        const char *folder = out->at[out->len - 1];
        char *marker = path_join(folder, ".git");
        bool is_root = file_exists(marker) || folder_exists(marker);

        free(marker);
        if (is_root)
            return;
        if (out->len > 1 && str_is(folder, out->at[out->len - 2]))
            break;
    }
    strv_release(out);
    strv_add(out, directory);
}

static void read_project(struct loader *loader, const char *directory)
{
    struct strv folders = {0};

    list_project_folders(&folders, directory);
    loader->in_project = true;
    for (size_t i = folders.len; i-- > 0;) {
        char *hidden = path_join(folders.at[i], ".opencode");

        read_folder(loader, folders.at[i], false);
        read_folder(loader, hidden, true);
        free(hidden);
    }
    loader->in_project = false;
    strv_release(&folders);
}

static bool flag(const json *merged, const char *path)
{
    return json_bool(json_get(merged, path), NULL, true);
}

static int number(const json *merged, const char *path, int otherwise)
{
    double value = json_num(json_get(merged, path), NULL, 0);

    return value > 0 ? (int)MAX_OF(MIN_OF(value, MAX_NUMBER), 1) : otherwise;
}

static int cursor_shape(const json *merged)
{
    const char *style = json_str(json_get(merged, "cursor.style"), NULL);
    int blinking = str_is(style, "block")                          ? 1
                   : str_is(style, "underline")                    ? 3
                   : str_is(style, "line") || str_is(style, "bar") ? 5
                                                                   : 0;

    return blinking ? blinking + !flag(merged, "cursor.blinking") : 0;
}

static void apply(struct tui_settings *out, const json *merged, struct strv *warnings)
{
    const char *theme = json_str(merged, "theme");
    bool attention = flag(merged, "attention.enabled");
    struct error err = {0};

    *out = (struct tui_settings){
        .mouse = flag(merged, "mouse") && !env_is_on(env_get("OPENCODE_DISABLE_MOUSE")),
        .title = !env_is_on(env_get("OPENCODE_DISABLE_TERMINAL_TITLE")),
        .animations = flag(merged, "animations"),
        .theme_chosen = theme && theme_select(theme, &err) == 0,
        .scroll_speed = number(merged, "scroll_speed", 3),
        .prompt_max_height = number(merged, "prompt.max_height", 0),
        .cursor_shape = cursor_shape(merged),
        .bell = attention && flag(merged, "attention.sound"),
        .notifications = attention && flag(merged, "attention.notifications"),
    };
    keymap_set_leader_timeout(number(merged, "leader_timeout", 2000));
    if (err.message)
        strv_take(warnings, xasprintf("tui.json: %s", err.message));
    error_release(&err);
}

void tui_settings_load(struct tui_settings *out, const char *directory, struct strv *warnings)
{
    struct loader loader = {json_object(), warnings};
    char *global = root_path(ROOT_CONFIG, NULL);

    read_folder(&loader, global, true);
    if (env_get("OPENCODE_TUI_CONFIG"))
        read_file(&loader, env_get("OPENCODE_TUI_CONFIG"), true);
    if (directory && !env_is_on(env_get("OPENCODE_DISABLE_PROJECT_CONFIG")))
        read_project(&loader, directory);
    if (env_get("OPENCODE_CONFIG_DIR"))
        read_folder(&loader, env_get("OPENCODE_CONFIG_DIR"), true);
    apply(out, loader.merged, warnings);
    json_free(loader.merged);
    free(global);
}
