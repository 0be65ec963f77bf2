/* Casting the space probe's rays, and choosing a reverb tail from their lengths. */
#include "audio/reverb.h"

enum {
    TOP_PITCH = SPACE_PROBE_PITCHES - 1, /* straight up */
    SOUND_SPEED = 343000,
    OUTDOORS_FROM = 500,
    ANY_MM = SPACE_PROBE_REACH_MM + 1,
    /* The least changes that cause a new cue. A distance must change by NOTICED_MM and also by
       NOTICED_SHARE thousandths. */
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

static struct probe_ring cast_ring(const struct sound_rays *rays, struct point ear, int64_t pitch) {
    int64_t up = 0;
    int64_t out = 0;
    fixed_direction(pitch * (FULL_TURN / 4 / TOP_PITCH), &up, &out);
    struct point ray = point_make(0, fixed_scale(SPACE_PROBE_REACH_MM, up, UNIT_LENGTH),
                                  fixed_scale(SPACE_PROBE_REACH_MM, out, UNIT_LENGTH));
    struct probe_ring ring = {.nearest_mm = SPACE_PROBE_REACH_MM};
    /* Straight up, the directions are all one. */
    int64_t turn = pitch == TOP_PITCH ? FULL_TURN : FULL_TURN / SPACE_PROBE_DIRECTIONS;
    for (int64_t direction = 0; direction < FULL_TURN; direction += turn) {
        int64_t distance_mm = 0;
        if (!sound_rays_first_hit(rays, ear, point_offset(ear, direction, ray), &distance_mm))
            distance_mm = SPACE_PROBE_REACH_MM;
        ring.total_mm += fixed_min(distance_mm, SPACE_PROBE_REACH_MM);
        if (distance_mm < ring.nearest_mm)
            ring = (struct probe_ring){ring.total_mm, distance_mm, direction};
    }
    return ring;
}

bool space_probe_step(struct space_probe *probe, const struct world *world, struct point ear) {
    if (!probe->pitch) {
        if (probe->current && point_equal(ear, probe->ear))
            return false;
        probe->current = true;
        probe->ear = ear;
        if (world_in_wall(world, ear))
            return false;
    }
    const struct sound_rays rays = {.screens = screens_between(world, probe->ear, probe->ear)};
    probe->rings[probe->pitch] = cast_ring(&rays, rays.screens.ends[0], probe->pitch);
    probe->pitch = (probe->pitch + 1) % SPACE_PROBE_PITCHES;
    return !probe->pitch;
}

struct space_measures space_probe_space(const struct space_probe *probe) {
    int64_t elevated_mm = 0;
    for (size_t pitch = 1; pitch < TOP_PITCH; pitch++)
        elevated_mm += probe->rings[pitch].total_mm;
    return (struct space_measures){
        .horizontal_mm = fixed_scale(probe->rings[0].total_mm, 1, SPACE_PROBE_DIRECTIONS),
        .elevated_mm =
            fixed_scale(elevated_mm, 1, (int64_t)SPACE_PROBE_DIRECTIONS * (TOP_PITCH - 1)),
        .ceiling_mm = probe->rings[TOP_PITCH].nearest_mm};
}

struct space_measures space_probe_sweep(const struct sound_rays *rays, struct point ear) {
    struct space_probe probe = {0};
    for (int64_t pitch = 0; pitch < SPACE_PROBE_PITCHES; pitch++)
        probe.rings[pitch] = cast_ring(rays, ear, pitch);
    return space_probe_space(&probe);
}

enum reverb_tail space_probe_tail(struct space_measures space) {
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

static bool has_changed(const struct space_report *was, const struct space_report *is) {
    int64_t turn = fixed_wrap_angle(is->direction.value - was->direction.value);
    return was->tail != is->tail || fixed_min(turn, FULL_TURN - turn) >= NOTICED_ANGLE ||
           differs(was->outdoorness, is->outdoorness, NOTICED_OUTDOORNESS) ||
           differs(was->delay_us, is->delay_us, echo_us(NOTICED_MM)) ||
           differs(was->ceiling_mm, is->ceiling_mm, NOTICED_MM) ||
           differs(was->horizontal_mm, is->horizontal_mm, NOTICED_MM) ||
           differs(was->elevated_mm, is->elevated_mm, NOTICED_MM);
}

bool space_probe_report(struct space_probe *probe, struct space_measures space,
                        enum reverb_tail tail) {
    const struct probe_ring *level = &probe->rings[0];
    struct space_report report = {.tail = tail,
                                  .ear = probe->ear,
                                  .horizontal_mm = SOME_INT(space.horizontal_mm),
                                  .elevated_mm = SOME_INT(space.elevated_mm),
                                  .outdoorness = SOME_INT(space.outdoorness)};
    if (level->nearest_mm < SPACE_PROBE_REACH_MM) {
        report.direction = SOME_INT(level->nearest_direction);
        report.delay_us = SOME_INT(echo_us(level->nearest_mm));
    }
    if (space.ceiling_mm < SPACE_PROBE_REACH_MM)
        report.ceiling_mm = SOME_INT(space.ceiling_mm);
    if (!has_changed(&probe->reported, &report))
        return false;
    probe->reported = report;
    return true;
}

struct audio_cue space_probe_cue(const struct space_probe *probe, const char *listener,
                                 int64_t now_us) {
    const struct space_report *report = &probe->reported;
    return (struct audio_cue){.kind = AUDIO_SPACE,
                              .at_us = now_us,
                              .actor = listener,
                              .at = report->ear,
                              .direction = report->direction,
                              .delay_us = report->delay_us,
                              .ceiling_mm = report->ceiling_mm,
                              .horizontal_mm = report->horizontal_mm,
                              .elevated_mm = report->elevated_mm,
                              .outdoorness = report->outdoorness,
                              .tail = report->tail};
}
