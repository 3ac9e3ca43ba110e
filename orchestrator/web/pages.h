#pragma once

#include "base/shipped.h"

namespace loops::web {

struct Request;
struct Response;

/// The files of web/pages/, and vendor/ (see cmake/pages.cmake).
std::span<const ShippedFile> built_in_pages();

/// Serves the file from the folder that $LOOPS_WEB_PAGES names if it is there, and else the built-in one.
Response page_response(const Request& request);

} // namespace loops::web
