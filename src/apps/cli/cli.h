/* The frame of the command line: what a subcommand is, and what the frame offers it.
 *
 * To add a subcommand, write commands/NAME.c, which defines `cli_NAME_command`, and add a row to
 * commands.c. The help, the manual page and shell completion come from that descriptor. A
 * subcommand only reads its arguments, calls code outside this folder, and prints. */
#pragma once

#include "apps/text/rows.h"
#include "apps/text/terminal.h"
#include "runtime/bake/bake.h"
#include "runtime/recording.h"

#include <inttypes.h>
#include <limits.h>

struct cli_option {
    const char *name;  /* "--seed" */
    const char *value; /* what the help calls its value, or NULL for a switch */
    const char *help;
    const char *fallback; /* its value when it is not given */
    const char *alias;    /* another spelling */
};

/* Rows that commands share. The frame itself acts on CLI_OPTION_OUTPUT. */
/* clang-format off */
#define CLI_OPTION_DB {"--db", "FILE", "the database of sessions", "troupe.db", NULL}
#define CLI_OPTION_JSON {"--json", NULL, "write the result as JSON", NULL, NULL}
#define CLI_OPTION_CSV {"--csv", NULL, "write the result as CSV", NULL, NULL}
#define CLI_OPTION_JUNIT {"--junit", "FILE", "also write the results as JUnit XML", NULL, NULL}
#define CLI_OPTION_LCOV {"--lcov", "FILE", "also write the coverage as an lcov file", NULL, NULL}
#define CLI_OPTION_OUTPUT \
    {"-o", "FILE", "write the result to FILE, not to standard output", NULL, "--output"}
#define CLI_OPTION_TICK {"--tick", "N", "the tick, counted from 0", NULL, NULL}
#define CLI_OPTION_AT \
    {"--at", "TIME", "the tick that holds this time: 12.5, 12:40 or 1:02:03.5", NULL, NULL}
#define CLI_OPTION_CACHE \
    {"--cache", "DIR", "keep baked sectors here, not in ~/.cache/troupe", NULL, NULL}, \
    {"--cache-limit", "MB", "the most that the baked sectors may take on disk", "1000", NULL}
#define CLI_OPTION_ACOUSTIC_BUDGET \
    {"--acoustic-budget", "MB", "the most acoustic graph to keep in memory", "16", NULL}
/* clang-format on */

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
    /* Returns the exit status. `error` starts empty; the frame prints its message, if any. */
    enum status (*run)(struct cli *cli, struct error *error);
};

/* One call of a command. The frame releases all of it when the command returns. */
struct cli {
    const struct cli_command *command;
    char **operands;
    int operand_count;
    const char *values[CLI_MOST_OPTIONS]; /* by row; NULL where not given */
    /* An option whose `value` ends in "..." may be repeated. A command has at most one. */
    const char *repeated[CLI_MOST_REPEATS];
    size_t repeated_count;

    struct output *out;  /* standard output, or -o FILE */
    struct writer *json; /* NULL without --json; print it with output_end_json */
    struct progress progress;
    const char *progress_verb;
    int64_t progress_tick_rate;

    struct recording recording; /* from cli_open_recording */
    struct content *scenario;   /* from cli_load_scenario */
    struct bake_cache cache;    /* from cli_read_cache */
    struct bytes token;         /* from cli_read_token */
    struct pool pool;
};

/* ---- commands.c and dispatch.c */

/* Ends with NULL. */
extern const struct cli_command *const cli_commands[];

/* Runs the program, and returns its exit status. `arguments` leaves out the program's name, and is
 * reordered. */
enum status cli_main(const struct cli_command *const *commands, int count, char **arguments);

/* ---- options.c: reading options. An option that the command lacks counts as not given. */

/* Returns the row with this name or alias, or -1. */
int cli_option_row(const struct cli_command *command, const char *name);
bool cli_has(const struct cli *cli, const char *name);
/* Returns the option's value, or else its fallback, or else NULL. */
const char *cli_text(const struct cli *cli, const char *name);

