/* `troupe delete`: remove sessions, and give their space back. */
#include "apps/cli/cli.h"
#include "apps/database/database.h"

#include <string.h>

static enum status choose(const struct cli *cli, struct store *store, struct bytes *chosen,
                          struct error *error) {
    int64_t keep = 0;
    if (cli->operand_count)
        return database_choose_named(store, cli->operands, cli->operand_count, chosen, error);
    if (cli_integer(cli, "--keep", 0, INT32_MAX, &keep, error))
        return error->status;
    return database_choose_old(store, keep, cli_text(cli, "--before"), chosen, error);
}

static enum status delete_chosen(const struct cli *cli, struct store *store,
                                 const struct bytes *chosen, struct error *error) {
    bool dry = cli_has(cli, "--dry-run");
    enum status status = STATUS_OK;
    struct rows rows;
    rows_begin(&rows, cli->out, cli_rows_format(cli));
    rows_columns(&rows, (const char *[]){"session", "result", NULL});
    for (size_t at = 0; at < chosen->size && !status; at += sizeof(int64_t)) {
        int64_t session = 0;
        memcpy(&session, chosen->data + at, sizeof session);
        status = dry ? STATUS_OK : store_delete_session(store, session, error);
        if (!status) {
            rows_integer(&rows, session);
            rows_text(&rows, dry ? "would be deleted" : "deleted");
        }
    }
    rows_end(&rows);
    return status || dry ? status : store_shrink(store, error);
}

static enum status run(struct cli *cli, struct error *error) {
    bool by_age = cli_has(cli, "--keep") || cli_has(cli, "--before");
    if (by_age == (cli->operand_count > 0))
        return error_set(error, STATUS_BAD_INPUT,
                         "say which sessions to delete: either by number, or with --keep or "
                         "--before");
    struct store *store = NULL;
    if (store_open(cli_text(cli, "--db"), STORE_WRITE, &store, error))
        return error->status;
    struct bytes chosen = {0};
    enum status status = choose(cli, store, &chosen, error);
    if (!status)
        status = chosen.failed ? error_no_memory(error) : delete_chosen(cli, store, &chosen, error);
    bytes_release(&chosen);
    store_close(store);
    return status;
}

const struct cli_command cli_delete_command = {
    .name = "delete",
    .summary = "delete sessions and give their space back",
    .usage = "[SESSION...] [OPTIONS]",
    .description = "Deletes the sessions named by number or as `last`, or else the old ones. With "
                   "both --keep and --before, a session goes only if both allow it. A running "
                   "session is never deleted, and no number is ever used again.",
    .examples = {"troupe delete 3 4", "troupe delete --keep 20",
                 "troupe delete --before 2025-03-31 --dry-run"},
    .options = {{"--keep", "N", "delete all but the N that started last", NULL, NULL},
                {"--before", "DATE", "delete those that started before this date or time (UTC)",
                 NULL, NULL},
                {"--dry-run", NULL, "only say which would be deleted", NULL, NULL},
                CLI_OPTION_DB,
                CLI_OPTION_JSON,
                CLI_OPTION_CSV},
    .most_operands = CLI_ANY_NUMBER,
    .run = run,
};
