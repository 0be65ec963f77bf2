/* The shrinker's course: repeat the failure, choose the session's length, run the passes until none
 * has anything to add, and find how `troupe run` repeats the result. */
#include "apps/player/player.h"
#include "apps/shrink/passes.h"
#include "apps/text/terminal.h"
#include "base/decimal.h"
#include "platform/clock.h"
#include "runtime/driver.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_POLISHES = 2, /* for each number of inputs */
    MOST_ENDINGS = 8,
    SPARE_S = 600, /* that a session may run beyond the given one, or beyond the goal */
};

/* The cheapest come first. */
static const struct pass {
    void (*run)(struct search *search);
    bool follows_polish; /* it is worth running again when the inputs have only become simpler */
} passes[] = {
    {remove_unused, true},    {remove_by_name, true},    {remove_chunks, true},
    {remove_beginning, true}, {remove_and_space, false}, {hasten_all, false},
    {remove_pairs, true},     {remove_runs, false},      {remove_subsets, false},
    {remove_patiently, true}, {remove_and_amend, false},
};

struct shrinking {
    struct search search;
    struct shrink_result *result;
    struct trial_result trial;
};

static void run_pass(struct search *search, const struct pass *pass) {
    for (size_t before = SIZE_MAX; search->best.count && search->best.count < before;) {
        before = search->best.count;
        pass->run(search);
    }
}

/* Simpler inputs may let more of them go, and the other way round. */
static void remove_and_polish(struct search *search) {
    size_t polishes = 0;
    for (size_t next = 0; search->best.count && search_goes_on(search);) {
        if (next < COUNT_OF(passes)) {
            size_t before = search->best.count;
            if (!polishes || passes[next].follows_polish)
                run_pass(search, &passes[next]);
            next = search->best.count < before ? 0 : next + 1;
            polishes = search->best.count < before ? 0 : polishes;
            continue;
        }
        uint64_t before = inputs_hash(search->best);
        if (polishes++ == MOST_POLISHES)
            return;
        simplify_commands(search);
        simplify_times(search);
        if (inputs_hash(search->best) == before)
            return;
        next = 0;
    }
}

/* Trying the subsets of the given inputs costs the most, and seldom gains. It comes last, so that a
 * search that runs out of time has already made its result simple and early. */
static void run_passes(struct search *search) {
    for (size_t before = SIZE_MAX; search->best.count < before;) {
        remove_and_polish(search);
        before = search->best.count;
        if (before && search_goes_on(search))
            keep_subsets(search);
    }
}

static bool try_best(struct shrinking *shrinking, struct trial_def def) {
    def.inputs = shrinking->search.best;
    return search_try(&shrinking->search, &def, &shrinking->trial);
}

/* ---- The session's length */

/* Gives the length of a `troupe run` without --duration. Returns false if that could not do. */
static bool use_own_length(const struct search *search, struct session_def *session) {
    const struct content *content = session_own_content(session);
    bool may_end_it = search->trial.goal.kind == CAUSE_ERROR ||
                      search->trial.goal.kind == CAUSE_CRASH ||
                      search->trial.goal.kind == CAUSE_TIMEOUT;
    if (session->ticks.set && !content->duration_us.set)
        session->most_ticks = session->ticks.value + SPARE_S * search->tick_rate;
    session->ticks = session_ticks_for(content, content->duration_us);
    return session->ticks.set ? session->ticks.value > search->first_tick
                              : may_end_it || !content_has_routine(content);
}

static bool has_same_length(const struct session_def *a, const struct session_def *b) {
    return a->ticks.set == b->ticks.set && (!a->ticks.set || a->ticks.value == b->ticks.value);
}

/* The search keeps to the scenario's own length as soon as the goal comes within it. */
static bool adopt_own_length(struct shrinking *shrinking) {
    struct search *search = &shrinking->search;
    struct trial_def def = search->trial;
    bool adopts = use_own_length(search, &def.session) &&
                  !has_same_length(&def.session, &search->trial.session) &&
                  search_goes_on(search) && try_best(shrinking, def);
    if (adopts) {
        search->trial = def;
        search_adopt(search, search->best, &shrinking->trial);
        map_release(search->pool, &search->misses);
    }
    const struct session_def *session = &search->trial.session;
    search->end_tick = session->ticks.set ? session->ticks.value : session->most_ticks;
    search->end_tick = search->end_tick ? search->end_tick : INT64_MAX;
    return adopts;
}

