/* The CPU time that `troupe explore` and `troupe soak` take to find bugs that are planted in the
 * examples. It fails if `explore` misses one, or if either reports one that was not planted. */
#include "support/program.h"
#include "support/timing.h"

#include "base/pool.h"
#include "platform/file.h"

#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SEARCHES = 5, PATIENCE_S = 20, SEEDS_A_SEARCH = 3000, MOST_FILE_BYTES = 1 << 20 };

static const struct bug {
    const char *kind, *example;
    const char *file, *right, *wrong; /* the edit that plants it; none if `file` is NULL */
    const char *what;                 /* a part of its report */
} bugs[] = {
    {"off by one: a barrel that costs 4 can be bought with 3", "tavern", "tavern.yaml",
     "{var: gold, above: 3}", "{var: gold, above: 2}", "the tavern is in debt"},
    {"race: a table is paid for 0.2 s after the test", "tavern", "tavern.yaml",
     "{spawn: table, like: table, to: spot},",
     "{spawn: table, like: table, to: spot}, {wait: table, for: 0.2},", "the tavern is in debt"},
    {"stale reference: a rule reads a seat that was sold", "tavern", "tavern.lua",
     "function on_start()",
     "function on_done(name, outcome, _, roles)\n"
     "  if name == 'drink' and outcome == 'cancelled' and roles.guest.vars.table == nil\n"
     "    and roles.guest.vars.thirst == 1 then log(roles.seat.at.x) end\n"
     "end\n"
     "function on_start()",
     "tavern.lua:"},
    {"way out: a cutscene leaves a door unlocked", "stealth", "stealth.yaml",
     "open: false, locked: true", "open: false", "the ledger gets out"},
    {"stuck state: a second smash stops a guard's timer", "stealth", "guards.lua",
     "  elseif state == \"calm\" or noise.sound == \"smash\" then\n",
     "  elseif state == 'suspicious' and noise.sound == 'smash' then\n"
     "    timer(actor, 'cool', nil)\n"
     "  elseif state == 'calm' then\n",
     "a guard does not calm down"},
    {"the safe: nine pulls in order", "safe", NULL, NULL, NULL, "the safe is open"},
};

static void put_planted(struct bytes *planted, const char *text, const struct bug *bug) {
    const char *at = strstr(text, bug->right);
    bench_insist(at, "an example has changed, and a bug cannot be planted");
    bytes_printf(planted, "%.*s%s%s", (int)(at - text), text, bug->wrong, at + strlen(bug->right));
}

/* Copies the bug's example into the folder, with the bug. */
static void plant(const struct bug *bug, const char *folder) {
    char path[FILE_PATH_SIZE];
    struct pool pool = {0};
    struct error error;
    (void)snprintf(path, sizeof path, "examples/%s", bug->example);
    const char **files = folder_list(&pool, path);
    bench_insist(files, "cannot list an example");
    for (; *files; files++) {
        const char *name = strrchr(*files, '/') + 1;
        struct bytes text = {0};
        struct bytes planted = {0};
        bool has_bug = bug->file && !strcmp(name, bug->file);
        bench_require(file_read(*files, MOST_FILE_BYTES, &text, &error), &error);
        if (has_bug)
            put_planted(&planted, bytes_text(&text), bug);
        (void)snprintf(path, sizeof path, "%s/%s", folder, name);
        bench_insist(file_write(path, bytes_span(has_bug ? &planted : &text), 0),
                     "cannot copy an example");
        bytes_release(&text);
        bytes_release(&planted);
    }
    pool_release(&pool);
}

static pid_t searcher;

static void give_up(int number) {
    (void)number;
    kill(searcher, SIGINT);
}

static double children_seconds(void) {
    struct rusage usage;
    bench_insist(getrusage(RUSAGE_CHILDREN, &usage) == 0, "cannot read the CPU time");
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

struct tool {
    const char *command, *option, *value;
};

/* Returns the CPU time of the program and its workers, or infinity if it did not find the bug. */
static double search(const struct bug *bug, const char *folder, struct tool tool, int number) {
    char scenario[FILE_PATH_SIZE];
    char seeds[32];
    (void)snprintf(scenario, sizeof scenario, "%s.yaml", bug->example);
    (void)snprintf(seeds, sizeof seeds, "%d-%d", number * SEEDS_A_SEARCH + 1,
                   (number + 1) * SEEDS_A_SEARCH);
    double before = children_seconds();
    FILE *output = program_start(folder,
                                 (const char *const[]){"troupe", tool.command, scenario,
                                                       tool.option, tool.value, "--seeds", seeds,
                                                       "--jobs", "1", "--no-expect", "--fail-fast",
                                                       "--shrink-trials", "0", "--json", NULL},
                                 &searcher);
    alarm(PATIENCE_S);
    json_t *report = json_loadf(output, 0, NULL);
    alarm(0);
    bench_insist(waitpid(searcher, NULL, 0) == searcher && report, "the search gave no report");
    (void)fclose(output);
    const char *what = json_string_value(
        json_object_get(json_array_get(json_object_get(report, "failures"), 0), "what"));
    bench_insist(!what || strstr(what, bug->what), what);
    double seconds = what ? children_seconds() - before : (double)INFINITY;
    json_decref(report);
    return seconds;
}

/* Prints the median and the range. Returns whether every search found the bug. */
static bool measure(const struct bug *bug, const char *folder, struct tool tool) {
    double seconds[SEARCHES];
    for (int i = 0; i < SEARCHES; i++)
        seconds[i] = search(bug, folder, tool, i);
    struct extremes spread = timing_spread(seconds, SEARCHES);
    printf("  %-7s %s %-3s  median %6.2f s, from %.2f to %.2f\n", tool.command, tool.option,
           tool.value, spread.median, spread.least, spread.most);
    (void)fflush(stdout);
    return isfinite(spread.most);
}

int main(void) {
    const char *folder = program_make_folder();
    struct sigaction action = {.sa_handler = give_up, .sa_flags = SA_RESTART};
    bench_insist(sigaction(SIGALRM, &action, NULL) == 0, "cannot set an alarm");
    printf("CPU time to the first failure, in %d searches; inf is not found in %d s or %d seeds.\n",
           SEARCHES, PATIENCE_S, SEEDS_A_SEARCH);
    bool met = true;
    for (const struct bug *bug = bugs; bug < bugs + COUNT_OF(bugs); bug++) {
        printf("%s (%s)\n", bug->kind, bug->example);
        plant(bug, folder);
        met &= measure(bug, folder, (struct tool){"explore", "--time", "600"});
        measure(bug, folder, (struct tool){"soak", "--random-commands", "10"});
        measure(bug, folder, (struct tool){"soak", "--random-commands", "60"});
    }
    printf("%s: every search of explore finds its bug\n", met ? "met" : "MISSED");
    return met ? 0 : 1;
}
