#include "config/instructions.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/http.h"
#include "base/identity.h"
#include "base/map.h"
#include "base/path.h"
#include "base/prose.h"
#include "base/text.h"
#include "config/paths.h"
#include "config/secrets.h"

#define FILE_MAX_BYTES ((size_t)256 << 10)
#define TOTAL_MAX_BYTES ((size_t)1 << 20)
#define FETCH_TIMEOUT_MS 5000

const char *const instruction_names[] = {"AGENTS.md", "AGENTS.MD",  "CLAUDE.md",
                                         "CLAUDE.MD", "CONTEXT.md", NULL};

/* By URL, {text} or {problem}. Keeping them keeps the prompt, and so the provider's cache. */
static struct map fetched;

struct gathering {
    const struct config *config;
    const struct project *project;
    json *files;
    struct strv *warnings;
    struct strv seen; /* real paths */
    size_t bytes;
};

struct loading {
    struct gathering gathering;
    struct strv warnings, urls;
    size_t pending;
    void (*done)(void *arg, json *files, const struct strv *warnings);
    void *arg;
};

struct fetch {
    struct loading *loading;
    const char *url;
};

static void skip(struct gathering *gathering, const char *path, const char *why)
{
    strv_take(gathering->warnings, xasprintf("the instructions in %s are skipped: %s", path, why));
}

static void add_text(struct gathering *gathering, const char *path, struct slice bytes)
{
    struct buf text = {0};
    const char *refusal = prose_refusal(bytes);

    if (refusal) {
        skip(gathering, path, refusal);
        return;
    }
    if (gathering->bytes + bytes.len > TOTAL_MAX_BYTES) {
        skip(gathering, path, "all instructions together may hold 1 MiB");
        return;
    }
    gathering->bytes += bytes.len;
    prose_warn(gathering->warnings, path, bytes);
    prose_tidy(&text, bytes);
    if (text.len)
        json_append(gathering->files, json_build("{path:s, text:s}", path, text.data));
    buf_release(&text);
}

/* Returns whether something is there, usable or not. */
static bool add_file(struct gathering *gathering, const char *path)
{
    struct error err = {0};
    struct buf bytes = {0};
    struct stat status;

    if (lstat(path, &status) < 0 && (errno == ENOENT || errno == ENOTDIR))
        return false;
    char *real = path_real(path);
    bool is_new = strv_add_once(&gathering->seen, real);
    if (is_new && !str_is(real, path) &&
        !config_may_read(gathering->config, gathering->project, path))
        skip(gathering, path, "it is a symlink to a secret or out of the project, and not trusted");
    else if (is_new && file_read(&bytes, real, FILE_MAX_BYTES, &err) < 0)
        skip(gathering, path, err.message);
    else
        add_text(gathering, path, buf_slice(&bytes));
    error_release(&err);
    buf_release(&bytes);
    free(real);
    return true;
}

static bool add_named(struct gathering *gathering, const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    bool found = add_file(gathering, path);

    free(path);
    return found;
}

static bool is_wanted(const char *name)
{
    return !str_starts(path_name(name), "CLAUDE.") ||
           !(env_is_on(env_get("OPENCODE_DISABLE_CLAUDE_CODE")) ||
             env_is_on(env_get("OPENCODE_DISABLE_CLAUDE_CODE_PROMPT")));
}

static void add_global(struct gathering *gathering)
{
    const char *named = env_get("OPENCODE_CONFIG_DIR"), *claude = ".claude/CLAUDE.md";
    char *root = root_path(ROOT_CONFIG, NULL);

    if (!(named && add_named(gathering, named, "AGENTS.md")) &&
        !add_named(gathering, root, "AGENTS.md") && is_wanted(claude))
        add_named(gathering, path_home(), claude);
    free(root);
}

/* The nearest comes last, where it has the last word. */
static void add_project(struct gathering *gathering, const struct strv *chain)
{
    bool found = false;

    for (const char *const *name = instruction_names; *name && !found; name++)
        for (size_t i = chain->len; i > 0 && is_wanted(*name); i--)
            found |= add_named(gathering, chain->at[i - 1], *name);
}

