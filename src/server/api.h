// Takes a request from its address to its answer.
#pragma once

#include "cli/output.h"
#include "server/health.h"
#include "server/router.h"

namespace clearday::server {

class Api {
 public:
  Api(Service& service, RequestJobs& jobs, const Background& background)
      : service_(service), jobs_(jobs), background_(background), committer_(service.settings) {}

  Answer answer(net::HttpRequest& request);
  Answer refuse(const Error& error);

 private:
  /// What is known of a request so far, for the log.
  struct Visit {
    std::string_view route = "unknown";
    User user{.role = Role::merchant};
    std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  };

  Answer dispatch(net::HttpRequest& request, Visit& visit);
  User user_of(const Route& route, const net::HttpRequest& request);
  Answer answer_command(const Route& route, cli::Arguments arguments, const User& user, net::HttpRequest& request);
  Answer finished(Answer answer, const Visit& visit, cli::Object details = {});
  Answer failed(const Error& error, const Visit& visit);

  Service& service_;
  RequestJobs& jobs_;
  const Background& background_;
  Router router_;
  RequestCounts counts_;
  Committer committer_;
};

}  // namespace clearday::server
