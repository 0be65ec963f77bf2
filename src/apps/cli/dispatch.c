/* From the program's arguments to a call of one command, and from its result to an exit status. */
#include "apps/cli/frame.h"
#include "platform/program/process.h"

#include <string.h>

static bool asks_for_help(const char *word) {
    return text_equal(word, "--help") || text_equal(word, "-h");
}

/* "-", "-5" and a query that opens with "-- a comment" are operands. */
static bool looks_like_option(const char *word) {
    if (word[0] != '-')
        return false;
    const char *name = word + 1 + (word[1] == '-');
    return (*name | 0x20) >= 'a' && (*name | 0x20) <= 'z' && name[strcspn(name, "=\n")] != '\n';
}

static enum status unknown_option(const struct cli_command *command, const char *name,
                                  struct error *error) {
    struct nearest nearest = {.word = name};
    for (int row = 0; row < CLI_MOST_OPTIONS && command->options[row].name; row++) {
        nearest_offer(&nearest, command->options[row].name);
        if (command->options[row].alias)
            nearest_offer(&nearest, command->options[row].alias);
    }
    nearest_offer(&nearest, "--help");
    return error_set(error, STATUS_BAD_INPUT,
                     "%s has no option '%s'; did you mean '%s'? See 'troupe help %s'",
                     command->name, name, nearest.best, command->name);
}

/* A name ends at "=", or after a short option that takes a value, as in -j4. A long option that
 * lacks a dash, such as -json or -output, stays whole, so that it is reported. */
static size_t name_length(const struct cli_command *command, const char *word) {
    size_t length = strcspn(word, "=");
    char as_long[64];
    (void)snprintf(as_long, sizeof as_long, "-%.*s", (int)length, word);
    int row = cli_option_row(command, (char[]){word[0], word[1], '\0'});
    bool is_short = row >= 0 && command->options[row].value && cli_option_row(command, as_long) < 0;
    return is_short ? 2 : length;
}

/* Reads the option at `*at`, and moves on to its value if that is the next argument. */
static enum status take_option(struct cli *cli, int count, char **arguments, int *at,
                               struct error *error) {
    const char *word = arguments[*at];
    size_t length = name_length(cli->command, word);
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s", (int)length, word);
    int row = cli_option_row(cli->command, name);
    if (row < 0)
        return unknown_option(cli->command, name, error);
    const char *wanted = cli->command->options[row].value;
    const char *value = word[length] ? word + length + (word[length] == '=') : NULL;
    if (!wanted && value)
        return error_set(error, STATUS_BAD_INPUT, "%s takes no value", name);
    if (wanted && !value && *at + 1 < count && !looks_like_option(arguments[*at + 1]))
        value = arguments[++*at];
    if (wanted && !(value && *value))
        return error_set(error, STATUS_BAD_INPUT, "%s needs a value: %s %s", name, name, wanted);
    bool repeats = wanted && strstr(cli->command->options[row].value, "...");
    if (repeats && cli->repeated_count == CLI_MOST_REPEATS)
        return error_set(error, STATUS_BAD_INPUT, "%s may be given %d times at most",
                         cli->command->options[row].name, CLI_MOST_REPEATS);
    if (repeats)
        cli->repeated[cli->repeated_count++] = value;
    if (wanted && !repeats && cli->values[row] && !text_equal(cli->values[row], value))
        return error_set(error, STATUS_BAD_INPUT, "%s is given twice; keep one", name);
    cli->values[row] = wanted ? value : "";
    return STATUS_OK;
}

/* Gathers the operands at the front of `arguments`. */
static enum status parse(struct cli *cli, int count, char **arguments, struct error *error) {
    const struct cli_command *command = cli->command;
    bool only_operands = false;
    cli->operands = arguments;
    for (int at = 0; at < count; at++) {
        if (!only_operands && text_equal(arguments[at], "--"))
            only_operands = true;
        else if (only_operands || !looks_like_option(arguments[at]))
            arguments[cli->operand_count++] = arguments[at];
        else if (take_option(cli, count, arguments, &at, error))
            return error->status;
    }
    if (cli->operand_count < command->least_operands)
        return error_set(error, STATUS_BAD_INPUT, "too few arguments; usage: troupe %s %s",
                         command->name, command->usage);
    if (cli->operand_count > command->most_operands)
        return error_set(error, STATUS_BAD_INPUT, "unexpected argument '%s'; usage: troupe %s %s",
                         arguments[command->most_operands], command->name, command->usage);
    return STATUS_OK;
}

