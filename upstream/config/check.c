/* Holds a tree against the schema. */
#include "config/schema.h"

#include "base/map.h"
#include "base/text.h"
#include "config/placeholder.h"

/* Finding a line scans the text, so a file full of unknown keys must not ask for each. */
#define MAX_WARNINGS 50
/* Merging costs the square of this. */
#define MAX_MEMBERS 2000

struct checker {
    const struct schema_source *source;
    struct strv path;
    struct strv *warnings;
    size_t warned;
    struct error *err;
};

static const struct config_key anything[] = {{"*", ~0U}, {0}};

static int check_value(struct checker *checker, json *value, const struct config_key *row);

static void leave_key(struct checker *checker)
{
    struct strv *path = &checker->path;

    free(path->at[--path->len]);
    path->at[path->len] = NULL;
}

/* FILE:LINE: "a.b.c" */
static char *describe_place(const struct checker *checker)
{
    const struct schema_source *source = checker->source;
    char *path = strv_join(&checker->path, "."), *key = text_one_line(path, 200);
    struct buf place = {0};

    buf_add_str(&place, source->name);
    if (source->line_of)
        buf_printf(&place, ":%zu", source->line_of(source->text, &checker->path));
    buf_printf(&place, *key ? ": \"%s\"" : ": the config%s", key);
    free(key);
    free(path);
    return buf_detach(&place);
}

static void warn(struct checker *checker, const char *what, const char *nearest)
{
    if (++checker->warned > MAX_WARNINGS) {
        if (checker->warned == MAX_WARNINGS + 1)
            strv_take(checker->warnings,
                      xasprintf("%s: more warnings are left out", checker->source->name));
        return;
    }
    char *place = describe_place(checker);

    strv_take(checker->warnings,
              nearest ? xasprintf("%s %s; did you mean \"%s\"?", place, what, nearest)
                      : xasprintf("%s %s", place, what));
    free(place);
}

static int refuse(struct checker *checker, const char *why)
{
    char *place = describe_place(checker);

    error_fill(checker->err, ERROR_INVALID, "%s %s", place, why);
    free(place);
    return -1;
}

static int refuse_kind(struct checker *checker, const json *value, unsigned kinds)
{
    struct buf why = {0};

    for (unsigned kind = JSON_OBJECT; kind; kind >>= 1)
        if (kinds & kind)
            buf_printf(&why, "%s %s", why.len ? " or" : "must be", json_kind_name(kind));
    buf_printf(&why, ", not %s", json_kind_name(json_kind(value)));
    refuse(checker, buf_str(&why));
    buf_release(&why);
    return -1;
}

static const struct config_key *find_row(const struct config_key *keys, const char *name)
{
    for (; keys->name; keys++)
        if (str_is(keys->name, name))
            return keys;
    return NULL;
}

static void warn_unknown(struct checker *checker, const struct config_key *keys, const char *name)
{
    struct strv known = {0}, nearest = {0};

    for (; keys->name; keys++)
        strv_add(&known, keys->name);
    if (checker->warned <= MAX_WARNINGS)
        text_nearest(&nearest, name, &known, 1);
    warn(checker, "is an unknown key and is ignored", nearest.len ? nearest.at[0] : NULL);
    strv_release(&known);
    strv_release(&nearest);
}

/* Where any key is allowed, one that is nearly a known key is still likely to be a slip. */
static void warn_if_slip(struct checker *checker, const struct config_key *keys, const char *name)
{
    struct slice word = slice_of(name);

    if (word.len < 4 || word.len > 32 || strchr(name, '*'))
        return;
    for (; keys->name; keys++) {
        if (*keys->name != '*' && text_distance(word, slice_of(keys->name)) <= 2) {
            warn(checker, "is an unknown key", keys->name);
            return;
        }
    }
}

static int check_member(struct checker *checker, json *object, json *member,
                        const struct config_key *keys)
{
    const char *name = json_key(member);
    const struct config_key *row = find_row(keys, name);

    /* A wildcard for objects stands for things that people name themselves. */
    if (!row && (row = find_row(keys, "*")) && row->kinds != JSON_OBJECT)
        warn_if_slip(checker, keys, name);
    if (!row)
        warn_unknown(checker, keys, name);
    else if (json_kind(member) != JSON_NULL || row->kinds & JSON_NULL)
        return check_value(checker, member, row);
    json_free(json_detach(object, member));
    return 0;
}

static void drop_repeats(struct checker *checker, json *object)
{
    struct map seen = {0};

    JSON_EACH (member, object) {
        json *earlier = map_put(&seen, json_key(member), member);

        if (!earlier)
            continue;
        strv_add(&checker->path, json_key(member));
        warn(checker, "is given twice, and the earlier one is ignored", NULL);
        leave_key(checker);
        json_free(json_detach(object, earlier));
    }
    map_release(&seen, NULL);
}

static int check_object(struct checker *checker, json *object, const struct config_key *keys)
{
    int rc = 0;

    drop_repeats(checker, object);
    for (json *member = json_first(object), *next; member && rc == 0; member = next) {
        next = json_next(member);
        strv_add(&checker->path, json_key(member));
        rc = check_member(checker, object, member, keys);
        leave_key(checker);
    }
    return rc;
}

static int check_list(struct checker *checker, json *list, const struct config_key *keys)
{
    const struct config_key *row = find_row(keys, "[]");
    size_t index = 0;
    int rc = 0;

    row = row ? row : find_row(keys, "*");
    for (json *item = json_first(list); row && item && rc == 0; item = json_next(item)) {
        strv_take(&checker->path, xasprintf("%zu", index++));
        rc = check_value(checker, item, row);
        leave_key(checker);
    }
    return rc;
}

static int check_value(struct checker *checker, json *value, const struct config_key *row)
{
    enum json_kind kind = json_kind(value);

    if (!(kind & row->kinds))
        return refuse_kind(checker, value, row->kinds);
    if (json_count(value) > MAX_MEMBERS)
        return refuse(checker, "has more than 2000 members");
    if (row->check &&
        !(checker->source->has_placeholders && placeholder_in(json_str(value, NULL)))) {
        const char *why = row->check(value);

        if (why)
            return refuse(checker, why);
    }
    if (kind == JSON_OBJECT)
        return check_object(checker, value, row->members ? row->members : anything);
    return kind == JSON_ARRAY && row->members ? check_list(checker, value, row->members) : 0;
}

int schema_check(json *tree, const struct config_key *keys, const struct schema_source *source,
                 struct strv *warnings, struct error *err)
{
    struct checker checker = {.source = source, .warnings = warnings, .err = err};
    VEC(struct config_key) joined = {0};

    for (const struct config_key *row = keys; row->name; row++)
        *VEC_PUSH(joined) = *row;
    for (const struct extension *const *at = extensions(); keys == schema_config && *at; at++)
        *VEC_PUSH(joined) = (struct config_key){(*at)->name, JSON_OBJECT, (*at)->config_keys};
    *VEC_PUSH(joined) = (struct config_key){0};

    int rc = check_value(&checker, tree, &(struct config_key){"", JSON_OBJECT, joined.at});
    free(joined.at);
    strv_release(&checker.path);
    return rc;
}
