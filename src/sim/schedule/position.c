/* Finds a program's steps by position, without unrolling its loops. */
#include "sim/schedule/lane.h"

#include "content/lane_index.h"

/* Returns the index of the step whose unrolled range covers `offset`, or else the last step's. */
static size_t step_covering(const struct block *block, int64_t offset) {
    const struct lane_uses *uses = block->count ? block->steps->block_uses : NULL;
    size_t low = 0;
    for (size_t high = block->count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        int64_t position = uses ? uses->positions[middle] : block->steps[middle].position;
        *(position > offset ? &high : &low) = middle;
    }
    return low;
}

const struct step *lane_step_covering(const struct block *block, int64_t offset) {
    return &block->steps[step_covering(block, offset)];
}

/* Returns the step at a position. If it is in a loop, sets `loop_end` to the innermost loop's last
 * position. */
static const struct step *find_step(const struct program *program, int64_t position,
                                    int64_t *loop_end) {
    bool cancelled = position > program->steps.span;
    const struct block *block = cancelled ? &program->on_cancel : &program->steps;
    int64_t offset = position - 1 - (cancelled ? program->steps.span : 0);
    for (;;) {
        const struct step *step = lane_step_covering(block, offset);
        if (step->kind != STEP_REPEAT)
            return step;
        block = &step->body;
        *loop_end = position - (offset - step->position) + step->times * block->span - 1;
        offset = (offset - step->position) % block->span;
    }
}

const struct step *lane_step_at(const struct program *program, int64_t position) {
    int64_t loop_end = 0;
    return find_step(program, position, &loop_end);
}

/* Returns the first unrolled offset at or after `from` whose step uses the lane, or -1. */
static int64_t next_in_block(const struct block *block, size_t lane, int64_t from) {
    if (from >= block->span)
        return -1;
    size_t i = lane_index_find(block, lane, step_covering(block, from));
    for (; i < block->count; i = lane_index_find(block, lane, i + 1)) {
        const struct step *step = &block->steps[i];
        if (step->aside && from <= step->position)
            continue;
        if (step->kind != STEP_REPEAT)
            return step->position;
        int64_t into = fixed_max(from - step->position, 0);
        int64_t lap = into / step->body.span;
        int64_t found = next_in_block(&step->body, lane, into % step->body.span);
        if (found < 0 && ++lap < step->times)
            found = next_in_block(&step->body, lane, 0);
        if (found >= 0)
            return step->position + lap * step->body.span + found;
    }
    return -1;
}

int64_t lane_next_in(const struct program *program, size_t lane, bool cancelled, int64_t passed) {
    int64_t before = cancelled ? program->steps.span : 0;
    int64_t found = next_in_block(cancelled ? &program->on_cancel : &program->steps, lane,
                                  fixed_max(passed - before, 0));
    return found < 0 ? 0 : before + found + 1;
}

int64_t lane_next_after(const struct program *program, size_t index, int64_t position) {
    return lane_next_in(program, index, position > program->steps.span, position);
}

int64_t lane_skipped_to(const struct program *program, int64_t position) {
    int64_t loop_end = 0;
    const struct step *step = find_step(program, position, &loop_end);
    return (step->leaves_loop ? loop_end : position) + step->skips;
}
