/* The inputs and operations that led to a divergence. Both runs are walked tick by tick, and in
 * each tick their commands are paired off by their text. */
#include "log/leads.h"

#include "base/fixed.h"
#include "base/map.h"
#include "base/text.h"
#include "log/compare.h"
#include "log/describe.h"
#include "record/lines.h"

#include <string.h>

/* One run's next tick that has records. */
struct walker {
    const struct lead_run *run;
    struct log_batch batch;
    struct span script;
    int64_t tick; /* INT64_MAX after the last */
    bool ended;
};

struct tick_inputs {
    VEC(struct input) list;
};

struct walk {
    struct divergence *divergence;
    struct pool *pool;
    struct arena arena;  /* for one tick */
    struct map entities; /* that differ */
    struct walker walkers[2];
    struct tick_inputs inputs[2];
    bool touched;
};

static void decode(struct walk *walk, const struct record *record, void *value) {
    struct error error;
    if (record_get(record, &walk->arena, value, &error))
        pool_fail_with(walk->pool, &error);
}

/* The inputs of a tick that failed come with the end. Damage is not this module's to report. */
static void advance(struct walk *walk, struct walker *walker) {
    struct error error;
    enum status status = walker->ended
                             ? STATUS_DAMAGED
                             : log_reader_next(walker->run->reader, &walker->batch, &error);
    if (status && status != STATUS_DAMAGED)
        pool_fail_with(walk->pool, &error);
    walker->ended = status || walker->batch.end;
    walker->tick = status              ? INT64_MAX
                   : walker->batch.end ? walker->batch.end->ticks
                                       : walker->batch.mark.tick;
}

/* Makes room by dropping the oldest, though rather one that both runs have. */
static void keep(struct walk *walk, struct leads *leads, struct lead lead, bool is_op) {
    const struct type *type = record_kinds[is_op ? RECORD_OP : RECORD_INPUT].type;
    if (leads->count == DIVERGENCE_MOST_LEADS) {
        size_t oldest = 0;
        while (oldest < leads->count && leads->items[oldest].side)
            oldest++;
        if (oldest == leads->count && !lead.side)
            return;
        struct lead *gone = &leads->items[oldest % leads->count];
        type_free(walk->pool, type, is_op ? (void *)&gone->op : &gone->input);
        leads->count--;
        memmove(gone, gone + 1, (size_t)(leads->items + leads->count - gone) * sizeof lead);
    }
    void *value = is_op ? (void *)&lead.op : &lead.input;
    type_copy(walk->pool, type, value, value);
    leads->items[leads->count++] = lead;
}

static void note_entity(void *context, const char *entity, bool performs) {
    struct walk *walk = context;
    (void)performs;
    walk->touched |= map_get_text(&walk->entities, entity) != NULL;
}

static void offer_op(struct walk *walk, const struct record *record, int64_t tick,
                     enum lead_side side) {
    struct lead lead = {.tick = tick, .side = side};
    arena_reset(&walk->arena);
    decode(walk, record, &lead.op);
    walk->touched = !walk->entities.count;
    op_visit_entities(&lead.op, note_entity, walk);
    if (walk->touched)
        keep(walk, &walk->divergence->ops, lead, true);
}

/* Those of the tick that differs are paired off in order. */
static void offer_last_ops(struct walk *walk, const struct lead_run runs[2]) {
    struct span rest[2] = {runs[0].records, runs[1].records};
    int64_t tick = walk->divergence->tick;
    for (;;) {
        struct record records[2];
        const struct record *recorded = compare_take(&rest[0], RECORD_OP, &records[0]);
        const struct record *replayed = compare_take(&rest[1], RECORD_OP, &records[1]);
        bool same = recorded && replayed && record_equal(recorded, replayed);
        if (recorded)
            offer_op(walk, recorded, tick, same ? LEAD_IN_BOTH : LEAD_RECORDED_ONLY);
        if (replayed && !same)
            offer_op(walk, replayed, tick, LEAD_REPLAYED_ONLY);
        if (!recorded && !replayed)
            return;
    }
}

static bool input_touches(const struct walk *walk, const struct input *input) {
    const struct divergence *divergence = walk->divergence;
    for (size_t i = 0; i < divergence->differences.count; i++) {
        const char *entity = divergence->differences.items[i].entity;
        if (entity && describe_input_names(input, entity))
            return true;
    }
    return !walk->entities.count;
}

/* The oldest lead that is the other run's alone, has this command, and has no twin yet. */
static struct lead *find_twin(struct leads *leads, const struct lead *lead) {
    for (struct lead *twin = leads->items; twin < leads->items + leads->count; twin++)
        if (twin->side && twin->side != lead->side && !twin->other_tick.set &&
            text_equal(twin->input.command, lead->input.command))
            return twin;
    return NULL;
}

static void offer_input(struct walk *walk, struct lead lead) {
    struct leads *leads = &walk->divergence->inputs;
    struct lead *twin = lead.side ? find_twin(leads, &lead) : NULL;
    if (twin) {
        twin->other_tick = SOME_INT(lead.tick);
        lead.other_tick = SOME_INT(twin->tick);
    }
    if (lead.tick <= walk->divergence->tick && (lead.side || input_touches(walk, &lead.input)))
        keep(walk, leads, lead, false);
}

static void add_input(struct walk *walk, int side, const struct record *record) {
    struct input input;
    if (record->kind != RECORD_INPUT)
        return;
    decode(walk, record, &input);
    input.command = input.command ? input.command : "";
    VEC_PUSH(walk->pool, &walk->inputs[side].list, input);
}

