/* Searches along a track for a waiter's place, and keeps the index of places. */
#include "sim/steps/line_place.h"

#include "sim/schedule/lane.h"
#include "sim/steps/journey.h"
#include "world/solid_fit.h"
#include "world/sweep.h"

enum {
    ANY_TAG = 1,
    PROBE_MM = 50,       /* between the points that are tried */
    SEARCH_MM = 50000,   /* behind the waiter ahead */
    LEAST_MOVE_MM = 100, /* nobody shuffles up by less */
    SLACK_MM = 10,       /* for rounding, in the distance between places */
    MOST_FAILED_PATHS = 8,
    /* Beyond this far along, a waiter moves up only when the gap before it is at least one part in
     * GAP_RATIO of the rest of its distance. Small gaps then merge as they travel back, and serving
     * one of N waiters moves about log N of the others. */
    PROMPT_MM = 15000,
    GAP_RATIO = 8,
    EDIT_MARGIN_MM = 2000,
    DOOR_ROOM_MM = 1200, /* kept free round a door, where the scenario has not drawn the line */
    DOOR_PROBES = 8,
    STEPS_READ = 8, /* below the claim, in the search for the route to the thing */
};

struct entity *line_walker(const struct waiter *waiter) {
    return lane_at(waiter->interaction, waiter->step->subject_lane, waiter->position)->entity;
}

static int64_t radius_of(const struct waiter *waiter) {
    const struct entity *walker = line_walker(waiter);
    return fixed_max(walker && walker->kind ? walker->kind->radius_mm : 0, LINE_LEAST_RADIUS_MM);
}

struct place_search {
    struct sim *sim;
    const struct waiter *waiter;
    struct point at;
};

static bool is_too_near(const struct place_search *search, const struct waiter *other) {
    struct point there = other->fields->place.value;
    return other != search->waiter &&
           point_ground_distance(search->at, there) <
               radius_of(search->waiter) + radius_of(other) + LINE_ELBOW_ROOM_MM - SLACK_MM &&
           fixed_abs((int64_t)search->at.y - there.y) <
               level_walker_height_mm(search->sim->content->level);
}

/* Those behind in the same line make way. */
static bool yields_to(const struct waiter *other, const struct waiter *waiter) {
    return other->line == waiter->line && other->fields->ticket > waiter->fields->ticket;
}

static bool keeps_place(void *context, const struct indexed_area *area) {
    const struct place_search *search = context;
    const struct waiter *other = OWNER_OF(area, struct waiter, place);
    return !yields_to(other, search->waiter) && is_too_near(search, other);
}

static bool displace(void *context, const struct indexed_area *area) {
    const struct place_search *search = context;
    struct waiter *other = OWNER_OF(area, struct waiter, place);
    if (is_too_near(search, other))
        line_place_doubt(search->sim, other);
    return false;
}

static bool search_places(struct place_search search,
                          bool (*visit)(void *context, const struct indexed_area *area)) {
    return area_index_search(
        &search.sim->queues->places,
        &(struct area_search){
            .within = square_around(search.at, radius_of(search.waiter) + LINE_ELBOW_ROOM_MM),
            .tags = ANY_TAG,
            .visit = visit,
            .context = &search});
}

static bool is_taken(struct sim *sim, const struct waiter *waiter, struct point at) {
    return search_places((struct place_search){sim, waiter, at}, keeps_place);
}

static bool has_room(const struct sim *sim, const struct waiter *waiter, struct point at) {
    int32_t radius_mm = line_walker(waiter)->kind->radius_mm;
    return world_on_floor_for(sim->world, at, radius_mm) && !world_door_at(sim->world, at) &&
           world_has_room(sim->world, at, radius_mm);
}

