#include "base/jsonrpc.h"
#include "unit.h"

static void on_send(void *log, struct slice bytes)
{
    buf_add_slice(log, bytes);
}

static void on_request(void *log, const json *id, const char *method, const json *params)
{
    json_write(log, id);
    buf_printf(log, " %s ", method);
    json_write(log, params);
    buf_add_char(log, ';');
}

static void on_skipped(void *log, const json *id, int code, const char *why)
{
    (void)why;
    json_write(log, id);
    buf_printf(log, " skipped %d;", code);
}

static void on_reply(void *log, const json *result, const json *error)
{
    buf_add_str(log, error ? "error " : "result ");
    json_write(log, error ? json_get(error, "message") : result);
    buf_add_char(log, ';');
}

static const struct jsonrpc_events events = {on_send, on_request, on_skipped};

static void expect_log(struct buf *log, const char *expected)
{
    assert_string_equal(buf_str(log), expected);
    buf_release(log);
}

/* In pieces of every size, with messages of at most 50 bytes. */
static void expect_input(enum jsonrpc_framing framing, const char *input, const char *expected)
{
    for (size_t step = 1; step <= strlen(input); step++) {
        struct buf log = {0};
        struct jsonrpc *rpc = jsonrpc_new(framing, 50, &events, &log);

        for (size_t at = 0; at < strlen(input); at += step)
            assert_int_equal(jsonrpc_feed(rpc, slice_part(slice_of(input), at, at + step), NULL),
                             0);
        expect_log(&log, expected);
        jsonrpc_free(rpc);
    }
}

#define LONG_MESSAGE "{\"method\":\"012345678901234567890123456789012345678901234\"}"

TEST(lines_may_be_cut_anywhere)
{
    expect_input(JSONRPC_LINES,
                 "{\"id\":\"a\",\"method\":\"m\",\"params\":[1]}\r\n\n{\"method\":\"n\"}\n",
                 "\"a\" m [1];null n null;");
}

TEST(headers_may_be_cut_anywhere)
{
    expect_input(JSONRPC_HEADERS,
                 "Content-Length: 22\r\nContent-Type: x\r\n\r\n{\"id\":0,\n\"method\":\"m\"}"
                 "content-length:14\n\n{\"method\":\"n\"}",
                 "0 m null;null n null;");
}

TEST(a_bad_message_is_skipped_and_the_next_is_read)
{
    expect_input(JSONRPC_LINES, "oops\n{\"id\":7}\n[]\n" LONG_MESSAGE "\n[{\"method\":\"n\"},3]\n",
                 "null skipped -32700;7 skipped -32600;null skipped -32600;null skipped -32600;"
                 "null n null;null skipped -32600;");
    expect_input(JSONRPC_HEADERS,
                 "Content-Length: 58\r\n\r\n" LONG_MESSAGE
                 "Content-Length: 14\r\n\r\n{\"method\":\"n\"}",
                 "null skipped -32600;null n null;");
}

TEST(a_bad_length_ends_the_conversation)
{
    struct jsonrpc *rpc = jsonrpc_new(JSONRPC_HEADERS, 50, &events, NULL);

    assert_int_equal(jsonrpc_feed(rpc, slice_of("Content-Length: -4\r\n"), NULL), -1);
    jsonrpc_free(rpc);
}

TEST(each_call_ends_once_unless_forgotten)
{
    struct buf sent = {0}, log = {0};
    struct jsonrpc *rpc = jsonrpc_new(JSONRPC_HEADERS, 100, &events, &sent);

    jsonrpc_call(rpc, "a", NULL, on_reply, &log);
    expect_log(&sent, "Content-Length: 37\r\n\r\n{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"a\"}");
    jsonrpc_call(rpc, "b", NULL, on_reply, &log);
    jsonrpc_forget(rpc, jsonrpc_call(rpc, "c", NULL, on_reply, &log));
    jsonrpc_call(rpc, "d", NULL, on_reply, &log);
    jsonrpc_receive(rpc,
                    slice_of("[{\"id\":2,\"error\":{\"message\":\"no\"}}, {\"id\":3,\"result\":3},"
                             "{\"id\":1,\"result\":null}, {\"id\":1,\"result\":1}]"));
    expect_log(&log, "error \"no\";result null;");
    buf_release(&sent);
    jsonrpc_free(rpc);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_may_be_cut_anywhere),
        cmocka_unit_test(headers_may_be_cut_anywhere),
        cmocka_unit_test(a_bad_message_is_skipped_and_the_next_is_read),
        cmocka_unit_test(a_bad_length_ends_the_conversation),
        cmocka_unit_test(each_call_ends_once_unless_forgotten),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
