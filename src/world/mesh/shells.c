/* Finds closed surfaces, and corrects their winding.
 *
 * Triangles that share a corner form one piece. A piece is closed if each edge occurs equally often
 * in both directions; a sum of hashes tests that without listing the edges. The sign of a closed
 * piece's volume tells which way it faces.
 *
 * Two kinds of piece are taken to be wound wrongly. An outward-facing piece that contains the rest
 * of the level is a room or a sky box. An inward-facing piece too thin to be a room is a mirrored
 * wall; if then no piece faces outwards, the whole level was mirrored. */
#include "base/map.h"
#include "world/mesh/bvh.h"

enum {
    /* The ray of the inside test is tilted, so that it seldom meets an edge. */
    LEAN_X_MM = 37,
    LEAN_Z_MM = 91,
    VOLUME_BITS = 19,       /* a piece is measured in units that keep its size below 2^19 */
    THINNEST_ROOM_MM = 400, /* measured as 2 * volume / area, which is a slab's thickness */
    SAMPLES = 32,
};

struct piece {
    struct box box;
    int shift;          /* its unit is 1 << shift millimetres */
    uint64_t imbalance; /* 0 if it is closed */
    uint64_t volume;    /* six times the volume; partial sums may wrap around */
    int64_t area;       /* twice the area */
    size_t triangle_count;
    bool is_reversed;
};

struct vertex {
    uint32_t parent;
    uint32_t piece; /* for a root, the index + 1 of its piece */
    uint64_t hash;
};

struct shells {
    const struct mesh *mesh;
    struct vertex *vertices;
    VEC(struct piece) pieces;
};

static struct vertex *root_of(struct vertex *vertices, uint32_t vertex) {
    for (; vertices[vertex].parent != vertex; vertex = vertices[vertex].parent)
        vertices[vertex].parent = vertices[vertices[vertex].parent].parent;
    return &vertices[vertex];
}

/* Makes the union-find sets. Vertices at the same point start in one set. */
static struct vertex *weld(struct pool *pool, const struct mesh *mesh) {
    struct vertex *vertices = pool_alloc(pool, mesh->vertices.count, sizeof *vertices);
    struct map firsts = {0};
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        struct point at = mesh->vertices.items[i];
        uint64_t hash = hash_number(hash_number(0, (uint32_t)at.y),
                                    (uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.z);
        const struct vertex *first = map_get(&firsts, hash);
        vertices[i] = (struct vertex){first ? first->parent : i, 0, hash};
        if (!first)
            map_put(pool, &firsts, hash, &vertices[i]);
    }
    map_release(pool, &firsts);
    return vertices;
}

static struct piece *piece_of(const struct shells *shells, size_t triangle) {
    uint32_t vertex = shells->mesh->triangles[triangle].corners[0];
    return &shells->pieces.items[root_of(shells->vertices, vertex)->piece - 1];
}

static struct point corner_of(const struct mesh *mesh, size_t triangle, size_t corner) {
    return mesh->vertices.items[mesh->triangles[triangle].corners[corner]];
}

static void find_pieces(struct pool *pool, struct shells *shells) {
    const struct mesh *mesh = shells->mesh;
    struct vertex *vertices = shells->vertices;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t root = root_of(vertices, mesh->triangles[i].corners[0])->parent;
        for (size_t corner = 1; corner < 3; corner++)
            root_of(vertices, mesh->triangles[i].corners[corner])->parent = root;
    }
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        struct vertex *root = root_of(vertices, corners[0]);
        if (!root->piece) {
            VEC_PUSH(pool, &shells->pieces,
                     (struct piece){.box = box_around(&mesh->vertices.items[corners[0]], 1)});
            root->piece = (uint32_t)shells->pieces.count;
        }
        struct piece *piece = piece_of(shells, i);
        piece->triangle_count++;
        for (size_t corner = 0; corner < 3; corner++) {
            uint64_t from = vertices[corners[corner]].hash;
            uint64_t to = vertices[corners[(corner + 1) % 3]].hash;
            piece->imbalance += hash_number(from, to) - hash_number(to, from);
            box_include(&piece->box, corner_of(mesh, i, corner));
        }
    }
}

static void measure_pieces(const struct shells *shells) {
    for (size_t i = 0; i < shells->pieces.count; i++) {
        struct piece *piece = &shells->pieces.items[i];
        for (int axis = 0; axis < 3; axis++)
            while ((piece->box.high[axis] - piece->box.low[axis]) >> piece->shift >> VOLUME_BITS)
                piece->shift++;
    }
    for (size_t i = 0; i < shells->mesh->triangle_count; i++) {
        struct piece *piece = piece_of(shells, i);
        struct point at[3];
        for (size_t corner = 0; corner < 3 && !piece->imbalance; corner++) {
            struct point whole = corner_of(shells->mesh, i, corner);
            at[corner] = (struct point){(whole.x - piece->box.low[0]) >> piece->shift,
                                        (whole.y - piece->box.low[1]) >> piece->shift,
                                        (whole.z - piece->box.low[2]) >> piece->shift};
        }
        if (piece->imbalance)
            continue;
        struct vector normal = triangle_normal(at[0], at[1], at[2]);
        piece->volume += (uint64_t)vector_dot(normal, vector_between((struct point){0}, at[0]));
        /* Exact for a face along the axes, and otherwise somewhat more. */
        piece->area += fixed_abs(normal.x) + fixed_abs(normal.y) + fixed_abs(normal.z);
    }
}

