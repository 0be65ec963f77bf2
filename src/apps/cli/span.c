/* Reading --from and --to. */
#include "apps/cli/span.h"

enum status cli_span(const struct cli *cli, int64_t *from_us, struct maybe_int *to_us,
                     struct error *error) {
    to_us->set = cli_has(cli, "--to");
    if (cli_time(cli, "--from", from_us, error) || cli_time(cli, "--to", &to_us->value, error))
        return error->status;
    if (to_us->set && to_us->value <= *from_us)
        return error_set(error, STATUS_BAD_INPUT, "--to must be later than --from");
    return STATUS_OK;
}
