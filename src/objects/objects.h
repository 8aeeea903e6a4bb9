// A folder on any of Arrow's filesystems, such as S3 or HDFS. It is a module that is loaded on first use.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/file.h"

namespace clearday {

/// Names are relative to the folder. Any thread may call these. Failures have Code::storage.
class ObjectFolder {
 public:
  virtual ~ObjectFolder() = default;

  /// The object appears whole or not at all, and is durable once this returns.
  virtual void put(const std::string& name, const Path& from) const = 0;
  /// False if there is no such object.
  virtual bool get(const std::string& name, const Sink& sink) const = 0;
  virtual bool has(const std::string& name) const = 0;
  virtual void remove(const std::string& name) const = 0;
};

class ObjectsModule {
 public:
  virtual ~ObjectsModule() = default;
  virtual std::unique_ptr<ObjectFolder> open(const std::string& uri) const = 0;
};

bool is_uri(std::string_view text);

/// Refuses a URI that holds a secret, since it is stored and shown.
std::unique_ptr<ObjectFolder> open_object_folder(const std::string& uri);

/// Without the URI's options, as other programs take it.
std::string object_address(std::string_view uri, std::string_view name);

}  // namespace clearday
