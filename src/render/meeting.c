/* Finding who is about to bump into whom. Walkers are sorted into squares of ground and searched in
 * that order, so that memory is read nearly straight through. */
#include "render/meeting.h"

#include "base/fixed.h"

/* Twice as wide as sight, so that four cover all that a walker sees. */
enum { SQUARE_MM = 2 * MEETING_SIGHT_MM };

struct entry {
    struct mover mover;
    uint32_t index;
};

struct table {
    struct entry *entries; /* by bucket */
    uint32_t *starts;      /* of each bucket, and the end of the last */
    uint32_t wrap;
    uint32_t *in_sight; /* room for one search, which may come to a bucket twice */
};

static uint32_t square_of(int32_t coordinate) {
    return (uint32_t)((int64_t)coordinate + POINT_LIMIT_MM + MEETING_SIGHT_MM) / SQUARE_MM;
}

/* The next square of a row has the next bucket. */
static uint32_t bucket_of(const struct table *table, int32_t x, int32_t z) {
    return (square_of(x) + square_of(z) * 40503U) & table->wrap;
}

static struct table tabulate(struct arena *arena, const struct mover *movers, size_t count) {
    struct table table = {.entries = arena_alloc(arena, count, sizeof *table.entries),
                          .in_sight = arena_alloc(arena, 2 * count, sizeof *table.in_sight)};
    while (table.wrap < 2 * count)
        table.wrap = table.wrap * 2 + 1;
    size_t start_count = (size_t)table.wrap + 2;
    table.starts = arena_alloc(arena, start_count, sizeof *table.starts);
    for (size_t i = 0; i < count; i++)
        table.starts[bucket_of(&table, movers[i].at.x, movers[i].at.z)]++;
    uint32_t end = 0;
    for (size_t i = 0; i < start_count; i++)
        table.starts[i] = end += table.starts[i];
    for (uint32_t i = 0; i < count; i++)
        table.entries[--table.starts[bucket_of(&table, movers[i].at.x, movers[i].at.z)]] =
            (struct entry){movers[i], i};
    return table;
}

/* Adds to `in_sight` those of the buckets who are near and ahead, and returns the new count. Which
 * are is as good as random, so the test has no branch. */
static inline size_t look_in(const struct table *table, struct mover self, uint32_t bucket,
                             uint32_t buckets, size_t count) {
    uint32_t end = table->starts[bucket + buckets];
    for (uint32_t i = table->starts[bucket]; i < end; i++) {
        int64_t x = (int64_t)table->entries[i].mover.at.x - self.at.x;
        int64_t z = (int64_t)table->entries[i].mover.at.z - self.at.z;
        table->in_sight[count] = i;
        count += (size_t)((uint64_t)(x + MEETING_SIGHT_MM) <= SQUARE_MM) &
                 (size_t)((uint64_t)(z + MEETING_SIGHT_MM) <= SQUARE_MM) &
                 (size_t)(x * self.ahead_x + z * self.ahead_z > 0);
    }
    return count;
}

/* The other is at (x, z) from it. */
static bool will_meet(const struct mover *self, const struct mover *other, int64_t x, int64_t z) {
    int64_t closing_x =
        (self->ahead_x * self->free_speed - other->ahead_x * other->speed) / MEETING_UNIT;
    int64_t closing_z =
        (self->ahead_z * self->free_speed - other->ahead_z * other->speed) / MEETING_UNIT;
    int64_t towards = x * closing_x + z * closing_z;
    if (towards <= 0 || fixed_abs((int64_t)other->at.y - self->at.y) > MEETING_HEIGHT_MM)
        return false;
    int64_t nearest_ms = fixed_min(towards * 1000 / (closing_x * closing_x + closing_z * closing_z),
                                   MEETING_HORIZON_MS);
    int64_t miss_x = x - closing_x * nearest_ms / 1000;
    int64_t miss_z = z - closing_z * nearest_ms / 1000;
    return miss_x * miss_x + miss_z * miss_z < (int64_t)MEETING_TOUCH_MM * MEETING_TOUCH_MM;
}

static uint32_t nearest_met(const struct table *table, const struct mover *self) {
    size_t count = 0;
    for (int32_t side = -MEETING_SIGHT_MM; side <= MEETING_SIGHT_MM; side += SQUARE_MM) {
        uint32_t bucket = bucket_of(table, self->at.x - MEETING_SIGHT_MM, self->at.z + side);
        bool wraps = bucket == table->wrap;
        count = look_in(table, *self, bucket, wraps ? 1 : 2, count);
        if (wraps)
            count = look_in(table, *self, 0, 1, count);
    }
    /* The squared distance above, and the index + 1 below. */
    uint64_t nearest = (uint64_t)UINT32_MAX << 32;
    for (size_t i = 0; i < count; i++) {
        const struct entry *other = &table->entries[table->in_sight[i]];
        int64_t x = (int64_t)other->mover.at.x - self->at.x;
        int64_t z = (int64_t)other->mover.at.z - self->at.z;
        uint64_t rank = (uint64_t)(x * x + z * z) << 32 | (other->index + 1);
        if (rank < nearest && will_meet(self, &other->mover, x, z))
            nearest = rank;
    }
    return (uint32_t)nearest;
}

const uint32_t *meetings_find(struct arena *arena, const struct mover *movers, size_t count) {
    if (!count)
        return NULL;
    struct table table = tabulate(arena, movers, count);
    uint32_t *met = arena_alloc(arena, count, sizeof *met);
    for (size_t i = 0; i < count; i++)
        if (table.entries[i].mover.free_speed)
            met[table.entries[i].index] = nearest_met(&table, &table.entries[i].mover);
    return met;
}
