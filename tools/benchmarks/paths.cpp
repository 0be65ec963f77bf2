// Recast and Detour behind a C interface. The mesh is a fair one: voxels of half a cell and no
// erosion, so that walls are exact, in tiles of 32 m with monotone regions.
#include "paths.h"

#include <cstdio>
#include <cstdlib>
#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>
#include <vector>

enum { TILE_CELLS = 32, TILE_VOXELS = 64, BORDER = 4, MOST_NODES = 65535, POLYGON_CORNERS = 6 };
static const float voxel = 0.5F;

struct detour {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtPolyRef corridor[MOST_NODES];
    float points[MOST_NODES][3];
};

static void require(bool done, const char *what) {
    if (done)
        return;
    std::fprintf(stderr, "Detour could not %s\n", what);
    std::exit(1);
}

static void add_tile(detour *peer, rcPolyMesh &polygons, int x, int z) {
    std::vector<unsigned short> flags(polygons.npolys, 1);
    dtNavMeshCreateParams tile = {};
    tile.verts = polygons.verts;
    tile.vertCount = polygons.nverts;
    tile.polys = polygons.polys;
    tile.polyAreas = polygons.areas;
    tile.polyFlags = flags.data();
    tile.polyCount = polygons.npolys;
    tile.nvp = polygons.nvp;
    tile.walkableHeight = 2;
    tile.walkableClimb = tile.cs = tile.ch = voxel;
    tile.tileX = x;
    tile.tileY = z;
    tile.buildBvTree = true;
    dtVcopy(tile.bmin, polygons.bmin);
    dtVcopy(tile.bmax, polygons.bmax);
    unsigned char *data = nullptr;
    int size = 0;
    require(dtCreateNavMeshData(&tile, &data, &size) &&
                dtStatusSucceed(peer->mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr)),
            "add a tile");
}

static void build_tile(detour *peer, int x, int z, bool (*is_floor)(const void *, int, int),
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
        add_tile(peer, *polygons, x, z);
    rcFreePolyMesh(polygons);
    rcFreeContourSet(contours);
    rcFreeCompactHeightfield(compact);
    rcFreeHeightField(field);
}

detour *detour_create(int columns, int rows, bool (*is_floor)(const void *, int, int),
                      const void *context) {
    detour *peer = new detour;
    int across = (columns + TILE_CELLS - 1) / TILE_CELLS;
    int down = (rows + TILE_CELLS - 1) / TILE_CELLS;
    dtNavMeshParams layout = {};
    layout.tileWidth = layout.tileHeight = TILE_CELLS;
    layout.maxTiles = across * down;
    layout.maxPolys = 1 << (22 - dtMax(dtIlog2(dtNextPow2(layout.maxTiles)), 6U));
    require(dtStatusSucceed(peer->mesh.init(&layout)), "hold so large a map");
    for (int tile = 0; tile < layout.maxTiles; tile++)
        build_tile(peer, tile % across, tile / across, is_floor, context);
    require(dtStatusSucceed(peer->query.init(&peer->mesh, MOST_NODES)), "start a query");
    return peer;
}

void detour_destroy(detour *peer) {
    delete peer;
}

double detour_plan(detour *peer, const float from[3], const float to[3]) {
    const float reach[] = {0.25F, 1, 0.25F};
    dtPolyRef first = 0;
    dtPolyRef last = 0;
    int count = 0;
    peer->query.findNearestPoly(from, reach, &peer->filter, &first, nullptr);
    peer->query.findNearestPoly(to, reach, &peer->filter, &last, nullptr);
    peer->query.findPath(first, last, from, to, &peer->filter, peer->corridor, &count, MOST_NODES);
    if (!count || peer->corridor[count - 1] != last)
        return -1;
    peer->query.findStraightPath(from, to, peer->corridor, count, peer->points[0], nullptr, nullptr,
                                 &count, MOST_NODES);
    double length = 0;
    for (int i = 1; i < count; i++)
        length += dtVdist2D(peer->points[i - 1], peer->points[i]);
    return length;
}
