/* The tails in `spaces`, for a listener who stands all over drawn levels. */
#include "base/random.h"
#include "runtime/sessions.h"

#include <math.h>

enum { STANDS = 40 };
enum build { AS_GRID, AS_MESH, UNROOFED };

/* Each takes a cell within the shape's size. */
static bool plain(int x, int z) {
    return x >= 0 && z >= 0;
}

static bool bent(int x, int z) {
    return x < 10 || z < 6;
}

static bool thinly_bent(int x, int z) {
    return x < 2 || z < 2;
}

static bool pillared(int x, int z) {
    return x % 3 != 2 || z % 3 != 2;
}

static bool ring(int x, int z) {
    return x < 7 || x >= 17 || z < 7 || z >= 17;
}

static bool niched(int x, int z) {
    return z < 15 || x % 5 < 2;
}

/* A hall, a wall with a gap of 2 m, and a room of 8 by 8 m. */
static bool hall_and_room(int x, int z) {
    return x < 20 || (x == 20 ? z == 3 || z == 4 : z < 8);
}

/* A passage 1 m wide leaves a hall. */
static bool hall_and_passage(int x, int z) {
    return x < 20 || z == 4;
}

struct shape {
    int width, depth;
    bool (*is_floor)(int x, int z);
    enum build build;
};

static bool has_floor(const struct shape *shape, int x, int z) {
    return x >= 0 && z >= 0 && x < shape->width && z < shape->depth && shape->is_floor(x, z);
}

/* A mesh is turned, so that its walls cross the lattice. */
static const char *place(const struct shape *shape, double x, double y, double z, const char *gap) {
    double turn = shape->build == AS_GRID ? 0 : 0.5;
    return scratch_printf("%.3f%s%g%s%.3f", x * cos(turn) - z * sin(turn), gap, y, gap,
                          x * sin(turn) + z * cos(turn));
}

static void add_quad(struct bytes *text, const struct shape *shape, const int corners[4][3]) {
    for (size_t i = 0; i < 4; i++)
        bytes_printf(text, "v %s\n",
                     place(shape, corners[i][0], corners[i][1], corners[i][2], " "));
    bytes_append_text(text, "f -4 -3 -2 -1\n");
}

static void draw_mesh(struct bytes *text, const struct shape *shape) {
    int w = shape->width;
    int d = shape->depth;
    int h = shape->build == UNROOFED ? 8 : 3;
    add_quad(text, shape, (const int[4][3]){{0, 0, 0}, {0, 0, d}, {w, 0, d}, {w, 0, 0}});
    if (shape->build != UNROOFED)
        add_quad(text, shape, (const int[4][3]){{0, h, 0}, {w, h, 0}, {w, h, d}, {0, h, d}});
    for (int i = 0; i < (w + 1) * (d + 1); i++) {
        int x = i % (w + 1);
        int z = i / (w + 1);
        if (has_floor(shape, x, z) != has_floor(shape, x - 1, z))
            add_quad(text, shape,
                     (const int[4][3]){{x, 0, z}, {x, h, z}, {x, h, z + 1}, {x, 0, z + 1}});
        if (has_floor(shape, x, z) != has_floor(shape, x, z - 1))
            add_quad(text, shape,
                     (const int[4][3]){{x, 0, z}, {x, h, z}, {x + 1, h, z}, {x + 1, 0, z}});
    }
}

static void run_in(const struct shape *shape, const char *start, const char *script) {
    struct bytes text = {0};
    for (int z = 0; shape->build == AS_GRID && z < shape->depth; z++) {
        for (int x = 0; x < shape->width; x++)
            bytes_append_text(&text, has_floor(shape, x, z) ? "." : "#");
        bytes_append_text(&text, "\n");
    }
    if (shape->build != AS_GRID)
        draw_mesh(&text, shape);
    const char *level = shape->build == AS_GRID ? "level.txt" : "level.obj";
    scratch_write(level, bytes_text(&text));
    bytes_release(&text);
    const char *scenario =
        scratch_printf("troupe: 1\nduration: 21\nlevel: {file: %s}\nlistener: h\n"
                       "actors: {h: {at: [%s], speed: 2}}\nscript:\n%s",
                       level, start, script);
    struct process process = TROUPE("run", scratch_write("s.yaml", scenario));
    REQUIRE_EXIT(process, 0);
}

