/* Puts each waiter in the line that its step's targets describe, keeps that up to date as they
 * move, and walks the waiter to its place. */
#include "base/hash.h"
#include "sim/schedule/interaction.h"
#include "sim/state/carried.h"
#include "sim/steps/journey.h"
#include "sim/steps/line_place.h"

enum { ARRIVED_MM = 50 }; /* a waiter who is this near to its place is there */

/* The waiters who must hear when one entity moves. It exists while it has one. */
struct watched {
    char *name;
    struct list watches;
};

struct watch {
    struct waiter *waiter;
    struct watched *watched;
    bool is_walker; /* or else the entity is one of the line's targets */
    struct link in_watched;
};

static struct refs targets_of(const struct waiter *waiter) {
    return step_queueing(waiter->step)->line;
}

static struct lane *lane_of(const struct waiter *waiter) {
    return lane_at(waiter->interaction, waiter->step->subject_lane, waiter->position);
}

/* ---- Watches */

static void watch(struct sim *sim, struct waiter *waiter, const struct entity *entity,
                  bool is_walker) {
    if (!entity)
        return;
    struct watched *watched = map_get_text(&sim->queues->watched, entity->name);
    if (!watched) {
        watched = POOL_NEW(&sim->pool, struct watched);
        watched->name = pool_copy_text(&sim->pool, entity->name);
        map_put_text(&sim->pool, &sim->queues->watched, watched->name, watched);
    }
    struct watch *added = &waiter->watches[waiter->watch_count++];
    *added = (struct watch){.waiter = waiter, .watched = watched, .is_walker = is_walker};
    list_append(&watched->watches, &added->in_watched);
}

/* A variable may hold another entity later, so a line does not follow what one holds. */
static void watch_all(struct sim *sim, struct waiter *waiter) {
    struct refs targets = targets_of(waiter);
    waiter->watches = pool_alloc(&sim->pool, 1 + targets.count, sizeof *waiter->watches);
    waiter->interaction->starting = waiter->position;
    watch(sim, waiter, line_walker(waiter), true);
    for (const struct ref *ref = targets.items; ref < targets.items + targets.count; ref++)
        if (ref->kind == REF_ROLE || ref->kind == REF_ENTITY)
            watch(sim, waiter, role_of(sim, waiter->interaction, ref).entity, false);
}

static void unwatch_all(struct sim *sim, struct waiter *waiter) {
    for (size_t i = 0; i < waiter->watch_count; i++) {
        struct watched *watched = waiter->watches[i].watched;
        list_remove(&watched->watches, &waiter->watches[i].in_watched);
        if (watched->watches.first)
            continue;
        map_put_text(&sim->pool, &sim->queues->watched, watched->name, NULL);
        pool_free(&sim->pool, watched->name);
        pool_free(&sim->pool, watched);
    }
    pool_free(&sim->pool, waiter->watches);
}

void line_review(struct sim *sim, struct waiter *waiter) {
    if (!waiter->line)
        return;
    waiter->line_moved = true;
    line_place_doubt(sim, waiter);
}

static const struct list *watches_on(const struct sim *sim, const struct entity *entity) {
    static const struct list none;
    const struct watched *watched = map_get_text(&sim->queues->watched, entity->name);
    return watched ? &watched->watches : &none;
}

bool line_has_walker(const struct sim *sim, const struct entity *entity) {
    LIST_EACH (watch, watches_on(sim, entity), struct watch, in_watched) {
        if (watch->is_walker)
            return true;
    }
    return false;
}

/* Returns whether the entity stands in any line. */
static bool note_walker_moved(struct sim *sim, const struct entity *entity) {
    bool is_walker = false;
    LIST_EACH (watch, watches_on(sim, entity), struct watch, in_watched) {
        if (!watch->is_walker)
            continue;
        is_walker = true;
        watch->waiter->picked_up = entity->parent != NULL;
        line_place_doubt(sim, watch->waiter);
    }
    return is_walker;
}

/* A line does not follow a waiter, or two lines could chase each other for ever. */
void queues_note_moved(struct sim *sim, struct entity *entity) {
    if (!sim->queues || !sim->queues->watched.count || note_walker_moved(sim, entity))
        return;
    for (struct entity *moved = entity; moved; moved = carried_next(entity, moved)) {
        LIST_EACH (watch, watches_on(sim, moved), struct watch, in_watched) {
            if (!watch->is_walker)
                line_review(sim, watch->waiter);
        }
    }
}

/* ---- Lines */

static uint64_t key_of(struct points points, int64_t facing) {
    uint64_t key = hash_number(0, (uint64_t)facing);
    for (const struct point *at = points.items; at < points.items + points.count; at++)
        key = hash_number(hash_number(hash_number(key, (uint64_t)at->x), (uint64_t)at->y),
                          (uint64_t)at->z);
    return key;
}

