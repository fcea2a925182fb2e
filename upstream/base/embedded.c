#include "base/embedded.h"

#include "base/buf.h"
#include "base/identity.h"

const struct embedded_file *embedded_find(const struct embedded_file *table, const char *name)
{
    for (; table->name; table++)
        if (strcmp(table->name, name) == 0)
            return table;
    return NULL;
}

char *embedded_named(const struct embedded_file *file)
{
    static const char mark[] = "{{name}}";
    const char *rest = file->data;
    struct buf text = {0};

    for (const char *at; (at = strstr(rest, mark)); rest = at + strlen(mark))
        buf_printf(&text, "%.*s%s", (int)(at - rest), rest, identity()->name);
    buf_add_str(&text, rest);
    return buf_detach(&text);
}
