#include "project/project.h"

#include <ctype.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "extension.h"
#include "project/repo.h"

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* The id that a URL or a "user@host:path" gives; NULL for a remote on this machine. */
static char *remote_id(const char *url)
{
    const char *scheme_end = strstr(url, "://");
    const char *host = scheme_end ? scheme_end + 3 : url;
    const char *path = host + strcspn(host, scheme_end ? "/" : ":/");

    if (str_starts(url, "file:") || *path != (scheme_end ? '/' : ':'))
        return NULL;
    for (const char *at = host; at < path; at++)
        if (*at == '@')
            host = at + 1;

    size_t host_len = strcspn(host, ":/");
    struct slice name = slice_of(path + 1 + strspn(path + 1, "/"));
    while (slice_ends(name, "/"))
        name.len--;
    if (slice_ends(name, ".git"))
        name.len -= strlen(".git");
    if (!host_len || !name.len)
        return NULL;

    struct buf key = {0};
    buf_add_str(&key, "git-remote:");
    for (size_t i = 0; i < host_len; i++)
        buf_add_char(&key, (char)tolower((unsigned char)host[i]));
    buf_printf(&key, "/%.*s", SLICE_ARGS(name));
    char *id = sha1_hex(buf_slice(&key));
    buf_release(&key);
    return id;
}

/* The id that OpenCode left in the repository. Ids end up in paths, so only a plain word counts. */
static char *cached_id(const struct repo *repo)
{
    char *id = repo_line(repo->common_dir, "opencode");

    if (id && !id[strspn(id, LETTERS_AND_DIGITS)] && strlen(id) <= 64 && !str_is(id, "global"))
        return id;
    free(id);
    return NULL;
}

static char *repo_id(const struct repo *repo)
{
    char *url = repo_config_get(repo, "remote.origin.url");
    char *id = url ? remote_id(url) : NULL;

    free(url);
    if (id || (id = cached_id(repo)))
        return id;

    char *key = xasprintf("git-dir:%s", repo->common_dir);
    id = sha1_hex(slice_of(key));
    free(key);
    return id;
}

/* Takes `directory`. */
static struct project_choice choose(char *directory, struct repo *repo)
{
    bool is_git = repo_find(repo, directory);
    struct project_choice choice = {directory, xstrdup(is_git ? repo->root : "/"), is_git};

    for (const struct extension *const *at = extensions(); *at; at++)
        if ((*at)->choose_project)
            (*at)->choose_project(&choice);
    return choice;
}

struct project *project_open(const char *directory, struct error *err)
{
    char *real = realpath(directory ? directory : ".", NULL);

    if (!real) {
        error_fill_errno(err, "cannot work in %s", directory ? directory : "the current folder");
        return NULL;
    }
    if (!folder_exists(real)) {
        error_fill(err, ERROR_INVALID, "cannot work in %s: it is not a folder", real);
        free(real);
        return NULL;
    }

    struct repo repo;
    struct project_choice choice = choose(real, &repo);
    struct project *project = xmalloc(sizeof *project);
    bool is_git = choice.is_git && repo.root;
    *project = (struct project){
        .directory = choice.directory,
        .root = choice.root,
        .git_dir = is_git ? xstrdup(repo.git_dir) : NULL,
        .id = is_git ? repo_id(&repo) : xstrdup("global"),
        .limits = {choice.walk_max_entries, choice.walk_max_ms},
    };
    repo_release(&repo);
    return project;
}

void project_free(struct project *project)
{
    if (!project)
        return;
    free(project->directory);
    free(project->root);
    free(project->git_dir);
    free(project->id);
    free(project);
}

bool project_holds(const struct project *project, const char *path)
{
    return path_within(str_is(project->root, "/") ? project->directory : project->root, path) &&
           !project_file_is_secret(path);
}

char *project_branch(const struct project *project)
{
    static const char prefix[] = "ref: refs/heads/";
    char *head = project->git_dir ? repo_line(project->git_dir, "HEAD") : NULL;
    /* A repository that keeps its refs in a table has this placeholder for HEAD. */
    bool named = str_starts(head, prefix) && !str_ends(head, "/.invalid");
    char *branch = named ? xstrdup(head + strlen(prefix)) : NULL;

    free(head);
    return branch;
}

static bool lies_within(enum root root, const char *name, const char *path, bool at_any_depth)
{
    char *written = root_path(root, name), *real = path_real(written);
    const char *below = path_within(real, path);
    bool within = below && (at_any_depth || !strchr(below, '/'));

    free(written);
    free(real);
    return within;
}

bool project_file_is_secret(const char *path)
{
    /* auth.json may be a link to a file kept elsewhere. */
    return lies_within(ROOT_STATE, NULL, path, true) || lies_within(ROOT_DATA, NULL, path, false) ||
           lies_within(ROOT_DATA, "auth.json", path, false) ||
           (str_starts(path_extension(path), ".json") &&
            lies_within(ROOT_CONFIG, NULL, path, false));
}
