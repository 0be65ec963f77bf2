/* Runs build/troupe in the scratch folder, with nothing on its standard input. */
#pragma once

#include "support/scratch.h"

#include <sys/types.h>

struct process {
    pid_t pid;
    const char *out_path, *err_path; /* readable while it runs */
    /* Once it has ended: */
    int status; /* 128 and the signal's number if one killed it */
    const char *out, *err;
};

/* The arguments, without the program's name, end with NULL. */
struct process program_start(const char *const *arguments);
/* The same, but the child calls `body` and exits with its result. */
struct process program_fork(int (*body)(const char *const *arguments),
                            const char *const *arguments);
struct process program_wait(struct process program);
/* Runs lines of shell, with troupe on the path, up to the first that fails. */
struct process program_shell(const char *commands);
/* Waits until the running program has written this to its standard output. */
void program_await_output(const struct process *program, const char *text);

#define TROUPE_START(...) program_start((const char *const[]){__VA_ARGS__, NULL})
#define TROUPE(...) program_wait(TROUPE_START(__VA_ARGS__))

#define REQUIRE_EXIT(program, expected)                                                            \
    REQUIRE((program).status == (expected), "exit status %d, not %d: %.2000s", (program).status,   \
            expected, (program).err)
