/* rpm's SQLite database, opened in memory. Its schema is not trusted. */
#include "rpm.h"

#include <sqlite3.h>

#define HEADER_SIZE 100
#define WRITE_VERSION 18
#define READ_VERSION 19

G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3, sqlite3_close)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sqlite3_stmt, sqlite3_finalize)

static bool
open_in_memory(const struct content *content, sqlite3 **database)
{
	sqlite3_int64 length = (sqlite3_int64)content->length;

	/* Memory can have no write-ahead log, so mark the file as one that uses a journal. */
	content->bytes[WRITE_VERSION] = content->bytes[READ_VERSION] = 1;
	if (sqlite3_open(":memory:", database) != SQLITE_OK)
		return false;
	sqlite3_db_config(*database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
	sqlite3_db_config(*database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(*database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_limit(*database, SQLITE_LIMIT_LENGTH, (int)length);
	return sqlite3_deserialize(*database, "main", (unsigned char *)content->bytes, length,
				   length, SQLITE_DESERIALIZE_READONLY) == SQLITE_OK;
}

bool
rpm_sqlite_parse(const struct content *content, GString *facts, GError **error)
{
	g_autoptr(sqlite3) database = NULL;
	g_autoptr(sqlite3_stmt) query = NULL;
	size_t total = 0;
	int status;

	if (content->length < HEADER_SIZE)
		return assay_fail(error, "the database is cut short");
	if (!open_in_memory(content, &database) ||
	    sqlite3_prepare_v2(database, "SELECT blob FROM Packages", -1, &query, NULL) !=
		    SQLITE_OK)
		return assay_fail(error, "SQLite: %s", sqlite3_errmsg(database));
	while ((status = sqlite3_step(query)) == SQLITE_ROW) {
		const char *header = sqlite3_column_blob(query, 0);
		size_t length = (size_t)sqlite3_column_bytes(query, 0);

		total += length;
		if (total > content->length)
			return assay_fail(error, "its headers overlap");
		if (!rpm_header_parse(header, length, facts, error))
			return false;
	}
	return status == SQLITE_DONE || assay_fail(error, "SQLite: %s", sqlite3_errmsg(database));
}
