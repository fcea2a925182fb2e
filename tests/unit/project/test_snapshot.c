#include "scratch.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/identity.h"
#include "project/snapshot.h"

/* Every path with its kind, mode, target and checksum. */
#define STATE_OF(paths)                                                                            \
    "find " paths " | sort | while read -r f; do ls -ld \"$f\" | cut -c1-10; echo \"$f\"; "        \
    "readlink \"$f\" || [ -d \"$f\" ] || cksum <\"$f\"; done"
#define STATE STATE_OF(". -name .git -prune -o -print")
/* git vouches only for files that are older than its index. */
#define COMMIT "find . -name .git -prune -o -type f -exec touch -t 202001010000 {} +; " RECORD
#define RECORD "git init -q; git add -A; git commit -qm all"
#define VAULT "~/.local/share/agent/snapshot/*"
#define COUNT_BLOBS "find " VAULT "/objects -type f | wc -l"

struct turn {
    struct snapshot before, after;
};

static struct project *open_project(void)
{
    struct project *project = project_open(".", NULL);

    assert_non_null(project);
    return project;
}

/* What was skipped must be `skipped`, unless that is NULL. */
static struct snapshot take(const char *since, const char *skipped)
{
    struct project *project = open_project();
    struct snapshot snapshot;
    struct error err = {0};
    char *lines;

    if (snapshot_take(&snapshot, project, since, NULL, &err) < 0)
        fail_msg("%s", err.message);
    lines = strv_join(&snapshot.skipped, "; ");
    assert_string_equal(lines, skipped ? skipped : lines);
    free(lines);
    strv_release(&snapshot.skipped);
    project_free(project);
    return snapshot;
}

static void extend(struct snapshot *snapshot, const char *name)
{
    struct project *project = open_project();
    struct strv paths = {0};

    strv_take(&paths, path_resolve(project->directory, name));
    assert_int_equal(snapshot_extend(snapshot, project, &paths, NULL), 0);
    strv_release(&paths);
    project_free(project);
}

static struct turn play(const char *script)
{
    struct turn turn = {take(NULL, NULL)};

    sh(script);
    turn.after = take(turn.before.id, NULL);
    return turn;
}

static void restore(const char *from, const char *to, const struct strv *only, const char *left)
{
    struct project *project = open_project();
    struct restored restored = {0};
    char *lines;

    assert_int_equal(snapshot_restore(&restored, project, from, to, only, NULL), 0);
    lines = strv_join(&restored.left, "; ");
    assert_string_equal(lines, left);
    free(lines);
    strv_release(&restored.files);
    strv_release(&restored.left);
    project_free(project);
}

static void undo(struct turn turn, const char *left)
{
    restore(turn.after.id, turn.before.id, NULL, left);
}

/* Plays a turn, runs `afterwards`, and checks that undo and redo are exact. */
static void expect_round_trip(const char *script, const char *afterwards)
{
    char *before = sh_output(STATE), *after;
    struct turn turn = play(script);

    after = sh_output(STATE);
    assert_string_not_equal(before, after);
    sh(afterwards);
    undo(turn, "");
    expect_text(sh_output(STATE), before);
    restore(turn.before.id, turn.after.id, NULL, "");
    expect_text(sh_output(STATE), after);
    free(before);
    free(after);
}

static long count_blobs(void)
{
    char *output = sh_output(COUNT_BLOBS);
    long count = strtol(output, NULL, 10);

    free(output);
    return count;
}

static void make_many(void)
{
    sh("mkdir src; for i in $(seq 1500); do echo $i >src/$i; done");
}

#define ASSORTED                                                                                   \
    "mkdir -p d/e empty was_folder; echo a >a; printf 'x\\r\\n\\0' >d/e/bin; echo s >run; "        \
    "chmod 755 run; echo k >key; chmod 600 key; ln -s a link; ln -s d dlink; echo f >was_file; "   \
    "echo g >was_folder/g; echo r >fixed; chmod 444 fixed; chmod 750 d; : >void; "
#define UPHEAVAL                                                                                   \
    "echo more >>a; rm -r d empty link was_file was_folder key; chmod 644 run; ln -s run link; "   \
    "rm dlink; echo plain >dlink; mkdir -p was_file new/deep; echo h >was_file/h; rm -f fixed; "   \
    "echo w >fixed; echo now >was_folder; echo n >'new/deep/a b'; ln -sf nowhere void"

