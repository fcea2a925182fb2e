#include "tui/review/desk.h"
#include "tui/slash.h"

const struct slash slash_review[] = {
    {"review", NULL, desk_open},
    {0},
};
