#include "certificate.h"

#include <assay/text.h>

#include <openssl/ct.h>

#define FULCIO_OID "1.3.6.1.4.1.57264.1."
#define OLD_ISSUER_OID FULCIO_OID "1"
#define USER_NAME_OID FULCIO_OID "7"
#define ISSUER_OID FULCIO_OID "8"

typedef STACK_OF(SCT) sct_list;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sct_list, SCT_LIST_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ASN1_OBJECT, ASN1_OBJECT_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ASN1_STRING, ASN1_STRING_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GENERAL_NAMES, GENERAL_NAMES_free)

/* A NUL inside would make a longer name compare equal to a shorter one, so it is refused. */
static char *
text_of(const ASN1_STRING *string)
{
	const char *bytes = string ? (const char *)ASN1_STRING_get0_data(string) : NULL;

	if (bytes == NULL || !g_utf8_validate_len(bytes, (gsize)ASN1_STRING_length(string), NULL))
		return NULL;
	return g_strndup(bytes, (gsize)ASN1_STRING_length(string));
}

char *
certificate_identity(const X509 *certificate)
{
	g_autoptr(GENERAL_NAMES) names =
		X509_get_ext_d2i(certificate, NID_subject_alt_name, NULL, NULL);
	g_autoptr(ASN1_OBJECT) user_name = OBJ_txt2obj(USER_NAME_OID, 1);

	for (int i = 0; i < sk_GENERAL_NAME_num(names); i++) {
		const GENERAL_NAME *name = sk_GENERAL_NAME_value(names, i);

		if (name->type == GEN_URI || name->type == GEN_EMAIL)
			return text_of(name->d.ia5);
		if (name->type == GEN_OTHERNAME &&
		    OBJ_cmp(name->d.otherName->type_id, user_name) == 0 &&
		    name->d.otherName->value->type == V_ASN1_UTF8STRING)
			return text_of(name->d.otherName->value->value.utf8string);
	}
	return NULL;
}

static const ASN1_STRING *
extension(const X509 *certificate, const char *oid)
{
	g_autoptr(ASN1_OBJECT) object = OBJ_txt2obj(oid, 1);
	int position = X509_get_ext_by_OBJ(certificate, object, -1);

	return position < 0 ? NULL : X509_EXTENSION_get_data(X509_get_ext(certificate, position));
}

char *
certificate_issuer(const X509 *certificate)
{
	const ASN1_STRING *encoded = extension(certificate, ISSUER_OID);

	if (encoded == NULL)
		return text_of(extension(certificate, OLD_ISSUER_OID));

	g_autoptr(ASN1_STRING) text = ASN1_item_unpack(encoded, ASN1_ITEM_rptr(ASN1_UTF8STRING));

	return text_of(text);
}

static void
append_number(GByteArray *bytes, guint64 number, int width)
{
	while (width-- > 0)
		g_byte_array_append(bytes, &(guint8){ (guint8)(number >> (8 * width)) }, 1);
}

static void
append_counted(GByteArray *bytes, const unsigned char *data, size_t length, int width)
{
	append_number(bytes, length, width);
	g_byte_array_append(bytes, data, (guint)length);
}

/* What a log signs for a certificate that is yet to carry its answer: RFC 6962, section 3.2. */
static GBytes *
logged_form(const SCT *stamp, const X509 *certificate, const X509 *issuer)
{
	g_autoptr(X509) bare = X509_dup(certificate);
	g_autoptr(GBytes) issuer_key = crypto_key_der(X509_get0_pubkey(issuer));
	g_autoptr(GBytes) issuer_hash = crypto_hash("sha256", issuer_key);
	GByteArray *bytes = g_byte_array_new();
	unsigned char *content = NULL, *extensions = NULL;
	size_t extensions_length = SCT_get0_extensions(stamp, &extensions);

	X509_EXTENSION_free(
		X509_delete_ext(bare, X509_get_ext_by_NID(bare, NID_ct_precert_scts, -1)));

	int length = i2d_re_X509_tbs(bare, &content);

	append_number(bytes, 0, 2); /* version 1, and a certificate timestamp */
	append_number(bytes, SCT_get_timestamp(stamp), 8);
	append_number(bytes, CT_LOG_ENTRY_TYPE_PRECERT, 2);
	append_counted(bytes, g_bytes_get_data(issuer_hash, NULL), g_bytes_get_size(issuer_hash),
		       0);
	append_counted(bytes, content, (size_t)MAX(length, 0), 3);
	append_counted(bytes, extensions, extensions_length, 2);
	OPENSSL_free(content);
	return g_byte_array_free_to_bytes(bytes);
}

