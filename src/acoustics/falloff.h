#include "acoustics/hearing.h"
