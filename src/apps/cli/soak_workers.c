/* A process for each seed: starting it, timing it, and turning how it ended into a result. */
#include "apps/cli/soak.h"

#include "apps/cli/terminal.h"
#include "base/fixed.h"
#include "runtime/mailbox.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NAP_NS = 100000000, MEGABYTE = 1000000, LAST_WORDS_SIZE = 2000 };

struct worker {
    pid_t pid; /* 0 while it has no seed */
    uint64_t seed;
    int64_t took_us;
    bool overdue;
    struct soak_news *news;
    FILE *last_words; /* its standard error */
};

struct crew {
    struct soak *soak;
    struct worker workers[SOAK_MOST_JOBS];
    int64_t busy, failed;
    uint64_t next; /* among the seeds, from 0 */
};

/* A signal to the whole process group is the parent's to act on: a seed that died of it would look
 * as if it had crashed. */
static _Noreturn void work(const struct soak *soak, const struct worker *worker, pid_t parent) {
    static const int ignored[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(ignored); i++)
        (void)signal(ignored[i], SIG_IGN);
    (void)prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(STATUS_FAILED);
    dup2(fileno(worker->last_words), STDERR_FILENO);
    rlim_t bytes = (rlim_t)soak->memory_mb * MEGABYTE;
    if (bytes)
        setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}); /* it fails only under a lower one */
    soak_try_seed(soak, worker->seed, soak_unfinished_log_path(soak, worker->seed).text,
                  worker->news);
    _exit(STATUS_OK);
}

static void dismiss(struct crew *crew, struct worker *worker) {
    unlink(soak_unfinished_log_path(crew->soak, worker->seed).text);
    if (worker->last_words)
        (void)fclose(worker->last_words);
    if (worker->news != MAP_FAILED)
        munmap(worker->news, sizeof *worker->news);
    *worker = (struct worker){0};
    crew->busy--;
}

static struct soak_news *share_news(void) {
    int zeroes = open("/dev/zero", O_RDWR);
    void *news =
        mmap(NULL, sizeof(struct soak_news), PROT_READ | PROT_WRITE, MAP_SHARED, zeroes, 0);
    if (zeroes >= 0)
        close(zeroes);
    return news;
}

static enum status start(struct crew *crew, struct worker *worker, uint64_t seed,
                         struct error *error) {
    pid_t parent = getpid();
    crew->busy++;
    *worker = (struct worker){.seed = seed, .news = share_news(), .last_words = tmpfile()};
    worker->pid = worker->last_words && worker->news != MAP_FAILED ? fork() : -1;
    if (!worker->pid)
        work(crew->soak, worker, parent);
    if (worker->pid > 0)
        return STATUS_OK;
    error_set(error, STATUS_IO, "cannot start a process for seed %" PRIu64 ": %s", seed,
              strerror(errno));
    dismiss(crew, worker);
    return error->status;
}

static void describe_death(const struct worker *worker, int how, struct bytes *problems) {
    if (worker->overdue)
        bytes_append_text(problems, "it ran out of time");
    else if (WIFSIGNALED(how))
        bytes_printf(problems, "it died of signal %d (%s)", WTERMSIG(how),
                     strsignal(WTERMSIG(how)));
    else
        bytes_printf(problems, "it exited with status %d", WEXITSTATUS(how));
    bytes_printf(problems, " while %s, after tick %" PRId64 "\n",
                 worker->news->replaying ? "replaying" : "running", worker->news->tick);
    char words[LAST_WORDS_SIZE];
    ssize_t size = pread(fileno(worker->last_words), words, sizeof words, 0);
    bytes_append(problems, words, size > 0 ? (size_t)size : 0);
}

static json_t *lines_json(struct bytes *text) {
    json_t *lines = json_array();
    char *rest = NULL;
    if (*bytes_text(text))
        for (char *line = strtok_r((char *)text->data, "\n", &rest); line;
             line = strtok_r(NULL, "\n", &rest))
            json_array_append_new(lines, cli_json_text(line));
    return lines;
}

