/* SPDX-License-Identifier: GPL-2.0 */
#ifndef GWNAT_BRIDGE_H
#define GWNAT_BRIDGE_H

/* firewalld's D-Bus API, served from gwnatd's socket. Arguments and answers pass as JSON. */

#include <systemd/sd-bus.h>
#include <jansson.h>
#include <sys/un.h>

#include "model/model.h"

#define BUS_NAME "org.fedoraproject.FirewallD1"
#define ROOT_PATH "/org/fedoraproject/FirewallD1"
#define CONFIG_PATH ROOT_PATH "/config"

struct bridge {
	sd_bus *bus;
	struct sockaddr_un daemon;
	struct model *stock;
	struct dict methods; /* struct method, by .key */
	/* Runtime bindings, as the zone by the interface. */
	json_t *managed; /* those that NetworkManager made */
	json_t *defaulted; /* those made without naming a zone, which follow the default */
};

enum interface {
	ROOT,
	ROOT_ZONE,
	ROOT_POLICY,
	ROOT_SET,
	ROOT_DIRECT,
	ROOT_LOCKDOWN,
	/* The rest act on the saved configuration. */
	CONFIG,
	CONFIG_DIRECT,
	/* These have an object for each name. */
	CONFIG_ZONE,
	CONFIG_POLICY,
	CONFIG_SERVICE,
	CONFIG_SET,
	/* Every object has these. */
	PROPERTIES,
	INTROSPECTABLE,
	INTERFACE_COUNT
};

struct call;
/* Returns the answer, which the call keeps; DONE if there is none; or NULL after refuse(). */
typedef json_t *handler_fn(struct call *call);
#define DONE json_null()

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order of the tables */
struct method {
	enum interface interface;
	const char *name, *in, *out;
	handler_fn *handle;
	enum object_kind kind; /* that it is about */
	const struct field *field;
	char *key;
};

struct call {
	struct bridge *bridge;
	sd_bus_message *message;
	const struct method *method;
	enum interface own_interface; /* of the object that was called */
	char *name; /* of that object, if it stands for a zone or the like */
	bool permanent;
	json_t *arguments; /* those not yet taken */
	int timeout;
	char *refusal;

	/* What is released when the call ends. */
	json_t *kept;
	struct object **objects;
	size_t object_count;
};

/* What firewalld says of each kind of object. */
struct kind {
	const char *noun, *folder, *invalid, *builtin;
	enum interface interface;
	const char *tuple; /* the keys of the old form of its settings */
};

extern const struct kind kinds[OBJECT_KIND_COUNT];

/* One key of firewalld's settings. */
struct field {
	const char *key, *noun, *plural;
	const char *signature; /* of one value */
	const char *fault; /* the code for a bad one */
	enum item_id id;
	unsigned int kinds;
	/* Both are optional. A refusal is NULL; so is a value that firewalld has no form for. */
	const char *(*to_text)(struct call *call, const struct field *field, const json_t *value);
	json_t *(*to_value)(const struct item *item, enum object_kind kind);
};

/* wire.c: both return a negative errno on failure. */
int wire_read(sd_bus_message *message, json_t *values);
int wire_write(sd_bus_message *message, const char *signature, const json_t *values);
/* The length of the first complete type. */
size_t wire_type_length(const char *signature);

/* dispatch.c */
void methods_add(struct bridge *bridge, const struct method *methods, size_t count);
#define METHODS_ADD(bridge, table) methods_add(bridge, table, ARRAY_SIZE(table))
void methods_clear(struct bridge *bridge);
int dispatch_open(struct bridge *bridge);
const char *interface_name(enum interface interface);
/* An object's path. */
const char *path_of(struct call *call, enum object_kind kind, const char *name);
/* Uses @values up. */
void emit(struct bridge *bridge, const char *path, enum interface interface, const char *name,
	  const char *signature, json_t *values);

/* call.c */
/* @code is one of firewalld's, which decides firewall-cmd's exit status. The first counts. */
void note_refusal(struct call *call, const char *code, const char *format, ...) PRINTF(3, 4);
#define refuse(...) (note_refusal(__VA_ARGS__), NULL)
json_t *keep(struct call *call, json_t *json);
const char *keep_text(struct call *call, const char *format, ...) PRINTF(2, 3);
struct object *keep_object(struct call *call, struct object *object);
json_t *take_value(struct call *call);
const char *take_text(struct call *call);
/* The next arguments as one value of the field. */
json_t *take_field(struct call *call);
/* The object that was called, or else the one that the next argument names. */
struct object *take_subject(struct call *call);
void call_end(struct call *call);

static inline const char *text_at(const json_t *array, size_t index)
{
	return json_string_value(json_array_get(array, index));
}

/* daemon.c: the running configuration or the saved one, as the call says. */
/* Uses @request up, and returns the result. A refusal's code is @fault, unless one fits better. */
json_t *ask(struct call *call, const char *fault, json_t *request);
/* NULL, without a refusal, if there is none. */
struct object *find(struct call *call, enum object_kind kind, const char *name);
struct object *load(struct call *call, enum object_kind kind, const char *name);
/* As gwnat or another package ships it, or NULL. */
struct object *shipped(struct call *call, enum object_kind kind, const char *name);
bool exists(struct call *call, enum object_kind kind, const char *name);
bool check_references(struct call *call, const struct item *item);
/* What "list" gives; with other packages' names too, sorted. */
json_t *list_objects(struct call *call, enum object_kind kind);
json_t *list_names(struct call *call, enum object_kind kind);
const char *setting(struct call *call, enum item_id id);
/* @object may be NULL. */
bool lacks(const struct object *object, const struct item *item);
/* Appends the edits that turn one form of an object into another. Either may be NULL. */
bool plan_edits(struct call *call, json_t *edits, const struct object *old,
		const struct object *next);
json_t *commit(struct call *call, const char *fault, json_t *edits);
json_t *store(struct call *call, const struct object *old, const struct object *next);

/* checks.c: @old may be NULL. */
bool check_change(struct call *call, const struct object *old, const struct object *next);

/* fields.c */
extern const struct field fields[];
/* The caller releases it. */
struct item *field_item(struct call *call, const struct field *field, const json_t *value);
/* A list, a flag or a single value, as the field has it. */
json_t *field_get(struct call *call, const struct field *field, const struct object *object);
bool field_set(struct call *call, const struct field *field, struct object *object, json_t *value);
const char *port_number(struct call *call, const char *ports, const char *protocol);
const char *protocol_number_text(struct call *call, const char *protocol);

/* rich.c */
const char *rich_to_text(struct call *call, const struct field *field, const json_t *value);
json_t *rich_to_value(const struct item *item, enum object_kind kind);

/* settings.c: a dictionary, or the older tuple, as @signature says. */
json_t *settings_get(struct call *call, const struct object *object, const char *signature);
bool settings_put(struct call *call, struct object *object, json_t *settings);
/* How long a set keeps its entries; 0 for ever. */
int set_timeout(const struct object *set);

/* Each of these adds its methods. */
void general_open(struct bridge *bridge);
void objects_open(struct bridge *bridge);
void items_open(struct bridge *bridge);
void bindings_open(struct bridge *bridge);
void direct_open(struct bridge *bridge);
void properties_open(struct bridge *bridge);

/* bindings.c */
/* The zone that has the item; "" if none has, and NULL after a refusal. */
const char *zone_with(struct call *call, const struct item *item);
/* Appends the edits that take interfaces along to a new default zone. */
void plan_following(struct call *call, json_t *edits, const char *from, const char *to);

#endif
