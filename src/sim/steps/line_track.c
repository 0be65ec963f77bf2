/* Lays a track a leg at a time, by a depth-first search of the floor. */
#include "sim/steps/line_track.h"

#include "world/sweep.h"

enum {
    ANY_TAG = 1,
    SLACK_MM = 20,   /* for rounding, in the distance between legs */
    MOST_ENDS = 64,  /* along the given points */
    MOST_STRIDES = 4 /* to leave a wall that the only point is in */
};

struct track_leg {
    struct point from, to;
    int64_t start_mm, length_mm;
    int64_t facing; /* towards `from` */
    struct indexed_area area;
};

/* In degrees, the gentlest first. */
static const int turns[] = {0, 30, -30, 60, -60, 90, -90, 120, -120, 150, -150, 180};

/* The room that one walker of the level's size takes up. */
static int64_t stride_mm(const struct sim *sim) {
    return 2 * fixed_max(sim->content->walker_radius_mm, LINE_LEAST_RADIUS_MM) + LINE_ELBOW_ROOM_MM;
}

static int64_t length_of(const struct line_track *track) {
    const struct track_leg *last = track->legs.items[track->legs.count - 1];
    return last->start_mm + last->length_mm;
}

static void add_leg(struct sim *sim, struct line_track *track, struct point from, struct point to) {
    struct track_leg *leg = POOL_NEW(&sim->pool, struct track_leg);
    struct point2 ends[] = {point2_of(from), point2_of(to)};
    *leg = (struct track_leg){from,
                              to,
                              track->legs.count ? length_of(track) : 0,
                              point_ground_distance(from, to),
                              point_heading(to, from, track->facing),
                              .area = {.bounds = rectangle_around(ends, 2), .tags = ANY_TAG}};
    track->bounds =
        track->legs.count ? rectangle_union(track->bounds, leg->area.bounds) : leg->area.bounds;
    VEC_PUSH(&sim->pool, &track->legs, leg);
    area_index_add(&sim->pool, &track->index, &leg->area);
}

static struct pose pose_on(const struct line_track *track, int64_t along_mm) {
    size_t low = 0;
    for (size_t high = track->legs.count; high - low > 1;) {
        size_t middle = (low + high) / 2;
        *(track->legs.items[middle]->start_mm >= along_mm ? &high : &low) = middle;
    }
    const struct track_leg *leg = track->legs.items[low];
    if (!along_mm || !leg->length_mm)
        return (struct pose){leg->from, track->facing};
    return (struct pose){
        point_between(leg->from, leg->to, along_mm - leg->start_mm, leg->length_mm), leg->facing};
}

static struct point on_floor_near(const struct sim *sim, struct point at) {
    int64_t half_height_mm = level_walker_height_mm(sim->content->level) / 2;
    return world_floor_below(sim->world, point_make(at.x, at.y + half_height_mm, at.z));
}

static void lay_given_legs(struct sim *sim, struct line_track *track) {
    const struct point *points = track->points.items;
    add_leg(sim, track, points[0], points[0]);
    for (size_t i = 1; i < track->points.count; i++)
        if (point_ground_distance(points[i - 1], points[i]))
            add_leg(sim, track, points[i - 1], points[i]);
    int64_t length_mm = track->given_mm = length_of(track);
    for (int64_t i = fixed_min(length_mm / stride_mm(sim), MOST_ENDS); i >= 0; i--) {
        struct pose pose = pose_on(track, length_mm - i * stride_mm(sim));
        VEC_PUSH(&sim->pool, &track->ends,
                 (struct pose){on_floor_near(sim, pose.at), pose.facing + FULL_TURN / 2});
    }
}

struct crowding {
    struct point at;
    int64_t apart_mm, height_mm;
};

static bool is_crowded_by(void *context, const struct indexed_area *area) {
    const struct crowding *crowding = context;
    const struct track_leg *leg = OWNER_OF(area, struct track_leg, area);
    struct point2 at = point2_of(crowding->at);
    struct point2 nearest = leg->length_mm
                                ? point2_nearest(point2_of(leg->from), point2_of(leg->to), at)
                                : point2_of(leg->from);
    return point2_distance(nearest, at) < crowding->apart_mm &&
           crowding->at.y > fixed_min(leg->from.y, leg->to.y) - crowding->height_mm &&
           crowding->at.y < fixed_max(leg->from.y, leg->to.y) + crowding->height_mm;
}