static void enter_line(struct sim *sim, struct waiter *waiter) {
    const struct waiter_fields *fields = waiter->fields;
    uint64_t key = key_of(fields->line, fields->line_facing);
    struct line *line = map_get(&sim->queues->lines, key);
    if (!line) {
        line = POOL_NEW(&sim->pool, struct line);
        line->key = key;
        line->track.facing = fields->line_facing;
        type_copy(&sim->pool, &type_points, &line->track.points, &fields->line);
        map_put(&sim->pool, &sim->queues->lines, key, line);
        list_append(&sim->queues->all_lines, &line->in_all);
    }
    struct link *before = NULL;
    for (struct link *link = line->waiters.last;
         link && OWNER_OF(link, struct waiter, in_line)->fields->ticket > fields->ticket;
         link = link->previous)
        before = link;
    list_insert(&line->waiters, before, &waiter->in_line);
    waiter->line = line;
}

static void exit_line(struct sim *sim, struct waiter *waiter) {
    struct line *line = waiter->line;
    line_place_doubt(sim, OWNER_OF(waiter->in_line.next, struct waiter, in_line));
    list_remove(&line->waiters, &waiter->in_line);
    waiter->line = NULL;
    if (line->waiters.first)
        return;
    line_track_clear(sim, &line->track);
    type_free(&sim->pool, &type_points, &line->track.points);
    map_put(&sim->pool, &sim->queues->lines, line->key, NULL);
    list_remove(&sim->queues->all_lines, &line->in_all);
    pool_free(&sim->pool, line);
}

struct nearest_candidate {
    const struct sim *sim;
    struct point from, at;
    const struct entity *entity; /* NULL until one is found */
};

static bool keep_nearest(void *context, struct resolved_role candidate) {
    struct nearest_candidate *best = context;
    struct spot spot;
    role_spot(best->sim, candidate, &spot);
    uint64_t own = point_distance_squared(best->from, spot.at);
    uint64_t least = point_distance_squared(best->from, best->at);
    if (!best->entity || own < least ||
        (own == least && candidate.entity->order < best->entity->order)) {
        best->entity = candidate.entity;
        best->at = spot.at;
    }
    return true;
}

/* Returns the facing from a line's only point towards the nearest thing that it waits for. If that
 * is at the point itself, the line forms in front of the thing. */
static int64_t facing_the_thing(struct sim *sim, const struct waiter *waiter, struct point from) {
    const struct waiter *ahead = OWNER_OF(waiter->in_queue.previous, struct waiter, in_queue);
    if (ahead && ahead->fields->line.count == 1 && point_equal(ahead->fields->line.items[0], from))
        return ahead->fields->line_facing;
    struct step step;
    struct attempt attempt = waiter_attempt(sim, waiter, &step);
    struct nearest_candidate best = {.sim = sim, .from = from};
    claim_each_candidate(&attempt, keep_nearest, &best);
    if (!best.entity)
        return 0;
    struct pose pose = pose_of(sim, best.entity);
    return point_heading(
        from, best.at, point_heading(from, pose.at, fixed_wrap_angle(pose.facing + FULL_TURN / 2)));
}

/* Writes where the targets are to the row. Returns false, and changes nothing, if one is gone or
 * the line is as it was. */
static bool locate_line(struct sim *sim, struct waiter *waiter) {
    struct refs targets = targets_of(waiter);
    struct point *points = SCRATCH(sim, struct point, targets.count);
    struct maybe_int facing = {0};
    waiter->interaction->starting = waiter->position;
    for (size_t i = 0; i < targets.count; i++) {
        struct spot spot;
        if (!role_spot(sim, role_of(sim, waiter->interaction, &targets.items[i]), &spot))
            return false;
        points[i] = world_floor_below(sim->world, spot.approach);
        facing = i ? facing : spot.facing;
        if (!facing.set && point_ground_distance(points[i], points[0]))
            facing = SOME_INT(point_heading(points[i], points[0], 0));
    }
    struct points line = {points, targets.count};
    int64_t heading = facing.set ? facing.value : facing_the_thing(sim, waiter, points[0]);
    if (waiter->line && waiter->line->key == key_of(line, heading))
        return false;
    journal_set(&sim->journal, waiter->row, FIELD_WAITER_LINE, &line);
    journal_set_int(&sim->journal, waiter->row, FIELD_WAITER_LINE_FACING, heading);
    return true;
}

bool line_can_join(struct attempt *attempt) {
    const struct step *step = attempt->step;
    struct refs targets = step_queueing(step)->line;
    struct resolved_role walker;
    struct spot spot;
    for (size_t i = 0; i < targets.count; i++)
        if (!attempt_target(attempt, &targets.items[i], &spot))
            return false;
    return !targets.count ||
           attempt_subject(attempt, &attempt->interaction->program->lanes.items[step->subject_lane],
                           &walker);
}

void line_adopt(struct sim *sim, struct waiter *waiter) {
    enter_line(sim, waiter);
    watch_all(sim, waiter);
    line_place_index(sim, waiter);
}

void line_join(struct sim *sim, struct waiter *waiter) {
    if (!targets_of(waiter).count)
        return;
    bool located = locate_line(sim, waiter);
    ENSURE(located);
    line_adopt(sim, waiter);
    line_place_doubt(sim, waiter);
}

