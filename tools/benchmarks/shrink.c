/* What it costs to shrink N inputs and 10 N, in a session that is ten times as long. The CPU time
 * includes that of the trials' processes. */
#include "apps/shrink/shrink.h"

#include "base/random.h"
#include "support/tenfold.h"
#include "support/timing.h"

#include <sys/resource.h>

enum { SMALL = 500, INPUTS_A_SECOND = 10, COMMAND_SIZE = 64, ROUNDS = 3 };

static double cpu_seconds(void) {
    struct rusage usage;
    bench_insist(getrusage(RUSAGE_CHILDREN, &usage) == 0, "cannot read the CPU time");
    return timing_now() + (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

/* Three commands count, and the last of them comes at the end. */
static void write_walk(char *command, struct random *random, int index, int count) {
    int x = (int)random_between(random, -9, 0);
    if ((index + 1) % (count / 3) == 0)
        (void)snprintf(command, COMMAND_SIZE, "{\"set\":\"world\",\"add\":{\"n\":1}}");
    else
        (void)snprintf(command, COMMAND_SIZE, "{\"route\":\"ann\",\"to\":[%d,0],\"speed\":99}", x);
}

/* Ann wanders east at 0.5 m/s on average, and falls into a pit near the end. */
static void write_steer(char *command, struct random *random, int index, int count) {
    int x = (int)random_between(random, -1500, 2500);
    int z = (int)random_between(random, -2000, 2000);
    (void)index;
    (void)count;
    (void)snprintf(command, COMMAND_SIZE, "{\"steer\":\"ann\",\"velocity\":[%de-3,%de-3]}", x, z);
}

static const struct load {
    const char *name;
    void (*write)(char *command, struct random *random, int index, int count);
    size_t needed;
} loads[] = {{"commands", write_walk, 3}, {"steering", write_steer, 1}};

static double measure(const struct load *load, int count, int64_t *trials) {
    static char commands[10 * SMALL][COMMAND_SIZE];
    static struct trial_input inputs[10 * SMALL];
    struct random random = random_stream(1, "ann", "bench");
    for (int i = 0; i < count; i++) {
        load->write(commands[i], &random, i, count);
        inputs[i] = (struct trial_input){.at_us = (int64_t)i * SECOND_US / INPUTS_A_SECOND,
                                         .command = commands[i]};
    }
    int seconds = count / INPUTS_A_SECOND;
    struct bytes text = {0};
    bytes_printf(&text,
                 "troupe: 1\nduration: %d\nvars: {n: 0}\nactors: {ann: {}}\n"
                 "zones: {pit: {box: [[%d, -99], [999, 99]]}}\n"
                 "never: {bug: {any: [{var: n, is: 3}, {who: ann, in: pit}]}}\n",
                 seconds, seconds * 2 / 5);
    struct content *content = NULL;
    struct error error;
    bench_require(content_load_text("shrink.yaml", bytes_span(&text), NULL, &content, &error),
                  &error);
    struct shrink_def def = {
        .trial = {.session = {.content = content,
                              .ticks = session_ticks_for(content, content->duration_us)},
                  .inputs = {inputs, (size_t)count},
                  .goal = cause_of_name(CAUSE_NEVER, "bug", (struct maybe_int){0})}};
    struct shrink_result result;
    double before = cpu_seconds();
    bench_require(shrink_run(&def, &result, &error), &error);
    double spent = cpu_seconds() - before;
    bench_insist(result.repeats && result.inputs.count == load->needed, "it did not shrink fully");
    *trials = result.trials;
    pool_release(&result.pool);
    content_destroy(content);
    bytes_release(&text);
    return spent;
}

int main(void) {
    bool met = true;
    printf("%-9s %5s %8s %7s %9s %7s %6s\n", "inputs", "N", "N (s)", "trials", "10 N (s)", "trials",
           "ratio");
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        double seconds[2][ROUNDS];
        int64_t trials[2];
        for (int round = 0; round < 2 * ROUNDS; round++)
            seconds[round % 2][round / 2] =
                measure(&loads[i], round % 2 ? 10 * SMALL : SMALL, &trials[round % 2]);
        double small = timing_spread(seconds[0], ROUNDS).least;
        double large = timing_spread(seconds[1], ROUNDS).least;
        printf("%-9s %5d %8.2f %7d %9.2f %7d %6.1f\n", loads[i].name, SMALL, small, (int)trials[0],
               large, (int)trials[1], large / small);
        met &= large / small <= TENFOLD_MOST_RATIO;
    }
    printf("Target: a ratio of at most %d: %s.\n", TENFOLD_MOST_RATIO, met ? "met" : "MISSED");
    return !met;
}
