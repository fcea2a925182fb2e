#include "provider/demo.h"

#include <event2/buffer.h>
#include <event2/http.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "base/id.h"
#include "base/loop.h"

enum { FIRST_WORD_MS = 150, WORD_MS = 14, BODY_MAX_BYTES = 16 << 20 };

/* One answer on its way out, a word at a time. */
struct playback {
    struct evhttp_request *request;
    json *answer;
    const char *rest;
    struct timer *timer;
};

static struct evhttp *server;
static json *config;

static void playback_free(struct playback *playback)
{
    timer_free(playback->timer);
    json_free(playback->answer);
    free(playback);
}

/* Takes `delta`. */
static void send_delta(struct playback *playback, json *delta, const char *finish)
{
    json *event = json_build("{choices:[{index:0, delta:o, finish_reason:s}]}", delta, finish);
    char *text = json_text(event);
    struct evbuffer *frame = evbuffer_new();

    evbuffer_add_printf(frame, "data: %s\n\n%s", text, finish ? "data: [DONE]\n\n" : "");
    evhttp_send_reply_chunk(playback->request, frame);
    evbuffer_free(frame);
    free(text);
    json_free(event);
}

static void send_ending(struct playback *playback)
{
    const char *tool = json_str(playback->answer, "tool");

    if (tool) {
        char *id = id_ascending("call");

        send_delta(playback,
                   json_build("{tool_calls:[{index:0, id:s, type:'function', "
                              "function:{name:s, arguments:s}}]}",
                              id, tool, json_str(playback->answer, "input")),
                   NULL);
        free(id);
    }
    send_delta(playback, json_object(), tool ? "tool_calls" : "stop");
    evhttp_connection_set_closecb(evhttp_request_get_connection(playback->request), NULL, NULL);
    evhttp_send_reply_end(playback->request);
    playback_free(playback);
}

static void send_word(void *arg)
{
    struct playback *playback = arg;

    if (!*playback->rest) {
        send_ending(playback);
        return;
    }
    struct slice word = {playback->rest, 1 + strcspn(playback->rest + 1, " \n")};

    playback->rest += word.len;
    send_delta(playback, json_build("{content:S}", word), NULL);
    timer_start(playback->timer, WORD_MS);
}

static void on_close(struct evhttp_connection *connection, void *arg)
{
    struct playback *playback = arg;

    (void)connection;
    /* libevent leaves a request that has lost its connection for us to end. */
    if (!evhttp_request_get_connection(playback->request))
        evhttp_send_reply_end(playback->request);
    playback_free(playback);
}

static void on_request(struct evhttp_request *request, void *arg)
{
    struct evbuffer *input = evhttp_request_get_input_buffer(request);
    struct slice text = {(const char *)evbuffer_pullup(input, -1), evbuffer_get_length(input)};
    json *body = text.len ? json_parse(text, NULL) : NULL;
    struct playback *playback = xmalloc(sizeof(*playback));

    (void)arg;
    *playback = (struct playback){request, demo_answer(body)};
    playback->rest = json_str(playback->answer, "text");
    playback->timer = timer_new(send_word, playback);
    json_free(body);
    evhttp_connection_set_closecb(evhttp_request_get_connection(request), on_close, playback);
    evhttp_add_header(evhttp_request_get_output_headers(request), "Content-Type",
                      "text/event-stream");
    evhttp_send_reply_start(request, HTTP_OK, "OK");
    timer_start(playback->timer, FIRST_WORD_MS);
}

static json *describe(int port)
{
    char *url = xasprintf("http://127.0.0.1:%d/v1", port);
    json *described = json_build(
        "{provider:{" DEMO_PROVIDER ":{npm:'@ai-sdk/openai-compatible', options:{baseURL:s}, "
        "models:{" DEMO_MODEL ":{name:'Scripted demo', limit:{context:200000, output:8000}}}}}}",
        url);

    free(url);
    return described;
}

const json *demo_config(void)
{
    struct sockaddr_in address = {0};

    if (server)
        return config;
    server = evhttp_new(loop_base());
    struct evhttp_bound_socket *bound =
        server ? evhttp_bind_socket_with_handle(server, "127.0.0.1", 0) : NULL;

    if (!bound || getsockname(evhttp_bound_socket_get_fd(bound), (struct sockaddr *)&address,
                              &(socklen_t){sizeof(address)}) < 0) {
        demo_stop();
        return NULL;
    }
    evhttp_set_max_body_size(server, BODY_MAX_BYTES);
    evhttp_set_max_headers_size(server, BODY_MAX_BYTES);
    evhttp_set_cb(server, "/v1/chat/completions", on_request, NULL);
    config = describe(ntohs(address.sin_port));
    return config;
}

void demo_stop(void)
{
    if (server)
        evhttp_free(server);
    json_free(config);
    server = NULL;
    config = NULL;
}
