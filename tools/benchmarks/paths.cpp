// Detour's path query behind a C interface.
#include "paths.h"

#include "navmesh.h"

struct detour {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtPolyRef corridor[MOST_NODES];
    float points[MOST_NODES][3];
};

detour *detour_create(int columns, int rows, bool (*is_floor)(const void *, int, int),
                      const void *context) {
    detour *peer = new detour;
    build_mesh(peer->mesh, columns, rows, is_floor, context);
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
