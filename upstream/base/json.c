/* Reading and changing trees. Parsing, writing and json_build have files of their own. */
#include "base/json.h"

#include <cJSON.h>

#include "base/text.h"

static json *checked(json *value)
{
    if (!value)
        abort();
    return value;
}

json *json_copy(const json *value)
{
    return value ? checked(cJSON_Duplicate(value, true)) : NULL;
}

void json_free(json *value)
{
    cJSON_Delete(value);
}

enum json_kind json_kind(const json *value)
{
    switch (value ? value->type & 0xFF : cJSON_NULL) {
    case cJSON_False:
    case cJSON_True:
        return JSON_BOOL;
    case cJSON_Number:
        return JSON_NUMBER;
    case cJSON_String:
        return JSON_STRING;
    case cJSON_Array:
        return JSON_ARRAY;
    case cJSON_Object:
        return JSON_OBJECT;
    case cJSON_Raw:
        return JSON_RAW;
    default:
        return JSON_NULL;
    }
}

const char *json_kind_name(enum json_kind kind)
{
    switch (kind) {
    case JSON_BOOL:
        return "true or false";
    case JSON_NUMBER:
        return "a number";
    case JSON_STRING:
        return "a string";
    case JSON_ARRAY:
        return "a list";
    case JSON_OBJECT:
        return "an object";
    default:
        return "null";
    }
}

/* Unlike the public readers, this also finds a member that is null. */
static json *member_named(const json *object, const char *key, size_t len)
{
    if (json_kind(object) != JSON_OBJECT)
        return NULL;
    for (json *member = object->child; member; member = member->next)
        if ((!len || member->string[0] == key[0]) && strncmp(member->string, key, len) == 0 &&
            !member->string[len])
            return member;
    return NULL;
}

static json *unless_null(const json *value)
{
    return json_kind(value) == JSON_NULL ? NULL : (json *)value;
}

static bool members_equal(const json *a, const json *b)
{
    const json *twin = b->child;

    if (json_count(a) != json_count(b))
        return false;
    JSON_EACH (member, a) {
        bool aligned = json_kind(a) == JSON_ARRAY || str_is(member->string, twin->string);
        const json *other =
            aligned ? twin : member_named(b, member->string, strlen(member->string));

        if (!other || !json_equal(member, other))
            return false;
        twin = twin->next;
    }
    return true;
}

bool json_equal(const json *a, const json *b)
{
    if (json_kind(a) != json_kind(b))
        return false;
    switch (json_kind(a)) {
    case JSON_NULL:
        return true;
    case JSON_BOOL:
        return cJSON_IsTrue(a) == cJSON_IsTrue(b);
    case JSON_NUMBER:
        return a->valuedouble == b->valuedouble;
    case JSON_STRING:
    case JSON_RAW:
        return str_is(a->valuestring, b->valuestring);
    default:
        return members_equal(a, b);
    }
}

json *json_get(const json *object, const char *key)
{
    return key ? unless_null(member_named(object, key, strlen(key))) : NULL;
}

json *json_at(const json *value, const char *path)
{
    while (value && path) {
        const char *dot = strchr(path, '.');

        value = member_named(value, path, dot ? (size_t)(dot - path) : strlen(path));
        path = dot ? dot + 1 : NULL;
    }
    return unless_null(value);
}

const char *json_str_or(const json *value, const char *path, const char *otherwise)
{
    value = json_at(value, path);
    return value && json_kind(value) & (JSON_STRING | JSON_RAW) ? value->valuestring : otherwise;
}

const char *json_str(const json *value, const char *path)
{
    return json_str_or(value, path, NULL);
}

int64_t json_int(const json *value, const char *path, int64_t otherwise)
{
    const double most = 9007199254740992.0;

    value = json_at(value, path);
    if (!value || json_kind(value) != JSON_NUMBER)
        return otherwise;
    return (int64_t)MAX_OF(-most, MIN_OF(value->valuedouble, most));
}

double json_num(const json *value, const char *path, double otherwise)
{
    value = json_at(value, path);
    return value && json_kind(value) == JSON_NUMBER ? value->valuedouble : otherwise;
}

bool json_bool(const json *value, const char *path, bool otherwise)
{
    value = json_at(value, path);
    return json_kind(value) == JSON_BOOL ? cJSON_IsTrue(value) : otherwise;
}

