#include "base/args.h"

#include <inttypes.h>

#include "base/text.h"

/* `spelling` is "--name" or "-x". */
static const struct flag *find_flag(const struct flag *const *tables, const char *spelling)
{
    for (; *tables; tables++)
        for (const struct flag *flag = *tables; flag->name; flag++)
            if (spelling[1] == '-' ? str_is(flag->name, spelling + 2)
                                   : flag->letter == spelling[1] && !spelling[2])
                return flag;
    return NULL;
}

static int unknown_flag(const struct flag *const *tables, const char *spelling, struct error *err)
{
    struct strv names = {0}, near = {0};

    for (; *tables; tables++)
        for (const struct flag *flag = *tables; flag->name; flag++)
            if (!(flag->options & FLAG_HIDDEN))
                strv_add(&names, flag->name);
    text_nearest(&near, spelling + strspn(spelling, "-"), &names, 1);
    if (near.len)
        error_fill(err, ERROR_INVALID, "unknown flag %s; did you mean --%s?", spelling, near.at[0]);
    else
        error_fill(err, ERROR_INVALID, "unknown flag %s", spelling);
    strv_release(&near);
    strv_release(&names);
    return -1;
}

static int set_flag(json *flags, const struct flag *flag, const char *value, struct error *err)
{
    if (!flag->value) {
        if (value && !str_is(value, "true") && !str_is(value, "false"))
            return error_set_kind(err, ERROR_INVALID, "--%s takes no value", flag->name);
        json_set(flags, flag->name, str_is(value, "false") ? NULL : json_boolean(true));
    } else if (!value && *flag->value == '[') {
        /* In brackets the value is optional, and the flag alone asks for the default. */
        json_set(flags, flag->name, NULL);
    } else if (!value) {
        return error_set_kind(err, ERROR_INVALID, "--%s needs a value: %s", flag->name,
                              flag->value);
    } else if (flag->options & FLAG_REPEATS) {
        if (!json_get(flags, flag->name))
            json_add(flags, flag->name, json_array());
        json_append(json_get(flags, flag->name), json_string(value));
    } else {
        json_set_str(flags, flag->name, value);
    }
    return 0;
}

/* A message such as "- fix this" or "-1" starts with a dash too. */
static bool is_flag(const char *word)
{
    return word[0] == '-' && word[1] && !strchr("0123456789", word[1]) &&
           strcspn(word, " \n") >= strcspn(word, "=");
}

int args_parse(struct args *out, char **argv, const struct flag *const *tables, struct error *err)
{
    bool only_words = false;
    int rc = 0;

    *out = (struct args){.flags = json_object()};
    for (; *argv && rc == 0; argv++) {
        if (only_words || !is_flag(*argv)) {
            strv_add(&out->words, *argv);
        } else if (str_is(*argv, "--")) {
            only_words = true;
        } else {
            char *spelling = xstrndup(*argv, strcspn(*argv, "="));
            const struct flag *flag = find_flag(tables, spelling);
            const char *value = strchr(*argv, '=');

            if (value)
                value++;
            else if (flag && flag->value && argv[1] && !is_flag(argv[1]))
                value = *++argv;
            rc =
                flag ? set_flag(out->flags, flag, value, err) : unknown_flag(tables, spelling, err);
            while (rc == 0 && flag && flag->options & FLAG_LIST && out->words.len && argv[1] &&
                   !is_flag(argv[1]))
                rc = set_flag(out->flags, flag, *++argv, err);
            free(spelling);
        }
    }
    return rc;
}

void args_release(struct args *args)
{
    json_free(args->flags);
    strv_release(&args->words);
    args->flags = NULL;
}

int args_int(const struct args *args, const char *name, int64_t min, int64_t *out,
             struct error *err)
{
    const char *text = json_str(args->flags, name);
    int64_t number;

    if (!text)
        return 0;
    if (!str_to_int(text, &number) || number < min)
        return error_set_kind(err, ERROR_INVALID,
                              "--%s needs a whole number of at least %" PRId64 ", not \"%s\"", name,
                              min, text);
    *out = number;
    return 0;
}
