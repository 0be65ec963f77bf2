#include "sim/state/entity.h"
