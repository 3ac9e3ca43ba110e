#pragma once

#include "base/http.h"
#include "model/config.h"
#include "model/records.h"

#include <functional>

namespace loops::decomposer {

struct Request {
    const Config& config;
    const Job& job; // Fetched, so it has a tip.
    fs::path mirror;
    std::vector<Comment> comments;
    std::vector<TaskSpec> earlier_plan; // A plan that a person sent back with the comments.
    Strings earlier_jobs;               // The summaries of the jobs in `after`.
    std::vector<Attachment> attachments;
    std::string model = config.settings.model;
};

/// Sends a request body to the request's model.
using SendToModel = std::function<Result<HttpReply>(const std::string& body)>;

/// A plan that has passed validation. A faulty one goes back to the model for repair, twice at
/// most. The model may first read the repository, within a budget. An error from `send` is returned as it is,
/// the model's refusal is `refused`, and any other is `failed`.
Result<std::vector<TaskSpec>> decompose(const Request& request, const SendToModel& send);

} // namespace loops::decomposer
