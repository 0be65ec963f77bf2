/* The frame of the command line, seen from outside, round commands made for the purpose. */
#include "apps/cli/cli.h"
#include "platform/program/process.h"
#include "support/program.h"
#include "support/test.h"

#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static enum status show(struct cli *cli, struct error *error) {
    int64_t status = 0;
    int64_t range_mm = -1;
    int64_t tick = -1;
    if (cli_integer(cli, "--status", 0, 5, &status, error) ||
        cli_length(cli, "--range", &range_mm, error) || cli_tick(cli, 30, &tick, error))
        return error->status;
    for (int i = 0; i < cli->operand_count; i++)
        output_printf(cli->out, "%s|", cli->operands[i]);
    output_line(cli->out, "%s %" PRId64 " %" PRId64, cli_text(cli, "--db"), range_mm, tick);
    cli->out->keep = cli_has(cli, "--keep");
    return error_set(error, (enum status)status, "%s", cli->operands[0]);
}

static enum status flood(struct cli *cli, struct error *error) {
    (void)error;
    int ends[2];
    if (cli_has(cli, "--closed-pipe") && pipe(ends) == 0 && close(ends[0]) == 0)
        dup2(ends[1], STDOUT_FILENO);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){10000, 10000});
    while (!output_stopped(cli->out))
        output_text(cli->out, "more\n");
    return STATUS_OK;
}

static enum status linger(struct cli *cli, struct error *error) {
    (void)cli, (void)error;
    const atomic_bool *stop = signals_catch_stop();
    for (int polls = 0; polls < 10000; polls++) {
        dprintf(STDOUT_FILENO, "%s\n", *stop ? "stopping" : "running");
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    }
    return STATUS_OK;
}

static const struct cli_command show_command = {
    .name = "show",
    .summary = "print the arguments",
    .usage = "WORD [WORD]",
    .description = "Prints its arguments.",
    .examples = {"troupe show a"},
    .options = {CLI_OPTION_DB,
                CLI_OPTION_OUTPUT,
                CLI_OPTION_TICK,
                CLI_OPTION_AT,
                {.name = "--status", .value = "N", .help = "the exit status"},
                {.name = "--range", .value = "M", .help = "a length"},
                {.name = "--keep", .help = "keep the result"}},
    .least_operands = 1,
    .most_operands = 2,
    .run = show,
};

static const struct cli_command flood_command = {
    .name = "flood",
    .summary = "write without end",
    .options = {CLI_OPTION_OUTPUT, {.name = "--closed-pipe"}},
    .run = flood};

static const struct cli_command linger_command = {
    .name = "linger", .summary = "wait for signals", .options = {CLI_OPTION_OUTPUT}, .run = linger};

static int frame(const char *const *arguments) {
    static const struct cli_command *const commands[] = {&show_command, &flood_command,
                                                         &linger_command, NULL};
    char *copy[16];
    int count = 0;
    for (; arguments[count]; count++)
        copy[count] = (char *)arguments[count];
    return (int)cli_main(commands, count, copy);
}

#define FRAME(...) program_wait(program_fork(frame, (const char *const[]){__VA_ARGS__, NULL}))

