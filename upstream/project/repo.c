#include "project/repo.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"

enum { LINE_FILE_MAX_BYTES = 16 * 1024 };

char *repo_line(const char *folder, const char *name)
{
    char *path = path_join(folder, name), *result = NULL;
    struct buf text = {0};

    if (file_read(&text, path, LINE_FILE_MAX_BYTES, NULL) == 0) {
        struct slice rest = buf_slice(&text), line;
        if (slice_line(&rest, &line) && slice_trim(line).len)
            result = slice_dup(slice_trim(line));
    }
    buf_release(&text);
    free(path);
    return result;
}

static char *follow(const char *folder, const char *pointer)
{
    char *joined = *pointer == '/' ? xstrdup(pointer) : path_join(folder, pointer);
    char *real = realpath(joined, NULL);

    free(joined);
    return real;
}

/* In a linked work tree or a submodule, .git is a file that says where the real one is. */
static char *find_git_dir(const char *folder)
{
    char *dot_git = follow(folder, ".git");

    if (!dot_git || folder_exists(dot_git))
        return dot_git;
    free(dot_git);

    char *line = repo_line(folder, ".git");
    char *git_dir = str_starts(line, "gitdir: ") ? follow(folder, line + strlen("gitdir: ")) : NULL;
    free(line);
    return git_dir;
}

bool repo_at(struct repo *out, const char *folder)
{
    char *git_dir = find_git_dir(folder);

    memset(out, 0, sizeof *out);
    if (!git_dir)
        return false;

    char *head = repo_line(git_dir, "HEAD"), *common = repo_line(git_dir, "commondir");
    struct repo repo = {xstrdup(folder), git_dir,
                        common ? follow(git_dir, common) : xstrdup(git_dir)};
    bool found = head && repo.common_dir;
    if (found)
        *out = repo;
    else
        repo_release(&repo);
    free(head);
    free(common);
    return found;
}

static bool is_ceiling(const char *folder)
{
    struct slice rest = slice_of(env_get("GIT_CEILING_DIRECTORIES")), ceiling;

    while (slice_split(&rest, ':', &ceiling))
        if (slice_is(ceiling, folder))
            return true;
    return false;
}

bool repo_find(struct repo *out, const char *folder)
{
    char *at = xstrdup(folder);

    while (!repo_at(out, at) && !str_is(at, "/")) {
        char *parent = path_parent(at);
        free(at);
        at = parent;
        if (is_ceiling(at))
            break;
    }
    free(at);
    return out->root != NULL;
}

void repo_release(struct repo *repo)
{
    free(repo->root);
    free(repo->git_dir);
    free(repo->common_dir);
    *repo = (struct repo){0};
}