/* Returns whether `troupe run` with this length would report the goal. An error that does
 * not end the session is hidden by a later one that does, and a session may have no end at all. One
 * that goes on for long after the goal is not followed to its end: nobody wants to wait for that.
 */
static bool is_reported(struct shrinking *shrinking, const struct session_def *session) {
    struct search *search = &shrinking->search;
    struct trial_def def = search->trial;
    def.session = *session;
    enum cause_kind kind = def.goal.kind;
    bool is_invariant = kind == CAUSE_NEVER || kind == CAUSE_SOMETIMES;
    if (!search->cause.at_us.set || (is_invariant && def.session.ticks.set))
        return true;
    int64_t most_ticks = search->goal_tick + SPARE_S * search->tick_rate;
    bool is_cut = def.session.ticks.set && def.session.ticks.value > most_ticks;
    def.session.ticks = is_cut ? SOME_INT(most_ticks) : def.session.ticks;
    def.runs_on = true;
    return try_best(shrinking, def) && shrinking->trial.ended &&
           !(is_cut && shrinking->trial.ticks >= most_ticks);
}

/* A session with no duration may have ended only because of a late input, such as the steer that
 * stops a walk. Putting that back spares the user a run that never ends. */
static bool restore_ending(struct shrinking *shrinking, const struct session_def *session) {
    struct search *search = &shrinking->search;
    struct trial_def def = search->trial;
    struct trial_inputs given = search->given;
    def.session = *session;
    def.runs_on = true;
    def.inputs = given;
    if (session->ticks.set || search->end == SHRINK_STOPPED ||
        !search_try(search, &def, &shrinking->trial) || !shrinking->trial.ended)
        return false;
    size_t count = search->best.count;
    struct trial_input *items = pool_alloc(search->pool, count + 1, sizeof *items);
    memcpy(items, search->best.items, count * sizeof *items);
    int64_t at_us = fixed_max(search->cause.at_us.value, count ? items[count - 1].at_us : 0);
    def.inputs = (struct trial_inputs){items, count + 1};
    for (size_t i = 1; count < given.count && i <= given.count && i <= MOST_ENDINGS; i++) {
        items[count] = given.items[given.count - i];
        items[count].at_us = (at_us / SECOND_US + 1) * SECOND_US;
        if (search_try(search, &def, &shrinking->trial) && shrinking->trial.ended) {
            search_adopt(search, def.inputs, &shrinking->trial);
            return true;
        }
    }
    return false;
}

static void choose_duration(struct shrinking *shrinking) {
    struct search *search = &shrinking->search;
    struct trial_def def = search->trial;
    struct session_def own = def.session;
    enum shrink_end end = search->end;
    search->stop = NULL; /* these trials run even after Ctrl-C; a second one ends the program */
    bool is_own =
        use_own_length(search, &own) &&
        (has_same_length(&own, &def.session) ||
         (search->cause.at_us.set && own.ticks.set && search->goal_tick < own.ticks.value));
    if (!is_own || !(is_reported(shrinking, &own) || restore_ending(shrinking, &own))) {
        int64_t duration_us = tick_start_us(def.session.ticks.value, search->tick_rate);
        int64_t after_us = tick_start_us(search->goal_tick + 1, search->tick_rate);
        int64_t round_us = fixed_div_ceil(after_us, SECOND_US) * SECOND_US;
        def.session.ticks = SOME_INT(tick_at_or_after(round_us, search->tick_rate));
        if (search->cause.at_us.set)
            duration_us = try_best(shrinking, def) ? round_us : after_us;
        shrinking->result->duration_us = SOME_INT(duration_us);
    }
    search->end = end;
}

/* ---- The first trial */

/* In real time a resync takes effect at once, and here FEEDBACK_TICKS later. So the stalls of such
 * a session may have to come earlier, or later. They may also not matter at all. */
static bool adjust_stalls(struct shrinking *shrinking, struct trial_def *def) {
    struct search *search = &shrinking->search;
    struct trial_inputs given = def->inputs;
    struct draft draft = {.items = pool_alloc(search->pool, given.count + 1, sizeof *given.items)};
    for (int64_t way = 0; way <= 4 * (int64_t)FEEDBACK_TICKS && search_goes_on(search); way++) {
        bool has_stalls = false;
        draft.count = 0;
        for (size_t i = 0; i < given.count; i++) {
            has_stalls |= !given.items[i].command;
            draft.items[draft.count] = given.items[i];
            if (!given.items[i].command)
                draft_shift(search, &draft, draft.count, draft.count + 1,
                            way % 2 ? -(way + 1) / 2 : way / 2);
            draft.count += given.items[i].command || way;
        }
        if (!has_stalls)
            return false;
        draft_sort(&draft);
        def->inputs = (struct trial_inputs){draft.items, draft.count};
        if (search_try(search, def, &shrinking->trial))
            return true;
    }
    return false;
}

