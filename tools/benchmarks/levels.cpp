// A tiled Detour mesh of a level's triangles, behind a C interface. It is built as RecastDemo
// builds one, with that program's filters and settings, in cells of 0.15 m and layers of 0.05 m.
#include "levels.h"

#include "detour_tile.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>
#include <vector>

enum { TILE_CELLS = 128, POLYGON_CORNERS = 6, LEAST_NODES = 2048, MOST_NODES = 65535 };
enum { LEAST_REGION = 8 * 8, MERGED_REGION = 20 * 20, LONGEST_EDGE_CELLS = 80 };
static const float cell = 0.15F;
static const float layer = 0.05F;
static const float tile_side = TILE_CELLS * cell;
static const float rounding = 0.001F; // so that 0.3 m is two cells, and 0.4 m eight layers

struct recast {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    float reach[3];
    std::vector<dtPolyRef> polygons;
    std::vector<double> areas; // of each polygon and all before it
    dtPolyRef corridor[MOST_NODES];
    float points[MOST_NODES][3];
};

using tile_place = std::pair<int, int>;

struct building {
    const recast_input &input;
    int radius, height, step, border; // in cells and layers
    float least[3], greatest[3];
    std::vector<std::pair<unsigned char *, int>> tiles;
    int most_polygons; // in one tile
};

template <typename T>
static std::unique_ptr<T, void (*)(T *)> owned(T *made, void (*free)(T *)) {
    require(made, "find memory");
    return {made, free};
}

// The corners of the triangles that reach each tile or its border.
static std::map<tile_place, std::vector<int>> sort_into_tiles(const building &work) {
    std::map<tile_place, std::vector<int>> tiles;
    for (int i = 0; i < work.input.triangle_count; i++) {
        const int *corners = work.input.triangles + 3 * i;
        int first[3];
        int last[3];
        for (int axis : {0, 2}) {
            auto at = [&](int corner) { return work.input.vertices[3 * corners[corner] + axis]; };
            auto [low, high] = std::minmax({at(0), at(1), at(2)});
            low = std::max(low - work.border * cell, work.least[axis]);
            high = std::min(high + work.border * cell, work.greatest[axis]);
            first[axis] = (int)((low - work.least[axis]) / tile_side);
            last[axis] = (int)((high - work.least[axis]) / tile_side);
        }
        for (int z = first[2]; z <= last[2]; z++)
            for (int x = first[0]; x <= last[0]; x++) {
                std::vector<int> &tile = tiles[{x, z}];
                tile.insert(tile.end(), corners, corners + 3);
            }
    }
    return tiles;
}

static void find_floor(const building &work, tile_place place, const std::vector<int> &corners,
                       rcCompactHeightfield &floor) {
    const recast_input &input = work.input;
    const int side = TILE_CELLS + 2 * work.border;
    const int count = (int)corners.size() / 3;
    const float low[] = {work.least[0] + place.first * tile_side - work.border * cell,
                         work.least[1],
                         work.least[2] + place.second * tile_side - work.border * cell};
    const float high[] = {low[0] + side * cell, work.greatest[1], low[2] + side * cell};
    rcContext log(false);
    auto field = owned(rcAllocHeightfield(), rcFreeHeightField);
    std::vector<unsigned char> areas(count, RC_NULL_AREA);
    rcMarkWalkableTriangles(&log, input.slope_degrees, input.vertices, input.vertex_count,
                            corners.data(), count, areas.data());
    require(rcCreateHeightfield(&log, *field, side, side, low, high, cell, layer) &&
                rcRasterizeTriangles(&log, input.vertices, input.vertex_count, corners.data(),
                                     areas.data(), count, *field, work.step),
            "rasterise a tile");
    rcFilterLowHangingWalkableObstacles(&log, work.step, *field);
    rcFilterLedgeSpans(&log, work.height, work.step, *field);
    rcFilterWalkableLowHeightSpans(&log, work.height, *field);
    require(rcBuildCompactHeightfield(&log, work.height, work.step, *field, floor) &&
                rcErodeWalkableArea(&log, work.radius, floor),
            "find a tile's floor");
}

static void keep_tile(building &work, tile_place place, const rcPolyMesh &polygons,
                      const rcPolyMeshDetail &detail) {
    std::vector<unsigned short> flags(polygons.npolys, 1);
    dtNavMeshCreateParams tile = describe_tile(polygons, flags, place.first, place.second);
    tile.detailMeshes = detail.meshes;
    tile.detailVerts = detail.verts;
    tile.detailVertsCount = detail.nverts;
    tile.detailTris = detail.tris;
    tile.detailTriCount = detail.ntris;
    tile.walkableHeight = work.input.height;
    tile.walkableRadius = work.input.radius;
    tile.walkableClimb = work.input.step;
    tile.cs = cell;
    tile.ch = layer;
    unsigned char *data = nullptr;
    int size = 0;
    require(dtCreateNavMeshData(&tile, &data, &size), "pack a tile");
    work.tiles.emplace_back(data, size);
    work.most_polygons = std::max(work.most_polygons, polygons.npolys);
}

