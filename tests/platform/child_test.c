/* Child processes. */
#include "platform/program/child.h"
#include "support/test.h"

#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

static void require_end(struct child *child, const char *expected) {
    struct bytes text = {0};
    while (!child_has_ended(child))
        child_await_any(100000);
    child_describe_end(child, &text);
    child_append_errors(child, 5, &text);
    ck_assert_str_eq(bytes_text(&text), expected);
    bytes_release(&text);
}

static void report(void *context, const struct child *self) {
    struct rlimit cpu;
    getrlimit(RLIMIT_CPU, &cpu);
    *(rlim_t *)self->shared = cpu.rlim_cur;
    ++*(int *)context;
    (void)fputs("piped", self->pipe);
    (void)fputs(": oh dear", stderr);
}

TEST(a_child_reports_by_pipe_shared_memory_and_standard_error) {
    int unshared = 0;
    char piped[16] = "";
    struct child child;
    struct child_def def = {.run = report,
                            .context = &unshared,
                            .has_pipe = true,
                            .shared_size = sizeof(rlim_t),
                            .cpu_s = 77};
    ck_assert(child_start(&def, &child));
    ck_assert_uint_eq(fread(piped, 1, sizeof piped, child.pipe), 5);
    ck_assert_str_eq(piped, "piped");
    require_end(&child, "it exited with status 0: oh ");
    ck_assert(*(rlim_t *)child.shared == 77 && !unshared);
    child_release(&child);
}

static void hang(void *context, const struct child *self) {
    (void)context;
    (void)raise(SIGTERM);
    (void)fputc('!', self->pipe);
    (void)fflush(self->pipe);
    for (;;)
        pause();
}

TEST(a_child_ignores_requests_to_stop_until_its_parent_kills_it) {
    struct child child;
    ck_assert(child_start(&(struct child_def){.run = hang, .has_pipe = true}, &child));
    ck_assert_int_eq(getc(child.pipe), '!');
    ck_assert(!child_has_ended(&child));
    child_kill(&child);
    require_end(&child, "it died of signal 9 (Killed)");
    child_release(&child);
}
