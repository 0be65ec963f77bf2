#include "log/divergence.h"
