#include "project/changes.h"
#include "project/git.h"
#include "project/scratch.h"

static char *summary(const char *directory, bool on_branch, struct buf *patch)
{
    struct project *project = project_open(directory, NULL);
    struct changes changes;
    struct error err = {0};
    struct buf out = {0};

    if ((on_branch ? changes_on_branch : changes_uncommitted)(&changes, project, 3, &err) < 0)
        buf_add_str(&out, err.message);
    VEC_EACH (change, changes.list) {
        buf_printf(&out, "%s %s +%zu -%zu;", change->file, change->status, change->additions,
                   change->deletions);
        if (patch)
            buf_add_slice(patch, buf_slice(&change->patch));
    }
    error_release(&err);
    changes_release(&changes);
    project_free(project);
    return buf_detach(&out);
}

TEST(changes_cover_edited_deleted_and_untracked_files_and_apply_again)
{
    struct buf patch = {0};

    sh("git init -q; echo '-- a' > 'a b'; echo x > gone; echo x > same; echo x > 'é\"'; echo x > "
       "type;"
       "git add .; git commit -qm x; git clone -q . ../copy;"
       "echo '++ b' > 'a b'; rm gone type; ln -s same type; touch -t 200101010000 same; echo y >> "
       "'é\"';"
       "mkdir sub; printf 'one\\r\\ntwo' > 'sub/n é'; touch empty; echo x > run; chmod +x run; ln "
       "-s run link");
    expect_text(summary(".", false, &patch),
                "a b modified +1 -1;empty added +0 -0;gone deleted +0 -1;link added +1 -0;"
                "run added +1 -0;sub/n é added +2 -0;type modified +1 -1;é\" modified +1 -0;");
    expect_text(summary("sub", false, NULL), "sub/n é added +2 -0;");
    put("../patch", patch.data);
    sh("git -C ../copy apply ../patch; diff -r -x .git . ../copy; test -x ../copy/run");
    buf_release(&patch);
}

TEST(a_repository_without_commits_has_only_added_files)
{
    sh("git init -q; echo x > staged; git add .; printf '\\0' > binary");
    expect_text(summary(".", false, NULL), "binary added +0 -0;staged added +1 -0;");
}

TEST(a_branch_is_compared_with_where_it_left_the_default_one)
{
    sh("git init -q -b trunk up; cd up; git commit -q --allow-empty -m x; git clone -q . ../repo;"
       "cd ../repo; git branch main; echo x > a; git add .; git commit -qm x");
    expect_text(summary("repo", true, NULL), "");
    sh("cd repo; git checkout -q -b topic; echo x > b");
    expect_text(summary("repo", true, NULL), "a added +1 -0;b added +1 -0;");

    struct project *project = project_open("repo", NULL);
    expect_text(project_default_branch(project), "trunk");
    project_free(project);
}

#define GIT_DIR_STATE "find .git -type f -exec cksum {} + | sort; ls -i .git/index"

TEST(a_repositorys_config_starts_no_program_and_git_is_not_written)
{
    put("../spy", "#!/bin/sh\necho \"$0 $*\" >> \"$HOME/ran\"\nexit 1\n");
    sh("chmod +x ../spy; git init -q ../lib; (cd ../lib; echo x > f; git add .; git commit -qm x);"
       "git init -q; git -c protocol.file.allow=always submodule add -q ../lib sub;"
       "for f in a b c; do echo x > $f; done; git add .; git commit -qm x;"
       "echo y > a; echo y > b; touch -t 200101010000 c sub/f; mkdir -p .git/hooks ../elsewhere;"
       "cp ../spy .git/hooks/post-index-change;"
       "printf 'a filter=One.x diff=d\\nb filter=two diff=e\\n' > .git/info/attributes;"
       "echo 'f filter=three' > .git/modules/sub/info/attributes;"
       "git -C sub config filter.three.clean ~/spy;"
       "for key in core.fsmonitor core.pager pager.diff diff.external diff.d.textconv "
       "diff.e.command "
       "filter.One.x.clean filter.One.x.smudge; do git config $key ~/spy; done;"
       "git config filter.One.x.required true; git config diff.submodule diff;"
       "git config -f .git/more filter.two.process ~/spy; git config 'includeIf.onbranch:*.path' "
       "more;"
       "git config core.worktree ~/elsewhere");

    struct project *project = project_open(".", NULL);
    char *before = sh_output(GIT_DIR_STATE);
    expect_text(summary(".", false, NULL), "a modified +1 -1;b modified +1 -1;");
    expect_text(git_text(project, GIT_ARGS("status", "--porcelain"), NULL), "M a\n M b");
    expect_text(git_text(project, GIT_ARGS("diff", "--numstat"), NULL), "1\t1\ta\n1\t1\tb");

    char *patch = git_text(project, GIT_ARGS("diff", "HEAD"), NULL),
         *whole = xasprintf("%s\n", patch);
    assert_int_equal(git_run(NULL, project, GIT_ARGS("apply", "-R", "-"), slice_of(whole), NULL),
                     0);
    expect_text(summary(".", false, NULL), "");
    expect_text(sh_output(GIT_DIR_STATE), before);
    assert_false(file_exists("../ran"));

    sh("git --work-tree=. status </dev/null >/dev/null 2>&1 || true; test -s ../ran");
    free(patch);
    free(whole);
    free(before);
    project_free(project);
}

TEST(a_filter_that_cannot_be_turned_off_stops_the_call)
{
    sh("git init -q; git config filter.a=b.clean cat");
    expect_text(summary(".", false, NULL),
                "will not run git here: the setting filter.a=b.clean cannot be turned off");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(changes_cover_edited_deleted_and_untracked_files_and_apply_again),
        SCRATCH_TEST(a_repository_without_commits_has_only_added_files),
        SCRATCH_TEST(a_branch_is_compared_with_where_it_left_the_default_one),
        SCRATCH_TEST(a_repositorys_config_starts_no_program_and_git_is_not_written),
        SCRATCH_TEST(a_filter_that_cannot_be_turned_off_stops_the_call),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
