#include "server/listen.h"

#include <errno.h>
#include <event2/util.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum { USUAL_PORT = 4096, NEXT_PORTS = 100 };

static int listen_at(const struct addrinfo *place, struct error *err)
{
    int fd = socket(place->ai_family, SOCK_STREAM, 0), on = 1;

    /* Accepted sockets inherit TCP_NODELAY, without which small events wait for an ACK. */
    if (fd >= 0 && evutil_make_socket_closeonexec(fd) == 0 &&
        evutil_make_socket_nonblocking(fd) == 0 && evutil_make_listen_socket_reuseable(fd) == 0 &&
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on)) == 0 &&
        bind(fd, place->ai_addr, place->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    error_fill(err, errno == EADDRINUSE ? ERROR_BUSY : ERROR_FAILED, "%s", strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

static int listen_on(const char *hostname, int port, struct error *err)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV}, *places;
    char service[16];

    snprintf(service, sizeof(service), "%d", port);
    int rc = getaddrinfo(hostname, service, &hints, &places);

    if (rc != 0)
        return error_set(err, "cannot listen on %s: %s", hostname, gai_strerror(rc));
    /* Of a name's addresses, more clients can reach the IPv4 one. */
    const struct addrinfo *place = places;

    while (place->ai_family != AF_INET && place->ai_next)
        place = place->ai_next;
    int fd = listen_at(place, err);

    freeaddrinfo(places);
    return fd >= 0 ? fd : error_prefix(err, "cannot listen on %s, port %d", hostname, port);
}

int socket_listen(const char *hostname, int port, struct error *err)
{
    int fd = -1;

    /* A browser keeps its settings by port, so the same few are better than any. */
    for (int next = USUAL_PORT; !port && fd < 0 && next < USUAL_PORT + NEXT_PORTS; next++) {
        struct error why = {0};

        fd = listen_on(hostname, next, &why);
        bool taken = why.kind == ERROR_BUSY;

        error_release(&why);
        if (!taken)
            break;
    }
    return fd >= 0 ? fd : listen_on(hostname, port, err);
}

char *socket_address(int fd, int *port)
{
    struct sockaddr_storage place;
    socklen_t len = sizeof(place);
    char address[NI_MAXHOST], service[NI_MAXSERV];

    if (getsockname(fd, (struct sockaddr *)&place, &len) < 0 ||
        getnameinfo((struct sockaddr *)&place, len, address, sizeof(address), service,
                    sizeof(service), NI_NUMERICHOST | NI_NUMERICSERV) != 0)
        return xstrndup("", 0);
    if (port)
        *port = (int)strtol(service, NULL, 10);
    return xstrndup(address, strlen(address));
}
