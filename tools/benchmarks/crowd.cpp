// DetourCrowd behind a C interface. Left to itself it plans only eight paths an update, and most of
// a large crowd would stand and cost little, so paths are planned for it.
#include "detour_crowd.h"
#include "navmesh.h"

#include <random>
#include <recastnavigation/DetourCrowd.h>

enum { CORRIDOR = 255, GOAL_TRIES = 20 };
static const float radius = 0.3F, wander = 40, arrival = 0.5F;
static const float reach[] = {0.25F, 1, 0.25F};

struct detour_crowd {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    dtCrowd crowd;
    std::mt19937 random;
};

static float between(detour_crowd *peer, float low, float high) {
    return std::uniform_real_distribution<float>(low, high)(peer->random);
}

static bool set_goal(detour_crowd *peer, dtCrowdAgent *agent, const float *spot) {
    float goal[3];
    dtPolyRef last = 0;
    dtPolyRef corridor[CORRIDOR];
    int count = 0;
    peer->query.findNearestPoly(spot, reach, &peer->filter, &last, goal);
    if (last)
        peer->query.findPath(agent->corridor.getFirstPoly(), last, agent->npos, goal, &peer->filter,
                             corridor, &count, CORRIDOR);
    if (!count || corridor[count - 1] != last)
        return false;
    agent->corridor.setCorridor(goal, corridor, count);
    agent->boundary.reset();
    agent->targetState = DT_CROWDAGENT_TARGET_VALID;
    agent->targetRef = last;
    dtVcopy(agent->targetPos, goal);
    return true;
}

static void add_travellers(detour_crowd *peer, const detour_crowd_def *def,
                           dtCrowdAgentParams agent) {
    agent.updateFlags |= DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
    agent.pathOptimizationRange = radius * 30;
    for (int i = 0; i < def->agents; i++) {
        const float from[] = {def->trips[i].from_x, 0, def->trips[i].from_z};
        const float to[] = {def->trips[i].to_x, 0, def->trips[i].to_z};
        require(peer->crowd.addAgent(from, &agent) == i &&
                    set_goal(peer, peer->crowd.getEditableAgent(i), to),
                "send an agent");
    }
}

detour_crowd *detour_crowd_create(const detour_crowd_def *def) {
    detour_crowd *peer = new detour_crowd;
    build_mesh(peer->mesh, def->columns, def->rows, def->is_floor, def->context);
    require(dtStatusSucceed(peer->query.init(&peer->mesh, MOST_NODES)) &&
                peer->crowd.init(def->agents, radius, &peer->mesh),
            "start a crowd");
    // The cheapest or the best of the four qualities of avoidance that Recast's own demo offers.
    dtObstacleAvoidanceParams quality = *peer->crowd.getObstacleAvoidanceParams(0);
    quality.velBias = 0.5F;
    quality.adaptiveDivs = def->trips ? 7 : 5;
    quality.adaptiveRings = def->trips ? 3 : 2;
    quality.adaptiveDepth = def->trips ? 3 : 1;
    peer->crowd.setObstacleAvoidanceParams(0, &quality);
    dtCrowdAgentParams agent = {};
    agent.radius = radius;
    agent.height = 1.8F;
    agent.maxAcceleration = 8;
    agent.maxSpeed = def->speed;
    // It reads only 32 agents in this range, so in a dense crowd a long one hides the nearest.
    agent.collisionQueryRange = radius * (def->trips ? 6 : 12);
    agent.updateFlags = def->avoidance ? DT_CROWD_OBSTACLE_AVOIDANCE : 0;
    if (def->trips)
        add_travellers(peer, def, agent);
    for (int added = 0; !def->trips && added < def->agents;) {
        const float at[] = {between(peer, 0, def->columns), 0, between(peer, 0, def->rows)};
        if (def->is_floor(def->context, at[0], at[2]))
            require(peer->crowd.addAgent(at, &agent) == added++, "add an agent");
    }
    return peer;
}

void detour_crowd_destroy(detour_crowd *peer) {
    delete peer;
}

static bool try_goal(detour_crowd *peer, dtCrowdAgent *agent) {
    const float spot[] = {agent->npos[0] + between(peer, -wander, wander), agent->npos[1],
                          agent->npos[2] + between(peer, -wander, wander)};
    return dtVdist2D(spot, agent->npos) <= wander && set_goal(peer, agent, spot);
}

void detour_crowd_plan(detour_crowd *peer) {
    for (int i = 0; i < peer->crowd.getAgentCount(); i++) {
        dtCrowdAgent *agent = peer->crowd.getEditableAgent(i);
        if (agent->targetState == DT_CROWDAGENT_TARGET_VALID &&
            dtVdist2D(agent->npos, agent->targetPos) > arrival)
            continue;
        for (int tries = 0; tries < GOAL_TRIES; tries++)
            if (try_goal(peer, agent))
                break;
    }
}

void detour_crowd_update(detour_crowd *peer, float seconds) {
    peer->crowd.update(seconds, nullptr);
}

void detour_crowd_locate(detour_crowd *peer, int agent, double *x, double *z) {
    *x = peer->crowd.getAgent(agent)->npos[0];
    *z = peer->crowd.getAgent(agent)->npos[2];
}

double detour_crowd_speed(detour_crowd *peer) {
    double sum = 0;
    for (int i = 0; i < peer->crowd.getAgentCount(); i++)
        sum += dtVlen(peer->crowd.getAgent(i)->vel);
    return sum / peer->crowd.getAgentCount();
}
