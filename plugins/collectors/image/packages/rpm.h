/* rpm keeps one header for each package, in a database of one of three kinds. */
#ifndef IMAGE_RPM_H
#define IMAGE_RPM_H

#include "reader.h"

/* Adds the package that a header describes, and its files. */
bool rpm_header_parse(const char *bytes, size_t length, GString *facts, GError **error);

/* Each calls rpm_header_parse on every header in the database. */
bool rpm_bdb_parse(const struct content *content, GString *facts, GError **error);
bool rpm_ndb_parse(const struct content *content, GString *facts, GError **error);
bool rpm_sqlite_parse(const struct content *content, GString *facts, GError **error);

#endif
