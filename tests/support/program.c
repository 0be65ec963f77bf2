/* Runs build/troupe in the scratch folder, with nothing on its standard input. */
#include "support/program.h"

#include "platform/file.h"
#include "support/test.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CANNOT_START = 127, MOST_ARGUMENTS = 256, PATIENCE_MS = 60000, POLL_MS = 5 };

/* With its last slash. */
static const char *program_folder(void) {
    char self[PATH_MAX] = "";
    ENSURE(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
    return scratch_printf("%.*s", (int)(file_name(self) - self), self);
}

static int become_shell(const char *const *commands) {
    if (!setenv("PATH", scratch_printf("%s:%s", program_folder(), getenv("PATH")), 1))
        execlp("sh", "sh", "-ec", commands[0], (char *)NULL);
    return CANNOT_START;
}

static int become_troupe(const char *const *arguments) {
    const char *line[MOST_ARGUMENTS] = {scratch_printf("%stroupe", program_folder())};
    for (size_t i = 0; arguments[i]; i++) {
        ENSURE(i + 2 < MOST_ARGUMENTS);
        line[i + 1] = arguments[i];
    }
    execv(line[0], (char *const *)line);
    perror(line[0]);
    return CANNOT_START;
}

static bool redirect(int stream, const char *path, int flags) {
    int file = open(path, flags);
    return file >= 0 && dup2(file, stream) == stream && close(file) == 0;
}

struct process program_fork(int (*body)(const char *const *arguments),
                            const char *const *arguments) {
    static int runs;
    runs++;
    struct process program = {.out_path = scratch_write(scratch_printf(".runs/%d.out", runs), ""),
                              .err_path = scratch_write(scratch_printf(".runs/%d.err", runs), "")};
    (void)fflush(NULL);
    program.pid = fork();
    REQUIRE(program.pid >= 0, "cannot fork");
    if (program.pid > 0)
        return program;
    /* A test that fails leaves no program running. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    bool ready = setenv("XDG_CACHE_HOME", scratch_path(".cache"), 1) == 0 &&
                 chdir(scratch_folder()) == 0 && redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
                 redirect(STDOUT_FILENO, program.out_path, O_WRONLY) &&
                 redirect(STDERR_FILENO, program.err_path, O_WRONLY);
    _exit(ready ? body(arguments) : CANNOT_START);
}

struct process program_start(const char *const *arguments) {
    return program_fork(become_troupe, arguments);
}

struct process program_shell(const char *commands) {
    return program_wait(program_fork(become_shell, &commands));
}

struct process program_wait(struct process program) {
    int status = 0;
    REQUIRE(waitpid(program.pid, &status, 0) == program.pid, "cannot wait for the program");
    program.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    program.out = scratch_read(program.out_path);
    program.err = scratch_read(program.err_path);
    /* A sanitizer's exit status could pass for one of the program's own. */
    REQUIRE(!strstr(program.err, "Sanitizer"), "%.3000s", program.err);
    return program;
}

void program_await_output(const struct process *program, const char *text) {
    for (int waited_ms = 0; !strstr(scratch_read(program->out_path), text); waited_ms += POLL_MS) {
        REQUIRE(waited_ms < PATIENCE_MS, "no \"%s\": %.2000s", text,
                scratch_read(program->err_path));
        nanosleep(&(struct timespec){.tv_nsec = POLL_MS * 1000000L}, NULL);
    }
}
