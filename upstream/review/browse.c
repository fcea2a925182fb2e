#include "review/browse.h"

#include <inttypes.h>
#include <limits.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "config/secrets.h"
#include "project/changes.h"
#include "project/git.h"

enum { FILE_MAX_BYTES = 8 << 20 };

#define SUBMODULE_MODE "160000"

int browse_check(const struct project *project, struct error *err)
{
    if (project->git_dir)
        return 0;
    return error_set_kind(err, ERROR_INVALID, "%s is not in a git repository", project->directory);
}

char *browse_commit_id(const struct project *project, const char *ref, struct error *err)
{
    char *peeled = xasprintf("%s^{commit}", ref);
    struct error own = {0};
    char *id = *ref == '-' || *ref == '^'
                   ? NULL
                   : git_text(project, GIT_ARGS("rev-parse", "--verify", "--quiet", peeled), &own);

    /* With --quiet, git has words only where the trouble is not the name. */
    if (!id && own.message && !str_ends(own.message, ": "))
        error_fill(err, own.kind, "%s", own.message);
    else if (!id)
        error_fill(err, ERROR_NOT_FOUND, "there is no branch or commit \"%s\"", ref);
    error_release(&own);
    free(peeled);
    return id;
}

static json *parse_commit(struct slice rest)
{
    struct slice id = {0}, parents = {0}, author = {0}, time = {0}, parent;
    json *list = json_array();

    slice_split(&rest, '\n', &id);
    slice_split(&rest, '\n', &parents);
    slice_split(&rest, '\n', &author);
    slice_split(&rest, '\n', &time);
    while (slice_split(&parents, ' ', &parent))
        json_append(list, json_slice(parent));
    return json_build(
        "{id:S, parents:o, author:S, time:I, subject:S}", id, list, author,
        (int64_t)MIN_OF(time.len ? strtoull(time.data, NULL, 10) : 0, 1ULL << 40) * 1000, rest);
}

json *browse_commits(const struct project *project, const char *revisions, int64_t skip,
                     int64_t limit, struct error *err)
{
    char *skipped = xasprintf("--skip=%" PRId64, skip), *most = xasprintf("-n%" PRId64, limit);
    struct buf out = {0};
    json *list = NULL;

    if (git_run(&out, project,
                GIT_ARGS("log", "-z", "--encoding=UTF-8", "--format=%H%n%P%n%an%n%at%n%s", skipped,
                         most, "--stdin"),
                slice_of(revisions), err) == 0) {
        list = json_array();
        for (struct slice rest = buf_slice(&out), entry; slice_split(&rest, '\0', &entry);)
            json_append(list, parse_commit(entry));
    }
    buf_release(&out);
    free(most);
    free(skipped);
    return list;
}

json *browse_branches(const struct project *project, struct error *err)
{
    char *refs = git_text(project,
                          GIT_ARGS("for-each-ref", "--sort=-committerdate",
                                   "--format=%(refname)%(if)%(symref)%(then) link%(end)",
                                   "refs/heads", "refs/remotes"),
                          err);

    if (!refs)
        return NULL;

    char *current = project_branch(project), *usual = project_default_branch(project);
    json *list = json_array();
    for (struct slice rest = slice_of(refs), ref; slice_line(&rest, &ref);) {
        bool remote = slice_starts(ref, "refs/remotes/");
        size_t prefix = strlen(remote ? "refs/remotes/" : "refs/heads/");
        if (!slice_ends(ref, " link"))
            json_append(list,
                        json_build("{name:S, remote:b}", slice_part(ref, prefix, ref.len), remote));
    }

    json *body = json_build("{root:s, current:s, default:s, branches:o}", project->root, current,
                            usual, list);
    free(usual);
    free(current);
    free(refs);
    return body;
}

/* Entries are "MODE ...\tPATH", or with `plain` only paths. Each path is listed once. */
static void add_entries(json *tree, struct map *seen, struct slice rest, bool plain)
{
    for (struct slice path, about = {"", 0}; slice_split(&rest, '\0', &path);) {
        if (!plain)
            slice_split(&path, '\t', &about);

        bool nested = slice_starts(about, SUBMODULE_MODE) || slice_ends(path, "/");
        if (!path.len || map_put(seen, path.data, tree))
            continue;
        path.len -= slice_ends(path, "/");
        json_append(json_get(tree, nested ? "submodules" : "files"), json_slice(path));
    }
}