/* A relative entry is looked for in the directory and in each parent within the project. */
static void add_listed(struct gathering *gathering, const struct strv *chain, const char *entry)
{
    const struct project *project = gathering->project;
    struct strv paths = {0};

    paths_match(&paths, project, project->directory, entry, gathering->warnings);
    for (size_t i = 1; i < chain->len && *entry != '/' && *entry != '~'; i++) {
        char *path = path_resolve(chain->at[i], entry);

        if (project_holds(project, path))
            paths_match(&paths, project, chain->at[i], entry, gathering->warnings);
        free(path);
    }
    for (size_t i = 0; i < paths.len && gathering->bytes < TOTAL_MAX_BYTES; i++)
        add_file(gathering, paths.at[i]);
    strv_release(&paths);
}

static void finish_one(struct loading *loading)
{
    if (--loading->pending)
        return;
    for (size_t i = 0; i < loading->urls.len; i++) {
        const json *result = map_get(&fetched, loading->urls.at[i]);
        char *shown = secrets_mask_address(loading->urls.at[i]);

        if (json_str(result, "text"))
            add_text(&loading->gathering, shown, slice_of(json_str(result, "text")));
        else
            skip(&loading->gathering, shown, json_str(result, "problem"));
        free(shown);
    }
    loading->done(loading->arg, loading->gathering.files, &loading->warnings);
    strv_release(&loading->gathering.seen);
    strv_release(&loading->warnings);
    strv_release(&loading->urls);
    free(loading);
}

static void on_fetched(void *arg, struct http_reply *reply)
{
    struct fetch *fetch = arg;
    char *status = xasprintf("the server answered %d", reply->status);
    json *result = reply->failure || reply->status != 200
                       ? json_build("{problem:s}", reply->failure ? reply->failure : status)
                       : json_build("{text:S}", buf_slice(&reply->body));

    json_free(map_put(&fetched, fetch->url, result));
    finish_one(fetch->loading);
    free(status);
    free(fetch);
}

static void start_fetch(struct loading *loading, const char *url)
{
    struct http_spec spec = {.url = url, .timeout_ms = FETCH_TIMEOUT_MS, .follow_redirects = true};
    struct fetch *fetch = xmalloc(sizeof(*fetch));

    *fetch = (struct fetch){loading, url};
    loading->pending++;
    http_fetch(&spec, FILE_MAX_BYTES, on_fetched, fetch);
}

void instructions_load(const struct config *config, const struct project *project,
                       void (*done)(void *arg, json *files, const struct strv *warnings), void *arg)
{
    struct loading *loading = xmalloc(sizeof(*loading));
    struct strv chain = {0};

    *loading = (struct loading){{config, project, json_array(), &loading->warnings},
                                .pending = 1,
                                .done = done,
                                .arg = arg};
    config_project_chain(&chain, project);
    add_global(&loading->gathering);
    add_project(&loading->gathering, &chain);
    JSON_EACH (item, json_get(config->values, "instructions")) {
        const char *entry = json_str(item, NULL);

        if (str_starts(entry, "https://") || str_starts(entry, "http://"))
            strv_add_once(&loading->urls, entry);
        else if (!str_blank(entry))
            add_listed(&loading->gathering, &chain, entry);
    }
    strv_release(&chain);
    for (size_t i = 0; i < loading->urls.len; i++)
        if (!map_get(&fetched, loading->urls.at[i]))
            start_fetch(loading, loading->urls.at[i]);
    finish_one(loading);
}

json *instructions_near(const struct project *project, const char *path, struct strv *warnings)
{
    struct gathering gathering = {NULL, project, json_array(), warnings};
    const char *below = path_within(project->directory, path);

    if (!below || env_is_on(env_get("OPENCODE_DISABLE_PROJECT_CONFIG")))
        return gathering.files;
    /* The file being read needs no second copy. */
    strv_add(&gathering.seen, path);
    for (const char *slash = strchr(below, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *folder = xstrndup(path, (size_t)(slash - path));

        for (const char *const *name = instruction_names; *name; name++)
            if (is_wanted(*name) && add_named(&gathering, folder, *name))
                break;
        free(folder);
    }
    strv_release(&gathering.seen);
    return gathering.files;
}
