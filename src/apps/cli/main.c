/* The program's entry point. */
#include "apps/cli/cli.h"
#include "store/meter.h"

#include <fcntl.h>
#include <unistd.h>

/* A standard stream that is closed would give its number to the next file, which would then get the
 * stream's text; and libuv aborts on closing such a number. Each stand-in is opened the wrong way
 * round, so that using it still fails. */
static void hold_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv) {
    hold_closed_streams();
    meter_install_allocator();
    return (int)cli_main(cli_commands, argc - 1, argv + 1);
}
