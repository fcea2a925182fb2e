#include "cockpit/settings.h"

#include <ctype.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/net.h"
#include "base/path.h"
#include "base/text.h"
#include "config/save.h"
#include "project/repo.h"

static struct config *config;
static json *resolved;

static const struct {
    const char *name, *text;
} log_policies[] = {
    {"strict", "Logging: new code logs every error, every change of state and every call to "
               "another system or device, with enough context to trace it."},
    {"standard", "Logging: new code logs its errors and its main operations."},
    {"minimal", "Logging: new code logs only errors."},
};

static bool is_word(struct slice text, const char *punctuation)
{
    for (size_t i = 0; i < text.len; i++)
        if (!isalnum((unsigned char)text.data[i]) && !strchr(punctuation, text.data[i]))
            return false;
    return text.len && !slice_is(text, ".") && !slice_is(text, "..");
}

static bool is_repo(const char *repo)
{
    struct slice name = slice_of(repo), owner;

    return slice_split(&name, '/', &owner) && is_word(owner, "-_.") && is_word(name, "-_.");
}

/* Takes `defaults` and returns them, changed. */
static json *over(json *defaults, const json *general, const json *own)
{
    if (general)
        json_merge(defaults, general);
    if (own)
        json_merge(defaults, own);
    return defaults;
}

static void warn(json *all, char *text)
{
    json_append(json_get(all, "warnings"), json_string(text));
    free(text);
}

static void add_tracker(json *all, const json *given)
{
    bool github = str_starts(json_str(given, "type"), "github");
    const char *name = json_key(given), *type = json_str(given, "type");
    char *url = url_resolve(NULL, json_str_or(given, "url", github ? "https://github.com" : ""));
    struct origin origin = {0};

    if (!type || !url || !json_str(given, "token_env") || !origin_parse(&origin, url)) {
        warn(all, xasprintf("the tracker \"%s\" needs a type, a token_env, and an http or https "
                            "url with no password in it",
                            name));
        free(url);
        return;
    }
    while (str_ends(url, "/"))
        url[strlen(url) - 1] = '\0';
    if (!origin.secure && !origin_is_loopback(&origin))
        warn(all, xasprintf("the token for \"%s\" travels unencrypted; use https", name));
    char *api = github && str_is(origin.host, "github.com")
                    ? xstrdup("https://api.github.com")
                    : xasprintf("%s/api/%s", url, github ? "v3" : "v1");

    json_add(json_get(all, "trackers"), name,
             json_build("{name:s, type:S, url:s, api:s, token_env:s, write_gap_ms:I}", name,
                        (struct slice){type, strcspn(type, "_")}, url, api,
                        json_str(given, "token_env"),
                        json_int(given, "write_gap_ms", github ? 1000 : 0)));
    origin_release(&origin);
    free(api);
    free(url);
}

static json *instructions(const json *profile)
{
    struct buf text = {0};

    for (size_t i = 0; i < ARRAY_LEN(log_policies); i++)
        if (json_is(profile, "log_policy", log_policies[i].name))
            buf_printf(&text, "%s\n", log_policies[i].text);
    buf_add_str(&text, json_str(profile, "instructions"));
    json *value = json_string(text.data);

    buf_release(&text);
    return value;
}

static json *worktree_settings(const json *section, const json *given)
{
    json *values = over(json_build("{max_per_project:5, max_review_rounds:3, max_cost:10,"
                                   "poll_seconds:15, pr_poll_seconds:30}"),
                        json_get(section, "worktree"), json_get(given, "worktree"));
    const char *chosen = json_str(values, "base_dir");
    char *folder = chosen ? path_resolve(path_home(), chosen) : root_path(ROOT_DATA, "worktrees");
    char *real = path_real(folder);

    json_set_str(values, "base_dir", real);
    free(real);
    free(folder);
    return values;
}

