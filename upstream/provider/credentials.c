#include "provider/credentials.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/identity.h"
#include "base/log.h"
#include "base/path.h"
#include "base/text.h"
#include "provider/azure.h"

enum { FILE_MAX_BYTES = 4 << 20 };

static const char *const secret_fields[] = {"key", "token", "access", "refresh"};

char *credentials_path(void)
{
    return root_path(ROOT_DATA, "auth.json");
}

static bool is_valid(const json *entry)
{
    if (json_is(entry, "type", "oauth"))
        return json_str(entry, "access") && json_str(entry, "refresh");
    if (json_is(entry, "type", "wellknown"))
        return json_str(entry, "key") && json_str(entry, "token");
    return json_is(entry, "type", "api") && !str_blank(json_str(entry, "key"));
}

static void register_secrets(const json *entry)
{
    for (size_t i = 0; i < ARRAY_LEN(secret_fields); i++)
        log_add_secret(json_str(entry, secret_fields[i]));
}

static json *parse_entries(struct slice text, const char *origin, struct error *err)
{
    json *entries = slice_trim(text).len ? json_parse(text, err) : json_object();

    if (entries && json_kind(entries) != JSON_OBJECT) {
        error_fill(err, ERROR_INVALID, "it must be an object");
        json_free(entries);
        entries = NULL;
    }
    if (!entries)
        error_fill_prefix(err, "cannot use the credentials in %s", origin);
    return entries;
}

static json *read_entries(const char *path, struct error *err)
{
    struct buf text = {0};
    json *entries = NULL;

    if ((access(path, F_OK) < 0 && (errno == ENOENT || errno == ENOTDIR)) ||
        file_read(&text, path, FILE_MAX_BYTES, err) == 0)
        entries = parse_entries(buf_slice(&text), path, err);
    buf_release(&text);
    return entries;
}

json *credentials_load(struct error *err)
{
    const char *content = env_get("OPENCODE_AUTH_CONTENT");
    char *path = credentials_path();
    json *entries = content ? parse_entries(slice_of(content), "OPENCODE_AUTH_CONTENT", err)
                            : read_entries(path, err);

    for (json *entry = json_first(entries), *next; entry; entry = next) {
        next = json_next(entry);
        register_secrets(entry);
        if (!is_valid(entry))
            json_free(json_detach(entries, entry));
    }
    free(path);
    return entries;
}

static int rewrite(const char *path, const char *provider_id, const json *entry, struct error *err)
{
    json *entries = read_entries(path, err);
    struct buf text = {0};

    if (!entries)
        return -1;
    json_set(entries, provider_id, json_copy(entry));
    json_write_pretty(&text, entries);
    buf_add_char(&text, '\n');
    int rc = file_replace(path, buf_slice(&text), 0600, err);

    buf_release(&text);
    json_free(entries);
    return rc;
}

static bool fits_a_header(const char *key)
{
    for (; key && *key; key++)
        if (*key < ' ' || *key > '~')
            return false;
    return true;
}

int credentials_save(const char *provider_id, const json *entry, struct error *err)
{
    register_secrets(entry);
    if (str_blank(provider_id))
        return error_set_kind(err, ERROR_INVALID, "the provider's id is empty");
    if (entry && !is_valid(entry))
        return error_set_kind(err, ERROR_INVALID,
                              "a credential needs type \"api\" and a key, \"oauth\" with access "
                              "and refresh, or \"wellknown\" with key and token");
    if (!fits_a_header(json_str(entry, "key")) || !fits_a_header(json_str(entry, "access")))
        return error_set_kind(err, ERROR_INVALID,
                              "the key holds a control or non-ASCII character; copy it again");
    if (json_str(entry, "metadata.resourceName") &&
        azure_check_resource(json_str(entry, "metadata.resourceName"), err) < 0)
        return -1;
    if (env_get("OPENCODE_AUTH_CONTENT"))
        return error_set_kind(err, ERROR_INVALID,
                              "credentials come from OPENCODE_AUTH_CONTENT; change or unset that");

    char *path = credentials_path();
    int lock = file_lock(path, err);
    int rc = lock < 0 ? -1 : rewrite(path, provider_id, entry, err);

    if (lock >= 0)
        close(lock);
    free(path);
    return rc;
}