static void build_tile(building &work, tile_place place, const std::vector<int> &corners) {
    rcContext log(false);
    auto floor = owned(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    auto contours = owned(rcAllocContourSet(), rcFreeContourSet);
    auto polygons = owned(rcAllocPolyMesh(), rcFreePolyMesh);
    auto detail = owned(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
    find_floor(work, place, corners, *floor);
    require(rcBuildDistanceField(&log, *floor) &&
                rcBuildRegions(&log, *floor, work.border, LEAST_REGION, MERGED_REGION) &&
                rcBuildContours(&log, *floor, 1.3F, LONGEST_EDGE_CELLS, *contours),
            "outline a tile");
    if (!contours->nconts)
        return;
    require(rcBuildPolyMesh(&log, *contours, POLYGON_CORNERS, *polygons) &&
                rcBuildPolyMeshDetail(&log, *polygons, *floor, 6 * cell, layer, *detail),
            "make a tile's polygons");
    if (polygons->npolys)
        keep_tile(work, place, *polygons, *detail);
}

static int corners_of(const dtNavMesh &mesh, dtPolyRef reference, float *corners) {
    const dtMeshTile *tile = nullptr;
    const dtPoly *polygon = nullptr;
    mesh.getTileAndPolyByRefUnsafe(reference, &tile, &polygon);
    for (int i = 0; i < polygon->vertCount; i++)
        dtVcopy(corners + 3 * i, tile->verts + 3 * polygon->verts[i]);
    return polygon->vertCount;
}

static void list_polygons(recast &peer, const dtMeshTile &tile) {
    for (int i = 0; i < tile.header->polyCount; i++) {
        float corners[3 * POLYGON_CORNERS];
        peer.polygons.push_back(peer.mesh.getPolyRefBase(&tile) | (dtPolyRef)i);
        int count = corners_of(peer.mesh, peer.polygons.back(), corners);
        double area = peer.areas.empty() ? 0 : peer.areas.back();
        for (int j = 2; j < count; j++)
            area += std::fabs(dtTriArea2D(corners, corners + 3 * (j - 1), corners + 3 * j));
        peer.areas.push_back(area);
    }
}

recast *recast_create(const recast_input *input) {
    building work = {*input, 0, 0, 0, 0, {}, {}, {}, 1};
    work.radius = (int)std::ceil(input->radius / cell - rounding);
    work.height = (int)std::ceil(input->height / layer - rounding);
    work.step = (int)std::floor(input->step / layer + rounding);
    work.border = work.radius + 3;
    rcCalcBounds(input->vertices, input->vertex_count, work.least, work.greatest);
    require(work.greatest[1] - work.least[1] < RC_SPAN_MAX_HEIGHT * layer, "hold so high a level");
    for (const auto &[place, corners] : sort_into_tiles(work))
        build_tile(work, place, corners);

    recast *peer = new recast;
    dtNavMeshParams layout = {};
    dtVcopy(layout.orig, work.least);
    layout.tileWidth = layout.tileHeight = tile_side;
    layout.maxTiles = std::max((int)work.tiles.size(), 1);
    layout.maxPolys = work.most_polygons;
    require(dtStatusSucceed(peer->mesh.init(&layout)), "hold so large a level");
    for (auto [data, size] : work.tiles) {
        dtTileRef tile = 0;
        require(dtStatusSucceed(peer->mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, &tile)),
                "add a tile");
        list_polygons(*peer, *peer->mesh.getTileByRef(tile));
    }
    // Every query clears a table of this size, so more nodes than it needs would slow Detour.
    int nodes = std::clamp<int>(2 * recast_polygon_count(peer), LEAST_NODES, MOST_NODES);
    require(dtStatusSucceed(peer->query.init(&peer->mesh, nodes)), "start a query");
    dtVset(peer->reach, input->radius, input->step + layer, input->radius);
    return peer;
}

void recast_destroy(recast *peer) {
    delete peer;
}

int recast_polygon_count(const recast *peer) {
    return (int)peer->polygons.size();
}

bool recast_nearest(recast *peer, const float at[3], float nearest[3]) {
    dtPolyRef polygon = 0;
    peer->query.findNearestPoly(at, peer->reach, &peer->filter, &polygon, nearest);
    return polygon && dtVdist2D(at, nearest) <= peer->reach[0] &&
           std::fabs(at[1] - nearest[1]) <= peer->reach[1];
}

void recast_random(recast *peer, const float draws[3], float at[3]) {
    auto chosen =
        std::lower_bound(peer->areas.begin(), peer->areas.end(), draws[0] * peer->areas.back());
    dtPolyRef polygon = peer->polygons[chosen - peer->areas.begin()];
    float corners[3 * POLYGON_CORNERS];
    float areas[POLYGON_CORNERS];
    float flat[3];
    int count = corners_of(peer->mesh, polygon, corners);
    dtRandomPointInConvexPoly(corners, count, areas, draws[1], draws[2], flat);
    peer->query.closestPointOnPoly(polygon, flat, at, nullptr);
}

recast_path recast_plan(recast *peer, const float from[3], const float to[3]) {
    dtPolyRef first = 0;
    dtPolyRef last = 0;
    int count = 0;
    peer->query.findNearestPoly(from, peer->reach, &peer->filter, &first, nullptr);
    peer->query.findNearestPoly(to, peer->reach, &peer->filter, &last, nullptr);
    peer->query.findPath(first, last, from, to, &peer->filter, peer->corridor, &count, MOST_NODES);
    if (!count || peer->corridor[count - 1] != last)
        return {nullptr, 0};
    peer->query.findStraightPath(from, to, peer->corridor, count, peer->points[0], nullptr, nullptr,
                                 &count, MOST_NODES);
    return {peer->points[0], count};
}