static bool is_by_a_door(const struct sim *sim, struct point at) {
    struct door_crossing crossing;
    for (int64_t i = 0; i < DOOR_PROBES && world_door_count(sim->world); i++) {
        struct point to =
            point_offset(at, i * FULL_TURN / DOOR_PROBES, point_make(0, 0, DOOR_ROOM_MM));
        if (world_next_door(sim->world, at, to, -1, &crossing))
            return true;
    }
    return false;
}

/* A waiter who is too wide for the track steps aside, but never by more than its radius. So no wall
 * comes between it and the track. */
static bool fits_at(struct sim *sim, const struct waiter *waiter, struct pose pose,
                    struct line_place *place) {
    static const int quarters[] = {0, 1, -1, 2, -2, 3, -3, 4, -4};
    if (is_taken(sim, waiter, pose.at) ||
        (place->along_mm > waiter->line->track.given_mm && is_by_a_door(sim, pose.at)))
        return false;
    for (size_t i = 0; i < COUNT_OF(quarters); i++) {
        int64_t aside_mm = line_walker(waiter)->kind->radius_mm * quarters[i] / 4;
        struct point at =
            aside_mm ? point_offset(pose.at, pose.facing, point_make(aside_mm, 0, 0)) : pose.at;
        if (has_room(sim, waiter, at) && !(aside_mm && is_taken(sim, waiter, at))) {
            place->at = SOME_POINT(at);
            place->facing = pose.facing;
            return true;
        }
    }
    return false;
}

static bool can_reach(struct sim *sim, const struct entity *walker, struct point to) {
    struct point from = world_floor_below(sim->world, route_foothold(sim, walker));
    int32_t radius_mm = walker->kind->radius_mm;
    struct sweep sweep = {.from = from, .to = to, .radius_mm = radius_mm, .opens_doors = true};
    return point_distance(world_sweep(sim->world, &sweep), to) <= SLACK_MM ||
           sim_ask_way(sim, &(struct path_question){.from = from, .to = to, .radius_mm = radius_mm})
                   .points.count >= 2;
}

/* Finds where the waiter's next route will end once it is served, if that is known yet. */
static bool find_serving_spot(struct sim *sim, const struct waiter *waiter, struct spot *spot) {
    const struct program *program = waiter->interaction->program;
    const struct step *claim = waiter->step;
    int64_t position = waiter->position;
    for (int i = 0; i < STEPS_READ; i++) {
        position = lane_next_after(program, claim->subject_lane, position);
        const struct step *step = position ? lane_step_at(program, position) : NULL;
        if (!step)
            return false;
        if (step->kind != STEP_ROUTE || step->subject_lane != claim->subject_lane)
            continue;
        struct ref to = step->to;
        if (to.kind == REF_ROLE && claim->subject.kind == REF_ROLE &&
            to.role == claim->subject.role) {
            to = claim->any ? (struct ref){0} : claim->to;
            to.part = step->to.part ? step->to.part : to.part;
        }
        waiter->interaction->starting = waiter->position;
        struct resolved_role target = role_of(sim, waiter->interaction, &to);
        /* A spot that a waiter carries would move with each new choice of a place. */
        return !step->near_mm && role_spot(sim, target, spot) &&
               !(target.entity && line_has_walker(sim, pose_carrier(target.entity)));
    }
    return false;
}

/* If the line begins just where its waiters are served, that place is the holder's. */
static int64_t front_mm(struct sim *sim, const struct waiter *waiter) {
    struct spot spot;
    if (!find_serving_spot(sim, waiter, &spot))
        return 0;
    int64_t apart_mm = point_ground_distance(spot.approach, waiter->fields->line.items[0]);
    return apart_mm < radius_of(waiter) ? 2 * radius_of(waiter) + LINE_ELBOW_ROOM_MM : 0;
}

static int64_t least_gap_mm(int64_t along_mm) {
    return fixed_max((along_mm - PROMPT_MM) / GAP_RATIO, LEAST_MOVE_MM);
}

