#include "api/worktree.h"

#include "base/path.h"
#include "project/worktree.h"

static struct project *open_project(const char *directory, struct error *err)
{
    char *cwd = path_cwd(err), *path = cwd ? path_resolve(cwd, directory ? directory : ".") : NULL;
    struct project *project = path ? project_open(path, err) : NULL;

    free(path);
    free(cwd);
    return project;
}

json *api_worktree_create(const char *directory, const char *ref, struct error *err)
{
    struct project *project = open_project(directory, err);
    json *worktree = project ? worktree_add_throwaway(project, ref, err) : NULL;

    if (worktree) {
        char *place = path_resolve(json_str(worktree, "path"),
                                   path_shorten(project->root, project->directory));

        json_set_str(worktree, "directory", place);
        free(place);
    }
    project_free(project);
    return worktree;
}

json *api_worktree_diff_size(const json *worktree, struct error *err)
{
    return worktree_measure_throwaway(json_str_or(worktree, "path", "/"),
                                      json_str_or(worktree, "commit", "HEAD"), err);
}

int api_worktree_remove(const char *directory, const json *worktree, struct error *err)
{
    struct project *project = open_project(directory, err);
    int rc =
        project ? worktree_remove_throwaway(project, json_str_or(worktree, "path", "/"), err) : -1;

    project_free(project);
    return rc;
}
