/* Choosing the repository that a session in a workspace works in. */
#include "api/ui.h"
#include "base/path.h"
#include "base/text.h"
#include "project/repo.h"
#include "project/repos.h"
#include "session/workspace.h"

static const char *chosen(const struct ui_scope *scope, const struct project *workspace)
{
    const char *path = json_str(scope->metadata, "workspace.directory");
    const char *name = path ? path_within(workspace->directory, path) : NULL;

    return str_blank(name) ? NULL : name;
}

static struct instance *workspace_of(const struct ui_scope *scope, struct error *err)
{
    return scope->session ? instance_get(json_str(scope->session, "directory"), err)
                          : instance_hold(scope->request->instance);
}

static char *branch_of(const struct project *workspace, const char *name)
{
    char *path = path_join(workspace->directory, name);
    struct repo repo;

    repo_at(&repo, path);

    char *branch = project_branch(&(struct project){.git_dir = repo.git_dir});
    repo_release(&repo);
    free(path);
    return branch;
}

static json *picker(const struct project *workspace, const char *current)
{
    struct strv names = {0};
    bool whole = repos_list(&names, workspace);
    json *items = json_array();

    VEC_EACH (name, names) {
        char *branch = branch_of(workspace, *name);

        json_append(items, json_build("{label:s, detail:s, current:b, arguments:s}", *name, branch,
                                      str_is(*name, current), *name));
        free(branch);
    }
    if (current)
        json_append(items, json_build("{label:'None', detail:'The folder above', arguments:'.'}"));
    strv_release(&names);
    return json_build("{picker:{title:s, items:o}}",
                      whole ? "Project" : "Project (a partial list: /project PATH takes any)",
                      items);
}

static json *choose(const struct ui_scope *scope, const struct project *workspace, const char *name,
                    struct error *err)
{
    char *path = workspace_find(workspace, name, err);
    struct instance *there = path ? instance_get(path, err) : NULL;
    json *reply = NULL, *changes = json_build("{directory:s}", path);

    if (there)
        reply = ui_change_metadata(
            scope, "workspace", changes,
            ui_notice("Working in %s%s", path,
                      there->config->trusted ? "" : ", whose own settings are not trusted yet"),
            err);
    json_free(changes);
    instance_drop(there);
    free(path);
    return reply;
}

static json *run(const struct ui_scope *scope, const char *arguments, struct error *err)
{
    struct instance *workspace = workspace_of(scope, err);
    const struct project *project = workspace ? workspace->project : NULL;
    json *reply = NULL;

    if (project && project->git_dir)
        error_fill(err, ERROR_INVALID, "/project is for a folder that holds several repositories");
    else if (project)
        reply = *arguments ? choose(scope, project, arguments, err)
                           : picker(project, chosen(scope, project));
    instance_drop(workspace);
    return reply;
}

void ui_project_control(const struct ui_scope *scope, json *controls)
{
    struct instance *workspace = workspace_of(scope, NULL);
    const char *name = workspace ? chosen(scope, workspace->project) : NULL;

    if (name || (workspace && repos_are_several(workspace->project))) {
        char *branch = name ? branch_of(workspace->project, name) : NULL;
        char *label = xasprintf("%s%s%s", name ? name : "no project", branch ? ":" : "",
                                branch ? branch : "");

        json_append(
            controls,
            json_build("{label:s, title:'Project', command:'project', isState:true}", label));
        free(label);
        free(branch);
    }
    instance_drop(workspace);
}

const struct ui_command panel_project = {"project", "[NAME]", "Choose the repository to work in",
                                         run};
