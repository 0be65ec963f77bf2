/* Replaced by cli_read_cache. */
#include "apps/cli/cli.h"
#define acoustic_options_read(cli, cache, source, error) cli_read_cache(cli, source, error)
