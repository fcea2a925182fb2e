#include "tool/launch.h"

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/text.h"
#include "extension.h"
#include "permission/fence.h"
#include "project/repo.h"
#include "tool/bash.h"

/* Our own credentials stay with us. */
static const char *const always_env[] = {
    "PAGER=cat",
    "GIT_PAGER=cat",
    "AGENT=1",
    "OPENCODE=1",
    "OPENCODE_SERVER_PASSWORD",
    "OPENCODE_AUTH_CONTENT",
    "GPG_TTY",
    "BASH_ENV",
    "CDPATH",
    "SSH_ASKPASS_REQUIRE=never",
    NULL,
};

/* Without a terminal, nothing may wait for a person. */
static const char *const piped_env[] = {
    "EDITOR=false",
    "VISUAL=false",
    "GIT_EDITOR=false",
    "GIT_MERGE_AUTOEDIT=no",
    "GIT_TERMINAL_PROMPT=0",
    "GH_PROMPT_DISABLED=1",
    "DEBIAN_FRONTEND=noninteractive",
    "TERM=dumb",
    NULL,
};

/* The model's keystrokes do not belong in the user's shell history. */
static const char *const terminal_env[] = {
    "TERM=xterm-256color", "HISTFILE=/dev/null", "COLUMNS", "LINES", "TMUX", NULL};

static const char *const always_writable[] = {
    "/tmp",     "/var/tmp",  "/dev/null", "/dev/zero", "/dev/full",
    "/dev/tty", "/dev/ptmx", "/dev/pts",  "/dev/shm",  NULL,
};

/* The user's own shell if it speaks the syntax that models write and that we parse. */
static const char *default_shell(void)
{
    static char *shell;
    const char *own = env_get("SHELL");

    if (!shell && own && word_listed(path_name(own), "bash zsh"))
        shell = process_which(own);
    if (!shell)
        shell = process_which("bash");
    return shell ? shell : "/bin/sh";
}

const char *bash_shell(const json *config)
{
    const char *shell = json_str(config, "shell");

    return str_blank(shell) ? default_shell() : shell;
}

/* Only what a commit on the work tree's own branch writes: no hook, config or other work tree. */
static void allow_commits(struct strv *writable, const struct repo *repo)
{
    static const char *const below[] = {"objects", "refs/heads/" FENCE_BRANCH_FOLDER,
                                        "logs/refs/heads/" FENCE_BRANCH_FOLDER};
    char *trees = path_join(repo->common_dir, "worktrees"), *parent = path_parent(repo->git_dir);

    if (str_is(parent, trees)) {
        strv_add(writable, repo->git_dir);
        for (size_t i = 0; i < ARRAY_LEN(below); i++) {
            strv_take(writable, path_join(repo->common_dir, below[i]));
            folder_make(writable->at[writable->len - 1], 0777, NULL); /* `git gc` removes it */
        }
    }
    free(parent);
    free(trees);
}

const struct sandbox *launch_sandbox(struct sandbox *sandbox, const json *config,
                                     const struct project *project, const struct policy *policy)
{
    const json *own = policy ? policy->sandbox : NULL;
    const json *settings = own ? own : json_get(config, "sandbox");
    struct repo repo;

    if (!settings || !json_bool(settings, NULL, json_bool(settings, "enabled", true)))
        return NULL;
    sandbox->offline = !json_bool(settings, "network", true);
    strv_add_all(&sandbox->writable, always_writable);
    strv_add(&sandbox->writable, project->git_dir ? project->root : project->directory);
    if (env_get("TMPDIR"))
        strv_add(&sandbox->writable, env_get("TMPDIR"));
    /* A linked work tree commits into the repository that it belongs to. */
    if (project->git_dir && repo_at(&repo, project->root)) {
        if (own)
            allow_commits(&sandbox->writable, &repo);
        else
            strv_add(&sandbox->writable, repo.common_dir);
        repo_release(&repo);
    }
    JSON_EACH (path, json_get(settings, "write"))
        strv_take(&sandbox->writable,
                  path_resolve(project->directory, json_str_or(path, NULL, "")));
    return sandbox;
}

void launch_init(struct launch *launch, const struct call *call, const char *command,
                 const char *directory, bool on_terminal)
{
    const char *shell = bash_shell(call->config->values), **word = launch->argv;

    *launch = (struct launch){{launch->argv, directory}};
    *word++ = shell;
    /* Even with -c, zsh reads .zshenv, and bash reads .bashrc below sshd. */
    if (word_listed(path_name(shell), "bash zsh"))
        *word++ = str_is(path_name(shell), "zsh") ? "-f" : "--norc";
    *word++ = "-c";
    *word = command;
    strv_add_all(&launch->env, always_env);
    strv_add_all(&launch->env, on_terminal ? terminal_env : piped_env);
    for (const struct extension *const *each = extensions(); *each; each++)
        if ((*each)->shell_env)
            (*each)->shell_env(directory, call->session_id, &launch->env);
    launch->spec.env = (const char *const *)launch->env.at;
    launch->spec.sandbox =
        launch_sandbox(&launch->sandbox, call->config->values, call->project, call->policy);
}

void launch_release(struct launch *launch)
{
    strv_release(&launch->env);
    strv_release(&launch->sandbox.writable);
}
