/* The program's entry point. */
#include "cli/cli.h"

int main(int argc, char **argv) {
    return (int)cli_main(cli_commands, argc - 1, argv + 1);
}
