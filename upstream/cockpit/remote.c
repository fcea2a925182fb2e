#include "cockpit/remote.h"

#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "project/git.h"
#include "project/repo.h"

enum { TIMEOUT_MS = 10 * 60 * 1000, MAX_OUTPUT_BYTES = 1 << 20 };

/* Housekeeping would take all of the user's objects for garbage, since no ref here names them. */
static const char config[] =
    "[core]\nbare = true\nhooksPath = /dev/null\n"
    "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    "[fetch]\nwriteCommitGraph = false\nrecurseSubmodules = false\n"
    "[http]\nfollowRedirects = false\nlowSpeedLimit = 1\nlowSpeedTime = 60\n"
    "[credential]\nhelper =\n"
    "helper = \"!f() { test $1 != get || cat <&3; }; f\"\n";

static const char *const environment[] = {
    "GIT_CONFIG_GLOBAL=/dev/null",
    "GIT_ALLOW_PROTOCOL=http:https",
    "GIT_TERMINAL_PROMPT=0",
    "LC_ALL=C",
    "GIT_CONFIG_PARAMETERS",
    "GIT_CONFIG_COUNT",
    "GIT_ASKPASS",
    "SSH_ASKPASS",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_DIR=.",
    NULL,
};

struct scratch {
    char *folder;
    struct strv env;
};

static int put(const struct scratch *scratch, const char *name, struct slice bytes,
               struct error *err)
{
    char *path = path_join(scratch->folder, name);
    int rc = file_replace(path, bytes, 0600, err);

    free(path);
    return rc;
}

/* The newest refs tell the server what it need not send. */
static int fill(const struct scratch *scratch, const struct project *project,
                const struct repo *repo, struct error *err)
{
    char *shallow = path_join(repo->common_dir, "shallow");
    struct buf refs = {0}, ends = {0};

    file_read(&ends, shallow, MAX_OUTPUT_BYTES, NULL);
    bool failed =
        git_run(&refs, project,
                GIT_ARGS("for-each-ref", "--count=100", "--sort=-committerdate",
                         "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes"),
                slice_of(""), err) < 0 ||
        put(scratch, "packed-refs", buf_slice(&refs), err) < 0 ||
        put(scratch, "config", slice_of(config), err) < 0 ||
        put(scratch, "refs/.keep", slice_of(""), err) < 0 ||
        put(scratch, "HEAD", slice_of("ref: refs/heads/none\n"), err) < 0 ||
        (ends.len && put(scratch, "shallow", buf_slice(&ends), err) < 0);

    buf_release(&ends);
    buf_release(&refs);
    free(shallow);
    return failed ? -1 : 0;
}

/* Close it whether or not this fails. */
static int scratch_open(struct scratch *scratch, const struct project *project, struct error *err)
{
    struct buf name = {0};
    struct repo repo;

    buf_add_str(&name, "cockpit/scratch/");
    random_word(&name, 12);
    *scratch = (struct scratch){root_path(ROOT_DATA, name.data)};
    buf_release(&name);
    if (!project->git_dir || !repo_at(&repo, project->root))
        return error_set(err, "%s is not in a git repository", project->directory);
    strv_add_all(&scratch->env, environment);
    strv_take(&scratch->env, xasprintf("GIT_OBJECT_DIRECTORY=%s/objects", repo.common_dir));
    if (env_get("SSL_CERT_FILE") && !env_get("GIT_SSL_CAINFO"))
        strv_take(&scratch->env, xasprintf("GIT_SSL_CAINFO=%s", env_get("SSL_CERT_FILE")));
    int rc = fill(scratch, project, &repo, err);

    repo_release(&repo);
    return rc;
}

static void scratch_close(struct scratch *scratch)
{
    folder_remove(scratch->folder, NULL);
    strv_release(&scratch->env);
    free(scratch->folder);
}

static void explain(struct error *err, const char *verb, const char *said)
{
    char *masked = log_mask(said), *line = text_one_line(masked, 400);
    enum error_kind kind = str_holds(said, "couldn't find remote ref") ? ERROR_NOT_FOUND
                           : str_holds(said, "(stale info)")           ? ERROR_BUSY
                                                                       : ERROR_FAILED;

    error_fill(err, kind, "git %s failed: %s", verb, line);
    free(line);
    free(masked);
}

static int run(const struct scratch *scratch, const struct remote *remote, const char *verb,
               const char *option, const char *refspec, struct error *err)
{
    /* The shell moves our pipe to a descriptor that git passes on to its credential helper. */
    const char *const argv[] = {"/bin/sh", "-c", "exec git \"$@\" 3<&0 </dev/null",
                                "git",     verb, "--quiet",
                                option,    "--", remote->url,
                                refspec,   NULL};
    struct process_spec spec = {argv, scratch->folder, (const char *const *)scratch->env.at};
    char *login = xasprintf("username=x-access-token\npassword=%.*s\n",
                            SLICE_ARGS(slice_trim(slice_of(remote->token))));
    struct process_capture capture = {slice_of(login), MAX_OUTPUT_BYTES, TIMEOUT_MS};
    int rc = process_run(&spec, &capture, err);

    if (rc > 0)
        explain(err, verb, buf_str(&capture.errors));
    buf_release(&capture.out);
    buf_release(&capture.errors);
    free(login);
    return rc ? -1 : 0;
}

char *remote_fetch(const struct remote *remote, const char *branch, struct error *err)
{
    struct scratch scratch;
    char *ref = xasprintf("refs/heads/%s", branch), *commit = NULL;

    if (scratch_open(&scratch, remote->project, err) == 0 &&
        run(&scratch, remote, "fetch", "--no-tags", ref, err) == 0) {
        commit = repo_line(scratch.folder, "FETCH_HEAD");
        if (commit)
            commit[strcspn(commit, "\t")] = '\0';
        else
            error_fill(err, ERROR_FAILED, "git fetch brought nothing for %s", branch);
    }
    scratch_close(&scratch);
    free(ref);
    return commit;
}

int remote_push(const struct remote *remote, const char *commit, const char *branch,
                const char *expected, struct error *err)
{
    struct scratch scratch;
    char *lease =
        xasprintf("--force-with-lease=refs/heads/%s:%s", branch, expected ? expected : "");
    char *refspec = xasprintf("%s:refs/heads/%s", commit, branch);
    int rc = scratch_open(&scratch, remote->project, err);

    if (rc == 0)
        rc = run(&scratch, remote, "push", lease, refspec, err);
    scratch_close(&scratch);
    free(refspec);
    free(lease);
    return rc;
}