TEST(undo_and_redo_are_exact_for_content_modes_links_and_folders)
{
    sh(ASSORTED COMMIT);
    expect_round_trip(UPHEAVAL, "true");
}

TEST(the_same_holds_outside_git)
{
    sh(ASSORTED);
    expect_round_trip(UPHEAVAL, "true");
}

TEST(what_the_user_changed_since_is_named_and_left_alone)
{
    struct turn turn;

    sh("mkdir d; echo 1 | tee a b c d/x; " COMMIT);
    turn = play("echo 2 | tee a c d/x new; mkdir made; echo 2 >made/f");
    sh("echo 3 | tee b c new made/mine; mv d ../moved; ln -s ../moved d");
    undo(turn, "c (changed since); d/x (changed since); new (changed since)");
    expect_text(sh_output("cat a b c new d/x; ls made"), "1\n3\n3\n3\n2\nmine\n");
}

TEST(only_the_given_files_are_restored)
{
    struct strv only = {0};
    struct turn turn;

    sh("mkdir d; echo 1 | tee a d/b; " COMMIT);
    turn = play("echo 2 >a; rm -r d");
    strv_take(&only, path_join(scratch, "d/b"));
    restore(turn.after.id, turn.before.id, &only, "");
    expect_text(sh_output("cat a d/b"), "2\n1\n");
    strv_release(&only);
}

TEST(committed_files_are_not_copied_and_the_repository_is_not_written)
{
    const char *git_state = STATE_OF(".git ! -path '*/objects/*'") "; find .git -newer ../mark";
    char *before;

    make_many();
    sh(COMMIT "; git update-index --index-version 4; git gc -q; touch ../mark");
    before = sh_output(git_state);
    undo(play("echo changed >src/7"), "");
    assert_in_range(count_blobs(), 4, 20);
    expect_text(sh_output(git_state), before);
    expect_text(sh_output("cat src/7"), "7\n");
    free(before);
}

TEST(a_change_of_the_same_size_within_the_same_tick_is_seen)
{
    struct snapshot last = take(NULL, "");

    for (int i = 0; i < 50; i++) {
        struct snapshot next;
        FILE *file = fopen("a", "w");

        fprintf(file, "%02d", i);
        fclose(file);
        next = take(NULL, "");
        assert_string_not_equal(next.id, last.id);
        last = next;
    }
    assert_string_equal(take(NULL, "").id, last.id);
}

TEST(bytes_that_git_converts_come_back_as_they_were)
{
    sh("git init -q; git config core.autocrlf true; printf 'a\\r\\nb\\r\\n' >a; " COMMIT);
    expect_round_trip("echo x >a", "true");
    sh("git config core.autocrlf false; git config filter.up.clean 'tr a-z A-Z'; mkdir d; "
       "echo '*.up filter=up' >d/.gitattributes; echo lower >d/b.up; " COMMIT);
    expect_round_trip("echo x >d/b.up", "true");
}

TEST(bytes_that_a_vanished_filter_cleaned_come_back_as_they_were)
{
    sh("git init -q; git config filter.up.clean 'tr a-z A-Z'; mkdir -p .git/info; "
       "echo '* filter=up' >.git/info/attributes; echo lower >a; " COMMIT
       "; git config --remove-section filter.up; rm .git/info/attributes");
    expect_round_trip("echo x >a", "true");
}

TEST(in_a_large_repository_a_blob_converted_to_another_size_is_never_restored)
{
    sh("git init -q; git config core.autocrlf true; printf 'a\\r\\n' >a; head -c 34000000 "
       "/dev/zero >big; " COMMIT "; git config core.autocrlf false");
    undo(play("echo x >a"), "a (its saved content is gone)");
}

TEST(a_large_committed_file_is_borrowed_unread)
{
    sh("head -c 9000000 /dev/zero >big; " COMMIT);
    expect_round_trip("echo x >big", "true");
}

TEST(undo_outlives_the_users_objects)
{
    sh("echo 1 >a; " COMMIT "; echo 22 >a; " COMMIT);
    expect_round_trip("git checkout -q HEAD~", "rm -rf .git/objects/*");
}

