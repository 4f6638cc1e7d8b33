/* Values as Python's repr() prints them. */
#ifndef BENCHLOG_PYTHON_H
#define BENCHLOG_PYTHON_H

#include "parse/json.h"

/*
 * Both give NULL for text that is cut off or nested past the limit, and ignore what follows the
 * closing bracket. The tree may point into the text.
 */
extern Json *ParsePythonArguments(Slice after_parenthesis);
extern Json *ParsePythonValue(Slice text);

#endif
