/* A name to read is only ever compared with a folder's listing, never made into a path, so none can
 * reach outside the library. */
#include "library.h"

#include <ctype.h>
#include <strings.h>

#include "api/prompts.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/jsonc.h"
#include "base/path.h"
#include "base/prose.h"
#include "base/text.h"

enum { NAMES_OFFERED = 3 };

extern const struct embedded_file bundled_prompts[];

static const struct kind {
    const char *key, *title, *folder;
    const char *extensions[3];
} kinds[PROMPT_KINDS] = {
    [PROMPT_SYSTEM] = {"system", "System prompt", "core", {".md"}},
    [PROMPT_TONE] = {"tone", "Tone", "tone", {".md"}},
    [PROMPT_TEMPLATE] = {"template", "template", "templates", {".jsonc", ".json"}},
};

const char *library_key(enum prompt_kind kind)
{
    return kinds[kind].key;
}

char *library_folder(enum prompt_kind kind)
{
    char *root = root_path(ROOT_CONFIG, "prompts"), *folder = path_join(root, kinds[kind].folder);

    free(root);
    return folder;
}

/* The name that a file gives its prompt; empty if it is no prompt of that kind. */
static struct slice name_of(enum prompt_kind kind, const char *file)
{
    const char *extension = path_extension(file);
    struct slice name = {file, strlen(file) - strlen(extension)};
    bool reserved = name.len == strlen(PROMPT_NONE) && !strncasecmp(file, PROMPT_NONE, name.len);

    for (const char *const *known = kinds[kind].extensions; *known; known++)
        if (strcasecmp(extension, *known) == 0 && file[0] != '.' && !reserved)
            return name;
    return slice_of(NULL);
}

static struct slice bundled_name(enum prompt_kind kind, const struct embedded_file *file)
{
    const char *below = path_within(kinds[kind].folder, file->name);

    return below ? name_of(kind, below) : slice_of(NULL);
}

static int list_files(struct strv *out, const char *folder, struct error *err)
{
    struct error why = {0};
    int rc = 0;

    if (folder_list(out, folder, &why) < 0 && why.kind != ERROR_NOT_FOUND)
        rc = error_set(err, "%s", why.message);
    error_release(&why);
    return rc;
}

static void add_name(struct strv *names, struct slice name)
{
    char *text = slice_dup(name);

    if (name.len)
        strv_add_once(names, text);
    free(text);
}

int library_names(struct strv *out, enum prompt_kind kind, struct error *err)
{
    char *folder = library_folder(kind);
    struct strv files = {0};
    int rc = list_files(&files, folder, err);

    if (kind == PROMPT_SYSTEM)
        api_prompt_ids(out);
    for (const struct embedded_file *file = bundled_prompts; file->name; file++)
        add_name(out, bundled_name(kind, file));
    for (size_t i = 0; i < files.len; i++)
        add_name(out, name_of(kind, files.at[i]));
    strv_sort(out);
    strv_release(&files);
    free(folder);
    return rc;
}

/* Of two files with one name the later wins, which is ".md" over ".MD" and ".jsonc" over ".json".
 */
static int find_user_file(char **path, enum prompt_kind kind, const char *name, struct error *err)
{
    char *folder = library_folder(kind);
    struct strv files = {0};
    int rc = list_files(&files, folder, err);

    for (size_t i = files.len; i-- > 0 && !*path;)
        if (*name && slice_is(name_of(kind, files.at[i]), name))
            *path = path_join(folder, files.at[i]);
    strv_release(&files);
    free(folder);
    return rc;
}

static bool is_text(struct slice bytes)
{
    return utf8_valid(bytes) && !slice_count(bytes, '\0');
}

static int read_user_file(struct prompt *out, struct error *err)
{
    struct buf bytes = {0};
    int rc = file_read(&bytes, out->path, PROMPT_MAX_BYTES, err);

    if (rc == 0 && !is_text(buf_slice(&bytes)))
        rc = error_set_kind(err, ERROR_INVALID, "%s is not UTF-8 text", out->path);
    if (rc == 0)
        prose_tidy(&out->text, buf_slice(&bytes));
    buf_release(&bytes);
    return rc;
}

