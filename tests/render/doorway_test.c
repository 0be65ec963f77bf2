/* A door is closed and locked at every moment of a passage. Whoever has not left it by then ends on
 * the side that they came from, and is never shown passing it while it is shut. */
#include "render/onlooker.h"
#include "support/scratch.h"
#include "support/take.h"
#include "support/test.h"
#include "world/built.h"

#include <math.h>

/* ann goes east from x = 2.5 at 1 m/s. The door is between `near` and `far`. */
static const struct site {
    const char *text;
    double near, far;
} sites[] = {
    {"level: {text: \"....#.....\\n..../.....\\n....#.....\\n\"}\n"
     "doors: {gate: {at: [4.5, 1.5]}}\n",
     4, 5},
    {"level: {text: \"....//....\\n....//....\\n....//....\\n\"}\n"
     "doors: {gate: {at: [4.5, 1.5]}}\n",
     4, 6},
    {"level: {file: rooms.obj}\n"
     "doors: {gate: {at: [4.5, 1.5], open: true, facing: 90, size: [1, 2, 0.6]}}\n",
     4.2, 4.8},
};

static struct bytes encoded_rooms(void) {
    struct built built = {0};
    struct bytes encoded = {0};
    built_room(&built, (struct point){0}, 10000, 3000);
    built_wall(&built, (struct point){4500, 0, 0}, (struct point){4500, 0, 3000}, 1500);
    built_door(&built, (struct point){4500, 0, 1500}, FULL_TURN / 4);
    struct mesh mesh = built_mesh(&built);
    struct doorway thick = mesh.doorways[0];
    struct level *level = NULL;
    struct error error;
    thick.thickness_mm = 600;
    mesh.doorways = &thick;
    REQUIRE_OK(level_make_mesh(&mesh, &level, &error), error);
    level_encode(level, &encoded);
    level_destroy(level);
    built_release(&built);
    return encoded;
}

static const char *const ways[] = {
    "{route: ann, to: [7.5, 1.5]}",
    "{route: ann, to: [4.4, 1.5]}, {route: ann, to: [7.5, 1.5]}",
    "{steer: ann, velocity: [1, 0]}, {at: 2.2, steer: ann, velocity: [1, 0.01]}",
    "{play: {ann: roll}}",
    "{play: {ann: [hop, hop]}}",
};

/* The renderer is on time, is late with ann, or runs ahead of the simulation. */
enum { ON_TIME, LATE, AHEAD, TIMINGS };

struct picture {
    const struct site *site;
    const char *scenario;
    struct cue motion;
    bool open;
    double x;
};

static double shown_x(const struct cue *motion, int64_t now_us) {
    if (motion->kind != CUE_CLIP)
        return onlooker_follow(motion, now_us).x;
    double part = fmin((double)(now_us - motion->at_us) / fmax((double)motion->duration_us, 1), 1);
    return (motion->points.items[0].x * (1 - part) + motion->points.items[1].x * part) / 1000;
}

static void go_to(struct picture *picture, double x) {
    double middle = (picture->site->near + picture->site->far) / 2;
    REQUIRE(picture->open || (x - middle) * (picture->x - middle) >= 0,
            "from %.3f to %.3f through a shut door:\n%s", picture->x, x, picture->scenario);
    picture->x = x;
}

static void obey(struct picture *picture, const struct cue *cue, int timing) {
    if (picture->motion.kind)
        go_to(picture, shown_x(&picture->motion, cue->at_us));
    if (cue->kind == CUE_DOOR)
        picture->open = cue->open.value;
    if (cue->kind == CUE_DOOR || !text_equal(cue->actor, "ann") ||
        (cue->kind != CUE_STOP && !cue->points.count))
        return;
    picture->motion = *cue;
    double x = shown_x(cue, cue->at_us);
    REQUIRE(fabs(x - picture->x) < 0.01 || timing == AHEAD, "a jump from %.3f to %.3f:\n%s",
            picture->x, x, picture->scenario);
    picture->x = x;
}

static const char *scenario_of(const struct site *site, const char *way, int timing, double at) {
    return scratch_printf(
        "tick_rate: 10\n%sclips: {roll: {length: 5, moves: [0, 0, 5]}, doze: {length: 1.3},\n"
        "  hop: {length: 2, moves: [0, 0, 2]}}\n"
        "actors: {ann: {at: [2.5, 1.5], facing: 90, speed: 1, catch_up: false},\n"
        "  bob: {at: [1, 1]}}\n"
        "script: [%s%s,\n  {at: %.1f, door: gate, open: false, locked: true},\n"
        "  {at: 12, move: ann, to: [1, 2], for: 0.1}]\n%s",
        site->text, timing == LATE ? "{play: {bob: doze}, also_blocks: ann}, " : "", way, at,
        timing == AHEAD ? scratch_printf("stalls: [{at: %.1f, for: 0.8}]", at - 0.1) : "");
}

static void check_passage(const struct site *site, const char *way, int timing, double at,
                          struct span level) {
    struct picture picture = {site, scenario_of(site, way, timing, at), .open = true, .x = 2.5};
    struct take *take = take_run_on(picture.scenario, level);
    struct op flight = {0};
    for (size_t i = 0; i < take->records.count; i++) {
        const struct taken *record = take->records.items[i];
        if (record->kind == RECORD_OP && record->is.op.kind == OP_MOVE)
            flight = record->is.op;
        if (record->kind == RECORD_CUE && record->is.cue.at_us < 12 * SECOND_US)
            obey(&picture, &record->is.cue, timing);
    }
    ck_assert(flight.points.count);
    double end = flight.points.items[0].x / 1000.0;
    /* At the very edge, either side is right. */
    double beyond = 2.5 + at - site->far;
    REQUIRE((beyond < 0.01 && end <= site->near) || (beyond > -0.01 && end >= site->far),
            "she ends at %.3f:\n%s", end, picture.scenario);
    REQUIRE(!picture.open && fabs(picture.x - end) < 0.002, "shown at %.3f, and not %.3f:\n%s",
            picture.x, end, picture.scenario);
    take_destroy(take);
}

TEST_EACH(a_door_locked_on_someone_sends_them_back, COUNT_OF(sites) * COUNT_OF(ways)) {
    struct site site = sites[(size_t)index % COUNT_OF(sites)];
    struct bytes level = strstr(site.text, "rooms.obj") ? encoded_rooms() : (struct bytes){0};
    for (int timing = 0; timing < TIMINGS; timing++)
        for (int tenths = (int)(site.near * 10) - 28; tenths < site.far * 10 - 23; tenths++)
            check_passage(&site, ways[(size_t)index / COUNT_OF(sites)], timing, tenths / 10.0,
                          bytes_span(&level));
    bytes_release(&level);
}
