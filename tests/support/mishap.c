/* Making the program's writes fail. A seccomp filter refers each to its parent, so those of SQLite,
 * of stdio and of every thread are all seen, in the program as it is shipped. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): for syscall */
#define _DEFAULT_SOURCE 1
#include "support/mishap.h"

#include "platform/file.h"
#include "support/test.h"

#include <errno.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* SQLite writes a page at a time, so of a run of like calls only the first and every so many count.
 */
enum { CANNOT_WATCH = 126, RUN_STRIDE = 64, POLL_MS = 2 };

static const unsigned calls_on_files[] = {SYS_write, SYS_pwrite64,  SYS_writev, SYS_ftruncate,
                                          SYS_fsync, SYS_fdatasync, SYS_close};
static const unsigned renames[] = {
#ifdef SYS_rename
    SYS_rename,
#endif
#ifdef SYS_renameat
    SYS_renameat,
#endif
    SYS_renameat2};

struct watch {
    struct mishap mishap;
    char folder[PATH_MAX], last_file[PATH_MAX];
    int last_call, run, count;
};

/* Shared with the watcher, which must write nothing itself: it is under the filter too. */
static struct watch *watch;

static int listen_to_writes(void) {
    enum { FILES = COUNT_OF(calls_on_files), CALLS = FILES + COUNT_OF(renames) };
    struct sock_filter code[CALLS + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        [CALLS + 1] = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF)};
    for (unsigned i = 0; i < CALLS; i++)
        code[i + 1] = (struct sock_filter){BPF_JMP | BPF_JEQ | BPF_K, (uint8_t)(CALLS - i), 0,
                                           i < FILES ? calls_on_files[i] : renames[i - FILES]};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        return -1;
    return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                        &(struct sock_fprog){COUNT_OF(code), code});
}

/* False for a file that is only read, is hidden in a folder such as .runs, or is elsewhere. */
static bool find_file(const struct seccomp_notif *call, char file[PATH_MAX]) {
    for (size_t i = 0; i < COUNT_OF(renames); i++)
        if ((unsigned)call->data.nr == renames[i])
            return snprintf(file, PATH_MAX, "(rename)") > 0;
    char link[64];
    struct stat about;
    (void)snprintf(link, sizeof link, "/proc/%u/fd/%d", call->pid, (int)call->data.args[0]);
    return readlink(link, file, PATH_MAX - 1) > 0 && !lstat(link, &about) &&
           about.st_mode & S_IWUSR && file_name(file) == file + strlen(watch->folder) + 1 &&
           !strncmp(file, watch->folder, strlen(watch->folder));
}

static bool is_to_fail(const struct seccomp_notif *call) {
    char file[PATH_MAX] = "";
    struct mishap *mishap = &watch->mishap;
    if (!find_file(call, file))
        return false;
    if (*mishap->file)
        return mishap->lasting;
    bool like = call->data.nr == SYS_pwrite64 && call->data.nr == watch->last_call &&
                !strcmp(file, watch->last_file);
    watch->run = like ? watch->run + 1 : 0;
    watch->last_call = call->data.nr;
    memcpy(watch->last_file, file, sizeof file);
    if (watch->run % RUN_STRIDE || ++watch->count < mishap->number)
        return false;
    return snprintf(mishap->file, sizeof mishap->file, "%.63s", file_name(file)) > 0;
}

static void answer(int listener) {
    struct seccomp_notif call = {0};
    if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call))
        return;
    struct seccomp_notif_resp reply = {.id = call.id};
    if (is_to_fail(&call))
        reply.error = watch->mishap.lasting ? -ENOSPC : -EIO;
    else if (call.data.nr != SYS_fsync && call.data.nr != SYS_fdatasync) /* those only take time */
        reply.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE;
    (void)ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply);
}

static int run_watched(const char *const *command) {
    int listener = listen_to_writes();
    pid_t child = listener < 0 ? -1 : fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        execl("/bin/sh", "sh", "-c", command[0], command[1], (char *)NULL);
    }
    if (child <= 0)
        return CANNOT_WATCH;
    int status = 0;
    while (!waitpid(child, &status, WNOHANG))
        if (poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, POLL_MS) > 0)
            answer(listener);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

/* Linux 5.0 to 5.4 take a listener, but cannot let a call go on. They refuse the flag for that,
 * where later ones only fail to find the call. */
static bool can_listen(void) {
    int listener = listen_to_writes();
    struct seccomp_notif_resp reply = {.flags = SECCOMP_USER_NOTIF_FLAG_CONTINUE};
    return listener >= 0 && ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &reply) && errno == ENOENT;
}

bool mishap_is_possible(void) {
    int status = 0;
    pid_t child = fork();
    if (!child)
        _exit(!can_listen());
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child, "cannot fork");
    return !status;
}

void mishap_run(struct mishap *mishap, const char *arguments) {
    static const char *program;
    if (!watch) {
        program = program_shell("printf %s \"$(command -v troupe)\"").out;
        watch =
            mmap(NULL, sizeof *watch, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        ENSURE(watch != MAP_FAILED);
    }
    *watch = (struct watch){.mishap = {.number = mishap->number, .lasting = mishap->lasting}};
    ENSURE(realpath(scratch_folder(), watch->folder));
    struct process process = program_wait(program_fork(
        run_watched, (const char *const[]){scratch_printf("exec \"$0\" %s", arguments), program}));
    *mishap = watch->mishap;
    mishap->program = process;
}
