#include "unit.h"

#include "base/loop.h"
#include "base/text.h"
#include "tool/tool.h"

static const struct policy policy;
static bool ended;
static char *shown;

static void on_ended(struct call *call)
{
    (void)call;
    ended = true;
}

static void cancel_on_progress(struct call *call)
{
    str_set(&shown, json_str(call->metadata, "output"));
    call->cancelled = true;
    call->tool->cancel(call);
}

TEST(output_shows_while_it_runs_and_survives_an_abort)
{
    static const struct call_host host = {on_ended, cancel_on_progress};
    json *input = json_build("{command:s}", "printf 'one\\n1%%\\r2%%'; sleep 600");
    struct call call = {&tool_bash, input,         &(struct project){"/", "/"}, &(struct config){0},
                        &policy,    .host = &host, .metadata = json_object()};

    assert_int_equal(tool_bash.prepare(&call, NULL), 0);
    assert_true(call.read_only);
    tool_bash.run(&call);
    loop_run_until(&ended);
    assert_string_equal(shown, "one\n2%");
    assert_string_equal(call.output, "one\n2%");
    assert_true(str_holds(call.remark, "aborted") && !call.failed);
    call_release(&call);
    json_free(input);
    free(shown);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_shows_while_it_runs_and_survives_an_abort),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