/* Returns 1 for a closed piece that faces outwards, -1 for one that faces inwards, and otherwise
 * 0. */
static int facing_of(const struct piece *piece) {
    int sign = piece->imbalance || !piece->volume ? 0 : piece->volume >> 63 ? -1 : 1;
    return piece->is_reversed ? -sign : sign;
}

/* Returns whether a ray upwards from the point crosses the piece an odd number of times. */
static bool is_inside(const struct shells *shells, const struct piece *piece, struct point at) {
    bool inside = false;
    for (size_t i = 0; i < shells->mesh->triangle_count; i++) {
        struct facet facet = {.corners = {corner_of(shells->mesh, i, 0),
                                          corner_of(shells->mesh, i, 1),
                                          corner_of(shells->mesh, i, 2)}};
        const struct point ends[] = {at,
                                     {at.x + LEAN_X_MM, piece->box.high[1] + 1, at.z + LEAN_Z_MM}};
        if (facet_is_aside(&facet, ends[0], ends[1]) || piece_of(shells, i) != piece)
            continue;
        facet.normal = triangle_normal(facet.corners[0], facet.corners[1], facet.corners[2]);
        inside ^= !vector_is_zero(facet.normal) && facet_is_crossed_exactly(&facet, ends);
    }
    return inside;
}

/* Returns whether most of a sample of the other pieces' triangles are inside the piece. */
static bool holds_the_rest(const struct shells *shells, const struct piece *piece) {
    const struct mesh *mesh = shells->mesh;
    size_t apart = (mesh->triangle_count - piece->triangle_count) / SAMPLES | 1;
    int64_t votes = 0;
    for (size_t i = 0, others = 0; i < mesh->triangle_count; i++) {
        if (piece_of(shells, i) == piece || others++ % apart)
            continue;
        struct point middle = point_between(corner_of(mesh, i, 0), corner_of(mesh, i, 1), 1, 2);
        votes +=
            is_inside(shells, piece, point_between(middle, corner_of(mesh, i, 2), 1, 3)) ? 1 : -1;
    }
    return votes > 0;
}

/* Returns the closed piece that contains the rest of the level, or NULL. */
static struct piece *find_enclosure(const struct shells *shells) {
    struct box level = box_around((struct point[]){shells->mesh->least, shells->mesh->greatest}, 2);
    for (size_t i = 0; i < shells->pieces.count; i++) {
        struct piece *piece = &shells->pieces.items[i];
        bool spans = facing_of(piece);
        for (int axis = 0; axis < 3; axis++)
            spans &= piece->box.low[axis] - level.low[axis] <= THINNEST_ROOM_MM &&
                     level.high[axis] - piece->box.high[axis] <= THINNEST_ROOM_MM;
        int64_t height_mm = piece->box.high[1] - piece->box.low[1];
        if (spans && height_mm >= shells->mesh->walker.height_mm)
            return holds_the_rest(shells, piece) ? piece : NULL;
    }
    return NULL;
}

static void correct_windings(const struct shells *shells) {
    struct piece *enclosure = find_enclosure(shells);
    if (enclosure)
        enclosure->is_reversed = facing_of(enclosure) > 0;
    bool has_outward = false;
    bool has_mirrored = false;
    for (size_t i = 0; i < shells->pieces.count; i++) {
        struct piece *piece = &shells->pieces.items[i];
        has_outward |= facing_of(piece) > 0;
        if (facing_of(piece) < 0 && piece != enclosure && piece->area &&
            (2 * (-piece->volume / 3) / (uint64_t)piece->area) << piece->shift < THINNEST_ROOM_MM)
            has_mirrored = piece->is_reversed = true;
    }
    for (size_t i = 0; i < shells->pieces.count && has_mirrored && !has_outward; i++) {
        struct piece *piece = &shells->pieces.items[i];
        piece->is_reversed |= facing_of(piece) < 0 && piece != enclosure;
    }
}

uint8_t *shells_find(struct pool *pool, const struct mesh *mesh) {
    struct shells shells = {.mesh = mesh, .vertices = weld(pool, mesh)};
    find_pieces(pool, &shells);
    measure_pieces(&shells);
    correct_windings(&shells);
    uint8_t *flags = pool_alloc(pool, mesh->triangle_count, sizeof *flags);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const struct piece *piece = piece_of(&shells, i);
        flags[i] = (uint8_t)((piece->imbalance ? 0 : SHELL_CLOSED) |
                             (piece->is_reversed ? SHELL_REVERSED : 0) |
                             (facing_of(piece) > 0 ? SHELL_SOLID : 0));
    }
    pool_free(pool, shells.vertices);
    pool_free(pool, shells.pieces.items);
    return flags;
}
