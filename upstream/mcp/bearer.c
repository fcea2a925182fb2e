#include "mcp/bearer.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "mcp/tokens.h"

const char *bearer_token(const struct bearer *bearer)
{
    return json_str(bearer->login, "access");
}

bool bearer_has_expired(const struct bearer *bearer)
{
    return json_int(bearer->login, "expires", INT64_MAX) <= clock_now_ms();
}

/* Whether the stored token is another than ours. */
static bool reload(struct bearer *bearer)
{
    json *stored = tokens_load(bearer->server);
    bool differs = json_str(stored, "access") &&
                   !json_is(stored, "access", bearer_token(bearer) ? bearer_token(bearer) : "");

    json_free(bearer->login);
    bearer->login = stored;
    return differs;
}

static void on_answer(void *arg, int status, const json *answer, const char *failure)
{
    struct bearer *bearer = arg;
    struct error err = {0};

    bearer->renewal = NULL;
    if (!failure && tokens_accept(bearer->login, answer, NULL) == 0) {
        if (tokens_save(bearer->server, bearer->login, &err) < 0)
            log_line(LOG_WARN, "%s", err.message);
        error_release(&err);
    } else if (!reload(
                   bearer)) { /* else another process was quicker, and used up the refresh token */
        bool passing = !status || status == 429 || status >= 500;
        char *why = xasprintf("cannot renew its login: %s", failure ? failure : "no token came");

        bearer->renewed(bearer->arg, passing ? MCP_FAILED : MCP_NEEDS_AUTH, why);
        free(why);
        return;
    }
    bearer->renewed(bearer->arg, MCP_CONNECTED, NULL);
}

bool bearer_renew(struct bearer *bearer)
{
    if (bearer->renewal || (reload(bearer) && !bearer_has_expired(bearer)))
        return true;
    const char *refresh = json_str(bearer->login, "refresh");

    if (refresh)
        bearer->renewal = tokens_request(
            bearer->login, json_build("{grant_type:'refresh_token', refresh_token:s}", refresh),
            on_answer, bearer);
    return refresh;
}

void bearer_release(struct bearer *bearer)
{
    oauth_cancel(bearer->renewal);
    json_free(bearer->login);
}
