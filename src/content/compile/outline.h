#include "content/outline.h"