TEST(staged_content_survives_pruning_within_the_turn)
{
    sh("mkdir d; echo 1 >d/a; " COMMIT "; echo staged >d/a; touch -t 202001020000 d/a; git add .");
    expect_round_trip("git reset -q --hard; git gc -q --prune=now", "true");
}

TEST(unusual_repositories_work)
{
    sh("echo 1 >a; " COMMIT "; git update-index --split-index; mkdir sub; echo 1 >sub/b; "
       "git -C sub init -q");
    expect_round_trip("echo 2 | tee a sub/b", "true");
    sh("echo DIRC-and-rubbish >.git/index");
    expect_round_trip("echo 3 >a", "true");
    sh("rm -rf .git sub/.git; git init -q --object-format=sha256; " COMMIT);
    expect_round_trip("echo 4 >a", "true");
}

TEST(a_file_that_was_merely_ignored_is_never_deleted)
{
    sh("printf 'out/\\n*.log\\n' >.gitignore; mkdir out; echo 1 | tee out/x a.log; " COMMIT);
    undo(play(": >.gitignore"), "");
    expect_text(sh_output("cat out/x a.log .gitignore"), "1\n1\nout/\n*.log\n");
}

TEST(files_that_are_tracked_or_become_ignored_are_still_restored)
{
    sh("echo 'out/' >.gitignore; mkdir out; echo 1 | tee out/x out/y; git init -q; "
       "git add -f out; " COMMIT "; echo 1 >notes");
    expect_round_trip("echo notes >>.gitignore; echo 2 | tee out/x notes; rm out/y", "true");
}

TEST(a_file_over_the_cap_is_named_and_never_deleted_or_overwritten)
{
    struct turn turn;

    sh("dd if=/dev/zero of=big bs=1024 seek=9000 count=1; cp big idle; cp big shrunk");
    take(NULL, "big (over 8 MB); idle (over 8 MB); shrunk (over 8 MB)");
    turn = play("echo x >>big; cp big fresh; echo small >shrunk");
    undo(turn, "big (it was not saved); fresh (it was not saved); shrunk (it was not saved)");
    expect_text(sh_output("ls | xargs"), "big fresh idle shrunk\n");
}

TEST(files_that_a_tool_names_are_restored_wherever_they_are)
{
    static const char *const names[] = {".env", "out/new", "../outside", "big", "a"};
    struct turn turn;

    sh("printf '.env\\nout/\\n' >.gitignore; mkdir out; echo 1 | tee .env ../outside a; " COMMIT
       "; dd if=/dev/zero of=big bs=1024 seek=9000 count=1; cp big ../big");
    turn.before = take(NULL, NULL);
    for (size_t i = 0; i < ARRAY_LEN(names); i++)
        extend(&turn.before, names[i]);
    sh("echo 2 | tee -a .env out/new ../outside big a; rm -rf .git/objects/*");
    turn.after = take(turn.before.id, NULL);
    undo(turn, "");
    expect_text(sh_output("cat .env ../outside a; ls out; cmp big ../big"), "1\n1\n1\n");
}

TEST(past_the_total_cap_data_is_skipped_and_source_is_still_saved)
{
    struct project *project = open_project();
    struct snapshot snapshot;

    sh("for i in $(seq 20); do dd if=/dev/null of=data$i bs=1024 seek=6000; done; echo 1 >a");
    assert_int_equal(snapshot_take(&snapshot, project, NULL, NULL, NULL), 0);
    assert_int_equal(snapshot.skipped.len, 4);
    assert_true(str_ends(snapshot.skipped.at[0], "(over the total size of a snapshot)"));
    undo(play("echo 2 | tee a b"), "");
    expect_text(sh_output("cat a; test ! -e b"), "1\n");
    strv_release(&snapshot.skipped);
    project_free(project);
}

TEST(a_turn_of_edits_alone_covers_only_their_files)
{
    struct turn turn = {0};

    sh("echo 1 | tee a b; " COMMIT);
    extend(&turn.before, "a");
    extend(&turn.before, "new/deep/c");
    sh("mkdir -p new/deep; echo 2 | tee a b new/deep/c mine");
    turn.after = take(turn.before.id, "");
    undo(turn, "");
    expect_text(sh_output("cat a b; ls | xargs"), "1\n2\na b mine\n");
    restore(turn.before.id, turn.after.id, NULL, "");
    expect_text(sh_output("cat a new/deep/c"), "2\n2\n");
}