/* Each change of tail, in order. */
static const char *changes(const char *what) {
    return sessions_sql(scratch_printf(
        "SELECT group_concat(%s, ' ') FROM (SELECT *, lag(tail) OVER (ORDER BY at_ms) AS was "
        "FROM spaces) WHERE was IS NOT tail",
        what));
}

static const struct {
    struct shape shape;
    const char *tail;
} rooms[] = {
    {{25, 11, plain, AS_GRID}, "hall"},     {{25, 11, plain, AS_MESH}, "hall"},
    {{25, 11, plain, UNROOFED}, "yard"},    {{6, 6, plain, AS_GRID}, "room"},
    {{4, 4, plain, AS_MESH}, "small_room"}, {{150, 7, plain, AS_GRID}, "hall"},
    {{400, 90, plain, AS_GRID}, "hall"},    {{60, 6, plain, UNROOFED}, "street"},
    {{25, 25, bent, AS_MESH}, "hall"},      {{30, 30, thinly_bent, AS_GRID}, "small_room"},
    {{17, 17, pillared, AS_GRID}, "room"},  {{17, 17, pillared, AS_MESH}, "room"},
    {{24, 24, ring, AS_GRID}, "room"},      {{25, 16, niched, AS_MESH}, "hall"},
};

TEST_EACH(a_room_has_one_tail_wherever_the_listener_stands, COUNT_OF(rooms)) {
    const struct shape *shape = &rooms[index].shape;
    struct random random = random_stream((uint64_t)index, "", "stands");
    const char *script = "";
    const char *at = NULL;
    /* Each stand in a vast room needs a survey of its own. */
    for (int stands = shape->width > 200 ? STANDS - 5 : 0; stands < STANDS;) {
        double x = (double)random_below(&random, (uint64_t)shape->width * 2) / 2 + 0.25;
        double z = (double)random_below(&random, (uint64_t)shape->depth * 2) / 2 + 0.25;
        if (!has_floor(shape, (int)x, (int)z))
            continue;
        at = place(shape, x, 0, z, ", ");
        script = scratch_printf("%s- {at: %g, place: h, to: [%s]}\n", script, stands++ * 0.5, at);
    }
    run_in(shape, at, script);
    ck_assert_str_eq(changes("tail"), rooms[index].tail);
}

static const struct {
    struct shape shape;
    const char *tails;
} ways_out[] = {
    {{29, 20, hall_and_room, AS_GRID}, "hall room hall"},
    {{29, 20, hall_and_room, AS_MESH}, "hall room hall"},
    {{40, 20, hall_and_passage, AS_GRID}, "hall small_room hall"},
};

TEST_EACH(the_tail_changes_within_two_metres_of_a_threshold, COUNT_OF(ways_out)) {
    const struct shape *shape = &ways_out[index].shape;
    const char *start = place(shape, 10, 0, 4.5, ", ");
    run_in(shape, start,
           scratch_printf("- {route: h, to: [%s]}\n- {route: h, to: [%s]}\n",
                          place(shape, 28, 0, 4.5, ", "), start));
    ck_assert_str_eq(changes("tail"), ways_out[index].tails);
    /* At 2 m/s it is in the middle of the wall after 5.25 s, and again after 12.75 s. */
    ck_assert_str_eq(changes("min(abs(at_ms - 200 - 5250), abs(at_ms - 200 - 12750)) <= 1000"),
                     "0 1 1");
}

TEST(a_demolition_joins_two_rooms_but_an_open_door_does_not) {
    const char *row = "....#............\\n";
    const char *scenario = scratch_printf(
        "troupe: 1\nduration: 4\nlevel: {text: \"%s....+............\\n%s%s\"}\nlistener: h\n"
        "actors: {h: {at: [3.5, 1.5]}}\n"
        "script: [{at: 1, door: door_1, open: true}, {at: 3, demolish: [4.5, 2], radius: 3}]",
        row, row, row);
    struct process process = TROUPE("run", scratch_write("s.yaml", scenario));
    REQUIRE_EXIT(process, 0);
    ck_assert_str_eq(changes("tail || ':' || CAST(at_ms / 1000 AS INT)"), "small_room:0 room:3");
}
