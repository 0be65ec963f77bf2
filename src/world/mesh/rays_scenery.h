#include "world/mesh/collider.h"
