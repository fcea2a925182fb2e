/* tui.json[c]: the global one, $OPENCODE_TUI_CONFIG, then the project's. None is ever written. */
#pragma once

#include "base/strv.h"

struct tui_settings {
    bool mouse, title, animations;
    bool theme_chosen;     /* a file names the theme */
    int scroll_speed;      /* rows for a notch of the wheel */
    int prompt_max_height; /* 0 if not set */
    int cursor_shape;      /* as DECSCUSR numbers them; 0 leaves the terminal's */
    bool bell, notifications;
};

/* Reads the files that apply in `directory`, and hands their theme, theme folders and keybinds to
 * those modules. Whatever is unknown or wrong is skipped and adds a line to `warnings`. */
void tui_settings_load(struct tui_settings *out, const char *directory, struct strv *warnings);
