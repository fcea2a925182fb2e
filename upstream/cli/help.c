#include "base/console.h"
#include "cli/cli.h"

static void print_section(const char *title, json *rows)
{
    if (json_first(rows)) {
        console_printf("\n%s:\n", title);
        console_table(rows);
    }
    json_free(rows);
}

static json *command_rows(const struct command_set *set)
{
    json *rows = json_array();

    VEC_EACH (row, set->rows) {
        const struct command *command = *row;
        struct buf name = {0};

        if (command->options & COMMAND_HIDDEN)
            continue;
        buf_add_str(&name, command->name);
        if (command->alias)
            buf_printf(&name, ", %s", command->alias);
        if (command->usage)
            buf_printf(&name, " %s", command->usage);
        json_append(rows, json_build("['', s, s]", buf_str(&name), command->summary));
        buf_release(&name);
    }
    return rows;
}

static json *flag_rows(const struct flag *const *tables)
{
    json *rows = json_array();

    for (; *tables; tables++) {
        for (const struct flag *flag = *tables; flag->name; flag++) {
            if (flag->options & FLAG_HIDDEN)
                continue;
            char letter[] = {'-', flag->letter, ',', '\0'};
            char *name = xasprintf("%s --%s %s", flag->letter ? letter : "   ", flag->name,
                                   flag->value ? flag->value : "");

            json_append(rows, json_build("['', s, s]", name, flag->help));
            free(name);
        }
    }
    return rows;
}

void cli_help(const char *words, const struct command *command, const struct command_set *below,
              const struct flag *const *tables)
{
    if (command && command->run)
        console_printf("Usage: %s [FLAGS] %s\n", words, command->usage ? command->usage : "");
    if (below->rows.len)
        console_printf("%s %s COMMAND\n", command && command->run ? "      " : "Usage:", words);
    if (command && command->summary)
        console_printf("\n%s\n", command->summary);
    print_section("Commands", command_rows(below));
    print_section("Flags", flag_rows(tables));
}
