#include "ed25519ph.h"

#include <openssl/bn.h>
#include <string.h>

#define SIZE 32

/* The field's prime, the curve's constant, the group's order, and the y of its base point. */
#define PRIME "7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed"
#define CURVE_D "52036cee2b6ffe738cc740797779e89800700a4d4141d8ab75eb4dca135978a3"
#define ORDER "1000000000000000000000000000000014def9dea2f79cd65812631a5cf5d3ed"
#define BASE_Y "6666666666666666666666666666666666666666666666666666666666666658"

/* It ends in 1 for a hashed message, and then the length of the context: the string's own NUL. */
static const char domain[] = "SigEd25519 no Ed25519 collisions\x01";

/* Numbers are taken from the pool, and last until its current frame ends. */
struct curve {
	BN_CTX *pool;
	BIGNUM *p;
	BIGNUM *d;
};

/* Stands for (x/z, y/z). */
struct point {
	BIGNUM *x, *y, *z;
};

typedef int operation(BIGNUM *, const BIGNUM *, const BIGNUM *, const BIGNUM *, BN_CTX *);

/* With sound operands these fail only for want of memory, which must not pass for a result. */
static void
must(bool succeeded)
{
	if (!succeeded)
		g_error("OpenSSL has run out of memory");
}

static BIGNUM *
from_hex(const struct curve *c, const char *hex)
{
	BIGNUM *number = BN_CTX_get(c->pool);

	must(number != NULL && BN_hex2bn(&number, hex) > 0);
	return number;
}

static BIGNUM *
from_bytes(const struct curve *c, const unsigned char *bytes, int length)
{
	BIGNUM *number = BN_CTX_get(c->pool);

	must(number != NULL && BN_lebin2bn(bytes, length, number) != NULL);
	return number;
}

static BIGNUM *
apply(const struct curve *c, operation *operate, const BIGNUM *a, const BIGNUM *b)
{
	BIGNUM *result = BN_CTX_get(c->pool);

	must(result != NULL && operate(result, a, b, c->p, c->pool) == 1);
	return result;
}

#define ADD(a, b) apply(c, BN_mod_add, a, b)
#define SUB(a, b) apply(c, BN_mod_sub, a, b)
#define MUL(a, b) apply(c, BN_mod_mul, a, b)
#define DIV(a, b) MUL(a, apply(c, BN_mod_exp, b, SUB(c->p, from_hex(c, "2"))))

/* The formula holds for any two points of the curve, so it doubles as well. */
static void
add_point(const struct curve *c, struct point *sum, const struct point *other)
{
	BN_CTX_start(c->pool);

	BIGNUM *xx = MUL(sum->x, other->x), *yy = MUL(sum->y, other->y);
	BIGNUM *zz = MUL(sum->z, other->z), *zzzz = MUL(zz, zz);
	BIGNUM *crossed = ADD(MUL(sum->x, other->y), MUL(sum->y, other->x));
	BIGNUM *skew = MUL(c->d, MUL(xx, yy));
	BIGNUM *less = SUB(zzzz, skew), *more = ADD(zzzz, skew);

	must(BN_copy(sum->x, MUL(MUL(zz, less), crossed)) &&
	     BN_copy(sum->y, MUL(MUL(zz, more), ADD(xx, yy))) && BN_copy(sum->z, MUL(less, more)));
	BN_CTX_end(c->pool);
}

/* Solves y^2 - x^2 = 1 + d x^2 y^2 for x. */
static bool
find_point(const struct curve *c, BIGNUM *y, bool odd, struct point *point)
{
	BIGNUM *one = from_hex(c, "1"), *yy = MUL(y, y), *x = from_hex(c, "0");
	BIGNUM *xx = DIV(SUB(yy, one), ADD(MUL(c->d, yy), one));

	if (BN_cmp(y, c->p) >= 0 || BN_is_zero(xx) || BN_mod_sqrt(x, xx, c->p, c->pool) == NULL)
		return false;
	*point = (struct point){ (bool)BN_is_odd(x) == odd ? x : SUB(c->p, x), y, one };
	return true;
}

static GBytes *
challenge(const unsigned char *commitment, const unsigned char *key, GBytes *digest)
{
	GString *joined = g_string_new_len(domain, sizeof domain);

	g_string_append_len(joined, (const char *)commitment, SIZE);
	g_string_append_len(joined, (const char *)key, SIZE);
	g_string_append_len(joined, g_bytes_get_data(digest, NULL), 2 * SIZE);

	g_autoptr(GBytes) bytes = g_string_free_to_bytes(joined);

	return crypto_hash("sha512", bytes);
}

/* A signature (R, s) by the key A holds if sB - kA is R. */
static bool
holds(const struct curve *c, const unsigned char *key, GBytes *digest,
      const unsigned char *signature)
{
	g_autoptr(GBytes) hash = challenge(signature, key, digest);
	BIGNUM *k = from_bytes(c, g_bytes_get_data(hash, NULL), 2 * SIZE);
	BIGNUM *s = from_bytes(c, signature + SIZE, SIZE), *order = from_hex(c, ORDER);
	BIGNUM *key_y = from_bytes(c, key, SIZE);
	bool key_odd = BN_is_bit_set(key_y, 255);
	struct point sum = { from_hex(c, "0"), from_hex(c, "1"), from_hex(c, "1") };
	struct point base, negated_key;
	unsigned char encoded[SIZE];

	BN_clear_bit(key_y, 255);
	if (BN_cmp(s, order) >= 0 || !find_point(c, key_y, !key_odd, &negated_key) ||
	    !find_point(c, from_hex(c, BASE_Y), false, &base))
		return false;
	must(BN_nnmod(k, k, order, c->pool) == 1);
	for (int bit = BN_num_bits(order) - 1; bit >= 0; bit--) {
		add_point(c, &sum, &sum);
		if (BN_is_bit_set(s, bit))
			add_point(c, &sum, &base);
		if (BN_is_bit_set(k, bit))
			add_point(c, &sum, &negated_key);
	}
	must(BN_bn2lebinpad(DIV(sum.y, sum.z), encoded, SIZE) == SIZE);
	if (BN_is_odd(DIV(sum.x, sum.z)))
		encoded[SIZE - 1] |= 0x80;
	return memcmp(encoded, signature, SIZE) == 0;
}

bool
ed25519ph_verify(const EVP_PKEY *key, GBytes *digest, GBytes *signature)
{
	unsigned char raw[SIZE];
	size_t length = sizeof raw;

	if (g_bytes_get_size(digest) != 2 * SIZE || g_bytes_get_size(signature) != 2 * SIZE ||
	    EVP_PKEY_get_raw_public_key(key, raw, &length) != 1 || length != SIZE)
		return false;

	struct curve curve = { BN_CTX_new() };

	must(curve.pool != NULL);
	BN_CTX_start(curve.pool);
	curve.p = from_hex(&curve, PRIME);
	curve.d = from_hex(&curve, CURVE_D);

	bool good = holds(&curve, raw, digest, g_bytes_get_data(signature, NULL));

	BN_CTX_end(curve.pool);
	BN_CTX_free(curve.pool);
	return good;
}
