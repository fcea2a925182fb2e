#include "base/log.h"
#include "unit.h"

static void a_secret_that_holds_another_is_masked_whole(void **state)
{
    (void)state;
    log_add_secret("someone");
    log_add_secret("someone:token");

    char *masked = log_mask("user=someone; session=someone:token");
    assert_string_equal(masked, "user=***; session=***");
    free(masked);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_secret_that_holds_another_is_masked_whole),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
