/* Finding the inputs and operations that led to a divergence. Both runs are read tick by tick, and
 * in each tick their commands are paired by their text. */
#include "base/map.h"
#include "log/compare.h"
#include "log/describe.h"
#include "record/line_history.h"

#include <string.h>

/* One run's next tick that has records. */
struct lead_cursor {
    const struct lead_run *run;
    struct log_batch batch;
    struct span script;
    int64_t tick; /* INT64_MAX after the last */
    int64_t first_tick;
    bool ended;
    struct line_history lines; /* as far as it has been read */
};

struct tick_inputs {
    VEC(struct input) list;
};

struct lead_search {
    struct divergence *divergence;
    struct pool *pool;
    struct arena arena;  /* for one tick */
    struct map entities; /* that differ */
    struct lead_cursor cursors[2];
    struct tick_inputs inputs[2];
    struct bytes reload; /* describes the reload that was last read, from either run */
    bool touched;
};

static void decode(struct lead_search *search, const struct record *record, void *value) {
    struct error error;
    if (record_get(record, &search->arena, value, &error))
        pool_fail_with(search->pool, &error);
}

/* The inputs of a tick that failed come with the end. Damage is not this module's to report. */
static void advance(struct lead_search *search, struct lead_cursor *cursor) {
    struct error error;
    enum status status = cursor->ended
                             ? STATUS_DAMAGED
                             : log_reader_next(cursor->run->reader, &cursor->batch, &error);
    if (status && status != STATUS_DAMAGED)
        pool_fail_with(search->pool, &error);
    cursor->ended = status || cursor->batch.end;
    cursor->tick = status              ? INT64_MAX
                   : cursor->batch.end ? cursor->batch.end->ticks
                                       : cursor->batch.mark.tick;
    if (!status && line_history_follow(&cursor->lines, cursor->tick, cursor->batch.records.items,
                                       cursor->batch.records.count, &error))
        pool_fail_with(search->pool, &error);
}

/* Adds a lead. If the list is full, drops the oldest lead that both runs have, or else the oldest.
 */
static void add_lead(struct lead_search *search, struct leads *leads, struct lead lead,
                     bool is_op) {
    const struct type *type = record_kinds[is_op ? RECORD_OP : RECORD_INPUT].type;
    if (leads->count == DIVERGENCE_MOST_LEADS) {
        size_t oldest = 0;
        while (oldest < leads->count && leads->items[oldest].side)
            oldest++;
        if (oldest == leads->count && !lead.side)
            return;
        struct lead *gone = &leads->items[oldest % leads->count];
        type_free(search->pool, type, is_op ? (void *)&gone->op : &gone->input);
        leads->count--;
        memmove(gone, gone + 1, (size_t)(leads->items + leads->count - gone) * sizeof lead);
    }
    void *value = is_op ? (void *)&lead.op : &lead.input;
    type_copy(search->pool, type, value, value);
    leads->items[leads->count++] = lead;
}

static void note_entity(void *context, const char *entity, bool performs) {
    struct lead_search *search = context;
    (void)performs;
    search->touched |= map_get_text(&search->entities, entity) != NULL;
}

static void offer_op(struct lead_search *search, const struct record *record, int64_t tick,
                     enum lead_side side) {
    struct lead lead = {.tick = tick, .side = side};
    arena_reset(&search->arena);
    decode(search, record, &lead.op);
    search->touched = !search->entities.count;
    op_visit_entities(&lead.op, note_entity, search);
    if (search->touched)
        add_lead(search, &search->divergence->ops, lead, true);
}

/* Pairs the operations of the tick that differs, in order. */
static void offer_last_ops(struct lead_search *search) {
    struct span rest[2] = {search->cursors[0].run->records, search->cursors[1].run->records};
    int64_t tick = search->divergence->tick;
    for (;;) {
        struct record records[2];
        const struct record *recorded = compare_take(&rest[0], RECORD_OP, &records[0]);
        const struct record *replayed = compare_take(&rest[1], RECORD_OP, &records[1]);
        bool same = recorded && replayed && record_equal(recorded, replayed);
        if (recorded)
            offer_op(search, recorded, tick, same ? LEAD_IN_BOTH : LEAD_RECORDED_ONLY);
        if (replayed && !same)
            offer_op(search, replayed, tick, LEAD_REPLAYED_ONLY);
        if (!recorded && !replayed)
            return;
    }
}

