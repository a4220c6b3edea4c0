// Everything that differs between Fast DDS 2 and 3: the type that carries raw
// payloads, the discovery callbacks, and a few names.
#pragma once

#include <cstdlib>
#include <cstring>
#include <fastdds/dds/domain/DomainParticipant.hpp>
#include <fastdds/dds/domain/DomainParticipantListener.hpp>
#include <fastdds/dds/publisher/DataWriter.hpp>
#include <fastdds/dds/topic/TopicDataType.hpp>
#include <string>
#include <vector>

#if __has_include(<fastdds/config.hpp>)
#define FAST_DDS_3
#include <fastdds/dds/builtin/topic/PublicationBuiltinTopicData.hpp>
#include <fastdds/dds/builtin/topic/SubscriptionBuiltinTopicData.hpp>
#include <fastdds/rtps/common/WriteParams.hpp>
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.hpp>
#include <fastdds/utils/IPLocator.hpp>
namespace rtps = eprosima::fastdds::rtps;
using Duration = eprosima::fastdds::dds::Duration_t;
#else
#include <fastdds/rtps/transport/UDPv4TransportDescriptor.h>
#include <fastrtps/utils/IPLocator.h>
namespace rtps = eprosima::fastrtps::rtps;
using Duration = eprosima::fastrtps::Duration_t;
#endif

namespace fdds = eprosima::fastdds::dds;

// FASTDDS_BUILTIN_TRANSPORTS and ROS_SUPER_CLIENT came with this header, in patch
// releases of several series.
#if __has_include(<fastdds/rtps/attributes/BuiltinTransports.hpp>)
constexpr bool kReadsBuiltinTransports = true;
inline void read_super_client(fdds::DomainParticipantQos &) {}
#else
#include <fastdds/rtps/attributes/ServerAttributes.h>
#include <fastdds/rtps/transport/UDPv6TransportDescriptor.h>
constexpr bool kReadsBuiltinTransports = false;
inline void read_super_client(fdds::DomainParticipantQos &qos) {
  auto &discovery = qos.wire_protocol().builtin.discovery_config;
  const char *wanted = std::getenv("ROS_SUPER_CLIENT");
  if (wanted == nullptr || std::string(wanted) != "TRUE") return;
  if (discovery.discoveryProtocol != rtps::DiscoveryProtocol_t::SIMPLE) return;
  rtps::load_environment_server_info(discovery.m_DiscoveryServers);
  bool ipv6 = false;
  for (const auto &server : discovery.m_DiscoveryServers) {
    discovery.discoveryProtocol = rtps::DiscoveryProtocol_t::SUPER_CLIENT;
    for (const auto &address : server.metatrafficUnicastLocatorList) ipv6 |= address.kind == LOCATOR_KIND_UDPv6;
  }
  using UDPv6 = eprosima::fastdds::rtps::UDPv6TransportDescriptor;
  if (ipv6) qos.transport().user_transports.push_back(std::make_shared<UDPv6>());
}
#endif

// Payload is one sample: borrowed bytes on the way out, a copy on the way in.
struct Payload {
  const uint8_t *data = nullptr;
  uint32_t size = 0;
  std::vector<uint8_t> copy;

  bool write_to(rtps::SerializedPayload_t &out) const {
    if (size > out.max_size) return false;
    std::memcpy(out.data, data, size);
    out.length = size;
    return true;
  }
  bool read_from(const rtps::SerializedPayload_t &in) {
    copy.assign(in.data, in.data + in.length);
    return true;
  }
};

// Buffers start at this size, which holds a Twist, and grow when they must.
constexpr uint32_t kInitialPayload = 64;

