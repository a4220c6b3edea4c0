//go:build fastdds

// Joining and leaving a domain, and what discovery learns there.

#include "participant.hpp"

#include <cstdio>
#include <fastdds/dds/domain/DomainParticipantFactory.hpp>
#include <sstream>

namespace {

const char kLoopback[] = "127.0.0.1";
const char kDiscoveryGroup[] = "239.255.0.1";
// Without multicast, this many processes are looked for on each peer, as ROS 2 does.
constexpr uint32_t kProcessesPerPeer = 32;
// Linux's default holds about a hundred Odometry messages, and overflows in a short
// stall or a burst of discovery. The kernel grants up to net.core.rmem_max.
constexpr uint32_t kReceiveBuffer = 1 << 20;
// A node that misses another's greeting waits for its next announcement. At the
// default of 3 s, a restarted mux could drive for that long unheard by the monitor.
constexpr uint32_t kAnnouncementNs = 500'000'000;

rtps::Locator_t locator(const std::string &address, uint32_t port = 0) {
  rtps::Locator_t out;
  rtps::IPLocator::setIPv4(out, address);
  out.port = port;
  return out;
}

// UDP in place of the built-in transports, and never blocking: over shared memory a
// stopped or killed subscriber can hold up its publishers. An XML profile's own
// transports stand, unless the node must stay on loopback.
void use_udp(fdds::DomainParticipantQos &qos, bool loopback) {
  auto udp = std::make_shared<eprosima::fastdds::rtps::UDPv4TransportDescriptor>();
  udp->non_blocking_send = true;
  udp->receiveBufferSize = kReceiveBuffer;
  udp->maxInitialPeersRange = kProcessesPerPeer;
  if (loopback) {
    udp->interfaceWhiteList = {kLoopback};
    qos.transport().user_transports.clear();
  }
  qos.transport().use_builtin_transports = false;
  qos.transport().user_transports.push_back(udp);
}

// This adds to the XML profile's settings, such as its peers or its discovery server.
// On loopback both multicast and unicast are used, since peers there use either:
// Linux leaves the interface's multicast flag off, and only Cyclone heeds that.
void set_discovery(fdds::DomainParticipantQos &qos, int domain, dds_reach reach, const char *peers) {
  auto &builtin = qos.wire_protocol().builtin;
  const rtps::Locator_t group = locator(kDiscoveryGroup, qos.wire_protocol().port.getMulticastPort(domain));
  if (reach == DDS_SUBNET) {
    if (*peers != '\0') builtin.initialPeersList.push_back(group);  // naming any peer drops this default
  } else {
    builtin.metatrafficMulticastLocatorList.clear();
    builtin.metatrafficUnicastLocatorList.push_back(rtps::Locator_t());
    builtin.initialPeersList.push_back(locator(kLoopback));
  }
  if (reach == DDS_PEERS) {  // also announce loopback, for neighbours that are bound to it
    builtin.metatrafficUnicastLocatorList.push_back(locator(kLoopback));
    qos.wire_protocol().default_unicast_locator_list.push_back(rtps::Locator_t());
    qos.wire_protocol().default_unicast_locator_list.push_back(locator(kLoopback));
  }
  if (reach == DDS_LOOPBACK) {
    builtin.metatrafficMulticastLocatorList.push_back(group);
    builtin.initialPeersList.push_back(group);
  }
  if (reach == DDS_PROCESS) {
    builtin.discovery_config.ignoreParticipantFlags =
        static_cast<decltype(builtin.discovery_config.ignoreParticipantFlags)>(rtps::FILTER_DIFFERENT_HOST |
                                                                               rtps::FILTER_DIFFERENT_PROCESS);
  }
  Duration &period = builtin.discovery_config.leaseDuration_announcementperiod;
  if (period == rtps::DiscoverySettings().leaseDuration_announcementperiod) period = Duration(0, kAnnouncementNs);
  std::istringstream list(peers);
  for (std::string peer; list >> peer;) builtin.initialPeersList.push_back(locator(peer));
}

fdds::DomainParticipantQos participant_qos(int domain, dds_reach reach, bool builtin, const char *peers, const char *name) {
  auto *factory = fdds::DomainParticipantFactory::get_instance();
  factory->load_profiles();
  fdds::DomainParticipantQos qos = factory->get_default_participant_qos();
  qos.name(name);
  const std::string enclave = "enclave=/;";
  qos.user_data().data_vec({enclave.begin(), enclave.end()});
  // As in rmw_fastrtps, a localhost mode overrules the choice of built-in transports.
  const bool local = reach != DDS_SUBNET && reach != DDS_PROFILE;
  if (local || (qos.transport().use_builtin_transports && !(builtin && kReadsBuiltinTransports))) {
    use_udp(qos, reach == DDS_LOOPBACK || reach == DDS_PROCESS);
  }
  if (reach != DDS_PROFILE) set_discovery(qos, domain, reach, peers);
  read_super_client(qos);
  // A send buffer is 128 KB, and by default every thread gets one ahead, whether or not it ever sends.
  qos.allocation().send_buffers.preallocated_number = 1;
  qos.allocation().send_buffers.dynamic = true;
  // Other vendors' announcements can outgrow the preallocated buffers.
  qos.wire_protocol().builtin.readerHistoryMemoryPolicy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  qos.wire_protocol().builtin.writerHistoryMemoryPolicy = rtps::PREALLOCATED_WITH_REALLOC_MEMORY_MODE;
  return qos;
}

}  // namespace

