/* Tables, CSV, JSON and times as the command line prints them. */
#include "apps/text/rows.h"
#include "apps/text/terminal.h"
#include "apps/text/times.h"
#include "support/program.h"
#include "support/test.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static struct output open_result(void) {
    struct output out;
    struct error error;
    REQUIRE_OK(output_open(&out, scratch_path("result"), &error), error);
    return out;
}

static const char *close_result(struct output *out) {
    struct error error;
    REQUIRE_OK(output_close(out, STATUS_OK, &error), error);
    return scratch_read("result");
}

static const char *const printed[][2] = {
    [ROWS_TABLE] = {"name  n  n\n", "name              n  n\n"
                                    "日本            0.1  00ff\n"
                                    "a,\"b\"\\n\\x1b  -12.25  [1]\n"
                                    "              9e999\n"},
    [ROWS_CSV] =
        {"name,n,n\r\n",
         "name,n,n\r\n日本,0.1,00ff\r\n\"a,\"\"b\"\"\n\033\",-12.25,[1]\r\n\"\",9e999,\r\n"},
    [ROWS_JSON] = {"[]\n", "[{\"name\": \"日本\", \"n\": 0.1, \"n:1\": \"00ff\"},\n"
                           " {\"name\": \"a,\\\"b\\\"\\n\\u001b\", \"n\": -12.25, \"n:1\": [1]},\n"
                           " {\"name\": \"\", \"n\": 9e999, \"n:1\": null}]\n"},
};

TEST_EACH(rows_print_in_each_format_even_when_there_are_none, 2 * COUNT_OF(printed)) {
    struct output out = open_result();
    struct rows rows;
    rows_begin(&rows, &out, (enum rows_format)(index / 2));
    rows_column(&rows, "name");
    rows_column(&rows, "n");
    rows_column(&rows, "n");
    if (index % 2) {
        rows_text(&rows, "日本");
        rows_real(&rows, 0.1);
        rows_blob(&rows, "\0\xff", 2);
        rows_text(&rows, "a,\"b\"\n\033");
        rows_decimal(&rows, -12250, 3);
        rows_json(&rows, "[1]");
        rows_text(&rows, "");
        rows_real(&rows, INFINITY);
        rows_null(&rows);
    }
    rows_end(&rows);
    ck_assert_str_eq(close_result(&out), printed[index / 2][index % 2]);
}

TEST(a_long_table_streams_and_cuts_nothing) {
    struct output out = open_result();
    struct rows rows;
    rows_begin(&rows, &out, ROWS_TABLE);
    rows_column(&rows, "n");
    for (int i = 0; i < 50000; i++)
        rows_integer(&rows, i);
    ck_assert_uint_lt(rows.held.capacity, 10000);
    rows_end(&rows);
    const char *text = close_result(&out);
    REQUIRE_CONTAINS(text, "  n\n  0\n  1\n");
    REQUIRE_CONTAINS(text, "\n49998\n49999\n");
}

TEST(lines_are_indented_and_escaped_and_empty_ones_are_dropped) {
    struct output out = open_result();
    output_lines(&out, 2, "\nfirst\n\n\tsecond");
    output_lines(&out, 2, "\n");
    ck_assert_str_eq(close_result(&out), "  first\n  \\tsecond\n");
}

TEST(text_cannot_steer_a_terminal) {
    struct output out = open_result();
    output_line(&out, "%s", "é\t\r\x7f\xc2\x9b\xe2\x80\xa8\xc3");
    ck_assert_str_eq(close_result(&out), "é\\t\\r\\x7f\\u009b\\u2028\\xc3\n");
}

TEST(times_print_to_the_nearest_millisecond) {
    char text[TIMES_TEXT_SIZE];
    ck_assert_str_eq(times_format(33334, text), "0:00.033");
    ck_assert_str_eq(times_format(59999500, text), "1:00.000");
    ck_assert_str_eq(times_format(3723500000, text), "62:03.500");
    ck_assert_str_eq(times_format(-1500000, text), "-0:01.500");
}

static int open_terminal(void) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    return terminal;
}

static const char *const formulas[][2] = {
    {"=1+1", "'=1+1"},
    {"+1", "'+1"},
    {"-5", "'-5"},
    {"@SUM(A1,B1)", "\"'@SUM(A1,B1)\""},
    {"  =1", "'  =1"},
    {"\tx", "\"'\tx\""},
    {"\r=1", "\"'\r=1\""},
    {"\n \xc2\xa0-1", "\"'\n \xc2\xa0-1\""},
    {"\xef\xbc\x9d"
     "1",
     "'\xef\xbc\x9d"
     "1"},
    {"a; =1", "\"a; =1\""},
    {"a=1;b-2", "a=1;b-2"},
    {" a", " a"},
    {" ", " "},
};

TEST_EACH(csv_text_is_never_a_formula_and_numbers_stay_numbers, COUNT_OF(formulas)) {
    struct output out = open_result();
    struct rows rows;
    rows_begin(&rows, &out, ROWS_CSV);
    rows_column(&rows, formulas[index][0]);
    rows_text(&rows, formulas[index][0]);
    rows_integer(&rows, -5);
    rows_real(&rows, -0.5);
    rows_end(&rows);
    ck_assert_str_eq(close_result(&out), scratch_printf("%s\r\n%s\r\n-5\r\n-0.5\r\n",
                                                        formulas[index][1], formulas[index][1]));
}

static int print_csv(const char *const *terminal) {
    struct output out = {.stream = fdopen(open(*terminal, O_WRONLY | O_NOCTTY), "w")};
    struct rows rows;
    rows_begin(&rows, &out, ROWS_CSV);
    rows_column(&rows, "\033[2J");
    rows_end(&rows);
    return fclose(out.stream);
}

TEST(csv_on_a_terminal_is_escaped) {
    int terminal = open_terminal();
    ck_assert_int_eq(
        program_wait(program_fork(print_csv, (const char *const[]){ptsname(terminal)})).status, 0);
    char shown[32] = "";
    ck_assert_int_gt(read(terminal, shown, sizeof shown - 1), 0);
    REQUIRE_CONTAINS(shown, "\\x1b[2J");
    close(terminal);
}

static int show_progress(const char *const *terminal) {
    if (*terminal)
        dup2(open(*terminal, O_WRONLY | O_NOCTTY), STDERR_FILENO);
    struct progress progress = {0};
    progress_show(&progress, "early");
    nanosleep(&(struct timespec){.tv_nsec = 300000000}, NULL);
    progress_show(&progress, "late");
    return progress.shown;
}

TEST(progress_shows_only_on_a_terminal_and_only_after_a_while) {
    struct process run = program_wait(program_fork(show_progress, (const char *const[]){NULL}));
    ck_assert_str_eq(run.err, "");
    int terminal = open_terminal();
    run = program_wait(program_fork(show_progress, (const char *const[]){ptsname(terminal)}));
    ck_assert_int_eq(run.status, 1);
    char shown[32] = "";
    ck_assert_int_gt(read(terminal, shown, sizeof shown - 1), 0);
    ck_assert_str_eq(shown, "\rlate\033[K");
    close(terminal);
}
