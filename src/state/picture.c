/* The world at one moment of a recording: what both kinds share, and the world as decided. */
#include "state/picture.h"

#include "base/fixed.h"
#include "base/sort.h"
#include "base/text.h"
#include "log/state_replica.h"
#include "record/trend.h"

#include <inttypes.h>
#include <string.h>

enum status picture_begin(struct log_reader *reader, int64_t tick, struct picture *picture,
                          struct error *error) {
    struct log_extent extent;
    *picture = (struct picture){.tick = -1};
    enum status status = log_reader_extent(reader, &extent, error);
    if (status && status != STATUS_DAMAGED)
        return status;
    if (!status && !extent.ticks)
        return error_set(error, STATUS_BAD_INPUT, "%s has no ticks", log_reader_name(reader));
    if (!status && tick >= extent.ticks)
        return error_set(error, STATUS_BAD_INPUT,
                         "%s has no tick %" PRId64 ": its last is %" PRId64,
                         log_reader_name(reader), tick, extent.ticks - 1);
    picture->tick = fixed_min(tick, extent.ticks - 1);
    picture->at_us =
        tick_start_us(picture->tick + 1, log_reader_preamble(reader)->header.tick_rate);
    return status;
}

struct portrait *picture_portrait(struct picture *picture, const char *name) {
    if (!name)
        pool_fail(&picture->pool, STATUS_DAMAGED, "the recording speaks of an entity with no name");
    struct portrait *portrait = map_get_text(&picture->by_name, name);
    if (portrait)
        return portrait;
    portrait = POOL_NEW(&picture->pool, struct portrait);
    portrait->name = pool_copy_text(&picture->pool, name);
    map_put_text(&picture->pool, &picture->by_name, portrait->name, portrait);
    VEC_PUSH(&picture->pool, &picture->portraits, portrait);
    return portrait;
}

void picture_set_var(struct picture *picture, struct portrait *portrait, const struct var *var) {
    struct var *vars = portrait->vars.items;
    size_t i = 0;
    while (i < portrait->vars.count && !text_equal(vars[i].name, var->name))
        i++;
    if (i < portrait->vars.count) {
        pool_free(&picture->pool, vars[i].name);
        type_free(&picture->pool, &type_value, &vars[i].value);
        vars[i] = vars[--portrait->vars.count];
    }
    if (!var->name || var->value.kind == VALUE_NONE)
        return;
    struct var copy = {.name = pool_copy_text(&picture->pool, var->name)};
    struct value value = trend_advance(*var, picture->at_us).value;
    type_copy(&picture->pool, &type_value, &copy.value, &value);
    VEC_PUSH(&picture->pool, &portrait->vars, copy);
}

static void follow(struct portrait *portrait, const struct course *course, int64_t time_us) {
    portrait->at = course_position(course, time_us);
    portrait->facing = course_facing(course, time_us, portrait->facing);
    portrait->bound_for = SOME_POINT(course_position(course, NEVER_US));
}

void picture_set_door(struct picture *picture, struct pictured_door door) {
    if (!door.name)
        pool_fail(&picture->pool, STATUS_DAMAGED, "the recording speaks of a door with no name");
    struct pictured_door *kept = map_get_text(&picture->doors_by_name, door.name);
    if (!kept) {
        kept = POOL_NEW(&picture->pool, struct pictured_door);
        kept->name = pool_copy_text(&picture->pool, door.name);
        map_put_text(&picture->pool, &picture->doors_by_name, kept->name, kept);
        VEC_PUSH(&picture->pool, &picture->doors, kept);
    }
    *kept = (struct pictured_door){kept->name, door.open, door.locked};
}

static int doors_by_name(const void *a, const void *b) {
    return strcmp((*(struct pictured_door *const *)a)->name,
                  (*(struct pictured_door *const *)b)->name);
}

static int portraits_by_name(const void *a, const void *b) {
    return strcmp((*(struct portrait *const *)a)->name, (*(struct portrait *const *)b)->name);
}

static int vars_by_name(const void *a, const void *b) {
    return strcmp(((const struct var *)a)->name, ((const struct var *)b)->name);
}

void picture_finish(struct picture *picture) {
    size_t all = picture->portraits.count;
    size_t kept = 0;
    for (size_t i = 0; i < all; i++) {
        struct portrait *portrait = picture->portraits.items[i];
        const struct portrait *carrier = portrait;
        for (size_t depth = 0; carrier->parent && depth < all; depth++) {
            const struct portrait *parent = map_get_text(&picture->by_name, carrier->parent);
            if (!parent)
                break;
            carrier = parent;
        }
        portrait->at = carrier->at;
        portrait->facing = carrier->facing;
        sort_items(portrait->vars.items, portrait->vars.count, sizeof(struct var), vars_by_name);
        if (portrait->exists)
            picture->portraits.items[kept++] = portrait;
    }
    picture->portraits.count = kept;
    sort_items(picture->doors.items, picture->doors.count, sizeof(struct pictured_door *),
               doors_by_name);
    sort_items(picture->portraits.items, kept, sizeof(struct portrait *), portraits_by_name);
}