static enum status finish(struct crew *crew, struct worker *worker, int how, struct error *error) {
    const struct soak_news *news = worker->news;
    if (news->trouble.status) {
        *error = news->trouble;
        return error->status;
    }
    const char *outcome = news->outcome;
    struct bytes problems = {0};
    bytes_append(&problems, news->problems, strnlen(news->problems, sizeof news->problems));
    if (!outcome) {
        outcome = worker->overdue ? "timeout" : "crashed";
        describe_death(worker, how, &problems);
    }
    char hash[HASH_TEXT_SIZE];
    bool ok = !strcmp(outcome, "passed");
    json_t *result = json_pack(
        "{sI sb ss sI ss? sI so}", "seed", (json_int_t)worker->seed, "ok", ok, "outcome", outcome,
        "ticks", (json_int_t)(news->result.began ? news->result.ticks : news->tick), "hash",
        news->result.began ? hash_format(news->result.hash, hash) : NULL, "took_ms",
        (json_int_t)(worker->took_us / 1000), "problems", lines_json(&problems));
    bytes_release(&problems);
    crew->failed += !ok;
    crew->soak->finished++;
    return soak_result_write(crew->soak, worker->seed, result, error);
}

static enum status attend(struct crew *crew, struct worker *worker, int64_t passed_us,
                          struct error *error) {
    int how = 0;
    worker->took_us += passed_us;
    if (waitpid(worker->pid, &how, WNOHANG) == worker->pid) {
        enum status status = finish(crew, worker, how, error);
        dismiss(crew, worker);
        return status;
    }
    if (crew->soak->timeout_us && worker->took_us > crew->soak->timeout_us) {
        worker->overdue = true;
        kill(worker->pid, SIGKILL);
    }
    return STATUS_OK;
}

static enum status hire(struct crew *crew, struct worker *worker, const atomic_bool *stop,
                        struct error *error) {
    const struct soak *soak = crew->soak;
    while (crew->next < soak->seeds.count && !*stop) {
        uint64_t seed = soak->seeds.first + crew->next++;
        if (!soak_owns(soak, seed))
            continue;
        json_t *result = soak_result_read(soak, seed);
        if (!result)
            return start(crew, worker, seed, error);
        json_decref(result);
    }
    return STATUS_OK;
}

static enum status supervise(struct crew *crew, const sigset_t *ended, const atomic_bool *stop,
                             struct error *error) {
    struct soak *soak = crew->soak;
    struct progress progress = {0};
    enum status status = STATUS_OK;
    for (int64_t before_us = clock_now_us(); !status && !*stop;) {
        /* A longer gap means that the soak was suspended, which is no seed's fault. */
        int64_t now_us = clock_now_us();
        int64_t passed_us = fixed_min(now_us - before_us, SECOND_US);
        before_us = now_us;
        for (int64_t i = 0; !status && i < soak->jobs; i++) {
            struct worker *worker = &crew->workers[i];
            if (worker->pid)
                status = attend(crew, worker, passed_us, error);
            if (!status && !worker->pid)
                status = hire(crew, worker, stop, error);
        }
        if (!crew->busy)
            break;
        progress_show(&progress, "soaking: %" PRId64 " seeds run, %" PRId64 " failed, %d%% begun",
                      soak->finished, crew->failed, (int)(crew->next * 100 / soak->seeds.count));
        sigtimedwait(ended, NULL, &(struct timespec){.tv_nsec = NAP_NS});
    }
    progress_clear(&progress);
    return status;
}

enum status soak_run_seeds(struct soak *soak, const atomic_bool *stop, struct error *error) {
    struct crew crew = {.soak = soak};
    sigset_t ended;
    sigset_t before;
    sigemptyset(&ended);
    sigaddset(&ended, SIGCHLD);
    (void)signal(SIGCHLD, SIG_DFL); /* were it ignored, there would be no status to wait for */
    pthread_sigmask(SIG_BLOCK, &ended, &before);
    enum status status = supervise(&crew, &ended, stop, error);
    for (int64_t i = 0; i < soak->jobs; i++) {
        struct worker *worker = &crew.workers[i];
        if (!worker->pid)
            continue;
        kill(worker->pid, SIGKILL);
        waitpid(worker->pid, NULL, 0);
        dismiss(&crew, worker);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}
