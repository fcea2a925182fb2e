#include <pthread.h>

#include "project/scratch.h"
#include "project/walk.h"

struct listing {
    pthread_mutex_t lock;
    struct strv paths;
    int pause_us;
};

static bool collect(void *arg, const struct walk_entry *entry)
{
    struct listing *listing = arg;

    if (listing->pause_us)
        usleep((useconds_t)listing->pause_us);
    pthread_mutex_lock(&listing->lock);
    if (entry->kind != WALK_FOLDER)
        strv_take(&listing->paths, xasprintf("%s\n", entry->relative));
    pthread_mutex_unlock(&listing->lock);
    return true;
}

static char *walk_with(struct walk *walk, const char *folder, struct walk_limits limits,
                       int pause_us)
{
    struct listing listing = {PTHREAD_MUTEX_INITIALIZER, .pause_us = pause_us};
    struct project *project = project_open(scratch, NULL);
    char *path = path_resolve(scratch, folder);

    project->limits = limits;
    *walk = (struct walk){project, path, walk->cancelled, collect, &listing};
    assert_int_equal(walk_run(walk, NULL), 0);
    strv_sort(&listing.paths);

    char *text = strv_join(&listing.paths, "");
    strv_release(&listing.paths);
    project_free(project);
    free(path);
    return text;
}

static char *files_in(const char *folder)
{
    return walk_with(&(struct walk){0}, folder, (struct walk_limits){0}, 0);
}

static void expect_as_git(const char *context)
{
    char *ours = files_in(".");
    char *gits =
        sh_output("find . -name .git -prune -o -type f -print | cut -c3- | tr '\\n' '\\0' |"
                  "git check-ignore --stdin -z -v -n | tr '\\0' '\\n' |"
                  "awk 'NR%4==3 { kept = $0 == \"\" || /^!/ } NR%4==0 && kept' | LC_ALL=C sort");

    if (!str_is(ours, gits))
        fail_msg("with\n%s\nwe list\n%s\nand git\n%s", context, ours, gits);
    free(ours);
    free(gits);
}

TEST(ignore_files_are_read_as_git_reads_them)
{
    sh("git init -q; mkdir -p build sub/build sub/deep doc/a/b logs;"
       "touch a.log sub/keep.log sub/other.log build/x sub/build/x top sub/top doc/x.pdf "
       "doc/a/b/x.pdf "
       "'#hash' '!bang' 'space ' trail excluded global logs/keep n1 nx sub/deep/build '[x' Upper");
    put(".gitignore",
        "\xef\xbb\xbf*.log\r\n# top\r\nbuild/\r\n/top\r\ndoc/**/*.pdf\r\n\\#hash\r\n"
        "\\!bang\r\nspace\\ \r\ntrail  \r\nlogs\r\n!logs/keep\r\nn[[:digit:]]\r\n[x\r\nupper");
    put("sub/.gitignore", "!keep.log\n");
    put(".git/info/exclude", "excluded\n");
    put("../.config/git/ignore", "global\n");
    expect_as_git("the defaults");
    expect_text(files_in("sub"), ".gitignore\ndeep/build\nkeep.log\ntop\n");

    put("../.gitconfig", "[includeIf \"gitdir:~/work/\"]\n\tpath = more\n");
    put("../more", "[core]\n\texcludesFile = \"~/my rules\"\n\tignoreCase\n");
    put("../my rules", "nx\n");
    expect_as_git("core.excludesFile");
}

static void add_random_rule(struct buf *out)
{
    static const char *const names[] = {"a",   "b",    "ab",    "*",     "**",     "?",     "a*",
                                        "*b",  "*.c",  "[ab]",  "[!a]*", "[a-c]?", "\\a",   "*.*",
                                        "a.c", "[]a]", "[^b]b", "*a*",   "[b-a]",  "[a-]*", "A"};

    buf_add_str(out, seeded_below(3) ? "" : "!");
    buf_add_str(out, seeded_below(5) ? "" : "/");
    buf_add_str(out, ONE_OF(names));
    while (seeded_below(2))
        buf_printf(out, "/%s", ONE_OF(names));
    buf_add_str(out, seeded_below(5) ? "" : "/");
    buf_add_str(out, seeded_below(8) ? "\n" : " \r\n");
}

