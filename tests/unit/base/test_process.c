#include "unit.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "base/process.h"

static struct process_capture capture;
static struct error err;

static int run(const char *script, struct process_capture wanted)
{
    const char *argv[] = {"sh", "-c", script, NULL}, *env[] = {"ADDED=1", "REMOVED", NULL};

    buf_release(&capture.out);
    buf_release(&capture.errors);
    error_release(&err);
    capture = wanted;
    return process_run(&(struct process_spec){argv, "/", env}, &capture, &err);
}

TEST(a_run_gives_both_streams_and_the_status)
{
    setenv("REMOVED", "x", 1);
    assert_int_equal(
        run("echo $PWD $ADDED$REMOVED; echo e >&2; exit 3", (struct process_capture){0}), 3);
    assert_string_equal(capture.out.data, "/ 1\n");
    assert_string_equal(capture.errors.data, "e\n");
}

TEST(large_input_and_output_flow_together)
{
    struct buf input = {0};

    buf_add_repeat(&input, 'a', 1 << 20);
    assert_int_equal(run("cat", (struct process_capture){buf_slice(&input)}), 0);
    assert_int_equal(capture.out.len, input.len);
    assert_int_equal(run("true", (struct process_capture){buf_slice(&input)}), 0);
    buf_release(&input);
}

TEST(limits_end_a_run)
{
    assert_int_equal(run("yes", (struct process_capture){.max_bytes = 1000}), -1);
    assert_string_equal(err.message, "stopped sh: more than 1000 bytes of output");
    assert_int_equal(run("exec sleep 60 >&- 2>&-", (struct process_capture){.timeout_ms = 20}), -1);
    assert_string_equal(err.message, "stopped sh: no end after 20 ms");
}

TEST(a_child_inherits_no_descriptor_and_no_ignored_signal)
{
    int null = open("/dev/null", O_WRONLY), fd = fcntl(null, F_DUPFD, 9);

    assert_int_equal(fd, 9);
    assert_int_not_equal(run("echo a >&9", (struct process_capture){0}), 0);
    assert_int_equal(run("kill -PIPE $$", (struct process_capture){0}), -1);
    close(fd);
    close(null);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_gives_both_streams_and_the_status),
        cmocka_unit_test(large_input_and_output_flow_together),
        cmocka_unit_test(limits_end_a_run),
        cmocka_unit_test(a_child_inherits_no_descriptor_and_no_ignored_signal),
    };

    signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