static enum status run_and_release(struct cli *cli, struct error *error) {
    struct bytes json_text = {0};
    struct writer json = writer_spaced_json(&json_text);
    cli->json = cli_has(cli, "--json") ? &json : NULL;
    enum status status = cli_spell_names(cli, error);
    if (!status)
        status = cli->command->run(cli, error);
    cli->json = NULL;
    bytes_release(&json_text);
    bytes_release(&cli->token);
    pool_release(&cli->pool);
    content_destroy(cli->scenario);
    return recording_close(&cli->recording, status, error);
}

static enum status run_command(const struct cli_command *command, int count, char **arguments,
                               struct output *out, struct error *error) {
    for (int at = 0; at < count && !text_equal(arguments[at], "--"); at++) {
        if (asks_for_help(arguments[at])) {
            help_command(out, command);
            return STATUS_OK;
        }
    }
    struct cli cli = {.command = command, .out = out};
    if (parse(&cli, count, arguments, error) || cli_exclusive(&cli, "--json", "--csv", error))
        return error->status;
    const char *path = cli_text(&cli, "-o");
    if (path && (cli_check_target(&cli, path, error) || output_open(out, path, error)))
        return error->status;
    return run_and_release(&cli, error);
}

static const struct cli_command *find_command(const struct cli_command *const *commands,
                                              const char *name, struct error *error) {
    struct nearest nearest = {.word = name};
    for (; *commands; commands++) {
        if (text_equal((*commands)->name, name))
            return *commands;
        nearest_offer(&nearest, (*commands)->name);
    }
    nearest_offer(&nearest, "help");
    nearest_offer(&nearest, "--help");
    nearest_offer(&nearest, "--version");
    if (name[0] == '-' && nearest.edits > 2)
        error_set(error, STATUS_BAD_INPUT,
                  "'%s' is no command: options come after the command. See 'troupe --help'", name);
    else
        error_set(error, STATUS_BAD_INPUT,
                  "there is no command '%s'; did you mean '%s'? See 'troupe --help'", name,
                  nearest.best);
    return NULL;
}

static enum status dispatch(const struct cli_command *const *commands, int count, char **arguments,
                            struct output *out, struct error *error) {
    if (count < 1) {
        help_overview(&(struct output){.stream = stderr}, commands);
        return STATUS_BAD_INPUT;
    }
    if (text_equal(arguments[0], "--version")) {
        output_text(out, "troupe " PACKAGE_VERSION "\n");
        return STATUS_OK;
    }
    if (text_equal(arguments[0], "--man")) {
        help_manual(out, commands);
        return STATUS_OK;
    }
    if (text_equal(arguments[0], "--complete")) {
        help_complete(out, commands, count - 1, arguments + 1);
        return STATUS_OK;
    }
    bool help = text_equal(arguments[0], "help") || asks_for_help(arguments[0]);
    if (help && (count == 1 || text_equal(arguments[1], "help") || asks_for_help(arguments[1]))) {
        help_overview(out, commands);
        return STATUS_OK;
    }
    const struct cli_command *command = find_command(commands, arguments[help], error);
    if (!command)
        return STATUS_BAD_INPUT;
    if (!help)
        return run_command(command, count - 1, arguments + 1, out, error);
    help_command(out, command);
    return STATUS_OK;
}

enum status cli_main(const struct cli_command *const *commands, int count, char **arguments) {
    signals_start();
    struct output out = {.stream = stdout};
    struct error error = {0};
    enum status status = dispatch(commands, count, arguments, &out, &error);
    status = output_close(&out, status, &error);
    if (status && error.message[0])
        terminal_report("%s", error.message);
    return status;
}