TEST(random_rules_ignore_what_git_ignores)
{
    static const char *const files[] = {".git/info/exclude", ".gitignore", "a/.gitignore",
                                        "a/ab/.gitignore"};

    sh("git init -q; for x in . a ab; do for y in . a ab; do for z in . a; do mkdir -p $x/$y/$z;"
       "(cd $x/$y/$z; touch b bb a.c); done; done; done");
    for (int round = 0; round < 200; round++) {
        struct buf all = {0};
        for (size_t i = 0; i < ARRAY_LEN(files); i++) {
            buf_printf(&all, "-- %s\n", files[i]);
            size_t start = all.len;
            for (unsigned count = seeded_below(5); count > 0; count--)
                add_random_rule(&all);
            put(files[i], all.data + start);
        }
        expect_as_git(all.data);
        buf_release(&all);
    }
}

TEST(dot_ignore_overrides_gitignore_at_any_level)
{
    sh("git init -q; mkdir sub; touch sub/a sub/b sub/c");
    put(".ignore", "!a\nb\n.*\n");
    put("sub/.gitignore", "a\n!b\n");
    expect_text(files_in("."), "sub/a\nsub/c\n");
}

TEST(a_nested_repository_has_only_its_own_rules)
{
    sh("git init -q inner; touch a.o inner/a.o inner/b; echo b > inner/.git/info/exclude");
    put(".gitignore", "*.o\n");
    expect_text(files_in("."), ".gitignore\ninner/a.o\n");
}

TEST(an_ignored_folder_is_walked_when_named)
{
    sh("git init -q; mkdir -p deps/x/dist out venv; touch deps/x/dist/a out/b venv/c");
    put(".gitignore", "deps\ndist\nout/*\n");
    put("venv/.gitignore", "*\n");
    expect_text(files_in("."), ".gitignore\n");
    expect_text(files_in("deps/x"), "dist/a\n");
    expect_text(files_in("out"), "b\n");
    expect_text(files_in("venv"), ".gitignore\nc\n");
}

TEST(links_are_not_followed_and_pipes_are_left_out)
{
    sh("mkdir a; ln -s .. a/loop; mkfifo pipe .gitignore; touch a/.dot");
    expect_text(files_in("."), "a/.dot\na/loop\n");
}

static enum walk_end end_with(struct walk_limits limits, int pause_us, const atomic_bool *cancelled,
                              size_t *files)
{
    struct walk walk = {.cancelled = cancelled};
    char *text = walk_with(&walk, ".", limits, pause_us);

    *files = slice_count(slice_of(text), '\n');
    free(text);
    return walk.end;
}

TEST(a_walk_is_complete_up_to_its_limits_and_partial_past_them)
{
    atomic_bool cancelled = true;
    size_t files;

    sh("mkdir a; cd a; seq 4999 | xargs touch");
    assert_int_equal(end_with((struct walk_limits){5000}, 0, NULL, &files), WALK_COMPLETE);
    assert_int_equal(files, 4999);
    assert_int_equal(end_with((struct walk_limits){4999}, 0, NULL, &files), WALK_TOO_MANY);
    assert_int_equal(end_with((struct walk_limits){10}, 0, NULL, &files), WALK_TOO_MANY);
    assert_in_range(files, 10, 3000);
    assert_int_equal(end_with((struct walk_limits){0, 20}, 1000, NULL, &files), WALK_TOO_SLOW);
    assert_in_range(files, 0, 1000);
    assert_int_equal(end_with((struct walk_limits){0}, 0, &cancelled, &files), WALK_CANCELLED);
    assert_int_equal(files, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(ignore_files_are_read_as_git_reads_them),
        SCRATCH_TEST(random_rules_ignore_what_git_ignores),
        SCRATCH_TEST(dot_ignore_overrides_gitignore_at_any_level),
        SCRATCH_TEST(a_nested_repository_has_only_its_own_rules),
        SCRATCH_TEST(an_ignored_folder_is_walked_when_named),
        SCRATCH_TEST(links_are_not_followed_and_pipes_are_left_out),
        SCRATCH_TEST(a_walk_is_complete_up_to_its_limits_and_partial_past_them),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
