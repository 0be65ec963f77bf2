/* Reading the values of a command's options. */
#include "apps/cli/cli.h"
#include "apps/text/times.h"
#include "base/decimal.h"
#include "base/fixed.h"
#include "base/point.h"
#include "base/text.h"
#include "platform/file.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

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

static bool same_inode(const char *a, const char *b, mode_t type) {
    struct stat first;
    struct stat second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && (first.st_mode & S_IFMT) == type &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

/* Whether `path` names `other` followed by `suffix`, though neither may exist yet. */
static bool same_place(const char *path, const char *other, const char *suffix) {
    char folder[PATH_MAX];
    char other_folder[PATH_MAX];
    char other_name[PATH_MAX];
    (void)snprintf(folder, sizeof folder, "%.*s.", (int)(file_name(path) - path), path);
    (void)snprintf(other_folder, sizeof other_folder, "%.*s.", (int)(file_name(other) - other),
                   other);
    (void)snprintf(other_name, sizeof other_name, "%s%s", file_name(other), suffix);
    return text_equal(file_name(path), other_name) && same_inode(folder, other_folder, S_IFDIR);
}

static bool clashes(const char *path, const char *other, bool is_database) {
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return false;
    return same_inode(path, other, S_IFREG) || same_place(path, other, "") ||
           (is_database && (same_place(path, other, "-wal") || same_place(path, other, "-shm")));
}

/* No result is YAML or Lua, so naming such a file is a slip, as in `troupe test --junit game.yaml`.
 */
static bool is_handwritten(const char *path) {
    const char *dot = strrchr(path, '.');
    struct stat about;
    return dot &&
           (text_equal_any_case(dot, ".yaml") || text_equal_any_case(dot, ".yml") ||
            text_equal_any_case(dot, ".lua")) &&
           stat(path, &about) == 0 && about.st_size > 0;
}

enum status cli_check_target(const struct cli *cli, const char *path, struct error *error) {
    const struct cli_option *options = cli->command->options;
    for (int row = 0; row < CLI_MOST_OPTIONS && options[row].name; row++) {
        const char *other = cli_text(cli, options[row].name);
        if (!other || other == path || !options[row].value)
            continue;
        if (text_equal(options[row].value, "FILE")
                ? clashes(path, other, text_equal(options[row].name, "--db"))
                : same_inode(path, other, S_IFREG))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: this is also the file of %s; write to another", path,
                             options[row].name);
    }
    for (int i = 0; i < cli->operand_count; i++)
        if (cli->operands[i] != path && same_inode(path, cli->operands[i], S_IFREG))
            return error_set(error, STATUS_BAD_INPUT,
                             "%s: this is also the command's input; write to another file", path);
    if (file_is_database(path))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s is a database, and this would replace it; write to another file",
                         path);
    if (is_handwritten(path))
        return error_set(error, STATUS_BAD_INPUT,
                         "%s: this may be one of a scenario's files; write to another", path);
    return STATUS_OK;
}
