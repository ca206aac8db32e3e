/* Which pods a policy means. The selectors of Kubernetes, Cilium and Calico are all read into this
 * one form. A function that is given a selector to build on takes it over. */
#ifndef NETWORK_SELECTOR_H
#define NETWORK_SELECTOR_H

#include <assay/json.h>

/* In this order, "and" is the lesser of two and "or" is the greater. */
enum truth {
	NO,
	MAYBE,
	YES,
};

enum scope {
	OF_POD,
	OF_SPACE,
	OF_ACCOUNT,
};

/* As a key of a namespace or a service account, this stands for its name. */
#define NAME_KEY "kubernetes.io/metadata.name"

enum test {
	TEST_ALL, /* of its parts */
	TEST_ANY,
	TEST_NOT,
	TEST_UNSURE,
	TEST_HAS,
	TEST_IN,
	TEST_CONTAINS,
	TEST_STARTS,
	TEST_ENDS,
};

typedef struct selector {
	enum test test;
	GPtrArray *parts; /* for the first three tests; otherwise empty */
	enum scope scope;
	char *key;
	json_t *values;
} selector;

/* What a selector is held against. */
struct labelled {
	const char *kind; /* of the resource; a controller adds labels to its template */
	const json_t *labels;
	const char *space;	    /* NULL if it is in no namespace */
	const json_t *space_labels; /* NULL if its Namespace was not supplied */
	const char *account;	    /* NULL if it is no pod */
};

/* With no parts, TEST_ALL selects everything. */
selector *selector_new(enum test test);
selector *selector_add(selector *whole, selector *part);
selector *selector_not(selector *part);

/* values is an array of text, which is shared, or NULL for TEST_HAS. */
selector *selector_of_label(enum test test, enum scope scope, const char *key, json_t *values);
selector *selector_equals(enum scope scope, const char *key, const char *value);

void selector_free(selector *whole);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(selector, selector_free)

enum truth selector_matches(const selector *whole, const struct labelled *thing);

/* Whether the thing has a label. *value is NULL unless the label's value is known too. */
enum truth labelled_find(const struct labelled *thing, enum scope scope, const char *key,
			 const char **value);

/* Whether assay knows which labels this kind of resource adds to its pods. */
bool controller_is_known(const char *kind);

/* Whether some known kind of controller adds this label to its pods. */
bool label_is_generated(const char *key);

/* Calls a function with each test of a label, or with each that must be passed. */
typedef void selector_visitor(const selector *test, void *state);
void selector_visit(const selector *whole, selector_visitor *visit, void *state);
void selector_visit_required(const selector *whole, selector_visitor *visit, void *state);

/* Whether it asks for some value of this key, or of any key if that is NULL. */
bool selector_requires(const selector *whole, enum scope scope, const char *key);
bool selector_takes_every_pod(const selector *whole);
bool selector_takes_no_pod(const selector *whole);

/* Such as "app=db and namespace=shop"; empty for everything. For g_free. */
char *selector_describe(const selector *whole);

/* An expression of Calico's, about the labels of one scope. NULL if it cannot be read. */
selector *selector_parse_calico(const char *text, enum scope scope);

#endif
