/* Replaced by cli_open_recording. */
#include "apps/cli/cli.h"
#define recording_open(cli, name, recording, error)                                                \
    recording_open(cli_text(cli, "--db"), name, RECORDING_LOG, recording, error)
