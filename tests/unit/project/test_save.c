#include "scratch.h"

#include <signal.h>
#include <sys/resource.h>

#include "project/save.h"

#define LISTING "find . | sort | xargs; cat plain linked twin gone"

/* Changes four files in as many ways, one of them to `large` bytes, with room for 1000 a file. */
static int save_all(size_t large_at, size_t large)
{
    static const char *const names[] = {"gone", "plain", "linked", "new/deep/file"};
    struct save saves[] = {{SAVE_REMOVE},
                           {SAVE_REPLACE, .before = slice_of("plain\n")},
                           {SAVE_REPLACE, .before = slice_of("linked\n")},
                           {SAVE_CREATE}};
    struct rlimit limit;
    struct buf filler = {0};
    int rc;

    buf_add_repeat(&filler, 'x', large);
    for (size_t i = 0; i < ARRAY_LEN(saves); i++) {
        saves[i].path = xasprintf("%s/%s", scratch, names[i]);
        saves[i].after = i == large_at ? buf_slice(&filler) : slice_of("new\n");
    }
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max});
    rc = save_files(saves, ARRAY_LEN(saves), NULL);
    setrlimit(RLIMIT_FSIZE, &limit);
    for (size_t i = 0; i < ARRAY_LEN(saves); i++)
        free((char *)saves[i].path);
    buf_release(&filler);
    return rc;
}

static void make_files(void)
{
    sh("for f in plain linked gone; do echo $f >$f; done; ln linked twin; chmod 750 plain");
}

TEST(modes_and_hard_links_are_kept_and_nothing_is_left_behind)
{
    make_files();
    assert_int_equal(save_all(3, 5), 0);
    expect_text(
        sh_output("find . | sort | xargs; cat plain twin new/deep/file; find plain -perm 750"),
        ". ./linked ./new ./new/deep ./new/deep/file ./plain ./twin\nnew\nnew\n"
        "xxxxxplain\n");
}

TEST(running_out_of_room_at_any_file_leaves_all_as_they_were)
{
    make_files();
    for (size_t at = 1; at <= 3; at++) {
        assert_int_equal(save_all(at, 5000), -1);
        expect_text(sh_output(LISTING),
                    ". ./gone ./linked ./plain ./twin\nplain\nlinked\nlinked\ngone\n");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(modes_and_hard_links_are_kept_and_nothing_is_left_behind),
        SCRATCH_TEST(running_out_of_room_at_any_file_leaves_all_as_they_were),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
