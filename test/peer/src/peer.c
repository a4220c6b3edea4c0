// A DDS peer that shares no code with ood_monitor: Cyclone DDS, with types
// compiled from IDL. It obeys lines on standard input until that closes,
//
//   write TOPIC TYPE RELIABLE LATCHED DEPTH    make a writer
//   read  TOPIC TYPE RELIABLE LATCHED DEPTH    make a reader
//   send  TOPIC FIELD...                       publish
//
// and reports "matched TOPIC" and "message TOPIC FIELD..." on standard output.
// Topics have their DDS names. Doubles round-trip exactly.

#include <dds/dds.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "types.h"

enum type { BOOL, FLOAT64, TWIST, ODOMETRY, REQUEST, RESPONSE, SET_REQUEST, SET_RESPONSE, TYPE_COUNT };
enum { MAX_ENDPOINTS = 64, MAX_WORD = 256, MAX_LINE = 1024 };

static const struct {
  const char *name;
  const dds_topic_descriptor_t *descriptor;
} types[TYPE_COUNT] = {
    [BOOL] = {"Bool", &std_msgs_msg_dds__Bool__desc},
    [FLOAT64] = {"Float64", &std_msgs_msg_dds__Float64__desc},
    [TWIST] = {"Twist", &geometry_msgs_msg_dds__Twist__desc},
    [ODOMETRY] = {"Odometry", &nav_msgs_msg_dds__Odometry__desc},
    [REQUEST] = {"Request", &std_srvs_srv_dds__Trigger_Request__desc},
    [RESPONSE] = {"Response", &std_srvs_srv_dds__Trigger_Response__desc},
    [SET_REQUEST] = {"SetRequest", &rcl_interfaces_srv_dds__SetParameters_Request__desc},
    [SET_RESPONSE] = {"SetResponse", &rcl_interfaces_srv_dds__SetParameters_Response__desc},
};

static struct endpoint {
  char topic[MAX_WORD];
  enum type type;
  dds_entity_t writer;  // 0 for a reader
} endpoints[MAX_ENDPOINTS];
static int endpoint_count;

static void require(bool ok, const char *what) {
  if (ok) return;
  fprintf(stderr, "peer: %s\n", what);
  exit(1);
}

static dds_return_t checked(dds_return_t result) {
  require(result >= 0, dds_strretcode(result));
  return result;
}

static void print_message(const struct endpoint *e, const void *sample) {
  const geometry_msgs_msg_dds__Twist_ *twist = sample;
  const std_srvs_srv_dds__Trigger_Response_ *response = sample;
  const rcl_interfaces_srv_dds__SetParameters_Response_ *set = sample;
  switch (e->type) {
    case BOOL:
      printf("message %s %d\n", e->topic, ((const std_msgs_msg_dds__Bool_ *)sample)->data);
      break;
    case FLOAT64:
      printf("message %s %.17g\n", e->topic, ((const std_msgs_msg_dds__Float64_ *)sample)->data);
      break;
    case ODOMETRY:
      twist = &((const nav_msgs_msg_dds__Odometry_ *)sample)->twist;  // falls through
    case TWIST:
      printf("message %s %.17g %.17g %.17g\n", e->topic, twist->linear.x, twist->linear.y, twist->angular.z);
      break;
    case RESPONSE:
      printf("message %s %" PRIu64 " %" PRId64 " %d %s\n", e->topic, response->header.client, response->header.number,
             response->success, response->message);
      break;
    case SET_RESPONSE:
      printf("message %s %" PRIu64 " %" PRId64 " %d %s\n", e->topic, set->header.client, set->header.number,
             set->successful, set->reason);
      break;
    default:
      require(false, "cannot read this type");
  }
}

static void on_data(dds_entity_t reader, void *endpoint) {
  void *sample = NULL;
  dds_sample_info_t info;
  while (checked(dds_take(reader, &sample, &info, 1, 1)) == 1) {
    if (info.valid_data) print_message(endpoint, sample);
    dds_return_loan(reader, &sample, 1);
    sample = NULL;
  }
}

static void on_reader_found(dds_entity_t writer, const dds_publication_matched_status_t status, void *endpoint) {
  (void)writer;
  if (status.current_count_change > 0) printf("matched %s\n", ((struct endpoint *)endpoint)->topic);
}

static void on_writer_found(dds_entity_t reader, const dds_subscription_matched_status_t status, void *endpoint) {
  (void)reader;
  if (status.current_count_change > 0) printf("matched %s\n", ((struct endpoint *)endpoint)->topic);
}

