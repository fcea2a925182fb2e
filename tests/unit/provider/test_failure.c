#include "base/log.h"
#include "base/text.h"
#include "provider/failure.h"
#include "quoted.h"

struct example {
    int status;
    const char *body;
    enum failure_kind kind;
    bool retryable;
    int64_t wait_ms;
    const char *headers;
};

static struct verdict judge(const struct example *example, bool sent_files)
{
    json *body = quoted_json(example->body), *headers = quoted_json(example->headers);
    struct verdict verdict =
        failure_judge(&(struct provider_error){"acme", example->status, headers, body, sent_files});

    json_free(body);
    json_free(headers);
    return verdict;
}

static void expect_all(const struct example *examples, bool sent_files)
{
    for (const struct example *example = examples; example->body; example++) {
        struct verdict verdict = judge(example, sent_files);

        if (verdict.failure.kind != example->kind ||
            verdict.failure.retryable != example->retryable || verdict.wait_ms != example->wait_ms)
            fail_msg("misjudged: %s", example->body);
        free(verdict.failure.message);
    }
}

TEST(passing_faults_are_retried_and_lasting_ones_are_not)
{
    static const struct example examples[] = {
        {529, "{'error':{'type':'overloaded_error'}}", FAILURE_API, true},
        {502, "'<html>'", FAILURE_API, true},
        {0, "{'error':{'code':'rate_limit_exceeded'}}", FAILURE_API, true},
        {0, "{'error':{'code':503}}", FAILURE_API, true},
        {0, "{'error':{'code':'tool_use_failed','status_code':400}}", FAILURE_API, true},
        {400, "{'message':'x'}", FAILURE_API, true, 0, "{'x-should-retry':'true'}"},
        {500, "{'message':'x'}", FAILURE_API, false, 0, "{'x-should-retry':'false'}"},
        {429, "{'error':{'code':'insufficient_quota'}}", FAILURE_API},
        {429, "{'message':'Your credit balance is too low'}", FAILURE_API},
        {0, "{'error':{'code':400,'message':'internal rule broken'}}", FAILURE_API},
        {404, "{'detail':'no such model'}", FAILURE_API},
        {401, "{'error':'no'}", FAILURE_AUTH},
        {400, "[{'error':{'message':'API key not valid.'}}]", FAILURE_AUTH},
        {0},
    };

    expect_all(examples, false);
}

TEST(a_wait_is_read_wherever_the_server_puts_it)
{
    static const struct example examples[] = {
        {429, "{}", FAILURE_API, true, 70, "{'retry-after-ms':'70','retry-after':'9'}"},
        {429, "{}", FAILURE_API, true, 1500, "{'retry-after':'1.5'}"},
        {429, "{}", FAILURE_API, true, 0, "{'retry-after':'Wed, 21 Oct 2015 07:28:00 GMT'}"},
        {429, "{}", FAILURE_API, true, 0, "{'retry-after':'soon'}"},
        {429, "{'error':{'details':[{},{'retryDelay':'37s'}]}}", FAILURE_API, true, 37000},
        {429, "{'message':'Try again in 20ms.'}", FAILURE_API, true, 20},
        {0, "{'message':'Rate limit; try again in 1m2.5s.'}", FAILURE_API, true, 62500},
        {0},
    };

    expect_all(examples, false);
}

TEST(overflow_is_told_from_a_rate_limit)
{
    static const struct example examples[] = {
        {400, "{'error':{'message':'Prompt is too long: 9 > 8'}}", FAILURE_OVERFLOW},
        {0, "{'code':'context_length_exceeded'}", FAILURE_OVERFLOW},
        {400, "{'message':'The input token count (9) exceeds the maximum'}", FAILURE_OVERFLOW},
        {500, "{'error':{'type':'exceed_context_size_error'}}", FAILURE_OVERFLOW},
        {400, "{'error':{'message':'Failed','metadata':{'raw':'prompt is too long'}}}",
         FAILURE_OVERFLOW},
        {400, "{'message':'input length and `max_tokens` exceed context limit'}", FAILURE_OVERFLOW},
        {413, "'<html>'", FAILURE_OVERFLOW},
        {400, "''", FAILURE_OVERFLOW},
        {429, "{'message':'Too many tokens this minute'}", FAILURE_API, true},
        {0, "{'message':'Throttling: too many tokens'}", FAILURE_API, true},
        {0},
    };

    expect_all(examples, false);
}

TEST(refused_images_and_signatures_have_their_own_kinds)
{
    expect_all(
        (struct example[]){{400, "{'message':'image exceeds 5 MB'}", FAILURE_IMAGE},
                           {400,
                            "{'message':'maximum context length is 9 tokens (8 of image input)'}",
                            FAILURE_OVERFLOW},
                           {0}},
        true);
    expect_all((struct example[]){{400, "{'message':'no model image-1'}", FAILURE_API},
                                  {400, "{'message':'bound to a different conversation'}",
                                   FAILURE_BINDING},
                                  {0}},
               false);
}

TEST(the_message_is_one_line_without_secrets_and_names_a_long_wait)
{
    log_add_secret("sk-very-secret");
    struct example example = {429, "{'message':'slow\\nsk-very-secret'}",
                              .headers = "{'retry-after':'5400'}"};
    char *message = judge(&example, false).failure.message;

    assert_true(str_starts(message, "acme answered 429: slow "));
    assert_true(str_holds(message, "1 h 30 min"));
    assert_false(str_holds(message, "very-secret"));
    free(message);
}

TEST(waits_grow_up_to_a_ceiling)
{
    assert_in_range(failure_backoff_ms(1), 375, 500);
    assert_in_range(failure_backoff_ms(3), 1500, 2000);
    assert_in_range(failure_backoff_ms(1000), 22500, 30000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(passing_faults_are_retried_and_lasting_ones_are_not),
        cmocka_unit_test(a_wait_is_read_wherever_the_server_puts_it),
        cmocka_unit_test(overflow_is_told_from_a_rate_limit),
        cmocka_unit_test(refused_images_and_signatures_have_their_own_kinds),
        cmocka_unit_test(the_message_is_one_line_without_secrets_and_names_a_long_wait),
        cmocka_unit_test(waits_grow_up_to_a_ceiling),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