static const struct {
    const char *arguments[8];
    int status;
    const char *printed;
} calls[] = {
    {{"show", "a"}, 0, "a|troupe.db -1 -1\n"},
    {{"show", "--db=x=y", "a", "--range", "1.5", "-5"}, 0, "a|-5|x=y 1500 -1\n"},
    {{"show", "--tick", "7", "--", "--help", "--"}, 0, "--help|--|troupe.db -1 7\n"},
    {{"show", "-- why\nSELECT 1", "--at", "12:40"}, 0, "-- why\nSELECT 1|troupe.db -1 22800\n"},
    {{"show", "a", "--at=1:02:03.5", "-o", "-"}, 0, "a|troupe.db -1 111705\n"},
    {{"show", "a", "-o-"}, 0, "a|troupe.db -1 -1\n"},
    {{"show", "a", "-o=-"}, 0, "a|troupe.db -1 -1\n"},
    {{"show", "a", "-onone/x=y"}, 5, "none/x=y: cannot write it"},
    {{"show", "a", "-output", "x"}, 2, "did you mean '--output'?"},
    {{"show", "a", "-x1"}, 2, "no option '-x1'"},
    {{"--help"}, 0, "\n  show       print the arguments\n"},
    {{"help", "show"}, 0, "Usage: troupe show WORD [WORD]\n\nPrints its arguments.\n"},
    {{"show", "--wrong", "-h"}, 0, "the database of sessions (default: troupe.db)\n"},
    {{NULL}, 2, "Usage: troupe COMMAND"},
    {{"shwo"}, 2, "did you mean 'show'?"},
    {{"--db", "x", "show"}, 2, "options come after the command"},
    {{"show", "a", "--rnage=1"}, 2, "did you mean '--range'?"},
    {{"show"}, 2, "too few arguments"},
    {{"show", "a", "b", "c"}, 2, "unexpected argument 'c'"},
    {{"show", "a", "--db"}, 2, "--db needs a value"},
    {{"show", "a", "--db", "--keep"}, 2, "--db needs a value"},
    {{"show", "a", "--db="}, 2, "--db needs a value"},
    {{"show", "a", "--keep=no"}, 2, "takes no value"},
    {{"show", "a", "--tick=1", "--tick=2"}, 2, "given twice"},
    {{"show", "a", "--tick=1", "--at=2"}, 2, "not both"},
    {{"show", "a", "--status=6"}, 2, "from 0 to 5, not '6'"},
    {{"show", "a", "--tick=1.5"}, 2, "whole number"},
    {{"show", "a", "--range", "-1"}, 2, "number of metres"},
    {{"show", "a", "--at=1:60"}, 2, "needs a time"},
    {{"show", "a", "--at=1.5:10"}, 2, "needs a time"},
    {{"show", "a", "--at=1:1:1:1"}, 2, "needs a time"},
    {{"show", "a", "--at=999999999:00:00"}, 2, "needs a time"},
    {{"show", "\033[2J\xff\n", "--status=4"}, 4, "troupe: \\x1b[2J\\xff\\n\n"},
    {{"show", "a", "-o", "./troupe.db"}, 2, "also the file of --db"},
    {{"show", "a", "-o", "troupe.db-wal"}, 2, "also the file of --db"},
    {{"show", "a", "-o", "none/out"}, 5, "none/out: cannot write it: No such file"},
    {{"show", "a", "-o", "/dev/full"}, 5, "No space left"},
    {{"flood"}, 5, "standard output: cannot write it: File too large"},
};

TEST_EACH(a_call_gives_its_result_or_a_clear_error, COUNT_OF(calls)) {
    struct process run = program_wait(program_fork(frame, calls[index].arguments));
    REQUIRE_EXIT(run, calls[index].status);
    REQUIRE_CONTAINS(run.status ? run.err : run.out, calls[index].printed);
}

TEST(an_error_with_a_place_has_no_prefix) {
    ck_assert_str_eq(FRAME("show", "a b.yaml:3:14: no", "--status=2").err, "a b.yaml:3:14: no\n");
    ck_assert_str_eq(FRAME("show", "at: 1:02:03: no", "--status=2").err,
                     "troupe: at: 1:02:03: no\n");
}

TEST(a_closed_pipe_ends_quietly) {
    struct process run = FRAME("flood", "--closed-pipe");
    REQUIRE_EXIT(run, 0);
    ck_assert_str_eq(run.err, "");
}

static void require_untouched(const char *name) {
    glob_t found;
    ck_assert_str_eq(scratch_read(name), "old");
    ck_assert_int_eq(glob(scratch_path(".troupe-*"), 0, NULL, &found), GLOB_NOMATCH);
    globfree(&found);
}

TEST(a_failed_command_leaves_its_file_as_it_was) {
    scratch_write("out", "old");
    ck_assert_int_eq(FRAME("show", "a", "-o", "out", "--status=1").status, 1);
    ck_assert_int_eq(FRAME("show", "a", "-o", "out", "--status=2").status, 2);
    ck_assert_int_eq(FRAME("flood", "-o", "out").status, 5);
    require_untouched("out");
}

