/* Finds the extension's own objects, in whichever schema it was created. */
#ifndef BENCHLOG_CATALOG_H
#define BENCHLOG_CATALOG_H

extern Oid ExtensionSchema(void);
extern Oid ExtensionRelation(const char *name);

#endif