bool line_place_choose(struct sim *sim, const struct waiter *waiter, struct line_place *place) {
    const struct waiter_fields *own = waiter->fields;
    const struct waiter *ahead = OWNER_OF(waiter->in_line.previous, struct waiter, in_line);
    int64_t ahead_mm = ahead ? ahead->fields->along_mm : front_mm(sim, waiter);
    int64_t first_mm = ahead_mm;
    if (ahead && ahead->fields->place.set)
        first_mm += radius_of(ahead) + radius_of(waiter) + LINE_ELBOW_ROOM_MM;
    *place = (struct line_place){.along_mm = own->along_mm};
    struct pose pose;
    bool may_stay = own->place.set && own->along_mm >= first_mm &&
                    line_track_at(sim, &waiter->line->track, own->along_mm, &pose) &&
                    fits_at(sim, waiter, pose, place) &&
                    point_equal(place->at.value, own->place.value);
    int64_t last_mm = may_stay ? own->along_mm - least_gap_mm(first_mm) : INT64_MAX;
    last_mm = fixed_min(last_mm, first_mm + SEARCH_MM);
    int failures = 0;
    for (struct line_place trial = {.along_mm = first_mm};
         trial.along_mm <= last_mm && failures < MOST_FAILED_PATHS; trial.along_mm += PROBE_MM) {
        if (!line_track_at(sim, &waiter->line->track, trial.along_mm, &pose))
            break;
        if (!fits_at(sim, waiter, pose, &trial))
            continue;
        if (can_reach(sim, line_walker(waiter), trial.at.value)) {
            *place = trial;
            return true;
        }
        trial.along_mm += radius_of(waiter) << failures++;
    }
    if (!may_stay)
        *place = (struct line_place){.along_mm = ahead_mm};
    return may_stay || !failures;
}

void line_place_index(struct sim *sim, struct waiter *waiter) {
    area_index_remove(&sim->pool, &sim->queues->places, &waiter->place);
    if (!waiter->fields->place.set)
        return;
    waiter->place.bounds = square_around(waiter->fields->place.value, radius_of(waiter));
    waiter->place.tags = ANY_TAG;
    area_index_add(&sim->pool, &sim->queues->places, &waiter->place);
}

void line_place_take(struct sim *sim, struct waiter *waiter, struct line_place place) {
    const struct waiter_fields *own = waiter->fields;
    bool stays = own->place.set == place.at.set && point_equal(own->place.value, place.at.value) &&
                 own->facing == place.facing;
    if (stays && own->along_mm == place.along_mm)
        return;
    journal_set_int(&sim->journal, waiter->row, FIELD_WAITER_ALONG, place.along_mm);
    journal_set(&sim->journal, waiter->row, FIELD_WAITER_PLACE, &place.at);
    journal_set_int(&sim->journal, waiter->row, FIELD_WAITER_FACING, place.facing);
    journal_set_bool(&sim->journal, waiter->row, FIELD_WAITER_SENT, own->sent && stays);
    line_place_index(sim, waiter);
    line_place_doubt(sim, OWNER_OF(waiter->in_line.next, struct waiter, in_line));
    if (place.at.set)
        search_places((struct place_search){sim, waiter, place.at.value}, displace);
}

/* Those whose line has moved come first, so that nobody avoids a place that is about to go. */
void line_place_doubt(struct sim *sim, struct waiter *waiter) {
    if (waiter)
        heap_set(&sim->pool, &sim->queues->unplaced, &waiter->in_unplaced, !waiter->line_moved,
                 waiter->fields->ticket);
}

static bool doubt(void *context, const struct indexed_area *area) {
    line_place_doubt(context, OWNER_OF(area, struct waiter, place));
    return false;
}

void line_places_doubt(struct sim *sim, struct rectangle area) {
    area_index_search(&sim->queues->places,
                      &(struct area_search){.within = rectangle_grown(area, EDIT_MARGIN_MM),
                                            .tags = ANY_TAG,
                                            .visit = doubt,
                                            .context = sim});
}
