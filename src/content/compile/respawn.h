#include "content/respawn.h"
