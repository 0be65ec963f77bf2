/* Decides how much room a walker gives up. One that gets nowhere for a while accepts less, and in
 * the end passes through the others, so everybody arrives. It does not wait for room that the walls
 * will never leave. */
#include "render/crowd/sidestep.h"

enum { BRUSH_MS = 700, GHOST_MS = 40000 }; /* without progress */
enum { ROOMY = 3300 };

/* How long a walker stays face to face with someone, in a place with less than so much room.
 * Those who stand count as walls. */
static const struct {
    int64_t room, press_ms, through_ms;
} patience[] = {{825, 500, 4000}, {ROOMY, 3500, 15000}, {INT64_MAX, 8000, 15000}};

static void squeeze_for(const struct lookout *lookout, enum squeeze squeeze) {
    struct avoider *avoider = &lookout->walk->avoider;
    int64_t touch_mm = lookout->body->radius_mm;
    touch_mm += lookout->count ? lookout->neighbours[0].body->radius_mm : 0;
    avoider->squeeze = squeeze;
    avoider->squeeze_until_us = fixed_max(lookout->played_us, avoider->mark_us) +
                                walk_time_for_us(lookout->walk, 1 + 2 * touch_mm);
}

/* Returns how far apart two centres can be across a passage, up to `touch_mm` or more. */
static int64_t room_across(const struct lookout *lookout, struct point at, struct point2 along,
                           int64_t touch_mm) {
    struct point2 across = point2_leftwards((struct point2){0}, along, touch_mm);
    return point_ground_distance(
        sidestep_sweep(lookout, at,
                       point_make((int64_t)at.x + across.x, at.y, (int64_t)at.z + across.z)),
        sidestep_sweep(lookout, at,
                       point_make((int64_t)at.x - across.x, at.y, (int64_t)at.z - across.z)));
}

/* Returns how far apart the walker and another could pass between the walls at a point, in
 * thousandths of their two radii, up to ROOMY or more. */
static int64_t room_to_pass(const struct lookout *lookout, const struct body *other,
                            struct point at) {
    int64_t touch_mm = (int64_t)other->radius_mm + lookout->body->radius_mm;
    int64_t room_mm =
        room_across(lookout, at, lookout_intent(lookout, lookout->body), 2 * touch_mm);
    return (room_mm + lookout->body->radius_mm - other->radius_mm) * FIXED_ONE / touch_mm;
}

static enum squeeze squeeze_into(int64_t room) {
    enum squeeze squeeze = SQUEEZE_NONE;
    while (squeeze < SQUEEZE_THROUGH && room < spacings[squeeze].alarm)
        squeeze++;
    return squeeze;
}

static const struct body *opponent_of(const struct lookout *lookout) {
    for (size_t i = 0; i < lookout->count; i++) {
        const struct neighbour *neighbour = &lookout->neighbours[i];
        if (lookout_is_near(lookout, neighbour->body, 3) &&
            dot_product(neighbour->trail.at[0], lookout_intent(lookout, lookout->body)) > 0 &&
            !lookout_is_fellow(lookout, neighbour->body))
            return neighbour->body;
    }
    return NULL;
}

static enum squeeze squeeze_needed(const struct lookout *lookout, int64_t elapsed_us) {
    struct avoider *avoider = &lookout->walk->avoider;
    const struct body *opponent = opponent_of(lookout);
    if (!opponent)
        return SQUEEZE_NONE;
    avoider->opposed_us += elapsed_us / (lookout_is_near(lookout, opponent, 1) ? 1 : 2);
    int64_t room = room_to_pass(lookout, opponent, lookout->body->at[0]);
    size_t place = 0;
    while ((opponent->moves ? room : fixed_min(room, ROOMY - 1)) >= patience[place].room)
        place++;
    int64_t opposed_ms = avoider->opposed_us / 1000 / lookout->stretch;
    /* Where there is room at the other's place, the other can step aside. */
    enum squeeze squeeze = squeeze_into(room);
    if (squeeze)
        squeeze = squeeze_into(fixed_max(room, room_to_pass(lookout, opponent, opponent->at[0])));
    if (squeeze == SQUEEZE_THROUGH || opposed_ms >= patience[place].through_ms)
        return SQUEEZE_THROUGH;
    return opposed_ms >= patience[place].press_ms ? SQUEEZE_PRESS : squeeze;
}

bool squeeze_out_of_pile(const struct lookout *lookout, bool is_new) {
    const struct avoider *avoider = &lookout->walk->avoider;
    if (!(is_new || avoider->squeeze == SQUEEZE_GHOST || avoider->overlapping.count >= BODY_PILE) ||
        !body_is_in_pile(lookout->render, lookout->body))
        return false;
    squeeze_for(lookout, SQUEEZE_GHOST);
    return true;
}

void squeeze_update(struct lookout *lookout) {
    struct walk *walk = lookout->walk;
    struct avoider *avoider = &walk->avoider;
    /* A freeze is not time spent stuck. */
    int64_t elapsed_us =
        fixed_clamp(lookout->render->now_us - avoider->looked_us, 0, BODY_FRESH_US);
    avoider->looked_us = lookout->render->now_us;
    int64_t headway_us = fixed_clamp(walk_time_for_us(walk, lookout->body->radius_mm),
                                     CROWD_STEP_US / 2, knot_us(2, lookout->stretch));
    if (lookout->played_us >= avoider->mark_us + headway_us) {
        avoider->mark_us = lookout->played_us;
        avoider->stuck_us = avoider->opposed_us = 0;
    } else if (!walk->halted_at) {
        avoider->stuck_us += elapsed_us;
    }
    if (lookout->played_us >= avoider->squeeze_until_us)
        avoider->squeeze = SQUEEZE_NONE;
    if (walk->activity.head.rate >= FIXED_ONE && avoider->stuck_us <= BODY_FRESH_US)
        return;
    enum squeeze was = avoider->squeeze;
    lookout_gather(lookout);
    enum squeeze needed = squeeze_needed(lookout, elapsed_us);
    int64_t stuck_ms = avoider->stuck_us / 1000 / lookout->stretch;
    if (stuck_ms >= GHOST_MS)
        needed = SQUEEZE_GHOST;
    else if (stuck_ms >= BRUSH_MS && !needed)
        needed = SQUEEZE_BRUSH;
    if (needed && needed >= avoider->squeeze)
        squeeze_for(lookout, needed);
    if (avoider->squeeze != was)
        lookout_gather(lookout);
}
