/* Records each meeting in which a walker is shown passing through someone. */
#include "render/crowd/lookout.h"

static bool is_overlapping(const struct walk *walk, const struct shown_entity *entity) {
    for (size_t i = 0; i < walk->avoider.overlapping.count; i++)
        if (walk->avoider.overlapping.items[i] == entity->name)
            return true;
    return false;
}

static bool is_closer_than(int64_t squared, int64_t touch_mm, int64_t share) {
    return squared * FIXED_ONE * FIXED_ONE < touch_mm * touch_mm * share * share;
}

static void record(const struct lookout *lookout, const struct body *other) {
    const struct activity *activity = &lookout->walk->activity;
    record_put(lookout->render->records, RECORD_OVERLAP,
               &(struct overlap){lookout->render->now_us, activity->job->op.id,
                                 activity->entity->name, other->entity->name,
                                 lookout->body->at[0]});
}

/* Returns whether the two overlap in the next step, and records that if it is news. */
static bool note(const struct lookout *lookout, const struct neighbour *neighbour) {
    const struct walk *walk = lookout->walk;
    const struct body *other = neighbour->body;
    int64_t touch_mm = (int64_t)other->radius_mm + lookout->body->radius_mm;
    struct point2 offset = neighbour->trail.at[0];
    int64_t nearest =
        fixed_min(squared_length(offset),
                  nearest_squared(offset, difference(neighbour->trail.at[1], lookout->plan.at[1])));
    if (!(neighbour->spans & 1) || nearest > touch_mm * touch_mm)
        return false;
    if (is_overlapping(walk, other->entity) ||
        (other->walk && is_overlapping(other->walk, lookout->body->entity)))
        return is_closer_than(nearest, touch_mm, OVERLAP_ENDS);
    if (!is_closer_than(nearest, touch_mm, OVERLAP_BEGINS))
        return false;
    /* Setting off from a place that two share is not passing through. */
    if (walk->activity.job->started_us != lookout->render->now_us ||
        !is_closer_than(squared_length(offset), touch_mm, OVERLAP_BEGINS))
        record(lookout, other);
    return true;
}

void overlaps_note(const struct lookout *lookout) {
    const char *names[MOST_NEIGHBOURS];
    size_t count = 0;
    for (size_t i = 0; i < lookout->count; i++)
        if (note(lookout, &lookout->neighbours[i]))
            names[count++] = lookout->neighbours[i].body->entity->name;
    struct avoider *avoider = &lookout->walk->avoider;
    avoider->overlapping.count = 0;
    for (size_t i = 0; i < count; i++)
        VEC_PUSH(&lookout->render->pool, &avoider->overlapping, names[i]);
}
