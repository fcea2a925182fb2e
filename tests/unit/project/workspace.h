/* A scratch home and project for each test, set up and examined through the shell. */
#pragma once

#include "unit.h"

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "base/process.h"

static char *scratch;

/* Runs a script in the project; it must succeed. The caller frees its output. */
static inline char *sh_output(const char *script)
{
    const char *argv[] = {"sh", "-ec", script, NULL};
    struct process_capture capture = {.max_bytes = 1 << 24, .timeout_ms = 60000};

    if (process_run(&(struct process_spec){argv}, &capture, NULL) != 0)
        fail_msg("%s\n%s%s", script, buf_str(&capture.out), buf_str(&capture.errors));
    buf_release(&capture.errors);
    return buf_detach(&capture.out);
}

static inline void sh(const char *script)
{
    free(sh_output(script));
}

static inline void expect_output(const char *script, const char *expected)
{
    char *output = sh_output(script);

    assert_string_equal(output, expected);
    free(output);
}

static inline int scratch_enter(void **state)
{
    static const char *const unset[] = {"XDG_DATA_HOME",  "XDG_CONFIG_HOME", "XDG_STATE_HOME",
                                        "XDG_CACHE_HOME", "GIT_DIR",         "GIT_INDEX_FILE"};
    static const struct identity identity = {"agent", "0", "AGENT_"};
    char name[] = "/tmp/unit-XXXXXX", *home;

    (void)state;
    identity_set(&identity);
    scratch = path_real(mkdtemp(name));
    home = path_join(scratch, "home");
    for (size_t i = 0; i < ARRAY_LEN(unset); i++)
        unsetenv(unset[i]);
    setenv("HOME", home, 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    free(home);
    if (chdir(scratch) < 0)
        return -1;
    sh("mkdir home project; printf '[user]\\nname=Test\\nemail=test@example.com\\n' >~/.gitconfig");
    return chdir("project");
}

static inline int scratch_leave(void **state)
{
    int rc = chdir("/") < 0 ? -1 : folder_remove(scratch, NULL);

    (void)state;
    free(scratch);
    return rc;
}

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)
