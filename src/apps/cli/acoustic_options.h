/* Replaced by cli_read_cache. */
#include "apps/cli/cli.h"
#define acoustic_options_read(frame, cache, source, error)                                         \
    ((void)(cache), cli_read_cache((struct cli *)(frame), source, error))
