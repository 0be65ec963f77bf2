/* Triangles that share a corner are one piece, and a piece is closed if each of its edges is gone
 * along as often one way as the other. A sum of hashes tells that, with no list of edges. */
#include "world/rays_shells.h"

#include "base/hash.h"
#include "base/map.h"

enum { ALL_SIDES = 15 };

/* Of a vertex. Only a piece's root has the piece's sums. */
struct piece {
    uint32_t parent;
    uint8_t sides; /* of the level, that it reaches */
    uint64_t hash, imbalance;
};

static struct piece *root_of(struct piece *pieces, uint32_t vertex) {
    for (; pieces[vertex].parent != vertex; vertex = pieces[vertex].parent)
        pieces[vertex].parent = pieces[pieces[vertex].parent].parent;
    return &pieces[vertex];
}

/* Vertices at one point start as one piece. */
static struct piece *weld(struct pool *pool, const struct mesh *mesh) {
    struct piece *pieces = pool_alloc(pool, mesh->vertices.count, sizeof *pieces);
    struct map firsts = {0};
    for (uint32_t i = 0; i < mesh->vertices.count; i++) {
        struct point at = mesh->vertices.items[i];
        uint64_t hash = hash_number(hash_number(0, (uint32_t)at.y),
                                    (uint64_t)(uint32_t)at.x << 32 | (uint32_t)at.z);
        const struct piece *first = map_get(&firsts, hash);
        int sides = (at.x == mesh->least.x) | (at.x == mesh->greatest.x) << 1 |
                    (at.z == mesh->least.z) << 2 | (at.z == mesh->greatest.z) << 3;
        pieces[i] = (struct piece){first ? first->parent : i, (uint8_t)sides, hash, 0};
        if (!first)
            map_put(pool, &firsts, hash, &pieces[i]);
    }
    map_release(pool, &firsts);
    return pieces;
}

static void add_edge(struct piece *pieces, uint32_t from, uint32_t to) {
    struct piece *root = root_of(pieces, from);
    struct piece *other = root_of(pieces, to);
    if (other != root) {
        other->parent = root->parent;
        root->sides |= other->sides;
        root->imbalance += other->imbalance;
    }
    root->imbalance += hash_number(pieces[from].hash, pieces[to].hash) -
                       hash_number(pieces[to].hash, pieces[from].hash);
}

bool *shells_find(struct pool *pool, const struct mesh *mesh) {
    struct piece *pieces = weld(pool, mesh);
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (size_t corner = 0; corner < 3; corner++)
            add_edge(pieces, mesh->triangles[i].corners[corner],
                     mesh->triangles[i].corners[(corner + 1) % 3]);
    bool *is_shell = pool_alloc(pool, mesh->triangle_count, sizeof *is_shell);
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const struct piece *root = root_of(pieces, mesh->triangles[i].corners[0]);
        is_shell[i] = !root->imbalance && root->sides != ALL_SIDES;
    }
    pool_free(pool, pieces);
    return is_shell;
}
