// What the benchmarks' Detour meshes share, in C++.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/Recast.h>
#include <vector>

static void require(bool done, const char *what) {
    if (done)
        return;
    std::fprintf(stderr, "Detour could not %s\n", what);
    std::exit(1);
}

// All but the walker, the size of a cell and any detail. `flags` has one for each polygon.
static dtNavMeshCreateParams describe_tile(const rcPolyMesh &polygons,
                                           const std::vector<unsigned short> &flags, int x, int z) {
    dtNavMeshCreateParams tile = {};
    tile.verts = polygons.verts;
    tile.vertCount = polygons.nverts;
    tile.polys = polygons.polys;
    tile.polyAreas = polygons.areas;
    tile.polyFlags = flags.data();
    tile.polyCount = polygons.npolys;
    tile.nvp = polygons.nvp;
    tile.tileX = x;
    tile.tileY = z;
    tile.buildBvTree = true;
    dtVcopy(tile.bmin, polygons.bmin);
    dtVcopy(tile.bmax, polygons.bmax);
    return tile;
}
