/* The tutorial's commands print what it says, and the examples pass their own expectations. */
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

TEST(each_command_of_the_tutorial_prints_what_is_shown) {
    const char *page = scratch_read(source_path("docs/tutorial.md"));
    int count = 0;
    for (const char *commands = NULL; (commands = next_block(&page, "sh")); count++) {
        const char *shown = next_block(&page, "text");
        REQUIRE(shown, "%s\nhas no output below it", commands);
        struct process shell = program_shell(commands);
        REQUIRE_EXIT(shell, strstr(shown, "it gave") ? 1 : 0);
        REQUIRE_CONTAINS(shell.out, shown);
    }
    ck_assert_int_ge(count, 5);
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