void picture_release(struct picture *picture) {
    pool_release(&picture->pool);
}

struct sitting {
    struct picture *picture;
    struct state_replica *replica;
    struct arena arena; /* the picture keeps what is decoded into it */
};

static void decode(struct sitting *sitting, const struct state_replica_row *row, void *fields) {
    struct error error;
    if (state_replica_decode(row, &sitting->arena, fields, &error))
        pool_fail_with(&sitting->picture->pool, &error);
}

static void draw_entity(struct sitting *sitting, const struct state_replica_row *row) {
    struct portrait *portrait = picture_portrait(sitting->picture, row->key.entity);
    struct entity_fields fields;
    decode(sitting, row, &fields);
    portrait->exists = !fields.unborn;
    portrait->like = fields.like;
    portrait->at = fields.at;
    portrait->facing = fields.facing;
    portrait->parent = fields.parent;
    portrait->socket = fields.socket;
}

static void draw_var(struct sitting *sitting, const struct state_replica_row *row) {
    struct var_fields fields;
    decode(sitting, row, &fields);
    picture_set_var(sitting->picture, picture_portrait(sitting->picture, row->key.entity),
                    &(struct var){row->key.name, fields.value, fields.trend});
}

static void draw_route(struct sitting *sitting, const struct state_replica_row *row) {
    struct picture *picture = sitting->picture;
    struct route_fields fields;
    decode(sitting, row, &fields);
    struct course course = route_course(
        &fields, arena_alloc(&sitting->arena, fields.course.points.count, sizeof(int64_t)));
    if (!course.points.count)
        pool_fail(&picture->pool, STATUS_DAMAGED, "the recording has a route that leads nowhere");
    follow(picture_portrait(picture, row->key.entity), &course, picture->at_us - fields.start_us);
}

static void draw_door(struct sitting *sitting, const struct state_replica_row *row) {
    struct door_fields fields;
    decode(sitting, row, &fields);
    picture_set_door(sitting->picture,
                     (struct pictured_door){row->key.entity, fields.open, fields.locked});
}

static void draw_claim(struct sitting *sitting, const struct state_replica_row *row) {
    struct pool *pool = &sitting->picture->pool;
    struct claim_fields fields;
    decode(sitting, row, &fields);
    struct portrait *portrait = picture_portrait(sitting->picture, row->key.entity);
    struct pictured_claim claim = {row->key.name ? pool_copy_text(pool, row->key.name) : NULL,
                                   fields.by ? fields.by : "", row->key.id};
    VEC_PUSH(pool, &portrait->claims, claim);
}

/* The other tables are not even loaded, which nearly halves the time. */
static void (*const drawers[TABLE_COUNT])(struct sitting *, const struct state_replica_row *) = {
    [TABLE_ENTITIES] = draw_entity, [TABLE_VARS] = draw_var,     [TABLE_ROUTES] = draw_route,
    [TABLE_DOORS] = draw_door,      [TABLE_CLAIMS] = draw_claim,
};

static void draw(void *context) {
    struct sitting *sitting = context;
    for (int64_t table = 0; table < TABLE_COUNT; table++) {
        struct state_replica_rows rows = {0};
        struct error error;
        if (drawers[table] && state_replica_list(sitting->replica, table, &rows, &error))
            pool_fail_with(&sitting->picture->pool, &error);
        for (size_t i = 0; i < rows.count; i++)
            drawers[table](sitting, rows.items[i]);
    }
    picture_finish(sitting->picture);
}

enum status picture_decided(struct log_reader *reader, int64_t tick, struct picture *picture,
                            struct error *error) {
    struct sitting sitting = {.picture = picture, .arena.pool = &picture->pool};
    enum status status = picture_begin(reader, tick, picture, error);
    if (picture->tick < 0)
        return status;
    struct error failure = {0};
    int64_t reached = -1;
    if (!state_replica_create(log_reader_preamble(reader), &sitting.replica, &failure)) {
        for (enum table table = 0; table < TABLE_COUNT; table++)
            if (!drawers[table])
                state_replica_ignore(sitting.replica, table);
        enum status loading =
            state_replica_load(sitting.replica, reader, picture->tick, &reached, &failure);
        picture->at_us = tick_start_us(reached + 1, log_reader_preamble(reader)->header.tick_rate);
        if ((loading && loading != STATUS_DAMAGED) ||
            pool_run(&picture->pool, draw, &sitting, &failure))
            reached = -1;
        state_replica_destroy(sitting.replica);
    }
    picture->tick = reached;
    if (failure.status)
        *error = failure;
    return failure.status ? failure.status : status;
}
