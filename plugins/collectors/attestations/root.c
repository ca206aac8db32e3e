#include "root.h"

#include <assay/date.h>
#include <assay/text.h>

#define MEDIA_TYPE "application/vnd.dev.sigstore.trustedroot"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_STORE, X509_STORE_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(X509_STORE_CTX, X509_STORE_CTX_free)

void
root_path_free(root_path *path)
{
	sk_X509_pop_free(path, X509_free);
}

static void
free_log(void *data)
{
	root_log *log = data;

	g_bytes_unref(log->id);
	g_bytes_unref(log->checkpoint_id);
	EVP_PKEY_free(log->key);
	g_free(log);
}

static void
free_authority(void *data)
{
	root_authority *authority = data;

	root_path_free(authority->chain);
	g_free(authority);
}

void
root_free(trusted_root *root)
{
	g_ptr_array_unref(root->logs);
	g_ptr_array_unref(root->certificate_logs);
	g_ptr_array_unref(root->certificate_authorities);
	g_ptr_array_unref(root->timestamp_authorities);
	g_free(root);
}

static bool
read_period(const json_t *holder, root_period *period, GError **error)
{
	const json_t *range = json_object_get(holder, "validFor");
	const json_t *end = json_object_get(range, "end");

	period->end = G_MAXINT64;
	if (!assay_time_parse(assay_json_string(range, "start"), &period->start))
		return assay_fail(error, "its validity has no start (validFor.start)");
	return end == NULL || json_is_null(end) ||
	       assay_time_parse(json_string_value(end), &period->end) ||
	       assay_fail(error, "the end of its validity is not a time (validFor.end)");
}

static bool
read_log(const json_t *entry, GPtrArray *logs, GError **error)
{
	g_autoptr(GBytes) der = crypto_bytes_at(entry, "/publicKey/rawBytes");
	root_log *log = g_new0(root_log, 1);

	g_ptr_array_add(logs, log);
	log->key = crypto_public_key(der);
	log->id = crypto_bytes_at(entry, "/logId/keyId");
	log->checkpoint_id = crypto_bytes_at(entry, "/checkpointKeyId/keyId");
	if (log->key == NULL || log->id == NULL)
		return assay_fail(error, "it has no readable publicKey or logId");
	if (log->checkpoint_id == NULL)
		log->checkpoint_id = g_bytes_ref(log->id);
	return read_period(json_object_get(entry, "publicKey"), &log->period, error);
}

static bool
read_authority(const json_t *entry, GPtrArray *authorities, GError **error)
{
	root_authority *authority = g_new0(root_authority, 1);

	g_ptr_array_add(authorities, authority);
	authority->chain = sk_X509_new_null();
	assay_json_each (item, assay_json_at(entry, "/certChain/certificates")) {
		g_autoptr(GBytes) der = crypto_bytes_at(item, "/rawBytes");
		X509 *certificate = crypto_certificate(der);

		if (certificate == NULL)
			return assay_fail(error, "certificate %zu cannot be read", item_index + 1);
		sk_X509_push(authority->chain, certificate);
	}
	if (sk_X509_num(authority->chain) == 0)
		return assay_fail(error, "it has no certificates");
	return read_period(entry, &authority->period, error);
}

static bool
read_list(const json_t *document, const char *name,
	  bool (*read)(const json_t *, GPtrArray *, GError **), GPtrArray *list, GError **error)
{
	assay_json_each (entry, json_object_get(document, name))
		if (!read(entry, list, error))
			return assay_fail_within(error,
						 "the trusted root is malformed at /%s/%zu: ", name,
						 entry_index);
	return true;
}

trusted_root *
root_parse(const json_t *document, GError **error)
{
	g_autoptr(trusted_root) root = g_new0(trusted_root, 1);

	root->logs = g_ptr_array_new_with_free_func(free_log);
	root->certificate_logs = g_ptr_array_new_with_free_func(free_log);
	root->certificate_authorities = g_ptr_array_new_with_free_func(free_authority);
	root->timestamp_authorities = g_ptr_array_new_with_free_func(free_authority);
	if (!g_str_has_prefix(assay_json_string_or(document, "mediaType", ""), MEDIA_TYPE)) {
		assay_fail(error, "not a Sigstore trusted root; give a trusted_root.json");
		return NULL;
	}
	if (!read_list(document, "tlogs", read_log, root->logs, error) ||
	    !read_list(document, "ctlogs", read_log, root->certificate_logs, error) ||
	    !read_list(document, "certificateAuthorities", read_authority,
		       root->certificate_authorities, error) ||
	    !read_list(document, "timestampAuthorities", read_authority,
		       root->timestamp_authorities, error))
		return NULL;
	return g_steal_pointer(&root);
}

const root_log *
root_find_log(const GPtrArray *logs, GBytes *id)
{
	for (guint i = 0; id != NULL && i < logs->len; i++)
		if (g_bytes_equal(((root_log *)logs->pdata[i])->id, id))
			return logs->pdata[i];
	return NULL;
}

bool
root_period_check(const root_period *period, gint64 time, const char *what, GError **error)
{
	if (time >= period->start && time <= period->end)
		return true;

	bool early = time < period->start;
	g_autofree char *then = assay_time_format(time);
	g_autofree char *bound = assay_time_format(early ? period->start : period->end);

	return assay_fail(error, "%s was not valid at %s: its validity %s at %s", what,
			  then ? then : "the time given", early ? "starts" : "ended",
			  bound ? bound : "another time");
}

root_path *
root_path_find(const root_authority *authority, X509 *certificate)
{
	g_autoptr(X509_STORE) anchors = X509_STORE_new();
	g_autoptr(X509_STORE_CTX) context = X509_STORE_CTX_new();

	X509_STORE_add_cert(anchors,
			    sk_X509_value(authority->chain, sk_X509_num(authority->chain) - 1));
	X509_STORE_set_flags(anchors, X509_V_FLAG_NO_CHECK_TIME | X509_V_FLAG_PARTIAL_CHAIN);
	if (X509_STORE_CTX_init(context, anchors, certificate, authority->chain) != 1 ||
	    X509_verify_cert(context) != 1)
		return NULL;
	return X509_STORE_CTX_get1_chain(context);
}

bool
root_path_check(const root_path *path, gint64 time, const char *what, GError **error)
{
	for (int i = 0; i < sk_X509_num(path); i++) {
		const X509 *certificate = sk_X509_value(path, i);
		g_autofree char *name = g_strconcat(i ? "an issuer of " : "", what, NULL);
		root_period period;

		if (!crypto_seconds(X509_get0_notBefore(certificate), &period.start) ||
		    !crypto_seconds(X509_get0_notAfter(certificate), &period.end))
			return assay_fail(error, "%s has no readable validity", name);
		if (!root_period_check(&period, time, name, error))
			return false;
	}
	return true;
}
