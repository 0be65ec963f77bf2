#include "acoustics/mesh/cube.h"
