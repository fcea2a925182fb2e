#include "mcp/tokens.h"

#include <strings.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/codec.h"
#include "base/file.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/text.h"

enum { FILE_MAX_BYTES = 4 << 20 };

static char *file_path(void)
{
    return root_path(ROOT_DATA, "mcp-auth.json");
}

static char *key_of(const struct mcp_server *server)
{
    return xasprintf("%s %s", server->name, json_str_or(server->config, "url", ""));
}

static json *read_all(const char *path, struct error *err)
{
    struct buf text = {0};

    if (file_exists(path) && file_read(&text, path, FILE_MAX_BYTES, err) < 0)
        return NULL;
    json *all =
        slice_trim(buf_slice(&text)).len ? json_parse(buf_slice(&text), NULL) : json_object();

    buf_release(&text);
    if (json_kind(all) == JSON_OBJECT)
        return all;
    json_free(all);
    error_fill(err, ERROR_INVALID, "%s is not a JSON object; mend or remove it", path);
    return NULL;
}

json *tokens_load(const struct mcp_server *server)
{
    char *path = file_path(), *key = key_of(server);
    json *all = read_all(path, NULL), *login = json_copy(json_get(all, key));

    log_add_secret(json_str(login, "access"));
    log_add_secret(json_str(login, "refresh"));
    log_add_secret(json_str(login, "clientSecret"));
    json_free(all);
    free(key);
    free(path);
    return login;
}

int tokens_save(const struct mcp_server *server, const json *login, struct error *err)
{
    char *path = file_path(), *key = key_of(server);
    int lock = file_lock(path, err), rc = -1;
    json *all = lock < 0 ? NULL : read_all(path, err);
    struct buf text = {0};

    if (all) {
        json_set(all, key, json_copy(login));
        json_write_pretty(&text, all);
        buf_add_char(&text, '\n');
        rc = file_replace(path, buf_slice(&text), 0600, err);
    }
    if (lock >= 0)
        close(lock);
    buf_release(&text);
    json_free(all);
    free(key);
    free(path);
    return rc;
}

static json *basic_header(const json *login)
{
    struct buf pair = {0}, value = {0};

    url_encode(&pair, json_str_or(login, "clientId", ""), "");
    buf_add_char(&pair, ':');
    url_encode(&pair, json_str_or(login, "clientSecret", ""), "");
    buf_add_str(&value, "Basic ");
    base64_encode(&value, buf_slice(&pair));
    json *headers = json_build("{Authorization:s}", value.data);

    buf_release(&pair);
    buf_release(&value);
    return headers;
}

struct oauth_request *tokens_request(const json *login, json *grant, oauth_fn done, void *arg)
{
    json *headers = json_is(login, "method", "client_secret_basic") ? basic_header(login) : NULL;

    json_set_str(grant, "resource", json_str(login, "resource"));
    if (!headers)
        json_set_str(grant, "client_id", json_str(login, "clientId"));
    if (json_is(login, "method", "client_secret_post"))
        json_set_str(grant, "client_secret", json_str(login, "clientSecret"));
    struct oauth_request *request =
        oauth_post(json_str_or(login, "tokenUrl", ""), headers, grant, done, arg);

    json_free(headers);
    return request;
}

int tokens_accept(json *login, const json *answer, struct error *err)
{
    int64_t seconds = MIN_OF(json_int(answer, "expires_in", 0), INT32_MAX);

    if (str_blank(json_str(answer, "access_token")))
        return error_set(err, "the answer holds no token");
    json *fields = json_build(
        "{access:s, refresh:s, scope:s, expires:o}", json_str(answer, "access_token"),
        json_str(answer, "refresh_token"), json_str(answer, "scope"),
        seconds > 0 ? json_number((double)(clock_now_ms() + seconds * 1000)) : json_null());

    json_update(login, fields);
    json_free(fields);
    return 0;
}

void tokens_want_scope(const struct mcp_server *server, const char *challenge)
{
    char *scope = challenge_value(challenge, "scope");
    json *login = tokens_load(server);

    if (scope && json_kind(login) == JSON_OBJECT) {
        json_set_str(login, "wanted", scope);
        tokens_save(server, login, NULL);
    }
    json_free(login);
    free(scope);
}

static const char *read_value(struct buf *out, const char *at)
{
    if (*at != '"') {
        buf_add(out, at, strcspn(at, ", "));
        return at + out->len;
    }
    for (at++; *at && *at != '"'; at++) {
        at += *at == '\\' && at[1];
        buf_add_char(out, *at);
    }
    return *at ? at + 1 : at;
}

char *challenge_value(const char *challenge, const char *name)
{
    for (const char *at = challenge ? challenge : ""; *(at += strspn(at, ", "));) {
        size_t len = strcspn(at, "=, ");
        bool wanted = len == strlen(name) && strncasecmp(at, name, len) == 0;
        struct buf value = {0};

        at += len;
        if (*at != '=')
            continue;
        at = read_value(&value, at + 1);
        if (wanted && value.len)
            return buf_detach(&value);
        buf_release(&value);
    }
    return NULL;
}

bool mcp_uses_oauth(const json *config)
{
    JSON_EACH (header, json_get(config, "headers"))
        if (strcasecmp(json_key(header), "Authorization") == 0)
            return false;
    return json_str(config, "url") && !json_is(config, "type", "local") &&
           json_bool(config, "oauth", true);
}

bool mcp_is_logged_in(const struct mcp_server *server)
{
    json *login = mcp_uses_oauth(server->config) ? tokens_load(server) : NULL;
    bool has_token = json_str(login, "access");

    json_free(login);
    return has_token;
}
