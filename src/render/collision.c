/* Predicts collisions with a spatial hash. Walkers are sorted into squares of ground and searched
 * in that order, so that memory is read almost sequentially. */
#include "render/avoid.h"

/* Twice the sight distance, so that four squares cover all that a walker sees. */
enum { SQUARE_MM = 2 * COLLISION_SIGHT_MM };

struct mover_entry {
    struct mover mover;
    uint32_t index;
};

struct mover_hash {
    struct mover_entry *entries; /* sorted by bucket */
    uint32_t *starts;            /* where each bucket starts, and then the end */
    uint32_t wrap;
    uint32_t *in_sight; /* scratch for one search, which may visit a bucket twice */
};

static uint32_t square_of(int32_t coordinate) {
    return (uint32_t)((int64_t)coordinate + POINT_LIMIT_MM + COLLISION_SIGHT_MM) / SQUARE_MM;
}

/* Neighbouring squares of a row get consecutive buckets. */
static uint32_t bucket_of(const struct mover_hash *table, int32_t x, int32_t z) {
    return (square_of(x) + square_of(z) * 40503U) & table->wrap;
}

static struct mover_hash tabulate(struct arena *arena, const struct mover *movers, size_t count) {
    struct mover_hash table = {.entries = arena_alloc(arena, count, sizeof *table.entries),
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
            (struct mover_entry){movers[i], i};
    return table;
}

/* Adds to `in_sight` the movers in these buckets that are near and ahead, and returns the new
 * count. The result is unpredictable, so the test has no branch. */
static inline size_t look_in(const struct mover_hash *table, struct mover self, uint32_t bucket,
                             uint32_t buckets, size_t count) {
    uint32_t end = table->starts[bucket + buckets];
    for (uint32_t i = table->starts[bucket]; i < end; i++) {
        int64_t x = (int64_t)table->entries[i].mover.at.x - self.at.x;
        int64_t z = (int64_t)table->entries[i].mover.at.z - self.at.z;
        table->in_sight[count] = i;
        count += (size_t)((uint64_t)(x + COLLISION_SIGHT_MM) <= SQUARE_MM) &
                 (size_t)((uint64_t)(z + COLLISION_SIGHT_MM) <= SQUARE_MM) &
                 (size_t)(x * self.ahead_x + z * self.ahead_z > 0);
    }
    return count;
}

/* (x, z) is the other's position relative to `self`. */
static bool will_collide(const struct mover *self, const struct mover *other, int64_t x,
                         int64_t z) {
    int64_t closing_x =
        (self->ahead_x * self->free_speed - other->ahead_x * other->speed) / COLLISION_UNIT;
    int64_t closing_z =
        (self->ahead_z * self->free_speed - other->ahead_z * other->speed) / COLLISION_UNIT;
    int64_t towards = x * closing_x + z * closing_z;
    if (towards <= 0 || fixed_abs((int64_t)other->at.y - self->at.y) > COLLISION_HEIGHT_MM)
        return false;
    int64_t nearest_ms = fixed_min(towards * 1000 / (closing_x * closing_x + closing_z * closing_z),
                                   COLLISION_HORIZON_MS);
    int64_t miss_x = x - closing_x * nearest_ms / 1000;
    int64_t miss_z = z - closing_z * nearest_ms / 1000;
    return miss_x * miss_x + miss_z * miss_z < (int64_t)COLLISION_TOUCH_MM * COLLISION_TOUCH_MM;
}

static uint32_t nearest_hit(const struct mover_hash *table, const struct mover *self) {
    size_t count = 0;
    for (int32_t side = -COLLISION_SIGHT_MM; side <= COLLISION_SIGHT_MM; side += SQUARE_MM) {
        uint32_t bucket = bucket_of(table, self->at.x - COLLISION_SIGHT_MM, self->at.z + side);
        bool wraps = bucket == table->wrap;
        count = look_in(table, *self, bucket, wraps ? 1 : 2, count);
        if (wraps)
            count = look_in(table, *self, 0, 1, count);
    }
    /* The squared distance is in the high 32 bits, and the index + 1 in the low. */
    uint64_t nearest = (uint64_t)UINT32_MAX << 32;
    for (size_t i = 0; i < count; i++) {
        const struct mover_entry *other = &table->entries[table->in_sight[i]];
        int64_t x = (int64_t)other->mover.at.x - self->at.x;
        int64_t z = (int64_t)other->mover.at.z - self->at.z;
        uint64_t rank = (uint64_t)(x * x + z * z) << 32 | (other->index + 1);
        if (rank < nearest && will_collide(self, &other->mover, x, z))
            nearest = rank;
    }
    return (uint32_t)nearest;
}

const uint32_t *collisions_predict(struct arena *arena, const struct mover *movers, size_t count) {
    if (!count)
        return NULL;
    struct mover_hash table = tabulate(arena, movers, count);
    uint32_t *met = arena_alloc(arena, count, sizeof *met);
    for (size_t i = 0; i < count; i++)
        if (table.entries[i].mover.free_speed)
            met[table.entries[i].index] = nearest_hit(&table, &table.entries[i].mover);
    return met;
}
