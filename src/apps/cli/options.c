/* Reading the values of a command's options. */
#include "apps/cli/cli.h"
#include "apps/text/times.h"
#include "base/decimal.h"
#include "runtime/recorder/overwrite.h"

#include <string.h>

int cli_option_row(const struct cli_command *command, const char *name) {
    const struct cli_option *options = command->options;
    for (int row = 0; row < CLI_MOST_OPTIONS && options[row].name; row++)
        if (text_equal(options[row].name, name) || text_equal(options[row].alias, name))
            return row;
    return -1;
}

bool cli_has(const struct cli *cli, const char *name) {
    int row = cli_option_row(cli->command, name);
    return row >= 0 && cli->values[row];
}

const char *cli_text(const struct cli *cli, const char *name) {
    int row = cli_option_row(cli->command, name);
    if (row < 0)
        return NULL;
    return cli->values[row] ? cli->values[row] : cli->command->options[row].fallback;
}

enum status cli_integer(const struct cli *cli, const char *name, int64_t least, int64_t most,
                        int64_t *value, struct error *error) {
    const char *text = cli_text(cli, name);
    int64_t number = 0;
    if (!text)
        return STATUS_OK;
    if (decimal_parse(text, strlen(text), 0, &number) != DECIMAL_EXACT || number < least ||
        number > most)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s needs a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name,
                         least, most, text);
    *value = number;
    return STATUS_OK;
}

enum status cli_length(const struct cli *cli, const char *name, int64_t *length_mm,
                       struct error *error) {
    const char *text = cli_text(cli, name);
    int64_t number = 0;
    if (!text)
        return STATUS_OK;
    if (decimal_parse(text, strlen(text), 3, &number) > DECIMAL_ROUNDED || number < 0 ||
        number > POINT_LIMIT_MM)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s needs a number of metres from 0 to %d, not '%s'", name,
                         POINT_LIMIT_MM / FIXED_ONE, text);
    *length_mm = number;
    return STATUS_OK;
}

enum status cli_time(const struct cli *cli, const char *name, int64_t *time_us,
                     struct error *error) {
    const char *text = cli_text(cli, name);
    if (text && !times_parse(text, time_us))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s needs a time from 0 to %d seconds, such as 12.5, 12:40 or 1:02:03.5, "
                         "not '%s'",
                         name, TIMES_LIMIT_S, text);
    return STATUS_OK;
}

enum status cli_tick(const struct cli *cli, int64_t tick_rate, int64_t *tick, struct error *error) {
    int64_t time_us = -1;
    if (cli_exclusive(cli, "--tick", "--at", error) || cli_time(cli, "--at", &time_us, error))
        return error->status;
    if (time_us < 0)
        return cli_integer(cli, "--tick", 0, TIMES_LIMIT_S * tick_rate, tick, error);
    *tick = tick_containing(time_us, tick_rate);
    return STATUS_OK;
}

enum status cli_span(const struct cli *cli, int64_t *from_us, struct maybe_int *to_us,
                     struct error *error) {
    to_us->set = cli_has(cli, "--to");
    if (cli_time(cli, "--from", from_us, error) || cli_time(cli, "--to", &to_us->value, error))
        return error->status;
    if (to_us->set && to_us->value <= *from_us)
        return error_set(error, STATUS_BAD_INPUT, "--to must be later than --from");
    return STATUS_OK;
}

enum status cli_exclusive(const struct cli *cli, const char *a, const char *b,
                          struct error *error) {
    if (cli_has(cli, a) && cli_has(cli, b))
        return error_set(error, STATUS_BAD_INPUT, "give %s or %s, not both", a, b);
    return STATUS_OK;
}

enum status cli_require(const struct cli *cli, const char *name, struct error *error) {
    if (cli_has(cli, name))
        return STATUS_OK;
    return error_set(error, STATUS_BAD_INPUT, "%s is missing; usage: troupe %s %s", name,
                     cli->command->name, cli->command->usage);
}

enum status cli_check_target(const struct cli *cli, const char *path, struct error *error) {
    const struct cli_option *options = cli->command->options;
    if (!path)
        return STATUS_OK;
    for (int row = 0; row < CLI_MOST_OPTIONS && options[row].name; row++) {
        const char *other = cli_text(cli, options[row].name);
        enum overwrite_use use = OVERWRITE_IF_PRESENT;
        if (text_equal(options[row].value, "FILE"))
            use = text_equal(options[row].name, "--db") ? OVERWRITE_DATABASE : OVERWRITE_FILE;
        if (other && other != path && options[row].value && overwrite_clashes(path, other, use))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: this is also the file of %s; write to another", path,
                             options[row].name);
    }
    for (int i = 0; i < cli->operand_count; i++)
        if (cli->operands[i] != path &&
            overwrite_clashes(path, cli->operands[i], OVERWRITE_IF_PRESENT))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: this is also the command's input; write to another file", path);
    return overwrite_check_kind(path, error);
}
