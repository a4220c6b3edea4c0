// The objects behind the opaque pointers of shim.h.
#pragma once

#include <fastdds/dds/publisher/DataWriterListener.hpp>
#include <fastdds/dds/publisher/Publisher.hpp>
#include <fastdds/dds/subscriber/DataReaderListener.hpp>
#include <fastdds/dds/subscriber/Subscriber.hpp>
#include <map>
#include <memory>
#include <mutex>
#include <set>

#include "inbox.hpp"
#include "shim.h"
#include "versions.hpp"

inline dds_guid to_c(const rtps::GUID_t &guid) {
  dds_guid out;
  std::memcpy(out.bytes, guid.guidPrefix.value, sizeof guid.guidPrefix.value);
  std::memcpy(out.bytes + sizeof guid.guidPrefix.value, guid.entityId.value, sizeof guid.entityId.value);
  return out;
}

struct dds_writer : fdds::DataWriterListener {
  fdds::DataWriter *writer = nullptr;
  std::mutex mutex;  // guards readers
  std::set<rtps::GUID_t> readers;

  void on_publication_matched(fdds::DataWriter *, const fdds::PublicationMatchedStatus &) override;
};

struct dds_participant : Discovery {
  fdds::DomainParticipant *participant = nullptr;
  fdds::Publisher *publisher = nullptr;
  fdds::Subscriber *subscriber = nullptr;
  std::map<std::string, fdds::Topic *> topics;
  std::vector<std::unique_ptr<dds_writer>> writers;
  std::vector<std::unique_ptr<fdds::DataReaderListener>> readers;
  Inbox inbox;
  std::mutex mutex;  // guards remotes
  struct Known {
    std::string topic, type;
    dds_qos qos;
  };
  std::map<rtps::GUID_t, Known> remotes;

  void endpoint(const Remote &, bool gone) override;
};
