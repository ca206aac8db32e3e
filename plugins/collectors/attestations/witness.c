#include "witness.h"
#include "inclusion.h"
#include "timestamp.h"

#include <assay/digest.h>
#include <assay/text.h>
#include <common/intoto/intoto.h>

/* The log signs this canonical JSON to promise an entry. Nothing else vouches for its time. */
static bool
check_promise(const json_t *entry, GBytes *body, const root_log *log, gint64 index, gint64 *time,
	      GError **error)
{
	g_autoptr(GBytes) signature =
		crypto_bytes_at(entry, "/inclusionPromise/signedEntryTimestamp");

	if (signature == NULL || !crypto_count(entry, "integratedTime", time))
		return assay_fail(error, "the log's signed entry timestamp cannot be read");

	g_autofree char *encoded =
		g_base64_encode(g_bytes_get_data(body, NULL), g_bytes_get_size(body));
	g_autofree char *id = assay_hex(g_bytes_get_data(log->id, NULL), g_bytes_get_size(log->id));
	GString *text = g_string_new(NULL);

	g_string_printf(text,
			"{\"body\":\"%s\",\"integratedTime\":%" G_GINT64_FORMAT
			",\"logID\":\"%s\",\"logIndex\":%" G_GINT64_FORMAT "}",
			encoded, *time, id, index);

	g_autoptr(GBytes) promise = g_string_free_to_bytes(text);

	return crypto_verify(log->key, promise, signature) ||
	       assay_fail(error, "the signature of the log's signed entry timestamp is invalid");
}

static bool
check_inclusion(const json_t *proof, GBytes *body, const root_log *log, bool needed,
		json_t *checked, GError **error)
{
	if (!json_is_object(proof))
		return !needed || assay_fail(error, "the log entry has no inclusion proof");
	if (!inclusion_check_path(proof, body, error))
		return false;

	/* The first bundles have a promise, and a proof that nothing signs. */
	if (!needed && !json_is_object(json_object_get(proof, "checkpoint")))
		return true;
	if (!inclusion_check_checkpoint(proof, log, error))
		return false;
	assay_json_append_once(checked, "log-inclusion");
	return true;
}

static const root_log *
check_entry(const trusted_root *root, const json_t *entry, const struct signing *signing,
	    GArray *times, json_t *checked, GError **error)
{
	g_autoptr(GBytes) id = crypto_bytes_at(entry, "/logId/keyId");
	g_autoptr(GBytes) body = crypto_bytes_at(entry, "/canonicalizedBody");
	const root_log *log = root_find_log(root->logs, id);
	bool promised = json_is_object(json_object_get(entry, "inclusionPromise"));
	gint64 index, time;

	if (!crypto_count(entry, "logIndex", &index))
		assay_fail(error, "the log entry's index is negative or not a number");
	else if (log == NULL)
		assay_fail(error, "the log entry is from a log that is not in the trusted root");
	else if (body == NULL)
		assay_fail(error, "the log entry has no body in base64");
	else if (entry_check(body, signing, error) &&
		 check_inclusion(json_object_get(entry, "inclusionProof"), body, log,
				 signing->claim->needs_proof || !promised, checked, error) &&
		 (!promised || check_promise(entry, body, log, index, &time, error))) {
		if (promised) {
			g_array_append_val(times, time);
			assay_json_append_once(checked, "log-promise");
		}
		return log;
	}
	return NULL;
}

static bool
check_timestamps(const trusted_root *root, const struct signing *signing, GArray *times,
		 json_t *checked, GError **error)
{
	GBytes *stamped = signing->claim->envelope ? signing->claim->envelope : signing->signature;

	assay_json_each (encoded, signing->claim->timestamps) {
		g_autoptr(GBytes) response = intoto_base64(json_string_value(encoded));
		gint64 time;

		if (!timestamp_check(root, response, stamped, &time, error))
			return false;
		g_array_append_val(times, time);
		assay_json_append_once(checked, "timestamp");
	}
	return true;
}

bool
witness_check(const trusted_root *root, const struct signing *signing, GArray *times,
	      json_t *checked, GError **error)
{
	g_autoptr(GPtrArray) logs = g_ptr_array_new();

	assay_json_each (entry, signing->claim->log_entries) {
		const root_log *log = check_entry(root, entry, signing, times, checked, error);

		if (log == NULL)
			return false;
		g_ptr_array_add(logs, (void *)log);
	}
	if (logs->len == 0)
		return assay_fail(error,
				  "it has no transparency log entry, which trusted_root requires");
	if (!check_timestamps(root, signing, times, checked, error))
		return false;
	if (times->len == 0)
		return assay_fail(
			error, "it has no timestamp, and the log does not vouch for a time either");
	for (guint i = 0; i < logs->len; i++)
		for (guint k = 0; k < times->len; k++)
			if (!root_period_check(&((root_log *)logs->pdata[i])->period,
					       g_array_index(times, gint64, k),
					       "the log's key in the trusted root", error))
				return false;
	return true;
}
