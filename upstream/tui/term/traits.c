#include "tui/term/traits.h"

#include <unistd.h>

#include "base/identity.h"
#include "base/text.h"

/* Last, since it defines a macro for the name of every capability. */
#include <term.h>

/* Without delays such as $<5>, which only tputs understands. */
static char *string_capability(const char *name)
{
    const char *value = tigetstr(name), *delay;

    if (!value || (intptr_t)value == -1)
        return xstrdup("");
    return (delay = strstr(value, "$<")) ? xstrndup(value, delay - value) : xstrdup(value);
}

static void read_terminfo(struct traits *out, const char *name)
{
    int colors = tigetnum("colors");
    char *move = string_capability("cup");

    out->can_move = *move;
    out->enter_screen = string_capability("smcup");
    out->leave_screen = string_capability("rmcup");
    out->depth = colors > 256 || tigetflag("Tc") > 0 || tigetflag("RGB") > 0 ? COLORS_TRUE
                 : colors == 256                                             ? COLORS_256
                 : colors >= 8                                               ? COLORS_16
                                                                             : COLORS_NONE;
    out->is_console = str_starts(name, "linux") || str_starts(name, "vt") || !out->can_move;
    out->is_bare_xterm = str_is(name, "xterm");
    free(move);
    del_curterm(cur_term);
}

/* COLORFGBG ends in the number of the background's colour. */
static int32_t guess_background(void)
{
    const char *pair = env_get("COLORFGBG"), *last = pair ? strrchr(pair, ';') : NULL;

    if (!last)
        return -1;
    return str_is(last, ";15") || str_is(last, ";7") ? 0xFFFFFF
           : str_is(last, ";0")                      ? 0x101010
                                                     : -1;
}

void traits_find(struct traits *out)
{
    const char *name = env_get("TERM"), *colors = env_get("COLORTERM");
    int status;

    *out = (struct traits){COLORS_256, .can_move = true, .background = guess_background()};
    if (name && setupterm(name, STDOUT_FILENO, &status) == 0) {
        read_terminfo(out, name);
    } else {
        out->enter_screen = xstrdup("\033[?1049h");
        out->leave_screen = xstrdup("\033[?1049l");
    }
    if (!out->is_console && (str_is(colors, "truecolor") || str_is(colors, "24bit")))
        out->depth = COLORS_TRUE;
    if (env_get("NO_COLOR"))
        out->depth = COLORS_NONE;
}

void traits_release(struct traits *traits)
{
    free(traits->enter_screen);
    free(traits->leave_screen);
    *traits = (struct traits){0};
}
