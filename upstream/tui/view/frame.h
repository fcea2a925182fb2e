/* Puts the views together, on the full screen (frame.c) or inline (mini.c). */
#pragma once

#include "tui/term/input.h"
#include "tui/text/line.h"

/* Returns after how many ms the frame will look different by itself, or 0. Unless `whole`, only
 * the conversation and the time have moved since the last frame. */
int frame_paint(bool whole);
bool frame_fits_sidebar(void);
bool frame_has_sidebar(void);
/* Whether rows can be spent on padding. */
bool frame_is_tall(void);
/* The choice is remembered, for wide and for narrow windows apart. */
void frame_toggle_sidebar(void);
void frame_mouse(const struct input *input);
/* Another session, or a new draft, has come onto the screen. */
void frame_start_session(void);
/* Before the terminal is closed. */
void frame_finish(void);

/* For frame.c. */
int mini_paint(void);
void mini_start_session(void);
void mini_finish(void);