bool json_is(const json *value, const char *path, const char *text)
{
    return text && str_is(json_str(value, path), text);
}

json *json_first(const json *container)
{
    return container ? container->child : NULL;
}

json *json_last(const json *container)
{
    return json_first(container) ? container->child->prev : NULL;
}

json *json_next(const json *member)
{
    return member ? member->next : NULL;
}

const char *json_key(const json *member)
{
    return member ? member->string : NULL;
}

json *json_find(const json *container, const char *path, const char *text)
{
    JSON_EACH (member, container)
        if (json_is(member, path, text))
            return member;
    return NULL;
}

size_t json_count(const json *container)
{
    size_t count = 0;

    JSON_EACH (member, container)
        count++;
    return count;
}

json *json_object(void)
{
    return checked(cJSON_CreateObject());
}

json *json_array(void)
{
    return checked(cJSON_CreateArray());
}

json *json_null(void)
{
    return checked(cJSON_CreateNull());
}

static json *text_node(int type, char *text)
{
    json *node = json_null();

    node->type = type;
    node->valuestring = text;
    return node;
}

json *json_string(const char *text)
{
    return text ? text_node(cJSON_String, xstrdup(text)) : NULL;
}

json *json_slice(struct slice text)
{
    struct buf whole = {0};

    if (!text.len || !memchr(text.data, 0, text.len))
        return text_node(cJSON_String, slice_dup(text));
    utf8_repair(&whole, text);
    return text_node(cJSON_String, buf_detach(&whole));
}

json *json_raw(char *text)
{
    return text_node(cJSON_Raw, text);
}

json *json_number(double number)
{
    return checked(cJSON_CreateNumber(number));
}

json *json_boolean(bool truth)
{
    return checked(cJSON_CreateBool(truth));
}

json *json_strings(const struct strv *list)
{
    json *array = json_array();

    for (size_t i = 0; i < list->len; i++)
        json_append(array, json_string(list->at[i]));
    return array;
}

json *json_lend(const json *value)
{
    if (!value)
        return NULL;
    json *node = json_null();

    *node = (json){.child = value->child,
                   .type = (value->type & 0xFF) | cJSON_IsReference,
                   .valuestring = value->valuestring,
                   .valuedouble = value->valuedouble};
    return node;
}

void json_add(json *object, const char *key, json *value)
{
    if (!value)
        return;
    str_set(&value->string, key);
    cJSON_AddItemToArray(object, value);
}

void json_set(json *object, const char *key, json *value)
{
    json *old = member_named(object, key, strlen(key));

    if (!old) {
        json_add(object, key, value);
    } else if (!value) {
        json_free(json_detach(object, old));
    } else {
        str_set(&value->string, key);
        cJSON_ReplaceItemViaPointer(object, old, value);
    }
}

void json_set_str(json *object, const char *key, const char *text)
{
    json_set(object, key, json_string(text));
}

void json_set_num(json *object, const char *key, double number)
{
    json_set(object, key, json_number(number));
}

void json_increase(json *object, const char *key, double amount)
{
    json_set_num(object, key, json_num(object, key, 0) + amount);
}

void json_set_bool(json *object, const char *key, bool truth)
{
    json_set(object, key, json_boolean(truth));
}

void json_append(json *array, json *value)
{
    if (value)
        cJSON_AddItemToArray(array, value);
}

json *json_ensure(json *object, const char *key)
{
    json *member = json_get(object, key);

    if (!member || json_kind(member) != JSON_OBJECT) {
        member = json_object();
        json_set(object, key, member);
    }
    return member;
}

json *json_detach(json *container, json *member)
{
    return member ? cJSON_DetachItemViaPointer(container, member) : NULL;
}

void json_merge(json *into, const json *from)
{
    if (json_kind(from) != JSON_OBJECT)
        return;
    JSON_EACH (member, from) {
        json *old = json_get(into, member->string);

        if (json_kind(old) == JSON_OBJECT && json_kind(member) == JSON_OBJECT)
            json_merge(old, member);
        else
            json_set(into, member->string, json_copy(member));
    }
}

void json_update(json *into, const json *from)
{
    if (json_kind(from) != JSON_OBJECT)
        return;
    JSON_EACH (member, from)
        json_set(into, member->string, json_copy(unless_null(member)));
}
