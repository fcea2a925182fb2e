#include "config/trust.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "config/layers.h"

bool trust_is_forced(void)
{
    return env_is_on(env_own("TRUST"));
}

const char *trust_root(const struct project *project)
{
    return project->git_dir ? project->root : project->directory;
}

/* Digests are kept by full path, so two roots with one hash could only make each other ask. */
static char *record_path(const struct project *project)
{
    char *name = xasprintf("trust/%016" PRIx64 ".json", hash_bytes(slice_of(trust_root(project))));
    char *path = root_path(ROOT_DATA, name);

    free(name);
    return path;
}

/* A record that cannot be read trusts nothing. */
static json *read_record(const char *path)
{
    struct buf text = {0};
    json *record = NULL;

    if (file_read(&text, path, CONFIG_MAX_BYTES, NULL) == 0)
        record = json_parse(buf_slice(&text), NULL);
    buf_release(&text);
    return record;
}

bool trust_covers(const struct config *config, const struct project *project)
{
    char *path = record_path(project);

    stamps_take(config->stamps, path);
    json *record = read_record(path);
    bool covers = true;
    JSON_EACH (digest, config->digests)
        covers = covers && json_is(json_get(json_get(record, "digests"), json_key(digest)), NULL,
                                   json_str(digest, NULL));
    json_free(record);
    free(path);
    return covers;
}

char *trust_digest(const struct config *config)
{
    char *text = json_text(config->digests), *digest = sha256_hex(slice_of(text));

    free(text);
    return digest;
}

int trust_grant(const struct config *config, const struct project *project, struct error *err)
{
    char *path = record_path(project);
    json *record = json_build("{root:s, time:I}", trust_root(project), clock_now_ms());
    json *earlier = read_record(path), *digests = json_ensure(record, "digests");
    struct buf text = {0};

    /* Other folders of the project have files of their own. */
    JSON_EACH (digest, json_get(earlier, "digests"))
        if (json_key(digest))
            json_add(digests, json_key(digest), json_copy(digest));
    json_merge(digests, config->digests);
    json_set(record, "lsp",
             json_is(earlier, "root", trust_root(project)) ? json_copy(json_get(earlier, "lsp"))
                                                           : NULL);
    json_write_pretty(&text, record);
    int rc = file_replace(path, buf_slice(&text), 0600, err);
    buf_release(&text);
    json_free(earlier);
    json_free(record);
    free(path);
    return rc;
}

bool trust_allows_servers(const struct config *config, const struct project *project)
{
    char *path = record_path(project);
    json *record = stamp_is_absent(stamps_take(config->stamps, path)) ? NULL : read_record(path);
    bool allowed = json_bool(record, "lsp", false) && json_is(record, "root", trust_root(project));

    json_free(record);
    free(path);
    return allowed;
}

int trust_set_servers(const struct project *project, bool allowed, struct error *err)
{
    char *path = record_path(project);
    json *earlier = read_record(path);
    json *record = json_build("{root:s, time:I, digests:c, lsp:b}", trust_root(project),
                              clock_now_ms(), json_get(earlier, "digests"), allowed);
    char *text = json_text(record);
    int rc = allowed || json_get(record, "digests") ? file_replace(path, slice_of(text), 0600, err)
                                                    : trust_revoke(project, err);

    free(text);
    json_free(record);
    json_free(earlier);
    free(path);
    return rc;
}

int trust_revoke(const struct project *project, struct error *err)
{
    char *path = record_path(project);
    int rc = unlink(path) < 0 && errno != ENOENT ? error_errno(err, "cannot remove %s", path) : 0;

    free(path);
    return rc;
}

json *trust_list(void)
{
    char *folder = root_path(ROOT_DATA, "trust");
    struct strv names = {0};
    json *list = json_array();

    folder_list(&names, folder, NULL);
    for (size_t i = 0; i < names.len; i++) {
        char *path = path_join(folder, names.at[i]);
        json *record = str_ends(path, ".json") ? read_record(path) : NULL;

        if (json_str(record, "root"))
            json_append(list, json_build("{root:s, time:I}", json_str(record, "root"),
                                         json_int(record, "time", 0)));
        json_free(record);
        free(path);
    }
    strv_release(&names);
    free(folder);
    return list;
}
