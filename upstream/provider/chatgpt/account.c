#include "base/clock.h"
#include "base/codec.h"
#include "base/text.h"
#include "provider/chatgpt/chatgpt.h"
#include "provider/quirks.h"

#define OWN_CLAIMS "https://api.openai.com/auth"

enum { USUAL_LIFE_SECONDS = 3600 };

struct oauth_request *chatgpt_ask_for_tokens(const json *login, json *fields, oauth_fn done,
                                             void *arg)
{
    char *url = xasprintf("%s/oauth/token", json_str_or(login, "issuer", ""));

    json_set_str(fields, "client_id", json_str(login, "clientId"));
    struct oauth_request *request = oauth_post(url, NULL, fields, done, arg);

    free(url);
    return request;
}

/* The payload of a JWT, or NULL. It only goes back to its issuer, so it is not verified. */
static json *claims_of(const char *token)
{
    const char *dot = token ? strchr(token, '.') : NULL;
    struct buf text = {0}, bytes = {0};

    for (const char *at = dot ? dot + 1 : ""; *at && *at != '.'; at++)
        buf_add(&text, *at == '-' ? "+" : *at == '_' ? "/" : at, 1);
    buf_add_repeat(&text, '=', (4 - text.len % 4) % 4);
    json *claims =
        base64_decode(&bytes, buf_slice(&text)) ? json_parse(buf_slice(&bytes), NULL) : NULL;

    buf_release(&bytes);
    buf_release(&text);
    return claims;
}

static const char *claim(const json *claims, const char *name)
{
    return json_str_or(claims, name, json_str(json_get(claims, OWN_CLAIMS), name));
}

static char *account_in(const char *token)
{
    json *claims = claims_of(token);
    const char *id = claim(claims, "chatgpt_account_id");
    char *account =
        xstrdup(id ? id : json_str(json_first(json_get(claims, "organizations")), "id"));

    json_free(claims);
    return account;
}

json *chatgpt_credential(const json *answer, const json *old)
{
    const char *access = json_str(answer, "access_token");
    int64_t life = json_int(answer, "expires_in", USUAL_LIFE_SECONDS);

    if (str_blank(access))
        return NULL;
    char *account = account_in(json_str(answer, "id_token"));

    if (!account)
        account = account_in(access);
    json *credential =
        json_build("{type:'oauth', refresh:s, access:s, expires:I, accountId:s}",
                   json_str_or(answer, "refresh_token", json_str_or(old, "refresh", "")), access,
                   clock_now_ms() + MIN_OF(MAX_OF(life, 0), INT32_MAX) * 1000,
                   account ? account : json_str(old, "accountId"));

    free(account);
    return credential;
}

void chatgpt_authorize(json *headers, const json *credential)
{
    const char *access = json_str_or(credential, "access", "");
    char *bearer = xasprintf("Bearer %s", access);
    json *claims = claims_of(access);
    const char *residency = claim(claims, "chatgpt_compute_residency");

    json_set_str(headers, "authorization", bearer);
    json_set_str(headers, "chatgpt-account-id", json_str(credential, "accountId"));
    json_set_str(headers, "x-openai-internal-codex-residency",
                 str_blank(residency) || str_is(residency, "no_constraint") ? NULL : residency);
    json_free(claims);
    free(bearer);
}

static bool plan_has(const char *id, int version)
{
    static const char *const older[] = {"gpt-5.4", "gpt-5.4-mini", "gpt-5.3-codex-spark", NULL};

    return str_among(id, older) ||
           (version > 504 && !str_holds(id, "-pro") && !str_is(id, "gpt-5.6"));
}

void chatgpt_narrow_models(json *models)
{
    for (json *entry = json_first(models), *next; entry; entry = next) {
        int version = quirks_version(json_key(entry), "gpt-", 0);

        next = json_next(entry);
        if (!plan_has(json_key(entry), version)) {
            json_free(json_detach(models, entry));
            continue;
        }
        json_set(entry, "cost", json_build("{input:0, output:0}"));
        if (version == 505 || version == 506)
            json_set(entry, "limit", json_build("{context:400000, input:272000, output:128000}"));
    }
}
