#include "content/character.h"
