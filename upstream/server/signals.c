#include "server/signals.h"

#include <event2/event.h>
#include <signal.h>

#include "base/loop.h"

static const int stop_signals[] = {SIGINT, SIGTERM, SIGHUP};
static struct event *watches[ARRAY_LEN(stop_signals)];

static void on_signal(evutil_socket_t number, short what, void *stop)
{
    (void)number, (void)what;
    *(bool *)stop = true;
    signals_unwatch();
}

void signals_watch(bool *stop)
{
    for (size_t i = 0; i < ARRAY_LEN(stop_signals); i++) {
        struct sigaction before;

        if (sigaction(stop_signals[i], NULL, &before) == 0 && before.sa_handler == SIG_IGN)
            continue;
        watches[i] = evsignal_new(loop_base(), stop_signals[i], on_signal, stop);
        evsignal_add(watches[i], NULL);
    }
}

void signals_unwatch(void)
{
    for (size_t i = 0; i < ARRAY_LEN(watches); i++) {
        if (watches[i])
            event_free(watches[i]);
        watches[i] = NULL;
    }
}
