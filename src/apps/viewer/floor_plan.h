#include "world/plan_view.h"