TEST(widening_keeps_what_edits_had_saved)
{
    struct project *project;
    struct turn turn = {0};

    sh("echo 1 | tee a b; " COMMIT);
    project = open_project();
    extend(&turn.before, "a");
    extend(&turn.before, "d/c");
    sh("mkdir d; echo 2 | tee a d/c");
    for (int i = 0; i < 2; i++) {
        assert_int_equal(snapshot_widen(&turn.before, project, NULL, NULL), 0);
        sh("echo 3 | tee -a a b e");
    }
    turn.after = take(turn.before.id, "");
    undo(turn, "");
    expect_text(sh_output("cat a b; ls | xargs"), "1\n1\na b\n");
    project_free(project);
}

TEST(the_home_folder_is_not_copied_but_edits_in_it_are_restored)
{
    struct turn turn;

    setenv("HOME", scratch, 1);
    sh("echo 1 | tee a b");
    turn.before = take(NULL, "files that commands change (this folder holds more than a project)");
    extend(&turn.before, "a");
    sh("echo 2 | tee a b c");
    turn.after = take(turn.before.id, NULL);
    undo(turn, "");
    expect_text(sh_output("cat a b c"), "1\n2\n2\n");
}

TEST(our_own_data_is_left_out_of_a_project_that_holds_it)
{
    char *data = path_join(scratch, "data");
    struct snapshot first;

    setenv("XDG_DATA_HOME", data, 1);
    first = take(NULL, "");
    assert_string_equal(take(first.id, "").id, first.id);
    free(data);
}

TEST(diffs_and_changed_files_list_files_only)
{
    struct project *project;
    struct strv changed = {0};
    struct turn turn;
    json *diffs;

    sh("echo 1 | tee a b same; " COMMIT);
    turn = play("echo 2 >>a; rm b; mkdir d; printf '\\0' >d/c; touch same");
    project = open_project();
    assert_int_equal(snapshot_changed(&changed, project, turn.before.id, turn.after.id, NULL), 0);
    assert_int_equal(changed.len, 3);
    assert_string_equal(path_within(scratch, changed.at[2]), "d/c");
    diffs = snapshot_diffs(project, turn.before.id, turn.after.id, NULL);
    assert_int_equal(json_count(diffs), 3);
    assert_non_null(
        strstr(json_str(json_first(diffs), "patch"), "+++ a\n@@ -1,1 +1,2 @@\n 1\n+2\n"));
    assert_true(json_is(json_next(json_first(diffs)), "status", "deleted"));
    assert_int_equal(json_int(json_next(json_first(diffs)), "deletions", 0), 1);
    assert_true(json_is(json_last(diffs), "status", "added"));
    json_free(diffs);
    strv_release(&changed);
    project_free(project);
}

static void expect_missing(struct turn turn)
{
    struct project *project = open_project();
    struct restored restored = {0};
    struct error err = {0};

    assert_int_equal(
        snapshot_restore(&restored, project, turn.after.id, turn.before.id, NULL, &err), -1);
    assert_int_equal(err.kind, ERROR_NOT_FOUND);
    error_release(&err);
    project_free(project);
}

TEST(a_missing_snapshot_is_an_error_and_deletes_nothing)
{
    struct turn turn = play("echo 1 >a");

    sh("rm -r " VAULT "/objects/*");
    expect_missing(turn);
    expect_text(sh_output("cat a"), "1\n");
}

TEST(a_full_disk_fails_the_snapshot_and_leaves_nothing_behind)
{
    struct project *project = open_project();
    struct snapshot snapshot;
    struct rlimit limit;
    int rc;

    sh("echo 1 >a; head -c 100000 /dev/urandom >b");
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max});
    rc = snapshot_take(&snapshot, project, NULL, NULL, NULL);
    setrlimit(RLIMIT_FSIZE, &limit);
    assert_int_equal(rc, -1);
    assert_string_equal(snapshot.id, "");
    assert_int_equal(count_blobs(), 0);
    expect_round_trip("rm a b", "true");
    project_free(project);
}

