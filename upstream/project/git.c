#include "project/git.h"

#include "base/process.h"
#include "base/text.h"

enum { GIT_MAX_BYTES = 64 << 20, GIT_TIMEOUT_MS = 60000 };

static const char *const environment[] = {
    "GIT_OPTIONAL_LOCKS=0",
    "GIT_TERMINAL_PROMPT=0",
    "GIT_LITERAL_PATHSPECS=1",
    /* A partial clone would fetch what it lacks, with a program that its config names. */
    "GIT_NO_LAZY_FETCH=1",
    "GIT_ALLOW_PROTOCOL=none",
    /* These are set if we were started by a hook, and may be about another repository. */
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    /* These would change what is listed and printed. */
    "GIT_CONFIG",
    "GIT_DIFF_OPTS",
    NULL,
};

static const char *const settings[] = {
    "core.fsmonitor=false",        "core.hooksPath=/dev/null", "core.alternateRefsCommand=",
    "log.showSignature=false",     "gpg.program=false",        "gpg.x509.program=false",
    "gpg.ssh.program=false",       "submodule.recurse=false",  "status.submoduleSummary=false",
    "diff.autoRefreshIndex=false", /* `diff` writes the index even without optional locks */
    "core.bigFileThreshold=8m",    "color.ui=false",           NULL,
};

static const char *const diffing_commands[] = {"diff", "diff-files", "diff-index", "diff-tree",
                                               "log",  "show",       NULL};

/* These open no file of the work tree, and so run no filter. */
static const char *const history_commands[] = {"for-each-ref", "ls-tree",   "merge-base",
                                               "rev-list",     "rev-parse", NULL};

static int run(struct process_capture *capture, const struct project *project,
               const struct strv *argv, struct error *err)
{
    struct process_spec spec = {(const char *const *)argv->at,
                                project->git_dir ? project->root : project->directory, environment};

    capture->max_bytes = GIT_MAX_BYTES;
    capture->timeout_ms = GIT_TIMEOUT_MS;
    return process_run(&spec, capture, err);
}

/* `key` is "filter.NAME.something". */
static int disable_filter(struct strv *argv, struct slice key, struct error *err)
{
    static const char *const blanks[] = {"clean=", "smudge=", "process=", "required=false"};

    if (memchr(key.data, '=', key.len))
        return error_set(err, "will not run git here: the setting %.*s cannot be turned off",
                         SLICE_ARGS(key));
    while (key.len && key.data[key.len - 1] != '.')
        key.len--;
    for (size_t i = 0; i < ARRAY_LEN(blanks); i++) {
        strv_add(argv, "-c");
        strv_take(argv, xasprintf("%.*s%s", SLICE_ARGS(key), blanks[i]));
    }
    return 0;
}

/* No switch turns all filters off. git itself is asked for their names, so that none can hide where
 * our reading of its config differs. */
static int disable_filters(struct strv *argv, const struct project *project, struct error *err)
{
    struct process_capture capture = {0};
    struct strv query = {0};

    strv_add_all(&query, (const char *const *)argv->at);
    strv_add_all(&query, GIT_ARGS("config", "-z", "--name-only", "--list"));

    int rc = run(&capture, project, &query, err);
    if (rc > 0)
        rc = error_set(err, "git config failed: %.*s",
                       SLICE_ARGS(slice_trim(buf_slice(&capture.errors))));
    for (struct slice rest = buf_slice(&capture.out), key; !rc && slice_split(&rest, '\0', &key);)
        if (slice_starts(key, "filter."))
            rc = disable_filter(argv, key, err);
    strv_release(&query);
    buf_release(&capture.out);
    buf_release(&capture.errors);
    return rc;
}

static int build_command(struct strv *argv, const struct project *project, const char *const *args,
                         struct error *err)
{
    bool diffs = str_among(args[0], diffing_commands);

    strv_add_all(argv, GIT_ARGS("git", "--no-pager"));
    /* core.worktree could point anywhere. */
    if (project->git_dir)
        strv_add_all(argv, GIT_ARGS("--work-tree", project->root));
    for (const char *const *setting = settings; *setting; setting++)
        strv_add_all(argv, GIT_ARGS("-c", *setting));
    if (!str_among(args[0], history_commands) && disable_filters(argv, project, err) < 0)
        return -1;
    strv_add(argv, args[0]);
    if (diffs)
        strv_add_all(argv,
                     GIT_ARGS("--no-ext-diff", "--no-textconv", "--no-color", "--submodule=short"));
    /* Looking into a submodule's files would bring its own config into play. */
    if (diffs || str_is(args[0], "status"))
        strv_add(argv, "--ignore-submodules=dirty");
    strv_add_all(argv, args + 1);
    return 0;
}

int git_run(struct buf *out, const struct project *project, const char *const *args,
            struct slice input, struct error *err)
{
    struct process_capture capture = {input};
    struct strv argv = {0};
    int rc = build_command(&argv, project, args, err);

    if (rc == 0)
        rc = run(&capture, project, &argv, err);
    if (rc > 0)
        rc = error_set_kind(err, ERROR_INVALID, "git %s failed: %.*s", args[0],
                            SLICE_ARGS(slice_trim(buf_slice(&capture.errors))));
    if (rc == 0 && out)
        buf_add_slice(out, buf_slice(&capture.out));
    strv_release(&argv);
    buf_release(&capture.out);
    buf_release(&capture.errors);
    return rc;
}

char *git_text(const struct project *project, const char *const *args, struct error *err)
{
    struct buf out = {0};

    if (git_run(&out, project, args, slice_of(""), err) < 0)
        return NULL;

    char *text = slice_dup(slice_trim(buf_slice(&out)));
    buf_release(&out);
    return text;
}