static int list_work_tree(json *tree, struct map *seen, const struct project *project,
                          struct error *err)
{
    struct buf gone = {0}, tracked = {0}, others = {0};
    struct slice none = slice_of("");
    int rc = git_run(&gone, project, GIT_ARGS("ls-files", "-z", "--deleted"), none, err);

    if (rc == 0)
        rc = git_run(&tracked, project, GIT_ARGS("ls-files", "-z", "--stage"), none, err);
    if (rc == 0)
        rc = git_run(&others, project, GIT_ARGS("ls-files", "-z", "--others", "--exclude-standard"),
                     none, err);
    for (struct slice rest = buf_slice(&gone), path; slice_split(&rest, '\0', &path);)
        map_put(seen, path.data, tree);
    add_entries(tree, seen, buf_slice(&tracked), false);
    add_entries(tree, seen, buf_slice(&others), true);
    buf_release(&others);
    buf_release(&tracked);
    buf_release(&gone);
    return rc;
}

json *browse_tree(const struct project *project, const char *ref, struct error *err)
{
    json *tree = json_build("{files:[], submodules:[]}");
    char *id = ref ? browse_commit_id(project, ref, err) : NULL;
    struct map seen = {0};
    struct buf out = {0};
    int rc = !ref ? list_work_tree(tree, &seen, project, err)
             : id ? git_run(&out, project, GIT_ARGS("ls-tree", "-r", "-z", id), slice_of(""), err)
                  : -1;

    add_entries(tree, &seen, buf_slice(&out), false);
    map_release(&seen, NULL);
    buf_release(&out);
    free(id);
    if (rc == 0)
        return tree;
    json_free(tree);
    return NULL;
}

bool browse_is_secret(const struct project *project, const char *path)
{
    char *full = path_join(project->root, path);
    bool secret = project_file_is_secret(full);

    free(full);
    return secret;
}

/* A link's content is its target, as in a commit. */
static int read_work_file(struct buf *out, const struct project *project, const char *path,
                          struct error *err)
{
    char *full = path_join(project->root, path), *folder = path_parent(full);
    char *real = path_real(folder), *file = path_join(real, path_name(full));
    int rc = 0;

    if (!project_holds(project, file))
        rc = error_set_kind(err, ERROR_INVALID, "%s is not a file of this repository", path);

    ssize_t len = rc < 0 ? 0 : readlink(file, buf_reserve(out, PATH_MAX), PATH_MAX);
    buf_set_len(out, (size_t)MAX_OF(len, 0));
    if (len < 0)
        rc = file_read(out, file, FILE_MAX_BYTES, err);
    free(file);
    free(real);
    free(folder);
    free(full);
    return rc;
}

static int read_committed(struct buf *out, const struct project *project, const char *ref,
                          const char *path, struct error *err)
{
    char *id = browse_commit_id(project, ref, err);

    if (!id)
        return -1;

    char *object = xasprintf("%s:%s", id, path);
    char *size = browse_is_secret(project, path)
                     ? NULL
                     : git_text(project, GIT_ARGS("cat-file", "-s", object), NULL);
    int rc;
    if (!size)
        rc = error_set_kind(err, ERROR_NOT_FOUND, "%s has no file %s", ref, path);
    else if (strtoll(size, NULL, 10) > FILE_MAX_BYTES)
        rc = error_set_kind(err, ERROR_INVALID, "%s is larger than 8 MB", path);
    else
        rc = git_run(out, project, GIT_ARGS("cat-file", "blob", object), slice_of(""), err);
    free(size);
    free(object);
    free(id);
    return rc;
}

json *browse_file(const struct project *project, const char *ref, const char *path,
                  struct error *err)
{
    struct buf text = {0};
    json *file = NULL;

    if ((ref ? read_committed(&text, project, ref, path, err)
             : read_work_file(&text, project, path, err)) == 0) {
        secrets_mask_file_in(&text, project->root, path);
        bool binary = memchr(buf_str(&text), '\0', text.len);
        file = json_build("{path:s, size:z, binary:b, content:o}", path, text.len, binary,
                          binary ? NULL : json_slice(buf_slice(&text)));
    }
    buf_release(&text);
    return file;
}