dds_participant *dds_open(int domain, dds_reach reach, bool builtin, const char *peers, const char *name, dds_guid *guid) {
  auto p = std::make_unique<dds_participant>();
  p->participant = fdds::DomainParticipantFactory::get_instance()->create_participant(
      domain, participant_qos(domain, reach, builtin, peers, name), p.get(), fdds::StatusMask::none());
  if (p->participant == nullptr) return nullptr;
  p->publisher = p->participant->create_publisher(fdds::PUBLISHER_QOS_DEFAULT);
  p->subscriber = p->participant->create_subscriber(fdds::SUBSCRIBER_QOS_DEFAULT);
  if (p->publisher == nullptr || p->subscriber == nullptr) {
    dds_close(p.release());
    return nullptr;
  }
  *guid = to_c(p->participant->guid());
  return p.release();
}

void dds_close(dds_participant *p) {
  p->participant->delete_contained_entities();
  fdds::DomainParticipantFactory::get_instance()->delete_participant(p->participant);
  delete p;
}

const dds_sample *dds_next(dds_participant *p, int64_t timeout_ns) {
  return p->inbox.pop(std::chrono::nanoseconds(timeout_ns));
}

void dds_wake(dds_participant *p) { p->inbox.wake(); }

void dds_participant::endpoint(const Remote &remote, bool gone) {
  std::lock_guard<std::mutex> lock(mutex);
  if (gone) {
    remotes.erase(remote.guid);
    return;
  }
  const dds_qos qos{remote.reliability == fdds::RELIABLE_RELIABILITY_QOS, remote.durability != fdds::VOLATILE_DURABILITY_QOS, 0};
  remotes[remote.guid] = {remote.topic, remote.type, qos};
}

dds_endpoint *dds_remotes(dds_participant *p, const char *topic, size_t *count) {
  std::lock_guard<std::mutex> lock(p->mutex);
  std::vector<dds_endpoint> found;
  for (const auto &[guid, known] : p->remotes) {
    if (*topic != '\0' && known.topic != topic) continue;
    dds_endpoint &e = found.emplace_back(dds_endpoint{to_c(guid), "", "", known.qos, guid.entityId.is_writer()});
    std::snprintf(e.topic, sizeof e.topic, "%s", known.topic.c_str());
    std::snprintf(e.type_name, sizeof e.type_name, "%s", known.type.c_str());
  }
  *count = found.size();
  auto *list = static_cast<dds_endpoint *>(std::calloc(found.size(), sizeof(dds_endpoint)));
  std::copy(found.begin(), found.end(), list);
  return list;
}
