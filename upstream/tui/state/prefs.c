#include "tui/state/prefs.h"

#include "base/file.h"
#include "base/identity.h"

enum { MAX_BYTES = 1 << 20 };

static const char file_name[] = "interface.json";
static json *values;

static json *read_file(void)
{
    char *path = root_path(ROOT_STATE, file_name);
    struct buf text = {0};
    json *read =
        file_read(&text, path, MAX_BYTES, NULL) < 0 ? NULL : json_parse(buf_slice(&text), NULL);

    buf_release(&text);
    free(path);
    if (json_kind(read) == JSON_OBJECT)
        return read;
    json_free(read);
    return json_object();
}

const json *prefs(void)
{
    if (!values)
        values = read_file();
    return values;
}

void prefs_set(const char *key, json *value)
{
    char *path = root_path(ROOT_STATE, file_name);
    json *stored = read_file();
    struct buf text = {0};

    prefs();
    json_set(stored, key, json_copy(value));
    json_set(values, key, value);
    json_write_pretty(&text, stored);
    file_replace(path, buf_slice(&text), 0600, NULL);
    buf_release(&text);
    json_free(stored);
    free(path);
}

bool prefs_lists(const char *key, const char *value)
{
    JSON_EACH (each, json_get(prefs(), key))
        if (json_is(each, NULL, value))
            return true;
    return false;
}

void prefs_toggle(const char *key, const char *value)
{
    json *list = json_array();

    JSON_EACH (each, json_get(prefs(), key))
        if (!json_is(each, NULL, value))
            json_append(list, json_copy(each));
    if (!prefs_lists(key, value))
        json_append(list, json_string(value));
    prefs_set(key, list);
}

void prefs_release(void)
{
    json_free(values);
    values = NULL;
}
