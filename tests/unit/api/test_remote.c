/* The remote client against a mock server in this process. */
#include "unit.h"

#include <event2/buffer.h>
#include <event2/http.h>
#include <signal.h>

#include "api/remote.h"
#include "base/loop.h"
#include "base/text.h"
#include "server/listen.h"

static struct evhttp *mock;
static char *url;
static int streams_opened;

/* The first stream ends after one event, the second is refused, and the third works again. */
static int answer_stream(struct evbuffer *out)
{
    if (++streams_opened == 2)
        return 503;
    evbuffer_add_printf(out,
                        "data: {\"type\":\"server.connected\"}\n\n"
                        "data: {\"type\":\"server.heartbeat\"}\n\ndata: broken\n\n"
                        "data: {\"type\":\"%s\"}\n\n",
                        streams_opened == 1 ? "first" : "last");
    return 200;
}

static void answer(struct evhttp_request *request, void *arg)
{
    struct evkeyvalq *headers = evhttp_request_get_input_headers(request);
    struct evbuffer *out = evhttp_request_get_output_buffer(request);
    const char *target = evhttp_request_get_uri(request);
    int status = 200;

    (void)arg;
    if (!str_is(evhttp_find_header(headers, "Authorization"), "Basic dTpwdw=="))
        status = 401;
    else if (str_is(target, "/event"))
        status = answer_stream(out);
    else if (str_is(target, "/page"))
        evbuffer_add_printf(out, "<html>");
    else
        evbuffer_add_printf(out, "{\"target\":\"%s\",\"directory\":\"%s\",\"size\":%zu}", target,
                            evhttp_find_header(headers, "x-opencode-directory"),
                            evbuffer_get_length(evhttp_request_get_input_buffer(request)));
    evhttp_send_reply(request, status, NULL, NULL);
}

TEST(a_call_carries_its_target_directory_and_body)
{
    struct api_client *client = api_client_remote(url, "u", "pw", "/a b");
    json *seen = api_wait(client, NULL, json_build("{a:1}"), "POST /echo/%s", "x/y");

    assert_string_equal(json_str_or(seen, "target", ""), "/echo/x%2Fy");
    assert_string_equal(json_str_or(seen, "directory", ""), "%2Fa%20b");
    assert_int_equal(json_int(seen, "size", 0), strlen("{\"a\":1}"));
    json_free(seen);
    api_client_free(client);
}

static void assert_fails(const char *password, const char *name, const char *fragment)
{
    struct api_client *client = api_client_remote(url, "u", password, NULL);
    struct error err = {0};

    assert_null(api_wait(client, &err, NULL, "GET /%s", name));
    assert_true(str_holds(err.message, fragment));
    error_release(&err);
    api_client_free(client);
}

TEST(failures_name_their_cause)
{
    assert_fails("wrong", "page", "OPENCODE_SERVER_PASSWORD");
    assert_fails("pw", "page", "did not answer in JSON");
}

struct record {
    struct buf types;
    bool done;
};

static void note(void *arg, const json *event)
{
    struct record *record = arg;

    if (!record->done)
        buf_printf(&record->types, "%s ", json_str(event, "type"));
    record->done |= json_is(event, "type", "last");
}

TEST(a_lost_stream_is_announced_once_and_regained)
{
    struct api_client *client = api_client_remote(url, "u", "pw", NULL);
    struct record record = {0};

    api_subscribe(client, note, &record);
    loop_run_until(&record.done);
    assert_string_equal(buf_str(&record.types),
                        "server.connected first server.disconnected server.connected last ");
    buf_release(&record.types);
    api_client_free(client);
}

static void count(void *arg, struct api_result *result)
{
    (void)result;
    ++*(int *)arg;
}

TEST(closing_drops_the_calls_under_way)
{
    struct api_client *client = api_client_remote(url, "u", "pw", NULL);
    int answers = 0;

    api_call(client, count, &answers, NULL, "GET /page");
    api_client_free(client);
    assert_fails("pw", "page", "JSON"); /* turns the loop */
    assert_int_equal(answers, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_carries_its_target_directory_and_body),
        cmocka_unit_test(failures_name_their_cause),
        cmocka_unit_test(a_lost_stream_is_announced_once_and_regained),
        cmocka_unit_test(closing_drops_the_calls_under_way),
    };
    int port = 0;

    signal(SIGPIPE, SIG_IGN);
    mock = evhttp_new(loop_base());
    evhttp_set_gencb(mock, answer, NULL);
    free(socket_address(
        evhttp_bound_socket_get_fd(evhttp_bind_socket_with_handle(mock, "127.0.0.1", 0)), &port));
    url = xasprintf("127.0.0.1:%d/", port);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);

    evhttp_free(mock);
    free(url);
    return failed;
}
