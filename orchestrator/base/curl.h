#pragma once

// For the few files that use libcurl's own handles.

#include "base/http.h"

#include <curl/curl.h>
#include <memory>

namespace loops::inline base {

template <auto Release> struct CurlRelease {
    void operator()(auto* handle) const { Release(handle); }
};
using CurlEasy = std::unique_ptr<CURL, CurlRelease<curl_easy_cleanup>>;

void use_tls_files(CURL* easy, const TlsFiles& files);

} // namespace loops::inline base
