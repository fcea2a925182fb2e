/* JSON, config files and versions. */
#include "base/json_scan.h"
#include "base/jsonc.h"
#include "base/semver.h"
#include "base/text.h"
#include "config/frontmatter.h"
#include "fuzz.h"

static void check_same(const json *a, const json *b)
{
    char *first = json_text(a), *second = json_text(b);

    CHECK(!a == !b && str_is(first, second));
    free(first);
    free(second);
}

static void check_round_trip(const json *value, void (*write)(struct buf *, const json *))
{
    struct buf text = {0};

    write(&text, value);
    json *again = json_parse(buf_slice(&text), NULL);

    CHECK(utf8_valid(buf_slice(&text)));
    check_same(value, again);
    json_free(again);
    buf_release(&text);
}

void fuzz_json(struct slice input)
{
    struct json_scanner scanner = {0};
    struct error err = {0};
    json *value = json_parse(input, &err), *exact = json_parse_exact(input, NULL);

    CHECK(!value == !!err.message);
    check_same(value, json_scan(&scanner, input));
    if (exact)
        check_same(value, exact);
    if (value) {
        check_round_trip(value, json_write);
        check_round_trip(value, json_write_pretty);
    }
    json_scanner_release(&scanner);
    error_release(&err);
    json_free(exact);
    json_free(value);
}

/* Of members with one key, the later counts. */
static const json *last_member(const json *object, const char *key)
{
    const json *found = NULL;

    JSON_EACH (member, object)
        if (str_is(json_key(member), key))
            found = member;
    return found;
}

/* Setting or removing "a.b" leaves a file that parses and says so. */
static void check_set(struct slice input, const json *value)
{
    const struct strv path = {(char *[]){"a", "b", NULL}, 2};
    struct buf text = {0};

    CHECK(jsonc_line(input, &path) <= slice_count(input, '\n') + 1);
    buf_add_slice(&text, input);
    jsonc_set(&text, &path, value);
    json *changed = jsonc_parse(buf_slice(&text), NULL);

    CHECK(changed);
    check_same(last_member(last_member(changed, "a"), "b"), value);
    json_free(changed);
    buf_release(&text);
}

void fuzz_jsonc(struct slice input)
{
    json *value = jsonc_parse(input, NULL), *strict = json_parse(input, NULL);
    json *setting = json_build("{c:[1]}");

    if (strict)
        check_same(strict, value);
    if (json_kind(value) == JSON_OBJECT) {
        check_set(input, setting);
        check_set(input, NULL);
    }
    json_free(setting);
    json_free(strict);
    json_free(value);
}

void fuzz_frontmatter(struct slice input)
{
    struct error err = {0};
    struct slice body;
    json *fields = frontmatter_parse(input, &body, &err);

    CHECK(!fields == !!err.message);
    if (fields) {
        CHECK(json_kind(fields) == JSON_OBJECT);
        CHECK(!body.len ||
              (body.data >= input.data && body.data + body.len <= input.data + input.len));
        CHECK(frontmatter_line(input, &(struct strv){(char *[]){"a", "b", NULL}, 2}) >= 1);
        check_round_trip(fields, json_write);
    }
    error_release(&err);
    json_free(fields);
}

/* The order is a total one. */
void fuzz_version(struct slice input)
{
    char *texts[3];
    struct semver a, b, c;

    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        texts[i] = fuzz_field(&input);
    if (semver_parse(&a, texts[0]) && semver_parse(&b, texts[1]) && semver_parse(&c, texts[2])) {
        CHECK(semver_compare(&a, &a) == 0);
        CHECK((semver_compare(&a, &b) < 0) == (semver_compare(&b, &a) > 0));
        if (semver_compare(&a, &b) <= 0 && semver_compare(&b, &c) <= 0)
            CHECK(semver_compare(&a, &c) <= 0);
    }
    for (size_t i = 0; i < ARRAY_LEN(texts); i++)
        free(texts[i]);
}
