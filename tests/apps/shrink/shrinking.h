/* Recording a failure, shrinking it with the program, and running the command that it prints. */
#pragma once

#include "support/program.h"
#include "support/test.h"

static inline size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

/* Runs s.yaml with the inputs, into s.trp. The session must fail. */
static inline void record_failure(const char *scenario, const char *inputs) {
    scratch_write("s.yaml", scenario);
    scratch_write("in.jsonl", inputs);
    struct process run =
        TROUPE("run", "s.yaml", "--inputs", "in.jsonl", "--no-db", "--log", "s.trp");
    REQUIRE_EXIT(run, 1);
}

/* Runs the command in a report of `troupe shrink`, and returns all that it printed. */
static inline const char *run_printed(const char *report, int status) {
    const char *command = strstr(report, "  troupe run ");
    REQUIRE(command, "no command in \"%s\"", report);
    struct process run =
        program_shell(scratch_printf("%.*s --no-db", (int)strcspn(command, "\n"), command));
    REQUIRE_EXIT(run, status);
    return scratch_printf("%s%s", run.out, run.err);
}

/* Shrinks a recording, checks that the printed command fails with `cause`, and returns the inputs.
 */
static inline const char *shrink_recording(const char *recording, const char *cause) {
    struct process shrink = TROUPE("shrink", recording, "-o", "out.jsonl");
    REQUIRE_EXIT(shrink, 0);
    REQUIRE_CONTAINS(run_printed(shrink.out, 1), cause);
    return scratch_read("out.jsonl");
}

static inline const char *shrink_inputs(const char *scenario, const char *inputs,
                                        const char *cause) {
    record_failure(scenario, inputs);
    return shrink_recording("s.trp", cause);
}