static const char *project_fault(const json *all, const json *section, const json *given)
{
    const char *tracker = json_str(given, "tracker"), *profile = json_str(given, "profile");

    if (tracker && !json_get(json_get(all, "trackers"), tracker))
        return "its tracker is not among the usable cockpit.trackers";
    if (tracker && !is_repo(json_str(given, "repo")))
        return "its repo must be OWNER/NAME";
    if (profile && json_get(section, "profiles") &&
        !json_get(json_get(section, "profiles"), profile))
        return "its profile is not among cockpit.profiles";
    return NULL;
}

static void add_project(json *all, const json *section, const json *given)
{
    const char *id = json_key(given), *fault = project_fault(all, section, given);

    if (!is_word(slice_of(id), "-_") || !json_str(given, "path")) {
        warn(all,
             xasprintf("the project \"%s\" needs a path, and an id of letters, digits, - and _",
                       id));
        return;
    }
    const json *tracker =
        fault ? NULL : json_get(json_get(all, "trackers"), json_str_or(given, "tracker", ""));
    const json *profile =
        json_get(json_get(section, "profiles"), json_str_or(given, "profile", ""));
    char *written = path_resolve(path_home(), json_str(given, "path")), *path = path_real(written);
    char *url =
        tracker ? xasprintf("%s/%s", json_str(tracker, "url"), json_str(given, "repo")) : NULL;
    json *own =
        json_build("{tracker:c, worktree:o, roles:o, sandbox:c, instructions:o}", tracker,
                   worktree_settings(section, given),
                   over(json_object(), json_get(section, "roles"), json_get(given, "roles")),
                   json_get(given, "sandbox"), instructions(profile));

    json_add(json_get(all, "projects"), id,
             json_build("{id:s, name:s, path:s, tags:o, profile:s, hookMode:s, tracker:s, repo:s,"
                        "baseBranch:s, url:s, error:s, own:o}",
                        id, json_str_or(given, "name", id), path,
                        json_get(given, "tags") ? json_copy(json_get(given, "tags")) : json_array(),
                        json_str(given, "profile"), json_str_or(given, "hook_mode", "strict"),
                        json_str(given, "tracker"), json_str(given, "repo"),
                        json_str(given, "base_branch"), url, fault, own));
    free(url);
    free(path);
    free(written);
}

static json *resolve(const json *section)
{
    json *all =
        json_build("{projects:{}, trackers:{}, warnings:[], terminal:o, notification:o}",
                   over(json_build("{tmux_mode:'new_window', windows_mode:'new_tab'}"),
                        json_get(section, "terminal"), NULL),
                   over(json_build("{tui_alert:true, sound:true, desktop:b, re_remind_minutes:15}",
                                   json_bool(section, "notification.windows_toast", true)),
                        json_get(section, "notification"), NULL));

    JSON_EACH (tracker, json_get(section, "trackers"))
        add_tracker(all, tracker);
    JSON_EACH (project, json_get(section, "projects"))
        add_project(all, section, project);
    return all;
}

static const json *section(void)
{
    return config ? json_get(config->values, "cockpit") : NULL;
}

bool settings_refresh(void)
{
    if (config && !config_is_stale(config))
        return false;
    struct error err = {0};
    struct config *fresh = config_load_global(&err);

    if (fresh) {
        config_free(config);
        config = fresh;
    }
    json *all = resolve(section());

    for (size_t i = 0; config && i < config->warnings.len; i++)
        if (str_holds(config->warnings.at[i], "cockpit"))
            warn(all, xstrdup(config->warnings.at[i]));
    json_append(json_get(all, "warnings"), json_string(err.message));
    error_release(&err);
    bool changed = !resolved || !json_equal(all, resolved);

    json_free(changed ? resolved : all);
    resolved = changed ? all : resolved;
    return changed;
}

bool settings_exist(void)
{
    return section() != NULL;
}

const json *settings(void)
{
    if (!resolved)
        settings_refresh();
    return resolved;
}

const json *settings_project(const char *id, struct error *err)
{
    const json *project = json_get(json_get(settings(), "projects"), id);

    if (!project)
        error_fill(err, ERROR_NOT_FOUND, "there is no project \"%s\" in cockpit.projects", id);
    return project;
}

