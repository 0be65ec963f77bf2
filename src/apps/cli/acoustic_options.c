/* What the commands that hear on a mesh share. */
#include "apps/cli/acoustic_options.h"

#include "apps/cli/terminal.h"

#include <inttypes.h>
#include <string.h>

enum { MEGABYTE = 1000000, MOST_MEGABYTES = 4000, MOST_CACHE_MEGABYTES = 10000000 };

enum status acoustic_options_read(const struct cli *cli, struct bake_cache *cache,
                                  struct sector_source *source, struct error *error) {
    int64_t megabytes = 0;
    int64_t limit_mb = 0;
    if (cli_integer(cli, "--acoustic-budget", 1, MOST_MEGABYTES, &megabytes, error) ||
        cli_integer(cli, "--cache-limit", 1, MOST_CACHE_MEGABYTES, &limit_mb, error))
        return error->status;
    if (!bake_cache_choose(cache, cli_text(cli, "--cache"), limit_mb * MEGABYTE))
        return error_set(error, STATUS_BAD_INPUT,
                         "--cache needs the name of a folder, of fewer than %d bytes", PATH_MAX);
    *source = bake_cache_source(cache, (size_t)megabytes * MEGABYTE);
    return STATUS_OK;
}

static void show(void *context, int64_t done, int64_t total) {
    progress_show(context, "baking: %" PRId64 " of %" PRId64 " sectors", done, total);
}

enum status acoustic_options_bake(struct bake_def def, struct bake_result *result,
                                  struct error *error) {
    struct progress progress = {0};
    def.show = show;
    def.context = &progress;
    enum status status = bake_level(&def, result, error);
    progress_clear(&progress);
    if (result->cache_failure)
        terminal_report("warning: cannot keep baked sectors in %s: %s; they will be baked again "
                        "when they are needed, unless --cache names another folder",
                        def.cache->folder, strerror(result->cache_failure));
    return status;
}