static void add_endpoint(dds_entity_t participant, bool writes, const char *topic, const char *rest) {
  char type[MAX_WORD];
  int reliable, latched, depth;
  require(sscanf(rest, "%255s %d %d %d", type, &reliable, &latched, &depth) == 4, "want TYPE RELIABLE LATCHED DEPTH");
  require(endpoint_count < MAX_ENDPOINTS, "too many endpoints");
  struct endpoint *e = &endpoints[endpoint_count++];
  strcpy(e->topic, topic);
  while (strcmp(types[e->type].name, type) != 0) require(++e->type < TYPE_COUNT, "unknown type");

  dds_qos_t *qos = dds_create_qos();
  dds_qset_reliability(qos, reliable ? DDS_RELIABILITY_RELIABLE : DDS_RELIABILITY_BEST_EFFORT, DDS_INFINITY);
  dds_qset_durability(qos, latched ? DDS_DURABILITY_TRANSIENT_LOCAL : DDS_DURABILITY_VOLATILE);
  dds_qset_history(qos, DDS_HISTORY_KEEP_LAST, depth);
  dds_qset_durability_service(qos, 0, DDS_HISTORY_KEEP_LAST, depth, DDS_LENGTH_UNLIMITED, DDS_LENGTH_UNLIMITED,
                              DDS_LENGTH_UNLIMITED);
  dds_listener_t *listener = dds_create_listener(e);
  dds_lset_data_available(listener, on_data);
  dds_lset_publication_matched(listener, on_reader_found);
  dds_lset_subscription_matched(listener, on_writer_found);
  dds_entity_t t = checked(dds_create_topic(participant, types[e->type].descriptor, topic, NULL, NULL));
  if (writes) {
    e->writer = checked(dds_create_writer(participant, t, qos, listener));
  } else {
    checked(dds_create_reader(participant, t, qos, listener));
  }
  dds_delete_listener(listener);
  dds_delete_qos(qos);
}

static void send_message(const struct endpoint *e, const char *fields) {
  char frame[MAX_WORD] = "";
  nav_msgs_msg_dds__Odometry_ odometry = {.header.frame_id = "odom", .child_frame_id = frame, .orientation.w = 1};
  geometry_msgs_msg_dds__Twist_ *twist = &odometry.twist;
  std_srvs_srv_dds__Trigger_Request_ request = {0};
  char name[MAX_WORD], text[MAX_WORD];
  rcl_interfaces_srv_dds__SetParameters_Request_ set = {.count = 1, .parameter = {.name = name, .type = 4, .string_value = text}};
  switch (e->type) {
    case ODOMETRY:
      require(sscanf(fields, "%" SCNd32 " %" SCNu32 " %lf %lf %lf %255s", &odometry.header.sec, &odometry.header.nanosec,
                     &twist->linear.x, &twist->linear.y, &twist->angular.z, frame) >= 5,
              "want SEC NANOSEC VX VY WZ [FRAME]");
      checked(dds_write(e->writer, &odometry));
      break;
    case REQUEST:
      require(sscanf(fields, "%" SCNu64 " %" SCNd64, &request.header.client, &request.header.number) == 2,
              "want CLIENT NUMBER");
      checked(dds_write(e->writer, &request));
      break;
    case SET_REQUEST:
      require(sscanf(fields, "%" SCNu64 " %" SCNd64 " %255s %255s", &set.header.client, &set.header.number, name, text) == 4,
              "want CLIENT NUMBER NAME STRING");
      checked(dds_write(e->writer, &set));
      break;
    default:
      require(false, "cannot write this type");
  }
}

static const struct endpoint *find_writer(const char *topic) {
  for (int i = 0;; i++) {
    require(i < endpoint_count, "no writer on this topic");
    if (endpoints[i].writer != 0 && strcmp(endpoints[i].topic, topic) == 0) return &endpoints[i];
  }
}

int main(int argc, char **argv) {
  require(argc == 2, "usage: peer DOMAIN");
  setvbuf(stdout, NULL, _IOLBF, 0);
  dds_entity_t participant = checked(dds_create_participant(atoi(argv[1]), NULL, NULL));
  char line[MAX_LINE], verb[MAX_WORD], topic[MAX_WORD];
  while (fgets(line, sizeof line, stdin) != NULL) {
    int used = 0;
    require(sscanf(line, "%255s %255s%n", verb, topic, &used) == 2, "want VERB TOPIC");
    if (strcmp(verb, "send") == 0) {
      send_message(find_writer(topic), line + used);
    } else {
      add_endpoint(participant, strcmp(verb, "write") == 0, topic, line + used);
    }
  }
  checked(dds_delete(participant));
  return 0;
}