/* A command's time matters only to the tick, and so does that of a stall of the simulation. */
static struct trial_inputs with_round_times(struct search *search, struct trial_inputs inputs) {
    struct draft draft = {.items =
                              pool_alloc(search->pool, inputs.count + 1, sizeof *inputs.items)};
    for (; draft.count < inputs.count; draft.count++) {
        struct trial_input *input = &draft.items[draft.count];
        *input = inputs.items[draft.count];
        input->command = pool_copy_text(search->pool, input->command);
        if (!input->stalls_renderer)
            input->at_us = search_time_of(search, search_tick_of(search, input));
    }
    draft_sort(&draft);
    return (struct trial_inputs){draft.items, draft.count};
}

static bool repeat(struct shrinking *shrinking) {
    struct search *search = &shrinking->search;
    struct trial_def def = search->trial;
    def.inputs = search->best = search->given = with_round_times(search, def.inputs);
    if (!search_try(search, &def, &shrinking->trial) &&
        !(search->def->has_real_stalls && adjust_stalls(shrinking, &def)))
        return false;
    /* With no inputs, many a query has no row to look at. That is not the bug that was found. */
    search->trial.goal.manner = shrinking->trial.goal.manner;
    search->best = search->given = def.inputs;
    search_adopt(search, def.inputs, &shrinking->trial);
    search->given_ticks = def.session.ticks.set ? def.session.ticks.value : shrinking->trial.ticks;
    if (def.inputs.count)
        search->given_ticks = fixed_max(
            search->given_ticks, search_tick_of(search, &def.inputs.items[def.inputs.count - 1]));
    return true;
}

static void shrink(void *context) {
    struct shrinking *shrinking = context;
    struct search *search = &shrinking->search;
    struct shrink_result *result = shrinking->result;
    result->repeats = repeat(shrinking);
    if (result->repeats) {
        adopt_own_length(shrinking);
        run_passes(search);
        if (adopt_own_length(shrinking))
            run_passes(search);
        choose_duration(shrinking);
    }
    result->end =
        result->repeats || search->end == SHRINK_STOPPED ? search->end : SHRINK_UNREPEATED;
    result->inputs = search->best;
    result->cause = search->cause;
    result->trials = search->trials;
}

enum status shrink_run(const struct shrink_def *def, struct shrink_result *result,
                       struct error *error) {
    const struct content *content = session_own_content(&def->trial.session);
    *result = (struct shrink_result){0};
    struct shrinking *shrinking = pool_try_alloc(&result->pool, sizeof *shrinking);
    if (!shrinking)
        return error_no_memory(error);
    struct search *search = &shrinking->search;
    shrinking->result = result;
    *search = (struct search){.def = def,
                              .stop = def->stop,
                              .trial = def->trial,
                              .tick_rate = content->tick_rate,
                              .first_tick = def->trial.session.fork_tick,
                              .cause = def->trial.goal,
                              .end = SHRINK_FINISHED,
                              .began_us = clock_now_us(),
                              .kept.pool = &result->pool,
                              .pool = &result->pool};
    search->trial.replays = false;
    search->trial.goal.manner = MANNER_ANY;
    if (content->player && player_create(content, &search->player, error))
        return error->status;
    enum status status = pool_run(&result->pool, shrink, shrinking, error);
    pool_release(&search->offers);
    if (search->player)
        player_destroy(search->player);
    return status;
}

void shrink_put_command(struct bytes *command, const struct shrink_def *def,
                        const struct shrink_result *result, const char *path) {
    const struct session_def *session = &def->trial.session;
    char duration[DECIMAL_TEXT_SIZE];
    bytes_append_text(command, def->save ? "troupe run --load " : "troupe run ");
    terminal_append_shell_word(command, def->save ? def->save : session_scenario(session));
    if (!def->save)
        bytes_printf(command, " --seed %" PRIu64, session->seed);
    bytes_append_text(command, " --inputs ");
    terminal_append_shell_word(command, path);
    if (result->duration_us.set)
        bytes_printf(command, " --duration %s",
                     decimal_format(result->duration_us.value, 6, duration));
    if (session->no_expect && session_own_content(session)->expectations.count)
        bytes_append_text(command, " --no-expect");
}
