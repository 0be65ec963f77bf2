#include "world/mesh/navmesh_query.h"
#define stance navpoint
#define stance_find navpoint_find
#define stance_nearest navpoint_nearest