/* Takes one of the command from a count of those that are left, if there is one. */
static bool take_one(const struct map *counts, const char *command) {
    int64_t *left = map_get_text(counts, command);
    return left && (*left)-- > 0;
}

static struct map count_commands(struct walk *walk, const struct tick_inputs *inputs) {
    struct map counts = {0};
    for (size_t i = 0; i < inputs->list.count; i++) {
        int64_t *count = map_get_text(&counts, inputs->list.items[i].command);
        if (!count) {
            count = arena_alloc(&walk->arena, 1, sizeof *count);
            map_put_text(walk->pool, &counts, inputs->list.items[i].command, count);
        }
        ++*count;
    }
    return counts;
}

static void pair_inputs(struct walk *walk, int64_t tick) {
    for (int side = 0; side < 2; side++) {
        struct map others = count_commands(walk, &walk->inputs[!side]);
        for (size_t i = 0; i < walk->inputs[side].list.count; i++) {
            struct lead lead = {.tick = tick, .input = walk->inputs[side].list.items[i]};
            if (!take_one(&others, lead.input.command))
                lead.side = side ? LEAD_REPLAYED_ONLY : LEAD_RECORDED_ONLY;
            if (lead.side || !side)
                offer_input(walk, lead);
        }
        map_release(walk->pool, &others);
    }
}

/* A replay has the recording's inputs, but for the tick that differs, and after it for its script.
 */
static void gather_replayed(struct walk *walk, int64_t tick) {
    struct walker *replay = &walk->walkers[1];
    struct span own = tick == walk->divergence->tick ? replay->run->records : (struct span){0};
    struct record record;
    while (!record_take(&own, &record))
        add_input(walk, 1, &record);
    for (size_t i = 0; tick != walk->divergence->tick && i < walk->inputs[0].list.count; i++) {
        struct input input = walk->inputs[0].list.items[i];
        if (tick < walk->divergence->tick || input.origin != ORIGIN_SCRIPT)
            VEC_PUSH(walk->pool, &walk->inputs[1].list, input);
    }
    if (tick != replay->tick)
        return;
    while (tick > walk->divergence->tick && !record_take(&replay->script, &record) &&
           record.kind == RECORD_INPUT)
        add_input(walk, 1, &record);
    struct span rest = replay->script;
    struct mark next = {.tick = INT64_MAX};
    if (compare_take(&rest, RECORD_TICK, &record))
        decode(walk, &record, &next);
    replay->tick = next.tick;
}

static void take_tick(struct walk *walk, int64_t tick) {
    const struct log_batch *recorded = &walk->walkers[0].batch;
    bool earlier = walk->walkers[0].tick == tick && tick < walk->divergence->tick;
    for (size_t i = 0; earlier && i < recorded->records.count; i++)
        if (recorded->records.items[i].kind == RECORD_OP)
            offer_op(walk, &recorded->records.items[i], tick, LEAD_IN_BOTH);
    arena_reset(&walk->arena);
    for (int side = 0; side < 2; side++) {
        struct walker *walker = &walk->walkers[side];
        walk->inputs[side].list.count = 0;
        if (!walker->run->reader) {
            gather_replayed(walk, tick);
        } else if (walker->tick == tick) {
            for (size_t i = 0; i < walker->batch.records.count; i++)
                add_input(walk, side, &walker->batch.records.items[i]);
        }
    }
    pair_inputs(walk, tick);
    for (int side = 0; side < 2; side++)
        if (walk->walkers[side].run->reader && walk->walkers[side].tick == tick)
            advance(walk, &walk->walkers[side]);
}

static bool seeks_twin(const struct leads *leads) {
    bool seeks = false;
    for (size_t i = 0; i < leads->count; i++)
        seeks |= leads->items[i].side && !leads->items[i].other_tick.set;
    return seeks;
}

static void locate(struct walk *walk, struct leads *leads, bool ops) {
    for (struct lead *lead = leads->items; lead < leads->items + leads->count; lead++) {
        const struct lead_run *run = walk->walkers[lead->side == LEAD_REPLAYED_ONLY].run;
        int64_t *line = ops ? &lead->op.line : &lead->input.line;
        struct source_line written = lines_locate(run->sources.items, run->sources.count, *line);
        *line = written.line;
        if (written.included && written.file)
            lead->file = pool_copy_text(walk->pool, written.file);
    }
}

void leads_find(struct divergence *divergence, const struct lead_run runs[2]) {
    struct walk walk = {
        .divergence = divergence, .pool = &divergence->pool, .arena.pool = &divergence->pool};
    for (size_t i = 0; i < divergence->differences.count; i++) {
        const char *entity = divergence->differences.items[i].entity;
        if (entity)
            map_put_text(walk.pool, &walk.entities, entity, entity);
    }
    for (int side = 0; side < 2; side++) {
        struct walker *walker = &walk.walkers[side];
        struct error error;
        *walker = (struct walker){
            .run = &runs[side], .script = runs[side].script, .tick = divergence->tick};
        if (runs[side].reader && log_reader_rewind(runs[side].reader, &error))
            pool_fail_with(walk.pool, &error);
        if (runs[side].reader)
            advance(&walk, walker);
    }
    for (;;) {
        int64_t tick = fixed_min(walk.walkers[0].tick, walk.walkers[1].tick);
        if (tick == INT64_MAX || (tick > divergence->tick && !seeks_twin(&divergence->inputs)))
            break;
        take_tick(&walk, tick);
    }
    offer_last_ops(&walk, runs);
    locate(&walk, &divergence->inputs, false);
    locate(&walk, &divergence->ops, true);
}