static bool input_touches(const struct lead_search *search, const struct input *input) {
    const struct divergence *divergence = search->divergence;
    for (size_t i = 0; i < divergence->differences.count; i++) {
        const char *entity = divergence->differences.items[i].entity;
        if (entity && describe_input_names(input, entity))
            return true;
    }
    return !search->entities.count || describe_input_is_reload(input);
}

/* Returns the oldest unmatched lead that has the same command and is only in the other run. */
static struct lead *find_match(struct leads *leads, const struct lead *lead) {
    for (struct lead *match = leads->items; match < leads->items + leads->count; match++)
        if (match->side && match->side != lead->side && !match->other_tick.set &&
            text_equal(match->input.command, lead->input.command))
            return match;
    return NULL;
}

static void offer_input(struct lead_search *search, struct lead lead) {
    struct leads *leads = &search->divergence->inputs;
    struct lead *match = lead.side ? find_match(leads, &lead) : NULL;
    if (match) {
        match->other_tick = SOME_INT(lead.tick);
        lead.other_tick = SOME_INT(match->tick);
    }
    if (lead.tick <= search->divergence->tick && (lead.side || input_touches(search, &lead.input)))
        add_lead(search, leads, lead, false);
}

static void add_input(struct lead_search *search, int side, const struct record *record) {
    if (record->kind == RECORD_RELOAD) {
        struct reload reload;
        decode(search, record, &reload);
        search->reload.size = 0;
        describe_reload(&search->reload, &reload);
    }
    if (record->kind != RECORD_INPUT)
        return;
    struct input input;
    decode(search, record, &input);
    if (describe_input_is_reload(&input) && search->reload.size)
        input.command = pool_copy_text(search->pool, bytes_text(&search->reload));
    if (search->reload.failed)
        pool_fail_no_memory(search->pool);
    input.command = input.command ? input.command : "";
    VEC_PUSH(search->pool, &search->inputs[side].list, input);
}

/* Decrements a command's count. Returns false if none was left. */
static bool take_one(const struct map *counts, const char *command) {
    int64_t *left = map_get_text(counts, command);
    return left && (*left)-- > 0;
}

static struct map count_commands(struct lead_search *search, const struct tick_inputs *inputs) {
    struct map counts = {0};
    for (size_t i = 0; i < inputs->list.count; i++) {
        int64_t *count = map_get_text(&counts, inputs->list.items[i].command);
        if (!count) {
            count = arena_alloc(&search->arena, 1, sizeof *count);
            map_put_text(search->pool, &counts, inputs->list.items[i].command, count);
        }
        ++*count;
    }
    return counts;
}

/* Before a loaded session starts, its past is taken to be the other run's. */
static void pair_inputs(struct lead_search *search, int64_t tick) {
    for (int side = 0; side < 2; side++) {
        struct map others = count_commands(search, &search->inputs[!side]);
        for (size_t i = 0; i < search->inputs[side].list.count; i++) {
            struct lead lead = {.tick = tick, .input = search->inputs[side].list.items[i]};
            bool inherited = tick < search->cursors[!side].first_tick;
            if (!take_one(&others, lead.input.command) && !inherited)
                lead.side = side ? LEAD_REPLAYED_ONLY : LEAD_RECORDED_ONLY;
            if (lead.side || !side || inherited)
                offer_input(search, lead);
        }
        map_release(search->pool, &others);
    }
}

/* A replay has the recording's inputs, with two exceptions: its own records give the tick that
 * differs, and its own script gives the later ticks. */
static void gather_replayed(struct lead_search *search, int64_t tick) {
    struct lead_cursor *replay = &search->cursors[1];
    struct span own = tick == search->divergence->tick ? replay->run->records : (struct span){0};
    struct record record;
    while (!record_take(&own, &record))
        add_input(search, 1, &record);
    for (size_t i = 0; tick != search->divergence->tick && i < search->inputs[0].list.count; i++) {
        struct input input = search->inputs[0].list.items[i];
        if (tick < search->divergence->tick || input.origin != ORIGIN_SCRIPT)
            VEC_PUSH(search->pool, &search->inputs[1].list, input);
    }
    if (tick != replay->tick)
        return;
    while (tick > search->divergence->tick && !record_take(&replay->script, &record) &&
           record.kind == RECORD_INPUT)
        add_input(search, 1, &record);
    struct span rest = replay->script;
    struct mark next = {.tick = INT64_MAX};
    if (compare_take(&rest, RECORD_TICK, &record))
        decode(search, &record, &next);
    replay->tick = next.tick;
}