/* These readers leave their result unchanged if the option has no value and no fallback. */
enum status cli_integer(const struct cli *cli, const char *name, int64_t least, int64_t most,
                        int64_t *value, struct error *error);
/* Reads metres, not negative. */
enum status cli_length(const struct cli *cli, const char *name, int64_t *length_mm,
                       struct error *error);
/* Reads 12.5, 12:40 or 1:02:03.5, not negative. */
enum status cli_time(const struct cli *cli, const char *name, int64_t *time_us,
                     struct error *error);
/* Reads --tick N or --at TIME. */
enum status cli_tick(const struct cli *cli, int64_t tick_rate, int64_t *tick, struct error *error);
/* Reads --from and --to. The span excludes its end, so --to must be later than --from. */
enum status cli_span(const struct cli *cli, int64_t *from_us, struct maybe_int *to_us,
                     struct error *error);

/* Fails if both options are given. */
enum status cli_exclusive(const struct cli *cli, const char *a, const char *b, struct error *error);
/* Fails if the option is not given. */
enum status cli_require(const struct cli *cli, const char *name, struct error *error);
/* Refuses to write to `path` if it is a database, a scenario's file, an operand or another
 * option's file. `path` is NULL, or the very pointer from the operands or cli_text. The frame
 * checks -o itself. */
enum status cli_check_target(const struct cli *cli, const char *path, struct error *error);

/* ---- resources.c: opening what the arguments name. */

/* Opens `cli->recording`, in the database of --db. If it proves to be damaged, the frame reports
 * that after the command has returned. */
enum status cli_open_recording(struct cli *cli, const char *name, enum recording_parts parts,
                               struct error *error);
/* Loads `cli->scenario`. Does nothing if `path` is NULL. */
enum status cli_load_scenario(struct cli *cli, const char *path, struct error *error);
/* Returns `cli->scenario`, which the caller then owns. */
struct content *cli_take_scenario(struct cli *cli);
/* Reads the server's token from --token-file, or else from TROUPE_TOKEN, without the blanks around
 * it. Gives NULL if there is no such file and the variable is unset or empty. */
enum status cli_read_token(struct cli *cli, const char **token, struct error *error);
/* Sets up `cli->cache` from --cache and its related options, and `sectors` to load from it. */
enum status cli_read_cache(struct cli *cli, struct sector_source *sectors, struct error *error);

/* ---- print.c: printing results and progress. */

/* A JSON array that is collected aside, because totals come before it. All zeroes is empty. */
struct cli_json_list {
    struct bytes text;
    struct writer writer;
};

/* Returns the writer for the list's next item. */
struct writer *cli_json_list_add(struct cli_json_list *list);
/* Writes the list under `key`, and releases it. */
void cli_json_list_end(struct cli_json_list *list, struct writer *json, const char *key);

/* Returns the format that --json and --csv choose. */
enum rows_format cli_rows_format(const struct cli *cli);

/* Returns a callback that shows "VERB: 1:30, 45%". Clear `cli->progress` before printing. */
struct session_progress cli_show_ticks(struct cli *cli, const char *verb, int64_t tick_rate);
/* Returns a definition that bakes into `cli->cache` and shows progress. */
struct bake_def cli_begin_bake(struct cli *cli);
/* Clears the progress, and warns if the cache could not be written. */
void cli_end_bake(struct cli *cli, const struct bake_result *result);

/* Appends the option, if it was given, with its value quoted for a shell. */
void cli_put_option(const struct cli *cli, const char *name, struct bytes *command);
/* Appends the `troupe rerecord` command line for an outdated recording, quoted for a shell. */
void cli_put_rerecord_command(const struct cli *cli, const struct recording *recording,
                              bool scenario_refused, struct bytes *command);
/* Returns the words that introduce that command line. */
const char *cli_rerecord_advice(bool scenario_refused);
/* Adds the advice and the command line to the error, if it is STATUS_OUTDATED. Returns its status.
 */
enum status cli_advise_rerecord(const struct cli *cli, const struct recording *recording,
                                bool scenario_refused, struct error *error);
