#include "session/migrate.h"

#include <sys/stat.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "provider/credentials.h"
#include "session/instance.h"
#include "session/transfer.h"
#include "store/foreign.h"
#include "store/store.h"

enum { FILE_MAX_BYTES = 16 << 20, MAX_DEPTH = 12, MAX_ENTRIES = 10000 };

static const char *const group_names[] = {"config", "agents",   "commands", "skills",
                                          "keys",   "sessions", NULL};

struct migration {
    const json *wanted;
    json *groups;
    char *config_root, *data_root; /* OpenCode's */
    size_t entries;                /* seen in its config root */
};

static bool wants(const struct migration *migration, const char *group)
{
    return json_find(migration->wanted, NULL, group);
}

static void record(struct migration *migration, const char *group, const char *name,
                   const char *state, const char *reason)
{
    json_append(json_get(migration->groups, group),
                json_build("{name:s, state:s, reason:s}", name, state, reason));
}

/* For something that we lack: it was copied if wanted, unless `err`, which is released, says not.
 */
static void record_result(struct migration *migration, const char *group, const char *name,
                          struct error *err)
{
    const char *state = wants(migration, group) ? "copied" : "new";

    record(migration, group, name, err->message ? "failed" : state, err->message);
    error_release(err);
}

static void take_file(struct migration *migration, const char *group, const char *name,
                      const char *from, mode_t mode)
{
    char *to = root_path(ROOT_CONFIG, name);
    struct buf theirs = {0}, ours = {0};
    struct error err = {0};
    struct stat info;
    int rc = file_read(&theirs, from, FILE_MAX_BYTES, &err);

    if (rc == 0 && lstat(to, &info) == 0) {
        bool same = file_read(&ours, to, FILE_MAX_BYTES, NULL) == 0 &&
                    slice_equal(buf_slice(&ours), buf_slice(&theirs));

        record(migration, group, name, same ? "present" : "skipped",
               same ? NULL : "yours differs and is kept");
    } else {
        /* Config can hold keys, and may have been guarded by its folder's mode alone. */
        if (rc == 0 && wants(migration, group))
            file_replace(to, buf_slice(&theirs), (mode & 0100) | 0600, &err);
        record_result(migration, group, name, &err);
    }
    buf_release(&theirs);
    buf_release(&ours);
    free(to);
}

static const char *group_of(const char *top_name)
{
    static const char *const agents[] = {"agent", "agents", "mode", "modes", NULL};

    if (str_among(top_name, agents))
        return "agents";
    if (str_is(top_name, "command") || str_is(top_name, "commands"))
        return "commands";
    return str_is(top_name, "skill") || str_is(top_name, "skills") ? "skills" : "config";
}

static void take_folder(struct migration *migration, const char *group, const char *name,
                        int depth);

/* Links are followed, since dotfile managers make them. */
static void take_entry(struct migration *migration, const char *group, const char *name, int depth)
{
    static const char *const javascript[] = {"plugin", "plugins", "tool", "tools", NULL};
    static const char *const installed[] = {".gitignore", "package.json", "package-lock.json",
                                            "bun.lock",   "bun.lockb",    NULL};
    char *from = path_join(migration->config_root, name);
    struct stat info;

    if (str_among(name, javascript))
        record(migration, group, name, "skipped", "JavaScript is not supported");
    else if (stat(from, &info) < 0)
        record(migration, group, name, "skipped", "it is a link to nothing that can be read");
    else if (S_ISDIR(info.st_mode))
        take_folder(migration, group, name, depth + 1);
    else if (S_ISREG(info.st_mode) && !str_among(name, installed))
        take_file(migration, group, name, from, info.st_mode);
    free(from);
}

/* Everything is taken, not only the known names, as config can refer to any file beside it. */
static void take_folder(struct migration *migration, const char *group, const char *name, int depth)
{
    char *folder = path_join(migration->config_root, name);
    struct strv entries = {0};
    struct error err = {0};

    if (depth > MAX_DEPTH || migration->entries > MAX_ENTRIES)
        record(migration, group, name, "skipped", "there are too many files or levels");
    else if (folder_list(&entries, folder, &err) < 0 && err.kind != ERROR_NOT_FOUND)
        record(migration, group, folder, "failed", err.message);
    migration->entries += entries.len;
    for (size_t i = 0; i < entries.len; i++) {
        char *below = depth ? path_join(name, entries.at[i]) : xstrdup(entries.at[i]);

        if (!str_is(entries.at[i], "node_modules") && !str_is(entries.at[i], ".git"))
            take_entry(migration, depth ? group : group_of(below), below, depth);
        free(below);
    }
    error_release(&err);
    strv_release(&entries);
    free(folder);
}

