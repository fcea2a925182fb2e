/* A data root of its own for each test. */
#pragma once

#include "base/file.h"
#include "base/identity.h"
#include "base/path.h"
#include "store/store.h"
#include "unit.h"

static char *scratch;
static struct error err;

static int enter_scratch(void **state __attribute__((unused)))
{
    static const struct identity program = {"agent", "1", "AGENT_"};

    scratch = path_join(env_get("TMPDIR") ? env_get("TMPDIR") : "/tmp", "store-XXXXXX");
    identity_set(&program);
    unsetenv("AGENT_DB");
    unsetenv("AGENT_DB_WAL");
    return mkdtemp(scratch) ? setenv("XDG_DATA_HOME", scratch, 1) : -1;
}

static int leave_scratch(void **state __attribute__((unused)))
{
    store_close();
    error_release(&err);
    int rc = folder_remove(scratch, NULL);
    free(scratch);
    return rc;
}

#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, enter_scratch, leave_scratch)

static void expect_error(enum error_kind kind, const char *fragment)
{
    assert_non_null(err.message);
    if (!strstr(err.message, fragment))
        fail_msg("\"%s\" lacks \"%s\"", err.message, fragment);
    assert_int_equal(err.kind, kind);
    error_release(&err);
}