static bool is_near_track(const struct sim *sim, const struct line_track *track, struct point at) {
    struct point first = track->points.items[0];
    struct point served = point_offset(first, track->facing, point_make(0, 0, 2 * stride_mm(sim)));
    if (point_distance(at, served) < 2 * stride_mm(sim))
        return true; /* the space in front of the line is for whoever is being served */
    struct crowding crowding = {at, stride_mm(sim) - SLACK_MM,
                                level_walker_height_mm(sim->content->level)};
    struct point2 middle = point2_of(at);
    return area_index_search(
        &track->index, &(struct area_search){.within = rectangle_grown(rectangle_around(&middle, 1),
                                                                       (int32_t)crowding.apart_mm),
                                             .tags = ANY_TAG,
                                             .visit = is_crowded_by,
                                             .context = &crowding});
}

/* Puts `to` on the floor. Returns whether a walker can go straight there, through no door. Whether
 * a door is open must not matter, since that is no edit. */
static bool can_step(const struct sim *sim, struct point from, struct point *to) {
    int32_t radius_mm = sim->content->walker_radius_mm;
    struct door_crossing crossing;
    struct point end = world_sweep(
        sim->world,
        &(struct sweep){.from = from, .to = *to, .radius_mm = radius_mm, .opens_doors = true});
    bool arrives = point_ground_distance(end, *to) <= SWEEP_SLACK_MM;
    *to = end;
    return arrives && !world_next_door(sim->world, from, end, -1, &crossing);
}

static bool go_on_from(struct sim *sim, struct line_track *track, struct pose end,
                       int64_t distance_mm, bool from_wall) {
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        int64_t heading = fixed_wrap_angle(end.facing + (int64_t)turns[i] * (FULL_TURN / 360));
        struct point to = point_offset(end.at, heading, point_make(0, 0, distance_mm));
        if (is_near_track(sim, track, to))
            continue;
        to = from_wall ? on_floor_near(sim, to) : to;
        if (from_wall ? !world_on_floor(sim->world, to) : !can_step(sim, end.at, &to))
            continue;
        add_leg(sim, track, end.at, to);
        VEC_PUSH(&sim->pool, &track->ends, (struct pose){to, heading});
        return true;
    }
    return false;
}

/* A line may begin at something that is set into a wall, such as a hatch. */
static bool leave_wall(struct sim *sim, struct line_track *track, struct pose end) {
    for (int64_t i = 1; !length_of(track) && i <= MOST_STRIDES; i++)
        if (go_on_from(sim, track, end, i * stride_mm(sim), true))
            return true;
    return false;
}

static bool extend(struct sim *sim, struct line_track *track) {
    for (; track->ends.count; track->ends.count--) {
        struct pose end = track->ends.items[track->ends.count - 1];
        if (world_on_floor(sim->world, end.at) ? go_on_from(sim, track, end, stride_mm(sim), false)
                                               : leave_wall(sim, track, end))
            return true;
    }
    return false;
}

bool line_track_at(struct sim *sim, struct line_track *track, int64_t along_mm, struct pose *pose) {
    if (!track->legs.count)
        lay_given_legs(sim, track);
    while (along_mm <= LINE_LONGEST_MM && length_of(track) < along_mm)
        if (!extend(sim, track))
            return false;
    if (along_mm > LINE_LONGEST_MM)
        return false;
    *pose = pose_on(track, along_mm);
    pose->at = on_floor_near(sim, pose->at);
    return true;
}

void line_track_meet_edit(struct sim *sim, struct line_track *track, struct rectangle area) {
    int32_t margin_mm = (int32_t)((MOST_STRIDES + 1) * stride_mm(sim));
    if (track->legs.count && rectangle_meets(rectangle_grown(track->bounds, margin_mm), area))
        line_track_clear(sim, track);
}

void line_track_clear(struct sim *sim, struct line_track *track) {
    for (size_t i = 0; i < track->legs.count; i++)
        pool_free(&sim->pool, track->legs.items[i]);
    pool_free(&sim->pool, (void *)track->legs.items);
    pool_free(&sim->pool, track->ends.items);
    map_release(&sim->pool, &track->index.bins);
    *track = (struct line_track){.points = track->points, .facing = track->facing};
}
