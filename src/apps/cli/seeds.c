/* Reading a range of seeds. */
#include "apps/cli/seeds.h"

#include <errno.h>
#include <stdlib.h>

enum { MOST_SEEDS = 1000000 };

/* -1 unless a seed is there. */
static int64_t take_seed(const char **text) {
    if (**text < '0' || **text > '9')
        return -1;
    char *end = NULL;
    errno = 0;
    int64_t seed = strtoll(*text, &end, 10);
    *text = end;
    return errno ? -1 : seed;
}

enum status seeds_read(const struct cli *cli, struct seeds *seeds, struct error *error) {
    int64_t first = 1;
    if (cli_exclusive(cli, "--seed", "--seeds", error) ||
        cli_integer(cli, "--seed", 0, INT64_MAX, &first, error))
        return error->status;
    if (cli_has(cli, "--seed"))
        *seeds = (struct seeds){(uint64_t)first, 1};
    const char *text = cli_text(cli, "--seeds");
    if (!text)
        return STATUS_OK;
    const char *rest = text;
    int64_t last = take_seed(&rest);
    if (*rest == '-') {
        rest++;
        first = last;
        last = take_seed(&rest);
    }
    if (*rest || first < 0 || last < first || last - first >= MOST_SEEDS)
        return error_set(error, STATUS_BAD_INPUT,
                         "--seeds takes a count, as 20, or a rising range, as 5-9, of 1 to %d "
                         "seeds, not \"%s\"",
                         MOST_SEEDS, text);
    *seeds = (struct seeds){(uint64_t)first, (uint64_t)(last - first + 1)};
    return STATUS_OK;
}
