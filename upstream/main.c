/* The plain agent, with no extension. */
#include "extension.h"

int main(int argc, char **argv)
{
    return agent_main(argc, argv, NULL);
}
