// A C interface to the little of Fast DDS that a node needs: raw payloads in and
// out. Fast DDS's threads never call Go. They queue samples for dds_next.
#ifndef OOD_MONITOR_FASTDDS_SHIM_H
#define OOD_MONITOR_FASTDDS_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dds_participant dds_participant;
typedef struct dds_writer dds_writer;

typedef enum { DDS_SUBNET, DDS_PEERS, DDS_LOOPBACK, DDS_PROCESS, DDS_PROFILE } dds_reach;

typedef struct {
  uint8_t bytes[16];
} dds_guid;

typedef struct {
  bool reliable, latched;
  int32_t depth;
} dds_qos;

typedef struct {
  dds_guid guid;
  char topic[256], type_name[256];  // Fast DDS's limit
  dds_qos qos;
  bool writes;
} dds_endpoint;

// The identity by which rmw_fastrtps pairs a reply with its request.
typedef struct {
  dds_guid guid;
  int64_t sequence;
} dds_identity;

typedef struct {
  int reader;  // the number from dds_add_reader
  const uint8_t *data;
  size_t size;
  dds_identity own, related;
} dds_sample;

// Constructors return NULL on failure; dds_add_reader returns a number, or -1.
// peers holds IPv4 addresses between spaces. builtin leaves the transports to
// FASTDDS_BUILTIN_TRANSPORTS, where the reach and Fast DDS's version allow.
dds_participant *dds_open(int domain, dds_reach reach, bool builtin, const char *peers, const char *name, dds_guid *guid);
dds_writer *dds_add_writer(dds_participant *, const char *topic, const char *type, dds_qos, dds_guid *guid);
int dds_add_reader(dds_participant *, const char *topic, const char *type, dds_qos, dds_guid *guid);
void dds_close(dds_participant *);

// dds_next returns the oldest sample of any reader, valid until the next call, or
// NULL after the time-out or a dds_wake.
const dds_sample *dds_next(dds_participant *, int64_t timeout_ns);
void dds_wake(dds_participant *);

// dds_remotes returns other participants' endpoints on a topic, or on all if that
// is empty. The caller frees them.
dds_endpoint *dds_remotes(dds_participant *, const char *topic, size_t *count);

// related may be NULL.
bool dds_write(dds_writer *, const uint8_t *data, size_t size, const dds_identity *related);
// dds_matched counts the matched readers whose GUID starts with the given bytes.
int dds_matched(dds_writer *, dds_guid prefix, size_t prefix_size);
void dds_await_acknowledgements(dds_writer *, int64_t timeout_ns);

#ifdef __cplusplus
}
#endif

#endif
