/* Signals, standard streams and limits on POSIX. */
#include "platform/program/process.h"

#include "base/error.h"
#include "platform/clock.h"

#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

/* `timeout` signals a process and then its group, so one request can arrive twice. */
enum { SAME_REQUEST_US = 100000 };

/* A signal handler can reach only globals. */
static atomic_bool catching;
static _Atomic int64_t first_signal_us;
static atomic_bool stop;
static _Atomic(const char *) unfinished_files[8];

static void on_signal(int number) {
    int64_t now_us = clock_now_us();
    int64_t first_us = 0;
    if (catching && (atomic_compare_exchange_strong(&first_signal_us, &first_us, now_us) ||
                     now_us - first_us < SAME_REQUEST_US)) {
        stop = true;
        return;
    }
    for (size_t i = 0; i < COUNT_OF(unfinished_files); i++) {
        const char *path = unfinished_files[i];
        if (path)
            unlink(path);
    }
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

bool signal_is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* A shell starts its background jobs with SIGINT ignored, and nohup ignores SIGHUP. */
static void handle(int number, bool even_if_ignored) {
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    if (even_if_ignored || !signal_is_ignored(number))
        sigaction(number, &action, NULL);
}

void signals_start(void) {
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    handle(SIGINT, false);
    handle(SIGTERM, false);
    handle(SIGHUP, false);
}

atomic_bool *signals_catch_stop(void) {
    catching = true;
    handle(SIGINT, true);
    handle(SIGTERM, true);
    return &stop;
}

static void replace_file(const char *old_path, const char *new_path) {
    for (size_t i = 0; i < COUNT_OF(unfinished_files); i++) {
        const char *expected = old_path;
        if (atomic_compare_exchange_strong(&unfinished_files[i], &expected, new_path))
            return;
    }
}

void signals_remember_file(const char *path) {
    replace_file(NULL, path);
}

void signals_forget_file(const char *path) {
    replace_file(path, NULL);
}

/* A standard stream that is closed would give its number to the next file, which would then get the
 * stream's text; and libuv aborts on closing such a number. Each stand-in is opened the wrong way
 * round, so that using it still fails. */
void process_hold_closed_streams(void) {
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

bool process_has_input(void) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

void process_use_utf8(void) {
    (void)setlocale(LC_CTYPE, "C.UTF-8");
}

size_t process_allow_open_files(size_t wanted) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) || files.rlim_cur >= wanted)
        return wanted;
    struct rlimit raised = {files.rlim_max < wanted ? files.rlim_max : wanted, files.rlim_max};
    return (size_t)(setrlimit(RLIMIT_NOFILE, &raised) ? files.rlim_cur : raised.rlim_cur);
}