static void stop_walk(struct sim *sim, const struct waiter *waiter) {
    if (lane_of(waiter)->fields->step == waiter->position)
        step_stop(sim, lane_of(waiter));
}

void line_leave(struct sim *sim, struct waiter *waiter) {
    if (!waiter->line)
        return;
    unwatch_all(sim, waiter);
    stop_walk(sim, waiter);
    area_index_remove(&sim->pool, &sim->queues->places, &waiter->place);
    heap_remove(&sim->queues->unplaced, &waiter->in_unplaced);
    exit_line(sim, waiter);
}

void lines_meet_edit(struct sim *sim, struct rectangle area) {
    LIST_EACH (line, &sim->queues->all_lines, struct line, in_all) {
        line_track_meet_edit(sim, &line->track, area);
    }
    line_places_doubt(sim, area);
}

static void follow_targets(struct sim *sim, struct waiter *waiter) {
    waiter->line_moved = false;
    if (locate_line(sim, waiter)) {
        line_place_take(sim, waiter, (struct line_place){0});
        exit_line(sim, waiter);
        enter_line(sim, waiter);
    }
    line_place_doubt(sim, waiter);
}

static void fail_unreachable(struct sim *sim, const struct waiter *waiter) {
    struct step step;
    struct attempt attempt = waiter_attempt(sim, waiter, &step);
    attempt_fail(&attempt, OUTCOME_UNREACHABLE, line_walker(waiter)->name,
                 "has no way to a place in the line");
    interaction_fail(&attempt);
}

bool lines_place_next(struct sim *sim) {
    struct waiter *waiter =
        OWNER_OF(heap_pop(&sim->queues->unplaced, INT64_MAX), struct waiter, in_unplaced);
    if (!waiter)
        return false;
    const struct entity *walker = line_walker(waiter);
    struct attempt attempt = {.sim = sim};
    struct line_place place;
    if (!entity_is_alive(walker) || waiter->picked_up) {
        attempt_fail(&attempt, OUTCOME_CANCELLED, walker ? walker->name : "the waiter",
                     waiter->picked_up ? "was picked up" : "was removed");
        cancel_because(sim, waiter->interaction, attempt.reason);
    } else if (waiter->line_moved) {
        follow_targets(sim, waiter);
    } else if (line_place_choose(sim, waiter, &place)) {
        line_place_take(sim, waiter, place);
        interaction_wake(sim, waiter->interaction);
    } else {
        fail_unreachable(sim, waiter);
    }
    return true;
}

/* ---- Walking */

static bool is_at(const struct sim *sim, struct point at, struct point place) {
    return point_ground_distance(at, place) <= ARRIVED_MM &&
           fixed_abs((int64_t)at.y - place.y) <= level_walker_height_mm(sim->content->level) / 2;
}

static bool is_shared(const struct lane *own) {
    LIST_EACH (lane, &own->entity->interleaving, struct lane, in_interleaving) {
        if (lane->interaction != own->interaction)
            return true;
    }
    return false;
}

/* A waiter whom an interleaving interaction has led away goes back when that has ended. */
static bool must_walk(const struct sim *sim, const struct waiter *waiter) {
    const struct waiter_fields *fields = waiter->fields;
    const struct lane *lane = lane_of(waiter);
    const struct entity *walker = lane->entity;
    if (!fields->place.set || !entity_is_alive(walker) || walker->fields->held)
        return false;
    LIST_EACH (busy, &walker->busy, struct lane, in_busy) {
        if (busy != lane && (busy->fields->mask & lane->fields->mask))
            return false;
    }
    if (lane->fields->step || !fields->sent)
        return !fields->sent && (!lane->fields->step || lane->fields->step == waiter->position);
    struct pose pose = pose_of(sim, walker);
    return !walker->route && !is_shared(lane) &&
           (!is_at(sim, pose.at, fields->place.value) || pose.facing != fields->facing);
}

void claim_attend_queue(struct sim *sim, struct interaction *interaction) {
    struct waiter *waiter = interaction->waiter;
    if (!waiter->line || !must_walk(sim, waiter))
        return;
    const struct step *claim = waiter->step;
    struct point place = waiter->fields->place.value;
    struct step route = {.kind = STEP_ROUTE,
                         .line = claim->line,
                         .number = claim->number,
                         .lanes = {&claim->subject_lane, 1},
                         .subject_lane = claim->subject_lane,
                         .subject = interaction->program->lanes.items[claim->subject_lane],
                         .to = {.kind = REF_POINT, .at = place},
                         .facing = SOME_INT(waiter->fields->facing)};
    interaction->starting = waiter->position;
    journal_set_bool(&sim->journal, waiter->row, FIELD_WAITER_SENT, true);
    struct attempt attempt = {.sim = sim, .interaction = interaction, .step = &route};
    if (!route_start(&attempt) || !is_at(sim, route_destination(sim, line_walker(waiter)), place))
        fail_unreachable(sim, waiter);
}
