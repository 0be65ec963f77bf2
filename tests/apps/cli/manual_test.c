/* The manual page and completion. */
#include "apps/cli/frame.h"
#include "support/program.h"
#include "support/test.h"

static const struct cli_command awkward = {
    .name = "odd",
    .summary = "be odd",
    .usage = "[OPTIONS]",
    .description = ".dot first\n'quote' and a \\ and 5 \xc2\xb5s",
    .examples = {"troupe odd -o ~/a"},
    .options = {{"-o", "FILE", "where to", "a.txt", "--output"}},
};

static int print_awkward_page(const char *const *arguments) {
    (void)arguments;
    struct output out = {.stream = stdout};
    help_manual(&out, (const struct cli_command *const[]){&awkward, NULL});
    return (int)output_close(&out, STATUS_OK, &(struct error){0});
}

TEST(a_descriptor_is_never_taken_for_roff) {
    struct process page =
        program_wait(program_fork(print_awkward_page, (const char *const[]){NULL}));
    REQUIRE_EXIT(page, 0);
    REQUIRE_CONTAINS(page.out,
                     "\n\\&.dot first\n.br\n\\(aqquote\\(aq and a \\e and 5 \\[u00B5]s\n");
    REQUIRE_CONTAINS(page.out, "\n\\fB\\-o\\fR, \\fB\\-\\-output\\fR \\fIFILE\\fR\n"
                               "where to (default: a.txt)\n");
    REQUIRE_CONTAINS(page.out, "\n.EX\ntroupe odd \\-o \\(ti/a\n.EE\n");
}

TEST(the_program_prints_its_page) {
    struct process page = TROUPE("--man");
    REQUIRE_EXIT(page, 0);
    REQUIRE_CONTAINS(page.out, "\n.SS troupe replay\n");
    REQUIRE_CONTAINS(page.out, "\n.B 3\na recording is truncated or damaged\n");
}

static const struct {
    const char *words[4];
    const char *offered; /* without the meanings */
} completions[] = {
    {{"repl"}, "words replay "},
    {{"help", "repl"}, "words replay "},
    {{"--v"}, "words --version "},
    {{"nonsense", ""}, "words "},
    {{"run", ""}, "files "},
    {{"run", "--real"}, "words --realtime "},
    {{"run", "--realtime", ""}, "files "},
    {{"run", "--seed", ""}, "words "},
    {{"run", "--log", ""}, "files "},
    {{"run", "--log=a"}, "files "},
    {{"run", "--", "--real"}, "files "},
    {{"init", ""}, "folders "},
    {{"diff", "l"}, "files last "},
    {{"delete", ""}, "words last "},
    {{"sql", "--session=la"}, "files --session=last "},
    {{"sql", ""}, "words "},
    {{"sql", "--out"}, "words --output "},
    {{"sql", "--session", "la"}, "files last "},
};

TEST_EACH(completion_offers_what_fits, sizeof completions / sizeof *completions) {
    const char *const *words = completions[index].words;
    struct process program = TROUPE("--complete", words[0], words[1], words[2]);
    REQUIRE_EXIT(program, 0);
    const char *offered = "";
    for (const char *line = program.out; *line; line += strcspn(line, "\n") + 1)
        offered = scratch_printf("%s%.*s ", offered, (int)strcspn(line, "\t\n"), line);
    ck_assert_str_eq(offered, completions[index].offered);
}
