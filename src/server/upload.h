#pragma once

#include "net/net.h"
#include "server/service.h"

namespace clearday::server {

/// A request's body, as a file in a folder of its own. It is removed with this, unless it is kept.
class Upload {
 public:
  Upload(Service& service, net::HttpRequest& request, std::string_view name);
  Upload(const Upload&) = delete;
  Upload& operator=(const Upload&) = delete;
  ~Upload();

  const Path& path() const { return path_; }
  const std::string& digest() const { return digest_; }

  void make_durable() const;
  /// For a job, which removes it.
  void keep() { is_kept_ = true; }
  static void remove(const Path& path);

 private:
  Path path_;
  std::string digest_;
  bool is_kept_ = false;
};

}  // namespace clearday::server
