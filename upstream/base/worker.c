/* Jobs wait in one queue. A finished one moves to a second, and a byte in a pipe wakes the loop. */
#include "base/worker.h"

#include <event2/event.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/file.h"

enum { MAX_THREADS = 16, STACK_BYTES = 8 << 20 };

struct job {
    loop_fn work, done;
    void *arg;
    STAILQ_ENTRY(job) link;
};

STAILQ_HEAD(jobs, job);

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t queued = PTHREAD_COND_INITIALIZER;
static struct jobs waiting = STAILQ_HEAD_INITIALIZER(waiting);
static struct jobs finished = STAILQ_HEAD_INITIALIZER(finished);
static int threads, unfinished;
static int wake[2];
static struct event *wake_event;

static void *serve(void *arg)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        while (STAILQ_EMPTY(&waiting))
            pthread_cond_wait(&queued, &lock);
        struct job *job = STAILQ_FIRST(&waiting);

        STAILQ_REMOVE_HEAD(&waiting, link);
        pthread_mutex_unlock(&lock);
        job->work(job->arg);
        pthread_mutex_lock(&lock);
        unfinished--;
        if (STAILQ_EMPTY(&finished))
            fd_write_all(wake[1], slice_of("."));
        STAILQ_INSERT_TAIL(&finished, job, link);
    }
    return arg;
}

static void collect(evutil_socket_t fd, short what, void *arg)
{
    struct jobs due = STAILQ_HEAD_INITIALIZER(due);
    char byte;

    (void)what, (void)arg;
    if (read(fd, &byte, 1) < 0)
        return;
    pthread_mutex_lock(&lock);
    STAILQ_CONCAT(&due, &finished);
    pthread_mutex_unlock(&lock);
    for (struct job *job = STAILQ_FIRST(&due), *next; job; job = next) {
        next = STAILQ_NEXT(job, link);
        if (job->done)
            job->done(job->arg);
        free(job);
    }
}

static void open_wake_pipe(void)
{
    if (pipe(wake) < 0)
        abort();
    fcntl(wake[0], F_SETFD, FD_CLOEXEC);
    fcntl(wake[1], F_SETFD, FD_CLOEXEC);
    wake_event = event_new(loop_base(), wake[0], EV_READ | EV_PERSIST, collect, NULL);
    event_add(wake_event, NULL);
}

/* Signals are blocked in it, so that they all reach the loop's thread. */
static void add_thread(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all, old;

    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    if (pthread_create(&thread, &attributes, serve, NULL) == 0)
        threads++;
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (!threads)
        abort();
}

void worker_submit(loop_fn work, loop_fn done, void *arg)
{
    struct job *job = xmalloc(sizeof(*job));

    *job = (struct job){work, done, arg};
    if (!wake_event)
        open_wake_pipe();
    pthread_mutex_lock(&lock);
    STAILQ_INSERT_TAIL(&waiting, job, link);
    if (++unfinished > threads && threads < MAX_THREADS)
        add_thread();
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&queued);
}
