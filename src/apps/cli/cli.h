/* What a subcommand is, and how it reads its arguments.
 *
 * A subcommand is one file that defines a `const struct cli_command`, and one row in commands.c. */
#ifndef TROUPE_APPS_CLI_CLI_H
#define TROUPE_APPS_CLI_CLI_H

#include "apps/text/output.h"
#include "base/error.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct cli_option {
    const char *name;  /* "--seed" */
    const char *value; /* what the help calls its value, or NULL for a switch */
    const char *help;
    const char *fallback; /* its value when it is not given */
    const char *alias;    /* another spelling */
};

/* Rows that commands share. The frame itself acts on CLI_OPTION_OUTPUT. */
#define CLI_OPTION_DB                                                                              \
    { "--db", "FILE", "the database of sessions", "troupe.db", NULL }
#define CLI_OPTION_JSON                                                                            \
    { "--json", NULL, "write the result as JSON", NULL, NULL }
#define CLI_OPTION_CSV                                                                             \
    { "--csv", NULL, "write the result as CSV", NULL, NULL }
#define CLI_OPTION_OUTPUT                                                                          \
    { "-o", "FILE", "write the result to FILE, not to standard output", NULL, "--output" }
#define CLI_OPTION_TICK                                                                            \
    { "--tick", "N", "the tick, counted from 0", NULL, NULL }
#define CLI_OPTION_AT                                                                              \
    { "--at", "TIME", "the tick that holds this time: 12.5, 12:40 or 1:02:03.5", NULL, NULL }

enum {
    CLI_MOST_OPTIONS = 24,
    CLI_MOST_EXAMPLES = 4,
    CLI_MOST_REPEATS = 256,
    CLI_ANY_NUMBER = INT_MAX
};

struct cli;

struct cli_command {
    const char *name;
    const char *summary;     /* a few lower-case words for the list of commands */
    const char *usage;       /* what follows the name: "SCENARIO [OPTIONS]" */
    const char *description; /* sentences, which the help wraps; "\n" starts a new line */
    const char *examples[CLI_MOST_EXAMPLES]; /* whole command lines */
    struct cli_option options[CLI_MOST_OPTIONS];
    int least_operands, most_operands;
    /* The status becomes the exit status. `error` starts empty; its message, if any, is printed. */
    enum status (*run)(struct cli *cli, struct error *error);
};

/* One call of a command. */
struct cli {
    const struct cli_command *command;
    char **operands;
    int operand_count;
    const char *values[CLI_MOST_OPTIONS]; /* by row; NULL where not given */
    struct output *out;                   /* standard output, or -o FILE */
    /* Each value of the one option, at most, whose `value` ends in "...". */
    const char *repeated[CLI_MOST_REPEATS];
    size_t repeated_count;
};

/* Ends with NULL. */
extern const struct cli_command *const cli_commands[];

/* Does all that `troupe` does with its arguments (the program's name left out), which it reorders.
 */
enum status cli_main(const struct cli_command *const *commands, int count, char **arguments);

/* The row with this name or alias, or -1. */
int cli_option_row(const struct cli_command *command, const char *name);

/* `name` is spelt as in the table. An option that the command lacks counts as not given. */
bool cli_has(const struct cli *cli, const char *name);
/* The value, or else the fallback, or else NULL. */
const char *cli_text(const struct cli *cli, const char *name);

/* Each leaves its result alone when the option has neither a value nor a fallback. */
enum status cli_integer(const struct cli *cli, const char *name, int64_t least, int64_t most,
                        int64_t *value, struct error *error);
/* Metres, not negative. */
enum status cli_length(const struct cli *cli, const char *name, int64_t *length_mm,
                       struct error *error);
/* 12.5, 12:40 or 1:02:03.5, not negative. */
enum status cli_time(const struct cli *cli, const char *name, int64_t *time_us,
                     struct error *error);
/* From --tick N or --at TIME. */
enum status cli_tick(const struct cli *cli, int64_t tick_rate, int64_t *tick, struct error *error);

/* Wrong usage if both are given, or if it is not. */
enum status cli_exclusive(const struct cli *cli, const char *a, const char *b, struct error *error);
enum status cli_require(const struct cli *cli, const char *name, struct error *error);

/* Refuses to write to `path` when it is the database, an operand or another option's FILE. `path`
 * is the very pointer that the operands or cli_text gave. The frame checks -o itself. */
enum status cli_check_target(const struct cli *cli, const char *path, struct error *error);

#endif
