/* Templates are written by us, so a malformed one is a bug and aborts. */
#include <assert.h>

#include "base/json.h"

struct builder {
    const char *at;
    va_list *args;
};

static json *build_value(struct builder *builder);

static bool skip_to_member(struct builder *builder, char closer)
{
    builder->at += strspn(builder->at, ", ");
    assert(*builder->at);
    if (*builder->at != closer)
        return true;
    builder->at++;
    return false;
}

static json *build_object(struct builder *builder)
{
    json *object = json_object();

    while (skip_to_member(builder, '}')) {
        char key[64] = {0};
        size_t len = strcspn(builder->at, ":");

        assert(len < sizeof(key) && builder->at[len]);
        memcpy(key, builder->at, len);
        builder->at += len + 1;
        json_add(object, key, build_value(builder));
    }
    return object;
}

static json *build_array(struct builder *builder)
{
    json *array = json_array();

    while (skip_to_member(builder, ']'))
        json_append(array, build_value(builder));
    return array;
}

static json *build_argument(char letter, va_list *args)
{
    // NOLINTBEGIN(bugprone-branch-clone, clang-analyzer-valist.Uninitialized)
    switch (letter) {
    case 's':
        return json_string(va_arg(*args, const char *));
    case 'S':
        return json_slice(va_arg(*args, struct slice));
    case 'i':
        return json_number(va_arg(*args, int));
    case 'I':
        return json_number((double)va_arg(*args, int64_t));
    case 'z':
        return json_number((double)va_arg(*args, size_t));
    case 'f':
        return json_number(va_arg(*args, double));
    case 'b':
        return json_boolean(va_arg(*args, int));
    case 'o':
        return va_arg(*args, json *);
    case 'c':
        return json_copy(va_arg(*args, const json *));
    case 'r':
        return json_lend(va_arg(*args, const json *));
    default:
        abort();
    }
    // NOLINTEND(bugprone-branch-clone, clang-analyzer-valist.Uninitialized)
}

static json *build_word(struct builder *builder)
{
    struct slice word = {builder->at, strcspn(builder->at, ",]} ")};

    builder->at += word.len;
    if (strchr("-0123456789", word.data[0]))
        return json_number(strtod(word.data, NULL));
    if (word.len == 1)
        return build_argument(word.data[0], builder->args);
    if (slice_is(word, "null"))
        return json_null();
    assert(slice_is(word, "true") || slice_is(word, "false"));
    return json_boolean(word.data[0] == 't');
}

static json *build_value(struct builder *builder)
{
    builder->at += strspn(builder->at, " ");
    if (!strchr("{['", *builder->at))
        return build_word(builder);
    char opener = *builder->at++;
    if (opener != '\'')
        return opener == '{' ? build_object(builder) : build_array(builder);

    struct slice text = {builder->at, strcspn(builder->at, "'")};
    builder->at += text.len + 1;
    return json_slice(text);
}

json *json_build(const char *template, ...)
{
    va_list args;

    va_start(args, template);
    json *value = build_value(&(struct builder){template, &args});
    va_end(args);
    return value;
}
