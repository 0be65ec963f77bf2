// A Detour mesh of a grid of 1 m cells, in C++. It is a fair one: voxels of half a cell and no
// erosion, so that walls are exact, in tiles of 32 m with monotone regions.
#pragma once

#include "detour_tile.h"

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>
#include <vector>

enum { TILE_CELLS = 32, TILE_VOXELS = 64, BORDER = 4, MOST_NODES = 65535, POLYGON_CORNERS = 6 };
static const float voxel = 0.5F;

static void add_tile(dtNavMesh &mesh, rcPolyMesh &polygons, int x, int z) {
    std::vector<unsigned short> flags(polygons.npolys, 1);
    dtNavMeshCreateParams tile = describe_tile(polygons, flags, x, z);
    tile.walkableHeight = 2;
    tile.walkableClimb = tile.cs = tile.ch = voxel;
    unsigned char *data = nullptr;
    int size = 0;
    require(dtCreateNavMeshData(&tile, &data, &size) &&
                dtStatusSucceed(mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr)),
            "add a tile");
}

static void build_tile(dtNavMesh &mesh, int x, int z, bool (*is_floor)(const void *, int, int),
                       const void *context) {
    const int side = TILE_VOXELS + 2 * BORDER;
    const float low[] = {x * TILE_CELLS - BORDER * voxel, -voxel, z * TILE_CELLS - BORDER * voxel};
    const float high[] = {low[0] + side * voxel, 4, low[2] + side * voxel};
    rcContext log(false);
    rcHeightfield *field = rcAllocHeightfield();
    rcCompactHeightfield *compact = rcAllocCompactHeightfield();
    rcContourSet *contours = rcAllocContourSet();
    rcPolyMesh *polygons = rcAllocPolyMesh();
    require(rcCreateHeightfield(&log, *field, side, side, low, high, voxel, voxel), "start a tile");
    for (int i = 0; i < side * side; i++)
        if (is_floor(context, x * TILE_CELLS + i % side / 2 - BORDER / 2,
                     z * TILE_CELLS + i / side / 2 - BORDER / 2))
            rcAddSpan(&log, *field, i % side, i / side, 0, 1, RC_WALKABLE_AREA, 1);
    require(rcBuildCompactHeightfield(&log, 4, 1, *field, *compact) &&
                rcBuildRegionsMonotone(&log, *compact, BORDER, 0, 400) &&
                rcBuildContours(&log, *compact, 0.1F, 0, *contours) &&
                (!contours->nconts || rcBuildPolyMesh(&log, *contours, POLYGON_CORNERS, *polygons)),
            "build a tile");
    if (polygons->npolys)
        add_tile(mesh, *polygons, x, z);
    rcFreePolyMesh(polygons);
    rcFreeContourSet(contours);
    rcFreeCompactHeightfield(compact);
    rcFreeHeightField(field);
}

static void build_mesh(dtNavMesh &mesh, int columns, int rows,
                       bool (*is_floor)(const void *, int, int), const void *context) {
    int across = (columns + TILE_CELLS - 1) / TILE_CELLS;
    int down = (rows + TILE_CELLS - 1) / TILE_CELLS;
    dtNavMeshParams layout = {};
    layout.tileWidth = layout.tileHeight = TILE_CELLS;
    layout.maxTiles = across * down;
    layout.maxPolys = 1 << (22 - dtMax(dtIlog2(dtNextPow2(layout.maxTiles)), 6U));
    require(dtStatusSucceed(mesh.init(&layout)), "hold so large a map");
    for (int tile = 0; tile < layout.maxTiles; tile++)
        build_tile(mesh, tile % across, tile / across, is_floor, context);
}
