#include "apps/text/terminal.h"
