/* A scratch folder that is the working directory, with a home of its own beside it. */
#pragma once

#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "project/project.h"
#include "unit.h"

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)

static char *scratch_top, *scratch;

static inline int scratch_enter(void **state)
{
    char template[] = "/tmp/unit-XXXXXX";

    (void)state;
    assert_non_null(mkdtemp(template));
    scratch_top = path_real(template);
    scratch = path_join(scratch_top, "work");
    setenv("HOME", scratch_top, 1);
    setenv("GIT_CONFIG_NOSYSTEM", "1", 1);
    for (const char *const *name =
             (const char *const[]){"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "GIT_DIR",
                                   "GIT_INDEX_FILE", "GIT_CONFIG_GLOBAL", NULL};
         *name; name++)
        unsetenv(*name);
    return folder_make(scratch, 0700, NULL) < 0 ? -1 : chdir(scratch);
}

static inline int scratch_leave(void **state)
{
    int rc = chdir("/") < 0 ? -1 : folder_remove(scratch_top, NULL);

    (void)state;
    free(scratch_top);
    free(scratch);
    return rc;
}

static inline void put_bytes(const char *name, struct slice bytes)
{
    char *path = path_resolve(scratch, name), *folder = path_parent(path);

    assert_int_equal(folder_make(folder, 0700, NULL), 0);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes.data, 1, bytes.len, file), bytes.len);
    fclose(file);
    free(path);
    free(folder);
}

static inline void put(const char *name, const char *text)
{
    put_bytes(name, slice_of(text));
}

/* Runs a script that must succeed, and gives its output. */
static inline char *sh_output(const char *script)
{
    static const char *const env[] = {"GIT_AUTHOR_NAME=Test", "GIT_COMMITTER_NAME=Test",
                                      "EMAIL=test@example.com", NULL};
    struct process_spec spec = {(const char *const[]){"sh", "-ec", script, NULL}, scratch, env};
    struct process_capture capture = {0};

    if (process_run(&spec, &capture, NULL) != 0)
        fail_msg("%s\n%s", script, buf_str(&capture.errors));
    buf_release(&capture.errors);
    return buf_detach(&capture.out);
}

static inline void sh(const char *script)
{
    free(sh_output(script));
}

/* Takes `actual`. */
static inline void expect_text(char *actual, const char *expected)
{
    assert_string_equal(actual ? actual : "(none)", expected);
    free(actual);
}

static inline unsigned seeded_below(unsigned bound)
{
    static uint64_t seed = 1;

    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(seed >> 33) % bound;
}

#define ONE_OF(array) ((array)[seeded_below(ARRAY_LEN(array))])
