#include "discovery.h"
#include "unit.h"

static struct project_choice choose_with(const char *disable_fff)
{
    struct project_choice choice = {xstrdup("/work"), xstrdup("/work"), true};

    setenv("OPENCODE_DISABLE_FFF", disable_fff, 1);
    discovery_choose_project(&choice);
    free(choice.directory);
    free(choice.root);
    return choice;
}

TEST(walks_are_bounded_unless_the_user_lifts_the_limits)
{
    assert_int_equal(choose_with("").walk_max_entries, 500000);
    assert_int_equal(choose_with("1").walk_max_ms, 10000);
    assert_int_equal(choose_with("0").walk_max_entries, 0);
    assert_int_equal(choose_with("false").walk_max_ms, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(walks_are_bounded_unless_the_user_lifts_the_limits),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
