#include "project/worktree.h"

#include <stdio.h>

#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "project/git.h"
#include "project/repo.h"

static int git(const struct project *project, const char *const *args, struct error *err)
{
    return git_run(NULL, project, args, slice_of(""), err);
}

/* Runs git in a work tree, and never in a repository that merely lies above it. */
static char *git_within(const char *path, const char *const *args, struct error *err)
{
    struct repo repo;

    if (!repo_at(&repo, path)) {
        error_fill(err, ERROR_INVALID, "%s is not a git work tree", path);
        return NULL;
    }
    struct project tree = {.directory = repo.root, .root = repo.root, .git_dir = repo.git_dir};
    char *text = git_text(&tree, args, err);

    repo_release(&repo);
    return text;
}

char *worktree_commit(const struct project *project, const char *ref, struct error *err)
{
    char *peeled = xasprintf("%s^{commit}", ref);
    char *id =
        git_text(project, GIT_ARGS("rev-parse", "-q", "--verify", "--end-of-options", peeled), err);

    if (!id && err && err->kind == ERROR_INVALID) {
        error_release(err);
        error_fill(err, ERROR_NOT_FOUND, "there is no commit \"%s\" in %s", ref,
                   project->directory);
    }
    free(peeled);
    return id;
}

/* git refuses to remove a tree that is half made or half gone, but forgets a missing one. */
static int discard(const struct project *project, const char *path, struct error *err)
{
    if (folder_remove(path, err) < 0)
        return -1;
    git(project, GIT_ARGS("worktree", "remove", "--force", "--force", path), NULL);
    return 0;
}

int worktree_add(const struct project *project, const char *path, const char *branch,
                 const char *commit, struct error *err)
{
    char *parent = path_parent(path);
    int rc = folder_make(parent, 0700, err);

    free(parent);
    if (rc < 0 || (folder_exists(path) && discard(project, path, err) < 0))
        return -1;
    if (!branch)
        return git(project, GIT_ARGS("worktree", "add", "-q", "--detach", path, commit), err);
    return git(project, GIT_ARGS("worktree", "add", "-qff", "-B", branch, path, commit), err);
}

int worktree_is_dirty(const char *path, struct error *err)
{
    char *text =
        git_within(path, GIT_ARGS("status", "--porcelain", "--untracked-files=normal"), err);
    int dirty = text ? *text != '\0' : -1;

    free(text);
    return dirty;
}

static int check_pushed(const struct project *project, const char *path, const char *commit,
                        const struct strv *pushed, struct error *err)
{
    for (size_t i = 0; i < pushed->len; i++)
        if (str_is(commit, pushed->at[i]) ||
            git(project, GIT_ARGS("merge-base", "--is-ancestor", commit, pushed->at[i]), NULL) == 0)
            return 0;
    return error_set_kind(err, ERROR_BUSY, "%s has commits that were not pushed", path);
}

static int check_tree(const struct project *project, const char *path, const struct strv *pushed,
                      struct error *err)
{
    int changed = worktree_is_dirty(path, err);

    if (changed)
        return changed < 0 ? -1
                           : error_set_kind(err, ERROR_BUSY, "%s has uncommitted changes", path);
    char *head = git_within(path, GIT_ARGS("rev-parse", "HEAD"), err);
    int rc = head ? check_pushed(project, path, head, pushed, err) : -1;

    free(head);
    return rc;
}

int worktree_remove(const struct project *project, const char *path, const char *branch,
                    const struct strv *pushed, struct error *err)
{
    char *ref = xasprintf("refs/heads/%s", branch), *tip = worktree_commit(project, ref, NULL);
    char *doomed = xasprintf("%s.removed", path);
    int rc = tip ? check_pushed(project, path, tip, pushed, err) : 0;

    /* It leaves its place in one step, so that half a tree is never taken for changed work. */
    if (rc == 0 && folder_exists(path) && (rc = check_tree(project, path, pushed, err)) == 0 &&
        rename(path, doomed) < 0)
        rc = error_errno(err, "cannot remove %s", path);
    if (rc == 0 && (folder_remove(doomed, err) < 0 || discard(project, path, err) < 0))
        rc = -1;
    if (rc == 0 && tip)
        rc = git(project, GIT_ARGS("update-ref", "-d", ref, tip), err);
    free(doomed);
    free(tip);
    free(ref);
    return rc;
}

static char *throwaway_folder(void)
{
    char *folder = root_path(ROOT_DATA, "throwaway"), *real = path_real(folder);

    free(folder);
    return real;
}

static int check_throwaway(const char *path, struct error *err)
{
    char *folder = throwaway_folder(), *real = path_real(path), *parent = path_parent(real);
    bool ours = str_is(parent, folder) && str_is(real, path);

    free(parent);
    free(real);
    free(folder);
    return ours ? 0 : error_set_kind(err, ERROR_INVALID, "%s is not a throwaway work tree", path);
}

json *worktree_add_throwaway(const struct project *project, const char *ref, struct error *err)
{
    if (!project->git_dir) {
        error_fill(err, ERROR_INVALID, "%s is not in a git repository", project->directory);
        return NULL;
    }
    char *commit = worktree_commit(project, ref, err), *folder = throwaway_folder();
    struct buf path = {0};
    json *made = NULL;

    buf_printf(&path, "%s/", folder);
    random_word(&path, 10);
    if (commit && worktree_add(project, path.data, NULL, commit, err) == 0)
        made = json_build("{path:s, commit:s}", path.data, commit);
    buf_release(&path);
    free(folder);
    free(commit);
    return made;
}

json *worktree_measure_throwaway(const char *path, const char *commit, struct error *err)
{
    if (check_throwaway(path, err) < 0)
        return NULL;
    char *added = git_within(path, GIT_ARGS("add", "--all"), err);
    char *lines =
        added ? git_within(path, GIT_ARGS("diff", "--cached", "--numstat", commit, "--"), err)
              : NULL;
    size_t files = 0, additions = 0, deletions = 0;

    for (struct slice rest = slice_of(lines), line; slice_line(&rest, &line); files++) {
        char *end;

        additions += strtoul(line.data, &end, 10);
        deletions += strtoul(end, NULL, 10);
    }
    json *size =
        lines ? json_build("{files:z, additions:z, deletions:z}", files, additions, deletions)
              : NULL;
    free(lines);
    free(added);
    return size;
}

int worktree_remove_throwaway(const struct project *project, const char *path, struct error *err)
{
    return check_throwaway(path, err) < 0 ? -1 : discard(project, path, err);
}
