/* The commands of the two tutorials print what they say, and the examples pass their own
 * expectations. */
#include "support/program.h"
#include "support/test.h"

/* The next fenced block of that language, or NULL; `page` moves past it. */
static const char *next_block(const char **page, const char *language) {
    const char *fence = scratch_printf("```%s\n", language);
    const char *start = strstr(*page, fence);
    if (!start)
        return NULL;
    start += strlen(fence);
    *page = strstr(start, "\n```\n");
    REQUIRE(*page, "a block has no end");
    return scratch_printf("%.*s", (int)(*page - start), start);
}

/* "..." in `shown` stands for any text. */
static void require_shown(const char *output, const char *shown) {
    for (const char *gap = NULL; (gap = strstr(shown, "...")); shown = gap + strlen("...")) {
        const char *piece = scratch_printf("%.*s", (int)(gap - shown), shown);
        REQUIRE_CONTAINS(output, piece);
        output = strstr(output, piece) + strlen(piece);
    }
    REQUIRE_CONTAINS(output, shown);
}

/* Returns the number of blocks of commands. */
static int follow_page(const char *path) {
    const char *page = scratch_read(source_path(path));
    int count = 0;
    for (const char *commands = NULL; (commands = next_block(&page, "sh")); count++) {
        const char *shown = next_block(&page, "text");
        REQUIRE(shown, "%s\nhas no output below it", commands);
        struct process shell = program_shell(commands);
        REQUIRE_EXIT(shell, strstr(shown, "FAILED") ? 1 : 0);
        require_shown(shell.out, shown);
    }
    return count;
}

TEST(each_command_of_the_tutorial_prints_what_is_shown) {
    ck_assert_int_ge(follow_page("docs/tutorial.md"), 5);
}

TEST(a_nights_failure_leads_to_a_report_and_a_proven_fix) {
    REQUIRE_EXIT(program_shell(scratch_printf("cp '%s'/* .", source_path("examples/tavern"))), 0);
    ck_assert_int_ge(follow_page("docs/finding-bugs.md"), 10);
    REQUIRE_EXIT(TROUPE("replay", "debt.trp"), 0);
}

static const char *const examples[] = {"examples/household",  "examples/starter",
                                       "examples/runner",     "examples/godot",
                                       "examples/plaza.yaml", "examples/wrong-channel.yaml",
                                       "examples/tavern",     "examples/safe"};

TEST_EACH(an_example_is_clean_and_meets_its_expectations, COUNT_OF(examples)) {
    const char *path = source_path(examples[index]);
    struct process check = TROUPE("check", "--strict", path);
    REQUIRE_EXIT(check, strstr(path, "wrong-channel") ? 1 : 0);
    struct process test = TROUPE("test", path, "--seeds", "2");
    REQUIRE_EXIT(test, 0);
}
