/* See program.h. */
#include "program.h"

#include "timing.h"

#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

static char folder[] = "/tmp/troupe-bench-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static void remove_folder(void) {
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *program_make_folder(void) {
    bench_insist(mkdtemp(folder) && atexit(remove_folder) == 0, "cannot make a folder");
    return folder;
}

FILE *program_start(const char *in_folder, const char *const *arguments, pid_t *pid) {
    int ends[2];
    bench_insist(pipe(ends) == 0, "cannot make a pipe");
    *pid = fork();
    bench_insist(*pid >= 0, "cannot start a process");
    if (!*pid) {
        dup2(ends[1], STDOUT_FILENO);
        unsetenv("TROUPE_TOKEN");
        const char *program = realpath("build/troupe", NULL);
        if (program && chdir(in_folder) == 0)
            execv(program, (char *const *)arguments);
        _exit(127);
    }
    close(ends[1]);
    FILE *output = fdopen(ends[0], "r");
    bench_insist(output, "out of memory");
    return output;
}
