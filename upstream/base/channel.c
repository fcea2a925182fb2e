#include "base/channel.h"

#include <errno.h>
#include <event2/buffer.h>
#include <event2/event.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "base/loop.h"

enum { READ_BYTES = 64 << 10 };

struct channel {
    const struct channel_events *events;
    void *arg;
    int out, out_flags;
    struct event *readable, *writable;
    struct evbuffer *backlog;
    char *failure;
};

static void on_readable(evutil_socket_t fd, short what, void *arg)
{
    struct channel *channel = arg;
    char bytes[READ_BYTES];
    ssize_t len = read(fd, bytes, sizeof(bytes));

    (void)what;
    if (len < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    if (len <= 0)
        channel_stop_reading(channel);
    channel->events->input(channel->arg, (struct slice){bytes, MAX_OF(len, 0)});
}

static void write_some(struct channel *channel)
{
    if (!channel->failure && evbuffer_write(channel->backlog, channel->out) < 0 &&
        errno != EAGAIN && errno != EINTR)
        channel->failure = xstrdup(strerror(errno));
}

static void on_writable(evutil_socket_t fd, short what, void *arg)
{
    struct channel *channel = arg;

    (void)fd, (void)what;
    write_some(channel);
    if (channel->failure)
        channel->events->broken(channel->arg, channel->failure);
    else if (!channel_is_drained(channel))
        event_add(channel->writable, NULL);
    else if (channel->events->drained)
        channel->events->drained(channel->arg);
}

struct channel *channel_new(int in, int out, const struct channel_events *events, void *arg)
{
    struct channel *channel = xmalloc(sizeof(*channel));

    *channel = (struct channel){events, arg, out, fcntl(out, F_GETFL), .backlog = evbuffer_new()};
    channel->readable = event_new(loop_base(), in, EV_READ | EV_PERSIST, on_readable, channel);
    channel->writable = event_new(loop_base(), out, EV_WRITE, on_writable, channel);
    fcntl(out, F_SETFL, channel->out_flags | O_NONBLOCK);
    event_add(channel->readable, NULL);
    return channel;
}

void channel_write(struct channel *channel, struct slice bytes)
{
    if (channel->failure)
        return;
    if (evbuffer_get_length(channel->backlog) > CHANNEL_MAX_BACKLOG_BYTES) {
        channel->failure = xstrdup("it is not being read");
        event_del(channel->writable);
        event_active(channel->writable, EV_WRITE, 0);
        return;
    }
    evbuffer_add(channel->backlog, bytes.data, bytes.len);
    event_add(channel->writable, NULL);
}

bool channel_is_drained(const struct channel *channel)
{
    return !evbuffer_get_length(channel->backlog);
}

void channel_stop_reading(struct channel *channel)
{
    event_del(channel->readable);
}

void channel_flush(struct channel *channel, int patience_ms)
{
    struct pollfd out = {channel->out, POLLOUT};

    while (!channel_is_drained(channel) && !channel->failure && poll(&out, 1, patience_ms) > 0)
        write_some(channel);
}

void channel_free(struct channel *channel)
{
    if (!channel)
        return;
    fcntl(channel->out, F_SETFL, channel->out_flags);
    event_free(channel->readable);
    event_free(channel->writable);
    evbuffer_free(channel->backlog);
    free(channel->failure);
    free(channel);
}
