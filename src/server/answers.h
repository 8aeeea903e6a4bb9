// What is sent back: problems, and bodies of any size.
#pragma once

#include "net/net.h"
#include "server/routes.h"

namespace clearday::server {

using Answer = net::HttpResponse;

/// As RFC 9457 has it, with the catalogue's code, and with each bad line that the message names.
Answer problem(const Error& error);
Answer problem(const Error& error, int status);

/// For use in a catch block.
Error current_error();

/// With the route's parameters where the text names its command's options.
std::string in_terms_of(const Route& route, std::string text);

std::string_view content_type_of(std::string_view extension);

/// Adds to the body. What is large goes to a file, so that a slow client holds neither memory nor the database.
void spool(Answer& answer, std::string_view text);

}  // namespace clearday::server