static GBytes *
stamp_part(const SCT *stamp, size_t (*get)(const SCT *, unsigned char **))
{
	unsigned char *bytes = NULL;
	size_t length = get(stamp, &bytes);

	return g_bytes_new(bytes, length);
}

static bool
check_stamp(const trusted_root *root, const SCT *stamp, const root_path *path, GError **error)
{
	g_autoptr(GBytes) id = stamp_part(stamp, SCT_get0_log_id);
	g_autoptr(GBytes) signature = stamp_part(stamp, SCT_get0_signature);
	const root_log *log = root_find_log(root->certificate_logs, id);

	if (log == NULL)
		return assay_fail(error, "the certificate's SCT is from a certificate transparency "
					 "log that is not in the trusted root");

	g_autoptr(GBytes) logged =
		logged_form(stamp, sk_X509_value(path, 0), sk_X509_value(path, 1));

	if (!crypto_verify(log->key, logged, signature))
		return assay_fail(error,
				  "the certificate's SCT does not verify with the key of the "
				  "certificate transparency log");
	return root_period_check(&log->period, (gint64)(SCT_get_timestamp(stamp) / 1000),
				 "the certificate transparency log in the trusted root", error);
}

static bool
check_logged(const trusted_root *root, const root_path *path, GError **error)
{
	g_autoptr(sct_list) stamps =
		X509_get_ext_d2i(sk_X509_value(path, 0), NID_ct_precert_scts, NULL, NULL);
	int count = sk_SCT_num(stamps);

	for (int i = 0; i < count; i++)
		if (check_stamp(root, sk_SCT_value(stamps, i), path, i + 1 == count ? error : NULL))
			return true;
	return count <= 0 &&
	       assay_fail(error, "the certificate has no SCT, so nothing shows that a "
				 "certificate transparency log holds it");
}

static bool
check_times(const root_authority *authority, const root_path *path, const GArray *times,
	    GError **error)
{
	const char *name = "the certificate authority in the trusted root";
	gint64 issued = G_MININT64;

	crypto_seconds(X509_get0_notBefore(sk_X509_value(path, 0)), &issued);
	if (!root_period_check(&authority->period, issued, name, error))
		return assay_fail_within(
			error, "the certificate was issued outside its authority's validity: ");
	for (guint i = 0; i < times->len; i++) {
		gint64 time = g_array_index(times, gint64, i);

		if (!root_path_check(path, time, "the signing certificate", error) ||
		    !root_period_check(&authority->period, time, name, error))
			return assay_fail_within(error,
						 "the timestamp or log time is outside validity: ");
	}
	return true;
}

bool
certificate_check(const trusted_root *root, X509 *certificate, const GArray *times, GError **error)
{
	guint32 flags = X509_get_extension_flags(certificate);
	g_autoptr(GError) problem = NULL;

	if ((flags & EXFLAG_CA) || !(flags & EXFLAG_XKUSAGE) ||
	    !(X509_get_extended_key_usage(certificate) & XKU_CODE_SIGN))
		return assay_fail(error, "the certificate is not one for signing code");
	for (guint i = 0; i < root->certificate_authorities->len; i++) {
		const root_authority *authority = root->certificate_authorities->pdata[i];
		g_autoptr(root_path) path = root_path_find(authority, certificate);

		if (sk_X509_num(path) < 2)
			continue;
		g_clear_error(&problem);
		if (check_times(authority, path, times, &problem))
			return check_logged(root, path, error);
	}
	return assay_fail(error, "%s",
			  problem ? problem->message
				  : "the certificate does not chain to an authority in the trusted "
				    "root");
}