/* Returns the run to read for what both runs did in a tick. */
static const struct lead_cursor *common_cursor(const struct lead_search *search, int64_t tick) {
    return &search->cursors[tick < search->cursors[0].first_tick && search->cursors[1].run->reader];
}

static void take_tick(struct lead_search *search, int64_t tick) {
    const struct lead_cursor *common = common_cursor(search, tick);
    const struct log_batch *recorded = &common->batch;
    bool earlier = common->tick == tick && tick < search->divergence->tick;
    for (size_t i = 0; earlier && i < recorded->records.count; i++)
        if (recorded->records.items[i].kind == RECORD_OP)
            offer_op(search, &recorded->records.items[i], tick, LEAD_IN_BOTH);
    arena_reset(&search->arena);
    for (int side = 0; side < 2; side++) {
        struct lead_cursor *cursor = &search->cursors[side];
        search->inputs[side].list.count = 0;
        if (!cursor->run->reader) {
            gather_replayed(search, tick);
        } else if (cursor->tick == tick) {
            for (size_t i = 0; i < cursor->batch.records.count; i++)
                add_input(search, side, &cursor->batch.records.items[i]);
        }
    }
    pair_inputs(search, tick);
    for (int side = 0; side < 2; side++)
        if (search->cursors[side].run->reader && search->cursors[side].tick == tick)
            advance(search, &search->cursors[side]);
}

static bool has_unmatched(const struct leads *leads) {
    bool unmatched = false;
    for (size_t i = 0; i < leads->count; i++)
        unmatched |= leads->items[i].side && !leads->items[i].other_tick.set;
    return unmatched;
}

static void locate(struct lead_search *search, struct leads *leads, bool ops) {
    for (struct lead *lead = leads->items; lead < leads->items + leads->count; lead++) {
        const struct lead_cursor *cursor = lead->side == LEAD_REPLAYED_ONLY
                                               ? &search->cursors[1]
                                               : common_cursor(search, lead->tick);
        int64_t *line = ops ? &lead->op.line : &lead->input.line;
        struct source_line written = line_history_find(&cursor->lines, lead->tick, *line);
        *line = written.line;
        if (written.included && written.file)
            lead->file = pool_copy_text(search->pool, written.file);
    }
}

static void start_cursor(struct lead_search *search, struct lead_cursor *cursor) {
    const struct lead_run *run = cursor->run;
    struct error error;
    if (line_history_add(&cursor->lines, -1, run->sources.items, run->sources.count, &error) ||
        (run->reader && log_reader_rewind(run->reader, &error)))
        pool_fail_with(search->pool, &error);
    if (!run->reader)
        return;
    cursor->first_tick = log_reader_preamble(run->reader)->header.first_tick;
    advance(search, cursor);
}

static void find(void *context) {
    struct lead_search *search = context;
    struct divergence *divergence = search->divergence;
    for (size_t i = 0; i < divergence->differences.count; i++) {
        const char *entity = divergence->differences.items[i].entity;
        if (entity)
            map_put_text(search->pool, &search->entities, entity, entity);
    }
    for (int side = 0; side < 2; side++)
        start_cursor(search, &search->cursors[side]);
    for (;;) {
        int64_t tick = fixed_min(search->cursors[0].tick, search->cursors[1].tick);
        if (tick == INT64_MAX || (tick > divergence->tick && !has_unmatched(&divergence->inputs)))
            break;
        take_tick(search, tick);
    }
    offer_last_ops(search);
    locate(search, &divergence->inputs, false);
    locate(search, &divergence->ops, true);
}

void leads_find(struct divergence *divergence, const struct lead_run runs[2]) {
    struct lead_search search = {
        .divergence = divergence, .pool = &divergence->pool, .arena.pool = &divergence->pool};
    struct error error;
    for (int side = 0; side < 2; side++)
        search.cursors[side] = (struct lead_cursor){
            .run = &runs[side], .script = runs[side].script, .tick = divergence->tick};
    enum status status = pool_run(search.pool, find, &search, &error);
    for (int side = 0; side < 2; side++)
        line_history_release(&search.cursors[side].lines);
    bytes_release(&search.reload);
    if (status)
        pool_fail_with(search.pool, &error);
}
