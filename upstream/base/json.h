/* JSON values, kept in cJSON trees. No other module calls cJSON: this one keeps strings whole and
 * valid, integers exact and keys case-sensitive. Objects keep the order of their keys.
 *
 * Readers accept NULL and treat null as absent, so look-ups chain without checks. What they return
 * is lent. Objects and arrays are linked lists: iterate, do not index. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

typedef struct cJSON json;

/* Skips a BOM and wants nothing after the value. \u0000 and lone surrogates become U+FFFD. The
 * error, of kind ERROR_INVALID, names line and column. */
json *json_parse(struct slice text, struct error *err);
/* Refuses what json_parse would replace: for text that ends up in a file or a command. */
json *json_parse_exact(struct slice text, struct error *err);
json *json_copy(const json *value);
void json_free(json *value);
bool json_equal(const json *a, const json *b);

/* Output is always valid UTF-8. NULL is written as null. */
void json_write(struct buf *out, const json *value);
void json_write_pretty(struct buf *out, const json *value);
void json_write_string(struct buf *out, struct slice text);
NEVER_NULL char *json_text(const json *value);

/* Bits, so that a schema can allow several. */
enum json_kind {
    JSON_NULL = 1,
    JSON_BOOL = 2,
    JSON_NUMBER = 4,
    JSON_STRING = 8,
    JSON_ARRAY = 16,
    JSON_OBJECT = 32,
    JSON_RAW = 64,
};

enum json_kind json_kind(const json *value);
/* "a string", "a list", ... for messages. */
const char *json_kind_name(enum json_kind kind);

/* One key, taken literally. */
json *json_get(const json *object, const char *key);
/* Keys joined by dots, such as "state.time.start"; NULL is the value itself. */
json *json_at(const json *value, const char *path);
/* The value at a path, if it has that type. json_str also gives a raw node's text. */
const char *json_str(const json *value, const char *path);
const char *json_str_or(const json *value, const char *path, const char *otherwise);
int64_t json_int(const json *value, const char *path, int64_t otherwise);
double json_num(const json *value, const char *path, double otherwise);
bool json_bool(const json *value, const char *path, bool otherwise);
/* Whether the string at `path` is `text`. */
bool json_is(const json *value, const char *path, const char *text);

json *json_first(const json *container);
json *json_last(const json *container);
json *json_next(const json *member);
/* The key of an object's member. */
const char *json_key(const json *member);
size_t json_count(const json *container);
/* The first member whose string at `path` is `text`. */
json *json_find(const json *container, const char *path, const char *text);
#define JSON_EACH(member, container)                                                               \
    for (json *member = json_first(container); member; member = json_next(member))

NEVER_NULL json *json_object(void);
NEVER_NULL json *json_array(void);
/* NULL gives NULL. */
json *json_string(const char *text);
NEVER_NULL json *json_slice(struct slice text);
NEVER_NULL json *json_number(double number);
NEVER_NULL json *json_boolean(bool truth);
NEVER_NULL json *json_null(void);
NEVER_NULL json *json_strings(const struct strv *list);
/* Takes text that is already JSON and is written as it stands. */
NEVER_NULL json *json_raw(char *text);
/* A stand-in for `value`, to be put in another tree and only read, while `value` is unchanged. */
json *json_lend(const json *value);

/* Builds a value from a template in which keys are bare and a letter stands for an argument:
 *
 *     json_build("{type:'text', text:s, time:{start:I}, tags:[s, s], hidden:false}", ...)
 *
 *   s const char *   S struct slice   i int   I int64_t   z size_t   f double   b bool
 *   o json *, taken   c const json *, copied   r const json *, lent for the result's lifetime
 *
 * A NULL for s, o, c or r leaves its member out. Whole numbers and null stand for themselves. */
json *json_build(const char *template, ...);

/* Takes `value` and replaces the key's old one in place. A NULL value removes the key. */
void json_set(json *object, const char *key, json *value);
void json_set_str(json *object, const char *key, const char *text);
void json_set_num(json *object, const char *key, double number);
/* Adds to the number under `key`, which starts at 0. */
void json_increase(json *object, const char *key, double amount);
void json_set_bool(json *object, const char *key, bool truth);
/* As json_set for a key known to be new, without the search. */
void json_add(json *object, const char *key, json *value);
/* Takes `value`; NULL appends nothing. */
void json_append(json *array, json *value);
/* The object under `key`, put there if there is none. */
NEVER_NULL json *json_ensure(json *object, const char *key);
/* Unlinks a member and hands it over; NULL gives NULL. */
json *json_detach(json *container, json *member);
/* Copies `from` over `into`: objects merge at every depth, all else is replaced. */
void json_merge(json *into, const json *from);
/* Copies the members of `from` over those of `into`, one level deep; null removes one. */
void json_update(json *into, const json *from);
