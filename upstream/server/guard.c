#include "server/guard.h"

#include <ctype.h>
#include <openssl/crypto.h>

#include "base/codec.h"
#include "base/text.h"

enum { TICKET_LETTERS = 32, TICKET_LIFE_MS = 10 * 60 * 1000 };

void guard_set_login(struct guard *guard, const char *user, const char *password)
{
    char *pair = xasprintf("%s:%s", user, password);
    struct buf token = {0};

    base64_encode(&token, slice_of(pair));
    free(guard->login_token);
    guard->login_token = buf_detach(&token);
    free(guard->login_digest);
    guard->login_digest = sha256_hex(slice_of(pair));
    free(pair);
}

bool guard_accepts(const struct guard *guard, const char *token)
{
    struct buf pair = {0};
    bool accepted = guard->login_digest && base64_decode(&pair, slice_of(token));

    /* Digests have one length, so not even that of the password shows. */
    if (accepted) {
        char *digest = sha256_hex(buf_slice(&pair));

        accepted = CRYPTO_memcmp(digest, guard->login_digest, strlen(digest)) == 0;
        free(digest);
    }
    buf_release(&pair);
    return accepted;
}

char *guard_issue_ticket(struct guard *guard, int64_t now_ms)
{
    struct buf word = {0};

    random_word(&word, TICKET_LETTERS);
    *VEC_PUSH(guard->tickets) =
        (struct ticket){sha256_hex(buf_slice(&word)), now_ms + TICKET_LIFE_MS};
    return buf_detach(&word);
}

const char *guard_redeem_ticket(struct guard *guard, const char *ticket, int64_t now_ms)
{
    char *digest = sha256_hex(slice_of(ticket));
    const char *token = NULL;

    VEC_EACH (each, guard->tickets) {
        if (str_is(each->digest, digest) && now_ms < each->expires_ms) {
            each->expires_ms = INT64_MIN;
            token = guard->login_token;
        }
    }
    free(digest);
    return token;
}

static char *lower_case(struct slice text)
{
    char *lower = slice_dup(text);

    for (char *letter = lower; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    return lower;
}

/* The name in "name", "name:port", "[address]:port" or a bare IPv6 address, in one spelling. */
static char *host_name(const char *host)
{
    struct slice name = slice_of(host);

    if (*host == '[')
        name = slice_part(name, 1, strcspn(host, "]"));
    else if (slice_count(name, ':') == 1)
        name.len = strcspn(host, ":");
    if (slice_starts(name, "::ffff:") && slice_count(name, '.') == 3)
        name = slice_part(name, strlen("::ffff:"), name.len);
    if (slice_ends(name, "."))
        name.len--;
    return lower_case(name);
}

void guard_add_host(struct guard *guard, const char *name)
{
    strv_take(&guard->hosts, host_name(name));
}

bool guard_knows_host(const struct guard *guard, const char *host, const char *local_address)
{
    static const char *const loopback[] = {"localhost", "127.0.0.1", "::1", NULL};

    if (str_blank(host))
        return false;
    char *name = host_name(host), *local = host_name(local_address);
    bool known = *name && (str_among(name, loopback) || str_is(name, local) ||
                           strv_has(&guard->hosts, name));

    free(local);
    free(name);
    return known;
}

/* Browsers spell an origin in one way only; this is that way for what a person wrote. */
static char *origin_spelling(const char *text)
{
    struct slice origin = slice_trim(slice_of(text));

    if (slice_ends(origin, "/"))
        origin.len--;
    char *lower = lower_case(origin);

    if ((str_starts(lower, "http://") && str_ends(lower, ":80")) ||
        (str_starts(lower, "https://") && str_ends(lower, ":443")))
        *strrchr(lower, ':') = '\0';
    return lower;
}

int guard_add_origin(struct guard *guard, const char *origin, struct error *err)
{
    char *spelled = origin_spelling(origin);
    const char *mark = strstr(spelled, "://");

    if (mark && mark > spelled && mark[3] && !strpbrk(mark + 3, "/*?#@ ")) {
        strv_take(&guard->origins, spelled);
        return 0;
    }
    free(spelled);
    return error_set_kind(
        err, ERROR_INVALID,
        "\"%s\" is not an origin; write one as http://HOST:PORT, with no path or *", origin);
}

bool guard_knows_origin(const struct guard *guard, const char *origin, const char *host)
{
    /* Behind a proxy that ends TLS, our own pages have an https origin. */
    const char *scheme = str_starts(origin, "https://") ? "https" : "http";
    char *ours = xasprintf("%s://%s", scheme, host), *spelled = origin_spelling(ours);
    bool known = str_is(origin, spelled) || strv_has(&guard->origins, origin);

    free(spelled);
    free(ours);
    return known;
}

void guard_release(struct guard *guard)
{
    VEC_EACH (each, guard->tickets)
        free(each->digest);
    free(guard->tickets.at);
    free(guard->login_token);
    free(guard->login_digest);
    strv_release(&guard->hosts);
    strv_release(&guard->origins);
}