TEST(a_whole_report_of_a_failure_is_kept) {
    ck_assert_int_eq(FRAME("show", "a", "-o", "failed", "--status=1", "--keep").status, 1);
    ck_assert_int_eq(FRAME("show", "a", "-o", "damaged", "--status=3").status, 3);
    ck_assert_str_eq(scratch_read("failed"), "a|troupe.db -1 -1\n");
    ck_assert_str_eq(scratch_read("damaged"), "a|troupe.db -1 -1\n");
}

TEST(a_result_replaces_neither_the_database_nor_an_input) {
    ck_assert_int_eq(symlink(scratch_write("kept", "old"), scratch_path("link")), 0);
    ck_assert_int_eq(FRAME("show", "a", "--db", "kept", "-o", "link").status, 2);
    ck_assert_int_eq(FRAME("show", "kept", "-o", "./kept").status, 2);
    require_untouched("kept");
}

TEST(a_replaced_file_keeps_its_mode_and_its_link) {
    struct stat about;
    ck_assert_int_eq(chmod(scratch_write("real", "old"), 0640), 0);
    ck_assert_int_eq(symlink("real", scratch_path("link")), 0);
    ck_assert_int_eq(FRAME("show", "a", "--output=link").status, 0);
    ck_assert_str_eq(scratch_read("real"), "a|troupe.db -1 -1\n");
    ck_assert_int_eq(stat(scratch_path("real"), &about), 0);
    ck_assert_uint_eq(about.st_mode & 0777, 0640);
}

TEST(one_signal_asks_to_stop_and_a_second_kills) {
    scratch_write("out", "old");
    struct process run = program_fork(frame, (const char *const[]){"linger", "-o", "out", NULL});
    program_await_output(&run, "running");
    kill(run.pid, SIGINT);
    program_await_output(&run, "stopping");
    nanosleep(&(struct timespec){.tv_nsec = 150000000}, NULL);
    kill(run.pid, SIGTERM);
    ck_assert_int_eq(program_wait(run).status, 128 + SIGTERM);
    require_untouched("out");
}

static int stop_twice(const char *const *arguments) {
    (void)arguments;
    const atomic_bool *stop = signals_catch_stop();
    (void)raise(SIGINT);
    (void)raise(SIGINT);
    return *stop ? 0 : 1;
}

/* As `timeout` sends it: to the process, and then to its group. */
TEST(a_signal_that_arrives_twice_at_once_only_asks_to_stop) {
    ck_assert_int_eq(program_wait(program_fork(stop_twice, (const char *const[]){NULL})).status, 0);
}

TEST(the_program_prints_its_version) {
    ck_assert_str_eq(TROUPE("--version").out, "troupe " PACKAGE_VERSION "\n");
}

TEST(a_server_with_its_standard_streams_closed_ends_in_order) {
    scratch_write("short.yaml", "troupe: 1\nactors: {ann: {at: [0, 0]}}\n");
    struct process run = program_shell("troupe serve short.yaml --listen unix:s.sock --no-db "
                                       "--duration 0.1 <&- >&- 2>&-");
    REQUIRE_EXIT(run, STATUS_IO);
}

TEST(one_tick_is_singular) {
    scratch_write("short.yaml", "troupe: 1\nduration: 0.01\nactors: {ann: {at: [0, 0]}}\n");
    REQUIRE_CONTAINS(TROUPE("run", "short.yaml").out, " ran 1 tick (");
    REQUIRE_CONTAINS(TROUPE("replay", "last").out, "Replayed 1 tick: ");
    REQUIRE_CONTAINS(TROUPE("diff", "1", "1").out, " in the 1 tick.");
}

TEST(every_command_has_help_with_an_example) {
    const char *line = strstr(TROUPE("--help").out, "Commands:\n");
    ck_assert_ptr_nonnull(line);
    while ((line = strchr(line, '\n')) && strncmp(++line, "  help ", 7) != 0) {
        const char *name = scratch_printf("%.*s", (int)strcspn(line + 2, " \n"), line + 2);
        if (*name)
            REQUIRE_CONTAINS(TROUPE(name, "--help").out, "\nExamples:\n");
    }
}
