/* The fields of a protobuf message, whether it was text or JSON. JSON may spell a name in either of
 * two ways, and may put a number in quotes. These take the name that the schema has. */
#ifndef RUNTIME_CONFIG_PROTOBUF_FIELDS_H
#define RUNTIME_CONFIG_PROTOBUF_FIELDS_H

#include <common/survey/reader.h>

/* The table's row for a key in either spelling, or NULL. */
const struct assay_field_rule *protobuf_rule(const struct assay_field_rule *table, const char *key);

/* As reader_get and its kin. One that is absent, or of the wrong type, has the given default. */
json_t *protobuf_get(struct reader *reader, unsigned facts, const json_t *message, const char *name,
		     enum assay_field_type type);
const char *protobuf_text(struct reader *reader, unsigned facts, const json_t *message,
			  const char *name, const char *fallback);
bool protobuf_flag(struct reader *reader, unsigned facts, const json_t *message, const char *name,
		   bool fallback);
double protobuf_number(struct reader *reader, unsigned facts, const json_t *message,
		       const char *name, double fallback);

/* The position among the enum's names of a value that is given by its name or its number. */
int protobuf_enum(struct reader *reader, unsigned facts, const json_t *message, const char *name,
		  const char *const *names, int fallback);

/* As reader_account. */
void protobuf_account(struct reader *reader, const struct assay_field_rule *table,
		      const json_t *value, unsigned facts);

#endif