/* An object; a missing or empty file gives an empty one. */
static json *read_keys(const char *path, struct error *err)
{
    struct buf text = {0};
    json *keys = NULL;

    if (!file_exists(path) || file_read(&text, path, FILE_MAX_BYTES, err) == 0) {
        keys =
            slice_trim(buf_slice(&text)).len ? json_parse(buf_slice(&text), NULL) : json_object();
        if (json_kind(keys) != JSON_OBJECT) {
            json_free(keys);
            keys = NULL;
            error_fill(err, ERROR_INVALID, "%s is not a JSON object", path);
        }
    }
    buf_release(&text);
    return keys;
}

static void take_key(struct migration *migration, const json *entry, const json *ours)
{
    const char *provider = json_key(entry);
    struct error err = {0};

    if (json_equal(json_get(ours, provider), entry)) {
        record(migration, "keys", provider, "present", NULL);
    } else if (json_get(ours, provider)) {
        record(migration, "keys", provider, "skipped", "yours differs and is kept");
    } else if (!json_is(entry, "type", "api") && !json_is(entry, "type", "wellknown")) {
        /* A refresh token may work only once: using a copy would log OpenCode out. */
        record(migration, "keys", provider, "skipped", "a login cannot be shared; log in again");
    } else {
        if (wants(migration, "keys"))
            credentials_save(provider, entry, &err);
        record_result(migration, "keys", provider, &err);
    }
}

static void take_keys(struct migration *migration)
{
    char *from = path_join(migration->data_root, "auth.json"), *to = credentials_path();
    struct error err = {0};
    json *theirs = read_keys(from, &err), *ours = json_first(theirs) ? read_keys(to, &err) : NULL;

    if (err.message)
        record_result(migration, "keys", "auth.json", &err);
    JSON_EACH (entry, ours ? theirs : NULL)
        take_key(migration, entry, ours);
    json_free(theirs);
    json_free(ours);
    free(from);
    free(to);
}

/* Project ids differ between the programs, so ours is looked up while the folder still exists. */
static int copy_session(struct foreign *foreign, const json *info, struct error *err)
{
    const char *id = json_str(info, "id"), *directory = json_str(info, "directory");
    json *messages = foreign_messages(foreign, id, err);

    if (!messages)
        return -1;
    json *exported = json_build("{info:c, messages:o}", info, messages);
    struct project *project = str_starts(directory, "/") ? project_open(directory, NULL) : NULL;
    json *stored = transfer_import(exported, project, err), *todos = foreign_todos(foreign, id);
    int rc = !stored ? -1 : json_first(todos) ? store_put_value(id, "todos", todos, err) : 0;

    project_free(project);
    json_free(todos);
    json_free(stored);
    json_free(exported);
    return rc;
}

static void take_session(struct migration *migration, struct foreign *foreign, const json *info)
{
    const char *id = json_str_or(info, "id", "");
    json *ours = store_get_session(id, NULL);
    struct error err = {0};

    if (ours) {
        record(migration, "sessions", id, "present", NULL);
    } else {
        if (wants(migration, "sessions") && store_begin(&err) == 0)
            store_end(copy_session(foreign, info, &err), &err);
        record_result(migration, "sessions", id, &err);
    }
    json_free(ours);
}

static void take_sessions(struct migration *migration)
{
    const char *named = env_get("OPENCODE_DB");
    char *link = path_resolve(migration->data_root, named ? named : "opencode.db");
    char *path = path_real(link);
    struct error err = {0};
    struct foreign *foreign = file_exists(path) ? foreign_open(path, &err) : NULL;
    json *sessions = foreign ? foreign_sessions(foreign, &err) : NULL;

    if (err.message)
        record_result(migration, "sessions", path_name(path), &err);
    JSON_EACH (info, sessions)
        take_session(migration, foreign, info);
    json_free(sessions);
    foreign_close(foreign);
    free(path);
    free(link);
}

static char *opencode_root(enum root root)
{
    char *ours = root_path(root, NULL), *theirs = path_resolve(ours, "../opencode");

    free(ours);
    return theirs;
}

json *migrate_run(const json *wanted, struct error *err)
{
    JSON_EACH (name, wanted) {
        if (!str_among(json_str(name, NULL), group_names)) {
            error_fill(err, ERROR_INVALID,
                       "\"%s\" is none of config, agents, commands, skills, keys and sessions",
                       json_str_or(name, NULL, ""));
            return NULL;
        }
    }
    struct migration migration = {wanted, json_object(), opencode_root(ROOT_CONFIG),
                                  opencode_root(ROOT_DATA)};
    for (const char *const *name = group_names; *name; name++)
        json_add(migration.groups, *name, json_array());
    take_folder(&migration, "config", "", 0);
    take_keys(&migration);
    take_sessions(&migration);
    if (json_first(wanted))
        instance_forget(NULL);
    json *report = json_build("{from:{config:s, data:s}, groups:o}", migration.config_root,
                              migration.data_root, migration.groups);
    free(migration.config_root);
    free(migration.data_root);
    return report;
}
