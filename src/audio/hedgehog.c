/* The space around the listener: the rays, and what is made of them. */
#include "audio/hedgehog.h"

#include "base/fixed.h"
#include "world/rays.h"

enum {
    TOP_PITCH = HEDGEHOG_PITCHES - 1, /* straight up */
    SOUND_SPEED = 343000,
    OUTDOORS_FROM = 500,
    ANY_MM = HEDGEHOG_REACH_MM + 1,
    /* The least changes that are noticed. A distance must change by both of its two. */
    NOTICED_MM = 250,
    NOTICED_SHARE = 100,
    NOTICED_ANGLE = 30000,
    NOTICED_OUTDOORNESS = 100,
};

/* The first row whose distances are all above the space's own gives its tail. */
static const struct {
    enum reverb_tail tail;
    bool outdoors;
    int64_t horizontal_mm, elevated_mm, ceiling_mm;
} tails[] = {
    {TAIL_SMALL_ROOM, false, 3000, ANY_MM, 4000}, {TAIL_ROOM, false, 8000, ANY_MM, 4000},
    {TAIL_HALL, false, ANY_MM, ANY_MM, 4000},     {TAIL_HIGH_HALL, false, ANY_MM, ANY_MM, ANY_MM},
    {TAIL_STREET, true, ANY_MM, 30000, ANY_MM},   {TAIL_YARD, true, 25000, ANY_MM, ANY_MM},
    {TAIL_OPEN, true, ANY_MM, ANY_MM, ANY_MM},
};

static struct ring feel(const struct world *world, struct point ear, size_t pitch) {
    int64_t up = 0;
    int64_t out = 0;
    fixed_direction((int64_t)pitch * (FULL_TURN / 4 / TOP_PITCH), &up, &out);
    struct point ray = point_make(0, fixed_scale(HEDGEHOG_REACH_MM, up, UNIT_LENGTH),
                                  fixed_scale(HEDGEHOG_REACH_MM, out, UNIT_LENGTH));
    struct ring ring = {.nearest_mm = HEDGEHOG_REACH_MM};
    /* Straight up, the directions are all one. */
    int64_t turn = pitch == TOP_PITCH ? FULL_TURN : FULL_TURN / HEDGEHOG_DIRECTIONS;
    for (int64_t direction = 0; direction < FULL_TURN; direction += turn) {
        int64_t distance_mm = 0;
        if (!rays_first_hit(world, ear, point_offset(ear, direction, ray),
                            RAY_WALLS_AND_CLOSED_DOORS, &distance_mm))
            distance_mm = HEDGEHOG_REACH_MM;
        ring.total_mm += fixed_min(distance_mm, HEDGEHOG_REACH_MM);
        if (distance_mm < ring.nearest_mm)
            ring = (struct ring){ring.total_mm, distance_mm, direction};
    }
    return ring;
}

bool hedgehog_step(struct hedgehog *hedgehog, const struct world *world, struct point ear) {
    if (!hedgehog->pitch) {
        if (hedgehog->current && point_equal(ear, hedgehog->ear))
            return false;
        hedgehog->current = true;
        hedgehog->ear = ear;
        if (world_in_wall(world, ear))
            return false;
    }
    hedgehog->rings[hedgehog->pitch] = feel(world, hedgehog->ear, hedgehog->pitch);
    hedgehog->pitch = (hedgehog->pitch + 1) % HEDGEHOG_PITCHES;
    return !hedgehog->pitch;
}

struct space hedgehog_space(const struct hedgehog *hedgehog) {
    int64_t elevated_mm = 0;
    for (size_t pitch = 1; pitch < TOP_PITCH; pitch++)
        elevated_mm += hedgehog->rings[pitch].total_mm;
    return (struct space){
        .horizontal_mm = fixed_scale(hedgehog->rings[0].total_mm, 1, HEDGEHOG_DIRECTIONS),
        .elevated_mm = fixed_scale(elevated_mm, 1, (int64_t)HEDGEHOG_DIRECTIONS * (TOP_PITCH - 1)),
        .ceiling_mm = hedgehog->rings[TOP_PITCH].nearest_mm};
}

struct space hedgehog_feel(const struct world *world, struct point ear) {
    struct hedgehog hedgehog = {0};
    for (size_t pitch = 0; pitch < HEDGEHOG_PITCHES; pitch++)
        hedgehog.rings[pitch] = feel(world, ear, pitch);
    return hedgehog_space(&hedgehog);
}

enum reverb_tail hedgehog_tail(struct space space) {
    size_t row = 0;
    while (tails[row].outdoors != (space.outdoorness >= OUTDOORS_FROM) ||
           tails[row].horizontal_mm <= space.horizontal_mm ||
           tails[row].elevated_mm <= space.elevated_mm || tails[row].ceiling_mm <= space.ceiling_mm)
        row++;
    return tails[row].tail;
}

static int64_t echo_us(int64_t distance_mm) {
    return fixed_scale(2 * distance_mm, SECOND_US, SOUND_SPEED);
}

static bool differs(struct maybe_int was, struct maybe_int is, int64_t least) {
    int64_t change = fixed_abs(is.value - was.value);
    return was.set != is.set ||
           (change >= least && change * FIXED_ONE >= was.value * NOTICED_SHARE);
}

static bool is_news(const struct audio_cue *was, const struct audio_cue *is) {
    int64_t turn = fixed_wrap_angle(is->direction.value - was->direction.value);
    return was->tail != is->tail || fixed_min(turn, FULL_TURN - turn) >= NOTICED_ANGLE ||
           differs(was->outdoorness, is->outdoorness, NOTICED_OUTDOORNESS) ||
           differs(was->delay_us, is->delay_us, echo_us(NOTICED_MM)) ||
           differs(was->ceiling_mm, is->ceiling_mm, NOTICED_MM) ||
           differs(was->horizontal_mm, is->horizontal_mm, NOTICED_MM) ||
           differs(was->elevated_mm, is->elevated_mm, NOTICED_MM);
}

bool hedgehog_report(struct hedgehog *hedgehog, struct space space, enum reverb_tail tail,
                     struct audio_cue *cue) {
    const struct ring *level = &hedgehog->rings[0];
    cue->kind = AUDIO_SPACE;
    cue->at = hedgehog->ear;
    if (level->nearest_mm < HEDGEHOG_REACH_MM) {
        cue->direction = SOME_INT(level->nearest_direction);
        cue->delay_us = SOME_INT(echo_us(level->nearest_mm));
    }
    if (space.ceiling_mm < HEDGEHOG_REACH_MM)
        cue->ceiling_mm = SOME_INT(space.ceiling_mm);
    cue->horizontal_mm = SOME_INT(space.horizontal_mm);
    cue->elevated_mm = SOME_INT(space.elevated_mm);
    cue->outdoorness = SOME_INT(space.outdoorness);
    cue->tail = tail;
    if (!is_news(&hedgehog->reported, cue))
        return false;
    hedgehog->reported = *cue;
    return true;
}