TEST(old_snapshots_leftovers_and_disused_vaults_are_cleared)
{
    struct turn old, recent;

    sh("echo 0 >kept; echo 1 >a");
    old = play("echo 2 >a");
    sh("cd " VAULT "; sed 's/ [0-9]* / 1000 /' log >l; mv l log; : >objects/tmp_object_1; "
       "mkdir -p ../other/objects; touch -t 202001010000 ../other/log ../other/lock");
    recent = play("echo 3 >a; rm kept");
    sh("cd " VAULT "; test ! -e objects/tmp_object_1; test ! -e ../other");
    expect_missing(old);
    undo(recent, "");
    expect_text(sh_output("cat kept a"), "0\n2\n");
}

static void *take_turns(void *arg)
{
    struct project *project = project_open(".", NULL);
    struct snapshot first, *last = arg;

    for (int i = 0; i < 5; i++)
        if (snapshot_take(&first, project, NULL, NULL, NULL) < 0 ||
            snapshot_take(last, project, first.id, NULL, NULL) < 0)
            abort();
    project_free(project);
    return NULL;
}

TEST(several_takers_at_once_agree)
{
    struct snapshot taken[4];
    pthread_t threads[ARRAY_LEN(taken)];

    sh("for i in $(seq 100); do echo $i >$i; done");
    for (size_t i = 0; i < ARRAY_LEN(taken); i++)
        pthread_create(&threads[i], NULL, take_turns, &taken[i]);
    for (size_t i = 0; i < ARRAY_LEN(taken); i++) {
        pthread_join(threads[i], NULL);
        assert_string_equal(taken[i].id, taken[0].id);
    }
    sh("rm *");
    undo((struct turn){taken[0], take(taken[0].id, "")}, "");
    expect_text(sh_output("cat 1 100"), "1\n100\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(undo_and_redo_are_exact_for_content_modes_links_and_folders),
        SCRATCH_TEST(the_same_holds_outside_git),
        SCRATCH_TEST(what_the_user_changed_since_is_named_and_left_alone),
        SCRATCH_TEST(only_the_given_files_are_restored),
        SCRATCH_TEST(committed_files_are_not_copied_and_the_repository_is_not_written),
        SCRATCH_TEST(a_change_of_the_same_size_within_the_same_tick_is_seen),
        SCRATCH_TEST(bytes_that_git_converts_come_back_as_they_were),
        SCRATCH_TEST(bytes_that_a_vanished_filter_cleaned_come_back_as_they_were),
        SCRATCH_TEST(in_a_large_repository_a_blob_converted_to_another_size_is_never_restored),
        SCRATCH_TEST(a_large_committed_file_is_borrowed_unread),
        SCRATCH_TEST(undo_outlives_the_users_objects),
        SCRATCH_TEST(staged_content_survives_pruning_within_the_turn),
        SCRATCH_TEST(unusual_repositories_work),
        SCRATCH_TEST(a_file_that_was_merely_ignored_is_never_deleted),
        SCRATCH_TEST(files_that_are_tracked_or_become_ignored_are_still_restored),
        SCRATCH_TEST(a_file_over_the_cap_is_named_and_never_deleted_or_overwritten),
        SCRATCH_TEST(files_that_a_tool_names_are_restored_wherever_they_are),
        SCRATCH_TEST(the_home_folder_is_not_copied_but_edits_in_it_are_restored),
        SCRATCH_TEST(our_own_data_is_left_out_of_a_project_that_holds_it),
        SCRATCH_TEST(diffs_and_changed_files_list_files_only),
        SCRATCH_TEST(a_missing_snapshot_is_an_error_and_deletes_nothing),
        SCRATCH_TEST(a_full_disk_fails_the_snapshot_and_leaves_nothing_behind),
        SCRATCH_TEST(old_snapshots_leftovers_and_disused_vaults_are_cleared),
        SCRATCH_TEST(past_the_total_cap_data_is_skipped_and_source_is_still_saved),
        SCRATCH_TEST(a_turn_of_edits_alone_covers_only_their_files),
        SCRATCH_TEST(widening_keeps_what_edits_had_saved),
        SCRATCH_TEST(several_takers_at_once_agree),
    };
    static const struct identity identity = {"agent", "0", "AGENT_"};

    identity_set(&identity);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
