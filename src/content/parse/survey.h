#include "content/survey.h"
