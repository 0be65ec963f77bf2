/* Crowds of interleavers, which the scheduler groups into cohorts, against a model that scans them
 * all. */
#include "base/random.h"
#include "support/program.h"
#include "support/take.h"
#include "support/test.h"

enum { SEEDS = 6, MOST_TALKERS = 90, TICK_MS = 100 };

/* Each turn needs ann, and a guest of the talker's own. */
struct talker {
    int64_t asked_ms, word_ms;
    int turns_left;
    int64_t turn_ms;
};

static const char *draw_talkers(struct random *random, struct talker *talkers, int count) {
    struct bytes text = {0};
    int64_t asked_ms = 0;
    bytes_printf(&text,
                 "tick_rate: 10\n"
                 "actors: {ann: {}, guest: {count: %d}}\ninteractions:\n",
                 count);
    for (int i = 0; i < count; i++) {
        struct talker *talker = &talkers[i];
        asked_ms += TICK_MS * (int64_t)(random_below(random, 4) == 0);
        *talker = (struct talker){.asked_ms = asked_ms};
        talker->word_ms = TICK_MS * (1 + (int64_t)random_below(random, 4));
        talker->turns_left = 1 + (int)random_below(random, 4);
        bytes_printf(&text,
                     "  t%d: {if_busy: interleave, steps: [{repeat: %d, steps: [\n"
                     "    {wait: ann, for: 0.%d, after: guest_%d}, {ui: said}]}]}\n",
                     i, talker->turns_left, (int)(talker->word_ms / TICK_MS), i + 1);
    }
    bytes_printf(&text, "script:\n  - {wait: ann, for: 0.05}\n");
    for (int i = 0; i < count; i++)
        bytes_printf(&text, "  - {at: %d.%d, do: t%d}\n", (int)(talkers[i].asked_ms / 1000),
                     (int)(talkers[i].asked_ms / TICK_MS % 10), i);
    const char *kept = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return kept;
}

/* Returns whoever has gone longest without a turn; in a tie, the older request. */
static struct talker *next_talker(struct talker *talkers, int count, int64_t now_ms) {
    struct talker *next = NULL;
    for (struct talker *talker = talkers; talker < talkers + count; talker++)
        if (talker->turns_left && talker->asked_ms <= now_ms &&
            (!next || talker->turn_ms < next->turn_ms))
            next = talker;
    return next;
}

TEST_EACH(a_crowd_takes_turns_in_the_order_of_its_last_turns, SEEDS) {
    struct random random = random_stream((uint64_t)index, NULL, "turns");
    struct talker talkers[MOST_TALKERS];
    int count = MOST_TALKERS - (int)random_below(&random, 40);
    const char *text = draw_talkers(&random, talkers, count);
    struct take *take = take_run(text);
    int64_t now_ms = TICK_MS / 2;
    for (size_t i = 0; i < take->records.count; i++) {
        const struct op *op = &take->records.items[i]->is.op;
        if (take->records.items[i]->kind != RECORD_OP)
            continue;
        struct talker *talker = next_talker(talkers, count, now_ms);
        for (; !talker; talker = next_talker(talkers, count, now_ms)) {
            now_ms += TICK_MS - now_ms % TICK_MS;
            REQUIRE(now_ms <= talkers[count - 1].asked_ms, "a turn too many");
        }
        talker->turn_ms = now_ms;
        talker->turns_left--;
        now_ms += talker->word_ms;
        REQUIRE(op->interaction == 2 + (talker - talkers) && op->stamp_us == now_ms * 1000,
                "operation %d is out of turn", (int)op->id);
    }
    ck_assert_ptr_null(next_talker(talkers, count, INT64_MAX));
    take_destroy(take);
    take_check_restores("", &(struct rule){.scenario = text});
}
