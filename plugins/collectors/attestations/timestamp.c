/* OpenSSL's own TS_RESP_verify is not used: it would trust certificates that come with the token,
 * and judge them at the present time. */
#include "timestamp.h"

#include <assay/text.h>

#include <openssl/cms.h>
#include <openssl/ts.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CMS_ContentInfo, CMS_ContentInfo_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TS_TST_INFO, TS_TST_INFO_free)

/* A response is a status, and then the token if the request was granted. */
static CMS_ContentInfo *
token_in(GBytes *response)
{
	const unsigned char *der = response ? g_bytes_get_data(response, NULL) : NULL;
	ASN1_SEQUENCE_ANY *parts =
		der ? d2i_ASN1_SEQUENCE_ANY(NULL, &der, (long)g_bytes_get_size(response)) : NULL;
	CMS_ContentInfo *token = NULL;

	if (sk_ASN1_TYPE_num(parts) == 2)
		token = ASN1_TYPE_unpack_sequence(ASN1_ITEM_rptr(CMS_ContentInfo),
						  sk_ASN1_TYPE_value(parts, 1));
	sk_ASN1_TYPE_pop_free(parts, ASN1_TYPE_free);
	return token;
}

/* The token's content, if the authority's own certificate verifies it. */
static TS_TST_INFO *
content_signed_by(CMS_ContentInfo *token, const root_authority *authority)
{
	g_autoptr(CMS_ContentInfo) copy = ASN1_item_dup(ASN1_ITEM_rptr(CMS_ContentInfo), token);
	g_autoptr(BIO) content = BIO_new(BIO_s_mem());
	STACK_OF(X509) *signer = sk_X509_new_null();

	sk_X509_push(signer, sk_X509_value(authority->chain, 0));

	bool good = copy != NULL &&
		    CMS_verify(copy, signer, NULL, NULL, content,
			       CMS_NOINTERN | CMS_NO_SIGNER_CERT_VERIFY | CMS_BINARY) == 1;

	sk_X509_free(signer);
	return good ? d2i_TS_TST_INFO_bio(content, NULL) : NULL;
}

static bool
is_about(TS_TST_INFO *info, GBytes *stamped)
{
	TS_MSG_IMPRINT *imprint = TS_TST_INFO_get_msg_imprint(info);
	const ASN1_OCTET_STRING *stated = TS_MSG_IMPRINT_get_msg(imprint);
	const char *algorithm = crypto_algorithm(
		OBJ_nid2ln(OBJ_obj2nid(TS_MSG_IMPRINT_get_algo(imprint)->algorithm)));
	g_autoptr(GBytes) actual = algorithm ? crypto_hash(algorithm, stamped) : NULL;
	g_autoptr(GBytes) digest =
		g_bytes_new(ASN1_STRING_get0_data(stated), (gsize)ASN1_STRING_length(stated));

	return actual != NULL && g_bytes_equal(actual, digest);
}

static bool
check_authority(const root_authority *authority, gint64 time, GError **error)
{
	X509 *signer = sk_X509_value(authority->chain, 0);
	g_autoptr(root_path) path = root_path_find(authority, signer);

	if (path == NULL || !(X509_get_extension_flags(signer) & EXFLAG_XKUSAGE) ||
	    !(X509_get_extended_key_usage(signer) & XKU_TIMESTAMP))
		return assay_fail(error, "the timestamp authority's certificate is not for "
					 "timestamps, or does not lead to its root");
	return root_period_check(&authority->period, time,
				 "the timestamp authority in the trusted root", error) &&
	       root_path_check(path, time, "the timestamp authority's certificate", error);
}

bool
timestamp_check(const trusted_root *root, GBytes *response, GBytes *stamped, gint64 *time,
		GError **error)
{
	g_autoptr(CMS_ContentInfo) token = token_in(response);
	g_autoptr(GError) problem = NULL;

	if (token == NULL || OBJ_obj2nid(CMS_get0_eContentType(token)) != NID_id_smime_ct_TSTInfo)
		return assay_fail(error, "the timestamp cannot be read");
	for (guint i = 0; i < root->timestamp_authorities->len; i++) {
		const root_authority *authority = root->timestamp_authorities->pdata[i];
		g_autoptr(TS_TST_INFO) info = content_signed_by(token, authority);

		if (info == NULL)
			continue;
		if (!is_about(info, stamped) || !crypto_seconds(TS_TST_INFO_get_time(info), time))
			return assay_fail(error, "the timestamp is not for this signature");
		g_clear_error(&problem);
		if (check_authority(authority, *time, &problem))
			return true;
	}
	return assay_fail(error, "%s",
			  problem ? problem->message
				  : "the timestamp is not signed by a timestamp authority in the "
				    "trusted root");
}
