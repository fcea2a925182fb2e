#include "opencodez.h"

int main(int argc, char **argv)
{
    return agent_main(argc, argv, (const struct extension *const[]){&opencodez_extension, NULL});
}
