/* Two servers on loopback share the client's loop. */
#include <event2/buffer.h>
#include <event2/http.h>
#include <netinet/in.h>

#include "base/http.h"
#include "base/loop.h"
#include "base/text.h"
#include "unit.h"

struct server {
    struct evhttp *http;
    int port, hits;
};

static struct server home, other;
static struct buf outcome;
static bool done;

static const char *header_of(struct evhttp_request *request, const char *name)
{
    const char *value = evhttp_find_header(evhttp_request_get_input_headers(request), name);

    return value ? value : "-";
}

static void serve(struct evhttp_request *request, void *arg)
{
    const char *path = evhttp_request_get_uri(request);
    char *to = str_is(path, "/away")     ? xasprintf("http://127.0.0.1:%d/", other.port)
               : str_is(path, "/near")   ? xstrdup("/")
               : str_is(path, "/circle") ? xstrdup(path)
               : str_is(path, "/file")   ? xstrdup("file:///nothing")
                                         : NULL;

    ((struct server *)arg)->hits++;
    if (to)
        evhttp_add_header(evhttp_request_get_output_headers(request), "Location", to);
    evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s %s %s",
                        header_of(request, "x-api-key"), header_of(request, "accept"),
                        header_of(request, "expect"));
    evhttp_send_reply(request, to ? 307 : 200, "OK", NULL);
    free(to);
}

static void start_server(struct server *server)
{
    struct sockaddr_in address = {0};

    server->http = evhttp_new(loop_base());
    evhttp_set_gencb(server->http, serve, server);
    int fd =
        evhttp_bound_socket_get_fd(evhttp_bind_socket_with_handle(server->http, "127.0.0.1", 0));
    getsockname(fd, (struct sockaddr *)&address, &(socklen_t){sizeof(address)});
    server->port = ntohs(address.sin_port);
}

static void on_reply(void *arg, struct http_reply *reply)
{
    (void)arg;
    buf_set_len(&outcome, 0);
    buf_add_str(&outcome, reply->failure ? reply->failure : buf_str(&reply->body));
    done = true;
}

static struct http *start(const char *path, const char *key, struct slice body, size_t most)
{
    if (!home.http) {
        start_server(&home);
        start_server(&other);
    }
    char *url = xasprintf("http://127.0.0.1:%d%s", home.port, path);
    json *headers = json_build("{x-api-key:s, Accept:'a/b'}", key);
    struct http *http =
        http_fetch(&(struct http_spec){body.len ? "POST" : NULL, url, headers, body, 20000, true},
                   most, on_reply, NULL);

    done = false;
    home.hits = other.hits = 0;
    json_free(headers);
    free(url);
    return http;
}

static const char *fetch(const char *path, const char *key, struct slice body, size_t most)
{
    start(path, key, body, most);
    loop_run_until(&done);
    return buf_str(&outcome);
}

TEST(a_key_follows_a_redirect_only_within_its_origin)
{
    assert_string_equal(fetch("/near", "secret", slice_of(""), 99), "secret a/b -");
    assert_string_equal(fetch("/away", "secret", slice_of(""), 99), "- a/b -");
    assert_true(str_holds(fetch("/away", "secret", slice_of("token"), 99), "another server"));
    assert_int_equal(other.hits, 0);
}

TEST(redirects_are_limited_in_number_and_scheme)
{
    assert_true(str_holds(fetch("/circle", NULL, slice_of(""), 99), "too many times"));
    assert_true(str_holds(fetch("/file", NULL, slice_of(""), 99), "not http"));
}

TEST(a_header_cannot_add_another)
{
    assert_true(str_holds(fetch("/", "secret\r\nExpect: x", slice_of(""), 99), "line break"));
    assert_false(str_holds(buf_str(&outcome), "secret"));
    assert_int_equal(home.hits, 0);
    assert_string_equal(fetch("/", "pasted\n", slice_of(""), 99), "pasted a/b -");
}

TEST(a_large_body_goes_without_asking_first)
{
    struct buf body = {0};

    buf_add_repeat(&body, 'x', 3 << 20);
    assert_string_equal(fetch("/", "k", buf_slice(&body), 99), "k a/b -");
    buf_release(&body);
}

TEST(a_reply_past_the_limit_fails)
{
    assert_true(str_holds(fetch("/", "k", slice_of(""), 3), "larger than 3 bytes"));
}

TEST(a_cancelled_request_reports_nothing)
{
    http_cancel(start("/", "bad\nkey", slice_of(""), 99));
    http_cancel(start("/", "first", slice_of(""), 99));
    assert_string_equal(fetch("/", "second", slice_of(""), 99), "second a/b -");
    assert_int_equal(home.hits, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_follows_a_redirect_only_within_its_origin),
        cmocka_unit_test(redirects_are_limited_in_number_and_scheme),
        cmocka_unit_test(a_header_cannot_add_another),
        cmocka_unit_test(a_large_body_goes_without_asking_first),
        cmocka_unit_test(a_reply_past_the_limit_fails),
        cmocka_unit_test(a_cancelled_request_reports_nothing),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
