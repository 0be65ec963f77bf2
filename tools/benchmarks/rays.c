/* Whether a line is clear, beside Embree's rtcOccluded1, for lines of up to 20 m among rooms.
 *
 * Packages: check libembree-dev
 * Libraries: -lembree3 -lcheck_pic -lsubunit
 * Sources: tests/acoustics/rooms.c tests/world/built.c
 */
#include "acoustics/rooms.h"
#include "support/timing.h"
#include "world/world.h"

#include <embree3/rtcore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINES = 20000 };

struct contest {
    struct world *world;
    RTCScene scene;
    struct point ends[LINES][2];
    bool clear[2][LINES];
};

static RTCScene make_scene(RTCDevice device, const struct mesh *mesh) {
    RTCGeometry geometry = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    float *vertex = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                            3 * sizeof(float), mesh->vertices.count);
    for (size_t i = 0; i < mesh->vertices.count; i++) {
        *vertex++ = (float)mesh->vertices.items[i].x;
        *vertex++ = (float)mesh->vertices.items[i].y;
        *vertex++ = (float)mesh->vertices.items[i].z;
    }
    memcpy(rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                   sizeof(struct triangle), mesh->triangle_count),
           mesh->triangles, mesh->triangle_count * sizeof(struct triangle));
    rtcCommitGeometry(geometry);
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
    return scene;
}

static void cast_ours(void *context) {
    struct contest *contest = context;
    for (size_t i = 0; i < LINES; i++)
        contest->clear[0][i] =
            rays_clear(contest->world, contest->ends[i][0], contest->ends[i][1], RAY_WALLS);
}

static void cast_embree(void *context) {
    struct contest *contest = context;
    struct RTCIntersectContext query;
    rtcInitIntersectContext(&query);
    for (size_t i = 0; i < LINES; i++) {
        struct point a = contest->ends[i][0];
        struct point b = contest->ends[i][1];
        struct RTCRay ray = {.org_x = (float)a.x,
                             .org_y = (float)a.y,
                             .org_z = (float)a.z,
                             .dir_x = (float)(b.x - a.x),
                             .dir_y = (float)(b.y - a.y),
                             .dir_z = (float)(b.z - a.z),
                             .tfar = 1,
                             .mask = UINT32_MAX};
        rtcOccluded1(contest->scene, &query, &ray);
        contest->clear[1][i] = ray.tfar >= 0;
    }
}

int main(void) {
    static struct contest contest;
    struct random random = {.key = 1};
    struct rooms rooms = {.side = 1000, .built.facing = 30000};
    struct error error;
    rooms_make(&rooms, &random);
    bench_require(world_create(rooms.mesh, &contest.world, &error), &error);
    RTCDevice device = rtcNewDevice("threads=1");
    contest.scene = make_scene(device, level_mesh(rooms.mesh));
    for (size_t i = 0; i < LINES; i++) {
        struct point a = rooms_point(&rooms, &random, (struct point){0}, 0);
        struct point b = rooms_point(&rooms, &random, a, 20000);
        contest.ends[i][0] = built_point(&rooms.built, a.x, a.y, a.z);
        contest.ends[i][1] =
            built_point(&rooms.built, b.x, random_between(&random, 100, 2900), b.z);
    }
    struct timed timings[] = {{.work = cast_ours, .context = &contest},
                              {.work = cast_embree, .context = &contest}};
    timing_compare(timings, COUNT_OF(timings));
    int differences = 0;
    for (size_t i = 0; i < LINES; i++)
        differences += contest.clear[0][i] != contest.clear[1][i];
    printf("%zu triangles: a ray takes %.0f ns, and Embree's %.0f ns; %d of %d answers differ\n",
           level_mesh(rooms.mesh)->triangle_count, timings[0].median_seconds * 1e9 / LINES,
           timings[1].median_seconds * 1e9 / LINES, differences, LINES);
    rtcReleaseScene(contest.scene);
    rtcReleaseDevice(device);
    world_destroy(contest.world);
    rooms_release(&rooms);
    return differences > LINES / 1000;
}
