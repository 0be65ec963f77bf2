/* The program's entry point. */
#include "apps/cli/cli.h"
#include "platform/program/process.h"
#include "store/meter.h"

int main(int argc, char **argv) {
    process_hold_closed_streams();
    meter_install_allocator();
    return (int)cli_main(cli_commands, argc - 1, argv + 1);
}
