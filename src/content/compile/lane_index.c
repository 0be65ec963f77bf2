/* Building and searching the indexes over a program's lanes. */
#include "content/lane_index.h"

#include "content/compile/compiler.h"
#include "content/respawn.h"

/* A block with fewer steps is searched a step at a time. */
enum { LEAST_INDEXED_STEPS = 16 };

static int compare_uses(const void *first, const void *second) {
    const struct lane_use *a = first;
    const struct lane_use *b = second;
    if (a->lane != b->lane)
        return a->lane < b->lane ? -1 : 1;
    return (a->step > b->step) - (a->step < b->step);
}

size_t lane_index_find(const struct block *block, size_t lane, size_t from) {
    const struct lane_uses *uses = block->count ? block->steps->block_uses : NULL;
    if (!uses) {
        while (from < block->count && !indexes_have(block->steps[from].lanes, lane))
            from++;
        return from;
    }
    const struct lane_use wanted = {lane, from};
    size_t low = 0;
    for (size_t high = uses->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_uses(&uses->items[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low < uses->count && uses->items[low].lane == lane ? uses->items[low].step
                                                              : block->count;
}

/* A loop's laps may share their steps, so a block may be met twice. */
static void index_block(struct reader *in, struct block block) {
    if (!block.count || block.steps->block_uses)
        return;
    size_t count = 0;
    for (size_t i = 0; i < block.count; i++) {
        count += block.steps[i].lanes.count;
        index_block(in, block.steps[i].body);
    }
    if (block.count < LEAST_INDEXED_STEPS)
        return;
    struct lane_use *items = reader_keep(in, block.steps->written, count, sizeof *items);
    for (size_t i = 0, next = 0; i < block.count; i++)
        for (size_t k = 0; k < block.steps[i].lanes.count; k++)
            items[next++] = (struct lane_use){block.steps[i].lanes.items[k], i};
    sort_items(items, count, sizeof *items, compare_uses);
    int64_t *positions = reader_keep(in, block.steps->written, block.count, sizeof *positions);
    for (size_t i = 0; i < block.count; i++)
        positions[i] = block.steps[i].position;
    struct lane_uses uses = {items, count, positions};
    ((struct step *)block.steps)->block_uses =
        reader_keep_copy(in, block.steps->written, &uses, 1, sizeof uses);
}

static const struct indexes *index_roles(struct reader *in, struct position at,
                                         const struct program *program) {
    const struct refs lanes = program->lanes;
    struct indexes *of_role = reader_keep(in, at, program->role_count, sizeof *of_role);
    size_t *items = reader_keep(in, at, lanes.count, sizeof *items);
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.items[i].kind == REF_ROLE)
            of_role[lanes.items[i].role].count++;
    size_t *ends = arena_alloc(&in->scratch, program->role_count, sizeof *ends);
    for (size_t role = 0, first = 0; role < program->role_count; first += of_role[role++].count) {
        of_role[role].items = items + first;
        ends[role] = first;
    }
    for (size_t i = 0; i < lanes.count; i++)
        if (lanes.items[i].kind == REF_ROLE)
            items[ends[lanes.items[i].role]++] = i;
    return of_role;
}

void lane_index_build(struct scope *scope, struct position at) {
    struct program *program = scope->program;
    index_block(scope->in, program->steps);
    index_block(scope->in, program->on_cancel);
    if (program->role_count)
        program->role_lanes = index_roles(scope->in, at, program);
}
