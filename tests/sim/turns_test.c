/* Crowds of interleavers, which the scheduler groups into cohorts, against a model that scans them
 * all; and that no role which could be used is left idle. */
#include "base/random.h"
#include "sim/schedule/interaction.h"
#include "sim/schedule/lane.h"
#include "sim/stepper.h"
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

/* ---- Nobody sleeps through a turn */

enum { TANGLES = 120, TANGLE_TICKS = 150, TANGLE_ACTORS = 4 };

static const char *draw_lane(struct random *random, int actor) {
    static const char *const parts[] = {"", "", ".arms", ".head"};
    return scratch_printf("p_%d%s", 1 + actor % TANGLE_ACTORS, parts[random_below(random, 4)]);
}

static void draw_steps(struct random *random, struct bytes *text) {
    for (uint64_t left = 1 + random_below(random, 3); left; left--) {
        int actor = (int)random_below(random, TANGLE_ACTORS);
        int other = actor + 1 + (int)random_below(random, TANGLE_ACTORS - 1);
        const char *first = draw_lane(random, actor);
        const char *second = draw_lane(random, other);
        int clip = (int)random_below(random, 3);
        if (random_below(random, 2))
            bytes_printf(text, "{play: {%s: c%d}}, ", first, clip);
        else
            bytes_printf(text, "{play: {%s: c%d, %s: c1}}, ", first, clip, second);
    }
}

/* Interactions that share a few actors and their parts. Every tenth seed makes crowds. */
static const char *draw_tangle(uint64_t seed) {
    struct random random = random_stream(seed, NULL, "tangle");
    int count = seed % 10 ? 12 : 120;
    struct bytes text = {0};
    bytes_printf(&text,
                 "tick_rate: 10\nactors: {p: {count: %d, parts: [arms, head]}}\n"
                 "clips: {c0: {length: 0.1}, c1: {length: 0.3}, c2: {length: 0.7}}\n"
                 "interactions:\n",
                 TANGLE_ACTORS);
    for (int i = 0; i < count; i++) {
        bytes_printf(&text, "  t%d: {if_busy: %s, on_cancel: [", i,
                     random_below(&random, 5) ? "interleave" : "queue");
        draw_steps(&random, &text);
        bytes_printf(&text, "], steps: [{repeat: 2, steps: [");
        draw_steps(&random, &text);
        bytes_printf(&text, "]}]}\n");
    }
    bytes_printf(&text, "script:\n");
    for (int i = 0; i < count; i++) {
        bytes_printf(&text, "  - {at: 0.%d, do: t%d}\n", (int)random_below(&random, 10), i);
        if (!random_below(&random, 6))
            bytes_printf(&text, "  - {at: %d, cancel: p_1, only: t%d}\n",
                         1 + (int)random_below(&random, 4), i);
    }
    const char *kept = scratch_printf("%s", bytes_text(&text));
    bytes_release(&text);
    return kept;
}

static void require_no_idle_step(const struct sim *sim) {
    LIST_EACH (row, &sim->journal.rows[TABLE_INTERACTIONS], struct row, in_table) {
        const struct interaction *interaction = map_get(&sim->interactions, (uint64_t)row->key.id);
        int64_t position = interaction ? lanes_ready(interaction) : 0;
        REQUIRE(!position ||
                    turn_is_kept(interaction, lane_step_at(interaction->program, position)),
                "%s could start step %d in tick %d", interaction->program->name, (int)position,
                (int)sim->summary.ticks);
    }
}

static void run_without_idle_steps(struct content *content, uint64_t seed) {
    struct stepper stepper = stepper_start(content, seed);
    for (int64_t tick = 1; tick <= TANGLE_TICKS; tick++) {
        stepper_run_to(&stepper, tick);
        require_no_idle_step(stepper.sim);
    }
    stepper_release(&stepper);
    content_destroy(content);
}

TEST_EACH(a_step_that_can_start_does_among_interleavers, TANGLES) {
    struct source source = {"test.yaml",
                            scratch_printf("troupe: 1\n%s", draw_tangle((uint64_t)index))};
    struct content *content = NULL;
    struct error error;
    REQUIRE(!content_restore_sources(&source, 1, (struct span){0}, &content, &error), "%s",
            error.message);
    run_without_idle_steps(content, 1);
}

TEST_EACH(a_restore_changes_no_turn, TANGLES / 12) {
    take_check_restores("duration: 8\n", &(struct rule){.scenario = draw_tangle((uint64_t)index)});
}

TEST_EACH(a_step_that_can_start_does_in_any_scenario, TANGLES / 4) {
    run_without_idle_steps(stepper_load_random((uint64_t)index + 1), (uint64_t)index + 1);
}