const json *settings_tracked_project(const char *id, struct error *err)
{
    const json *project = settings_project(id, err);

    if (!project || json_at(project, "own.tracker"))
        return project;
    error_fill(err, ERROR_INVALID, "the project \"%s\" has no issues: %s", id,
               json_str_or(project, "error", "the config gives it no tracker and repo"));
    return NULL;
}

/* Sets `tracker` and `repo` if the remote, in any of git's spellings, is on a tracker's host. */
static void follow_remote(json *project, const char *remote)
{
    struct slice rest = slice_of(remote);

    rest.len -= slice_ends(rest, "/") ? 1 : 0;
    rest.len -= slice_ends(rest, ".git") ? strlen(".git") : 0;
    size_t start = rest.len;

    for (int parts = 0; start && (parts += strchr("/:", rest.data[start - 1]) != NULL) < 2;)
        start--;
    char *repo = slice_dup(slice_part(rest, start, rest.len));

    JSON_EACH (tracker, json_get(settings(), "trackers")) {
        struct origin origin = {0};

        origin_parse(&origin, json_str(tracker, "url"));
        char *over_ssh = xasprintf("*@%s?*", origin.host);

        if (is_repo(repo) && !json_get(project, "repo") &&
            (url_same_origin(remote, json_str(tracker, "url")) ||
             text_wildcard(over_ssh, remote))) {
            json_set_str(project, "tracker", json_str_or(project, "tracker", json_key(tracker)));
            json_set_str(project, "repo", repo);
        }
        free(over_ssh);
        origin_release(&origin);
    }
    free(repo);
}

static char *id_for(const char *path)
{
    char *id = xstrdup(path_name(path));

    for (char *at = id; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : '-';
    return id;
}

/* Takes `project`. */
static int save_project(const char *id, json *project, struct error *err)
{
    json *patch = json_build("{cockpit:{projects:{}}}");
    struct config *current = config_load_global(err);

    json_add(json_at(patch, "cockpit.projects"), id, project);
    int rc = current ? config_save_global(current, patch, err) : -1;

    config_free(current);
    json_free(patch);
    return rc;
}

static int check_new(const char *id, const json *project, struct error *err)
{
    const char *path = json_str(project, "path");
    const char *fault = project_fault(settings(), section(), project);

    if (!folder_exists(path))
        return error_set_kind(err, ERROR_INVALID, "%s is not a folder", path);
    if (!is_word(slice_of(id), "-_"))
        return error_set_kind(err, ERROR_INVALID, "a project's id is letters, digits, - and _");
    JSON_EACH (other, json_get(settings(), "projects"))
        if (json_is(other, "id", id) || json_is(other, "path", path))
            return error_set_kind(err, ERROR_BUSY, "there is a project \"%s\" already, at %s",
                                  json_key(other), json_str(other, "path"));
    return fault ? error_set_kind(err, ERROR_INVALID, "cannot add \"%s\": %s", id, fault) : 0;
}

char *settings_add_project(const json *fields, struct error *err)
{
    if (str_blank(json_str(fields, "path"))) {
        error_fill(err, ERROR_INVALID, "a project needs a \"path\"");
        return NULL;
    }
    char *written = path_resolve(path_home(), json_str(fields, "path")), *path = path_real(written);
    char *id = json_str(fields, "id") ? xstrdup(json_str(fields, "id")) : id_for(path);
    json *project = json_copy(fields);
    struct repo repo;
    char *remote = repo_find(&repo, path) ? repo_config_get(&repo, "remote.origin.url") : NULL;

    json_set(project, "id", NULL);
    json_set_str(project, "path", path);
    if (remote)
        follow_remote(project, remote);
    if (check_new(id, project, err) < 0 || save_project(id, json_copy(project), err) < 0)
        str_set(&id, NULL);
    json_free(project);
    repo_release(&repo);
    free(remote);
    free(path);
    free(written);
    return id;
}

int settings_remove_project(const char *id, struct error *err)
{
    return settings_project(id, err) ? save_project(id, json_null(), err) : -1;
}
