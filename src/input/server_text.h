/* Inside benchlog all text is UTF-8. These cross the border to the database's encoding. */
#ifndef BENCHLOG_SERVER_TEXT_H
#define BENCHLOG_SERVER_TEXT_H

#include "input/slice.h"

extern Slice ToServerEncoding(Slice utf8);
extern Slice FromServerEncoding(Slice server);
extern Datum SliceGetDatum(Slice utf8);
extern Slice DatumGetBytes(Datum bytea_datum);
extern Slice DatumGetSlice(Datum text_datum);
extern char *ServerString(const char *utf8);
extern char *PrintableName(const char *bytes);

#endif