static int refuse_name(enum prompt_kind kind, const char *name, struct error *err)
{
    struct strv names = {0}, near = {0};
    char *folder = library_folder(kind);

    library_names(&names, kind, NULL);
    text_nearest(&near, name, &names, NAMES_OFFERED);
    char *offer = strv_join(near.len ? &near : &names, ", ");
    error_fill(err, ERROR_NOT_FOUND, "no %s named \"%s\" is bundled or in %s; %s: %s",
               kinds[kind].title, name, folder, near.len ? "the nearest" : "there are", offer);
    free(offer);
    free(folder);
    strv_release(&names);
    strv_release(&near);
    return -1;
}

int library_read(struct prompt *out, enum prompt_kind kind, const char *name, struct error *err)
{
    *out = (struct prompt){.origin = "user"};
    if (find_user_file(&out->path, kind, name, err) < 0)
        return -1;
    if (out->path)
        return read_user_file(out, err);
    for (const struct embedded_file *file = bundled_prompts; *name && file->name; file++) {
        if (slice_is(bundled_name(kind, file), name)) {
            out->origin = "bundled";
            api_prompt_expand(&out->text, (struct slice){file->data, file->len});
            return 0;
        }
    }
    const char *text = kind == PROMPT_SYSTEM ? api_prompt_text(name) : NULL;
    out->origin = text ? "built-in" : NULL;
    buf_add_str(&out->text, text);
    return text ? 0 : refuse_name(kind, name, err);
}

void prompt_release(struct prompt *prompt)
{
    free(prompt->path);
    buf_release(&prompt->text);
}

/* Other keys are refused, since a slip in one would otherwise apply half of the template. */
static int check_template(const json *template, struct error *err)
{
    static const char *const allowed[] = {"system", "tone", "name", "description", "$schema", NULL};

    JSON_EACH (member, json_kind(template) == JSON_OBJECT ? template : NULL) {
        if (!str_among(json_key(member), allowed))
            return error_set_kind(err, ERROR_INVALID,
                                  "unknown key \"%s\"; a template sets \"system\" and \"tone\"",
                                  json_key(member));
        if (!(json_kind(member) & (JSON_STRING | JSON_NULL)))
            return error_set_kind(err, ERROR_INVALID, "\"%s\" must be a string", json_key(member));
    }
    if (!json_str(template, "system") && !json_str(template, "tone"))
        return error_set_kind(err, ERROR_INVALID, "it names neither a \"system\" nor a \"tone\"");
    return 0;
}

json *library_template(const char *name, struct error *err)
{
    struct prompt file;
    json *pair = NULL;

    if (library_read(&file, PROMPT_TEMPLATE, name, err) == 0) {
        json *template = jsonc_parse(buf_slice(&file.text), err);

        if (template && check_template(template, err) == 0)
            pair = json_build("{system:s, tone:s}", json_str(template, "system"),
                              json_str(template, "tone"));
        else
            error_fill_prefix(err, "cannot use the template %s", file.path ? file.path : name);
        json_free(template);
    }
    prompt_release(&file);
    return pair;
}

char *library_file(enum prompt_kind kind, const char *name)
{
    return xasprintf("%s/%s%s", kinds[kind].folder, name, kinds[kind].extensions[0]);
}

char *library_identify(const char *path, enum prompt_kind *kind)
{
    char *folder = path_parent(path), *name = NULL;
    bool plain = is_text(slice_of(path)) && *path != '/' && !strstr(path, "../");

    for (const char *at = path; *at; at++)
        plain &= !iscntrl((unsigned char)*at);
    for (enum prompt_kind each = 0; plain && each < PROMPT_KINDS; each++) {
        struct slice stem = name_of(each, path_name(path));

        if (stem.len && !name && strcasecmp(path_name(folder), kinds[each].folder) == 0) {
            name = slice_dup(stem);
            *kind = each;
        }
    }
    free(folder);
    return name;
}

int library_check(enum prompt_kind kind, struct slice bytes, struct error *err)
{
    if (!is_text(bytes))
        return error_set_kind(err, ERROR_INVALID, "it is not UTF-8 text");
    if (kind != PROMPT_TEMPLATE)
        return 0;
    json *template = jsonc_parse(bytes, err);
    int rc = template ? check_template(template, err) : -1;

    json_free(template);
    return rc;
}
