/* Child processes on Linux. */
#include "platform/program/child.h"

#include "base/fixed.h"
#include "platform/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void lower_limit(int resource, uint64_t most) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && most < limit.rlim_cur)
        setrlimit(resource, &(struct rlimit){(rlim_t)most, (rlim_t)most});
}

static _Noreturn void run_child(const struct child_def *def, struct child *self, int pipe_end,
                                pid_t parent) {
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        (void)signal(ignored[i], SIG_IGN);
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (def->has_pipe) {
        (void)fclose(self->pipe);
        self->pipe = fdopen(pipe_end, "w");
    }
    if (getppid() != parent || (def->has_pipe && !self->pipe))
        _exit(STATUS_FAILED);
    dup2(fileno(self->errors), STDERR_FILENO);
    if (def->is_silent)
        lower_limit(RLIMIT_CORE, 0);
    if (def->cpu_s)
        lower_limit(RLIMIT_CPU, def->cpu_s);
    if (def->memory_bytes)
        lower_limit(RLIMIT_AS, def->memory_bytes);
    def->run(def->context, self);
    _exit(self->pipe && fflush(self->pipe) ? STATUS_FAILED : STATUS_OK);
}

static bool share_memory(struct child *child) {
    int zeroes = open("/dev/zero", O_RDWR);
    void *memory = mmap(NULL, child->shared_size, PROT_READ | PROT_WRITE, MAP_SHARED, zeroes, 0);
    if (zeroes >= 0)
        close(zeroes);
    child->shared = memory == MAP_FAILED ? NULL : memory;
    return child->shared;
}

static bool open_pipe(struct child *child, int *write_end) {
    int ends[2];
    if (pipe(ends))
        return false;
    *write_end = ends[1];
    child->pipe = fdopen(ends[0], "r");
    if (!child->pipe)
        close(ends[0]);
    return child->pipe;
}

static sigset_t end_signal(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

bool child_start(const struct child_def *def, struct child *child) {
    /* Were SIGCHLD ignored, there would be no status to wait for. It stays blocked, so that
     * child_await_any cannot miss one. */
    sigset_t ended = end_signal();
    (void)signal(SIGCHLD, SIG_DFL);
    pthread_sigmask(SIG_BLOCK, &ended, NULL);

    pid_t parent = getpid();
    int pipe_end = -1;
    *child = (struct child){.shared_size = def->shared_size,
                            .errors = def->is_silent ? fopen("/dev/null", "w") : tmpfile()};
    bool is_ready = child->errors && (!def->shared_size || share_memory(child)) &&
                    (!def->has_pipe || open_pipe(child, &pipe_end));
    pid_t id = is_ready ? fork() : -1;
    if (!id)
        run_child(def, child, pipe_end, parent);
    int cause = errno;
    if (pipe_end >= 0)
        close(pipe_end);
    if (id > 0)
        child->id = id;
    else
        child_release(child);
    errno = cause;
    return id > 0;
}

bool child_has_ended(struct child *child) {
    if (!child->has_ended)
        child->has_ended = waitpid((pid_t)child->id, &child->ending, WNOHANG) == child->id;
    return child->has_ended;
}

void child_await_any(int64_t most_us) {
    sigset_t ended = end_signal();
    struct timespec most = {(time_t)(most_us / SECOND_US), (long)(most_us % SECOND_US * 1000)};
    sigtimedwait(&ended, NULL, &most);
}

/* The id of a child that has been waited for may be another process's by now. */
void child_kill(const struct child *child) {
    if (child->id && !child->has_ended)
        kill((pid_t)child->id, SIGKILL);
}

void child_describe_end(const struct child *child, struct bytes *text) {
    if (WIFSIGNALED(child->ending))
        bytes_printf(text, "it died of signal %d (%s)", WTERMSIG(child->ending),
                     strsignal(WTERMSIG(child->ending)));
    else
        bytes_printf(text, "it exited with status %d", WEXITSTATUS(child->ending));
}

void child_append_errors(const struct child *child, size_t limit, struct bytes *text) {
    uint8_t *end = bytes_reserve(text, limit);
    size_t got = 0;
    if (end && file_read_at(stream_file(child->errors), 0, end, limit, &got))
        text->size += got;
}

void child_release(struct child *child) {
    child_kill(child);
    while (child->id && !child->has_ended && waitpid((pid_t)child->id, NULL, 0) < 0 &&
           errno == EINTR)
        continue;
    if (child->pipe)
        (void)fclose(child->pipe);
    if (child->errors)
        (void)fclose(child->errors);
    if (child->shared)
        munmap(child->shared, child->shared_size);
    *child = (struct child){0};
}

uint64_t child_inherited_bytes(void) {
    char pages[32] = "";
    file_read_start("/proc/self/statm", pages, sizeof pages - 1);
    return strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE);
}
