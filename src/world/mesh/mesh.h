#include "world/mesh.h"
