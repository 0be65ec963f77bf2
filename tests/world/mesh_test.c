/* Making, encoding and decoding mesh levels. */
#include "base/fixed.h"
#include "built.h"
#include "support/test.h"

static struct bytes encoded_room(void) {
    struct built built = {.origin = {-900000000, -5000, 700000000}, .facing = 31000};
    built_room(&built, (struct point){0}, 2000, 2000);
    built_door(&built, (struct point){1000, 0, 1000}, 90000);
    struct level *level = built_level(&built);
    struct bytes encoded = {0};
    level_encode(level, &encoded);
    level_destroy(level);
    return encoded;
}

/* Whatever decodes must encode to the same bytes. */
static enum status decode_and_compare(struct span encoded) {
    struct level *level = NULL;
    struct error error;
    enum status status = level_decode(encoded, &level, &error);
    REQUIRE(status == STATUS_OK || status == STATUS_DAMAGED, "%s", error.message);
    if (status == STATUS_OK) {
        struct bytes again = {0};
        level_encode(level, &again);
        REQUIRE(span_equal(bytes_span(&again), encoded), "the encoding is not canonical");
        bytes_release(&again);
    }
    level_destroy(level);
    return status;
}

TEST(a_mesh_decodes_whole_or_not_at_all) {
    struct bytes encoded = encoded_room();
    ck_assert_int_eq(decode_and_compare(bytes_span(&encoded)), STATUS_OK);
    for (size_t size = 0; size < encoded.size; size++) {
        REQUIRE(decode_and_compare((struct span){encoded.data, size}) == STATUS_DAMAGED,
                "%zu bytes decode", size);
        encoded.data[size] ^= (uint8_t)(1U << size % 8);
        decode_and_compare(bytes_span(&encoded));
        encoded.data[size] ^= (uint8_t)(1U << size % 8);
    }
    bytes_release(&encoded);
}

static const struct {
    struct point far;
    uint32_t corner;
    size_t triangles;
    const char *cause;
} refusals[] = {
    {{1000, 0, 0}, 2, 0, "no triangles"},
    {{1000, 0, 0}, 3, 1, "vertex index 3"},
    {{12000000, 0, 0}, 2, 1, "scale to 0.001"},
    {{0, 6000000, 0}, 2, 1, "6000 m high"},
};

TEST_EACH(a_bad_mesh_is_refused_with_its_cause, COUNT_OF(refusals)) {
    struct point vertices[] = {{0}, {0, 0, 1000}, refusals[index].far};
    struct mesh mesh = {.vertices = {vertices, COUNT_OF(vertices)},
                        .triangles = &(struct triangle){{0, 1, refusals[index].corner}},
                        .triangle_count = refusals[index].triangles,
                        .walker = WALKER_DEFAULT_SIZE};
    struct level *level = NULL;
    struct error error;
    ck_assert_int_eq(level_make_mesh(&mesh, &level, &error), STATUS_BAD_INPUT);
    REQUIRE_CONTAINS(error.message, refusals[index].cause);
}

TEST_EACH(a_wall_is_steeper_than_the_slope_whichever_way_it_faces, 24) {
    struct built built = {.facing = index * INT64_C(15500)};
    for (int32_t rise = 4000; rise <= 4100; rise += 100)
        built_quad(&built, (struct point){0}, (struct point){4000, rise, 0},
                   (struct point){4000, rise, index % 2 ? 2000 : -2000},
                   (struct point){0, 0, index % 2 ? 2000 : -2000});
    struct mesh mesh = built_mesh(&built);
    for (size_t i = 0; i < mesh.triangle_count; i++)
        ck_assert_int_eq(mesh_is_wall(&mesh, i), i >= 2);
    built_release(&built);
}