// Discovery hears of the endpoints of other participants.
class Discovery : public fdds::DomainParticipantListener {
 public:
  struct Remote {
    rtps::GUID_t guid;
    const char *topic, *type;
    fdds::ReliabilityQosPolicyKind reliability;
    fdds::DurabilityQosPolicyKind durability;
  };
  virtual void endpoint(const Remote &, bool gone) = 0;

#ifdef FAST_DDS_3
  template <typename Data>
  static Remote describe(const Data &e) {
    return {e.guid, e.topic_name.c_str(), e.type_name.c_str(), e.reliability.kind, e.durability.kind};
  }
  void on_data_reader_discovery(fdds::DomainParticipant *, rtps::ReaderDiscoveryStatus status,
                                const fdds::SubscriptionBuiltinTopicData &e, bool &) override {
    endpoint(describe(e), status == rtps::ReaderDiscoveryStatus::REMOVED_READER);
  }
  void on_data_writer_discovery(fdds::DomainParticipant *, rtps::WriterDiscoveryStatus status,
                                const fdds::PublicationBuiltinTopicData &e, bool &) override {
    endpoint(describe(e), status == rtps::WriterDiscoveryStatus::REMOVED_WRITER);
  }
#else
  template <typename Data>
  static Remote describe(const Data &e) {
    return {e.guid(), e.topicName().c_str(), e.typeName().c_str(), e.m_qos.m_reliability.kind, e.m_qos.m_durability.kind};
  }
  void on_subscriber_discovery(fdds::DomainParticipant *, rtps::ReaderDiscoveryInfo &&e) override {
    endpoint(describe(e.info), e.status == e.REMOVED_READER);
  }
  void on_publisher_discovery(fdds::DomainParticipant *, rtps::WriterDiscoveryInfo &&e) override {
    endpoint(describe(e.info), e.status == e.REMOVED_WRITER);
  }
#endif
};

// RawType is keyless and publishes no type information, so peers match it by
// name alone, as they do the types of ROS 2.
#ifdef FAST_DDS_3

struct RawType : fdds::TopicDataType {
  explicit RawType(const char *name) {
    set_name(name);
    max_serialized_type_size = kInitialPayload;
  }
  bool serialize(const void *const p, rtps::SerializedPayload_t &out, fdds::DataRepresentationId_t) override {
    return static_cast<const Payload *>(p)->write_to(out);
  }
  bool deserialize(rtps::SerializedPayload_t &in, void *p) override { return static_cast<Payload *>(p)->read_from(in); }
  uint32_t calculate_serialized_size(const void *const p, fdds::DataRepresentationId_t) override {
    return static_cast<const Payload *>(p)->size;
  }
  void *create_data() override { return new Payload; }
  void delete_data(void *p) override { delete static_cast<Payload *>(p); }
  bool compute_key(rtps::SerializedPayload_t &, rtps::InstanceHandle_t &, bool) override { return false; }
  bool compute_key(const void *const, rtps::InstanceHandle_t &, bool) override { return false; }
};

inline bool succeeded(fdds::ReturnCode_t code) { return code == fdds::RETCODE_OK; }
inline Duration &heartbeat_period(fdds::DataWriterQos &qos) { return qos.reliable_writer_qos().times.heartbeat_period; }

#else

struct RawType : fdds::TopicDataType {
  explicit RawType(const char *name) {
    setName(name);
    m_typeSize = kInitialPayload;
    m_isGetKeyDefined = false;
    auto_fill_type_object(false);
    auto_fill_type_information(false);
  }
  bool serialize(void *p, rtps::SerializedPayload_t *out) override { return static_cast<Payload *>(p)->write_to(*out); }
  bool deserialize(rtps::SerializedPayload_t *in, void *p) override { return static_cast<Payload *>(p)->read_from(*in); }
  std::function<uint32_t()> getSerializedSizeProvider(void *p) override {
    return [p] { return static_cast<Payload *>(p)->size; };
  }
  void *createData() override { return new Payload; }
  void deleteData(void *p) override { delete static_cast<Payload *>(p); }
  bool getKey(void *, rtps::InstanceHandle_t *, bool) override { return false; }
};

inline bool succeeded(bool ok) { return ok; }
inline bool succeeded(const ReturnCode_t &code) { return code == ReturnCode_t::RETCODE_OK; }
inline Duration &heartbeat_period(fdds::DataWriterQos &qos) { return qos.reliable_writer_qos().times.heartbeatPeriod; }

#endif
