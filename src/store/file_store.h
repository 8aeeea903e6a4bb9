// Where the files that a book lists lie: in its folder, or at a URI, with the folder as a cache. They never change.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/file.h"

namespace clearday {

class Database;

/// Names are relative to the book. Any thread may use one, and copies share their connection.
class FileStore {
 public:
  /// An empty `uri` stands for the folder.
  FileStore(Path home, const std::string& uri, std::uint64_t cache_bytes = 0);
  /// As the book records it.
  static FileStore of_book(const Path& home, Database& database);
  void record(Database& database) const;

  bool is_remote() const { return remote_ != nullptr; }
  std::string uri() const;

  /// A file on this machine, which is fetched if need be.
  Path path(const std::string& name) const;
  /// For other programs.
  std::string address(const std::string& name) const;

  /// These two look at the store, and never at the cache. `read` is false if there is no such file.
  bool has(const std::string& name) const;
  bool read(const std::string& name, const Sink& sink) const;

  /// Sends a file to a remote store, and takes it into the cache.
  void upload(const std::string& name, const Path& file) const;
  /// For what was uploaded and never listed.
  void take_back(const std::string& name) const;

  /// The id of the book that a remote store belongs to, or nothing if it is free.
  std::optional<std::string> owner() const;
  void claim(const std::string& id) const;

 private:
  class Remote;

  Path home_;
  std::shared_ptr<Remote> remote_;
};

}  // namespace clearday
