/* The spatial index of listeners, against a scan of every actor. */
#include "sim/senses/senses.h"
#include "sim/state/entity.h"
#include "support/test.h"

/* Walkers of every pace, some of them flying, put down far away, or carried. */
static const char scenario[] =
    "troupe: 1\ntick_rate: 5\n"
    "interactions:\n"
    "  roam: {roles: [me], steps: [{route: me, to: random, within: 40}]}\n"
    "  hop: {roles: [me], steps: [{move: me, to: slow_1, for: 0.7, arc: 9}, {wait: me, for: 0.3},\n"
    "    {place: me, to: [-30, 17]}, {parent: me, to: fast_1}, {wait: me, for: 3}]}\n"
    "actors:\n"
    "  slow: {count: 30, does: roam}\n"
    "  fast: {count: 30, speed: 25, does: roam}\n"
    "  flea: {does: hop}\n"
    "  still: {at: [16, -16]}\n";

struct probe {
    struct sim *sim;
    struct random random;
    size_t found;
};

static void compare(void *context) {
    struct probe *probe = context;
    struct sim *sim = probe->sim;
    struct point centre = {0};
    centre.x = (int32_t)random_between(&probe->random, -60000, 60000);
    centre.z = (int32_t)random_between(&probe->random, -60000, 60000);
    int64_t radius_mm = random_between(&probe->random, 1, 60000);
    struct entities near = nearby_actors(sim, centre, radius_mm);
    size_t count = 0;
    for (size_t i = 0; i < sim->content->cast.count; i++) {
        const struct entity *actor = entity_named(sim, sim->content->cast.items[i].name);
        if (point_distance_squared(pose_position(sim, actor), centre) >
            (uint64_t)(radius_mm * radius_mm))
            continue;
        REQUIRE(count < near.count && near.items[count] == actor, "%s is missed", actor->name);
        count++;
    }
    REQUIRE(count == near.count, "it finds some who are too far away");
    probe->found += count;
}

TEST(finds_just_whom_a_scan_finds) {
    struct content *content = NULL;
    struct probe probe = {.random = random_stream(1, NULL, "nearby")};
    struct bytes out = {0};
    struct bytes feed = {0};
    struct error error;
    REQUIRE_OK(content_restore_sources(&(struct source){"s", scenario}, 1, (struct span){0},
                                       &content, &error),
               error);
    REQUIRE_OK(sim_create(&(struct sim_def){.content = content}, &probe.sim, &error), error);
    for (int tick = 0; tick < 400; tick++) {
        REQUIRE_OK(sim_tick(probe.sim, &(struct sim_tick){.log = &out, .feed = &feed}, &error),
                   error);
        for (int i = 0; i < tick % 4 * 3; i++)
            REQUIRE_OK(pool_run(&probe.sim->pool, compare, &probe, &error), error);
    }
    ck_assert_uint_gt(probe.found, 2000);
    sim_destroy(probe.sim);
    content_destroy(content);
    bytes_release(&out);
    bytes_release(&feed);
}
