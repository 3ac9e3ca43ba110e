#pragma once

#include "base/secrets.h"
#include "gateway/model_call.h"
#include "llm/request.h"
#include "llm/usage.h"

namespace loops::gateway {

/// One exchange with a provider, and what is to be made of it.
class Upstream {
public:
    Upstream(const CallRequest& call, const Provider& provider, llm::Credentials credentials)
        : call_(call), provider_(provider), credentials_(std::move(credentials)), masker_(credentials_.key),
          reader_(call.route) {}

    /// Never throws, so that the reservation is always settled.
    void send(llm::ModelRequest request, std::int64_t output);

    /// True if the call was never sent, was turned down before the model began, or reached no model.
    [[nodiscard]] bool cost_nothing() const;
    /// Empty unless the provider gave its final figures.
    [[nodiscard]] std::optional<Bill> bill() const;
    /// Bills as much of a broken call as was seen. `reserved` is the most that it could have used.
    [[nodiscard]] Bill bill_so_far(const Usage& reserved) const;

    [[nodiscard]] bool was_good() const;
    /// The provider began a reply, and then found fault with the request.
    [[nodiscard]] bool was_turned_down() const { return reader_.fault() && !reader_.fault()->cause; }
    /// Why the model, or a filter before it, would not answer.
    [[nodiscard]] std::optional<std::string> refusal() const;
    /// Empty if all went well, if the request was at fault, or if the caller cut it.
    [[nodiscard]] std::optional<policy::Setback> setback() const;
    /// Whether the setback is of a kind that one request alone can draw.
    [[nodiscard]] bool may_be_the_request() const;

    CallResult result(const std::optional<policy::Setback>& setback) &&;

private:
    [[nodiscard]] bool was_cut() const { return reader_left_ || call_.stop.stop_requested(); }
    [[nodiscard]] bool is_no_models_reply() const;
    [[nodiscard]] std::optional<llm::Fault> fault() const;
    void exchange(std::string body);
    void take_head(const HttpReply& head);
    bool take(const HttpReply& head, std::string_view chunk);

    const CallRequest& call_;
    const Provider& provider_;
    llm::Credentials credentials_;
    StreamMasker masker_;
    llm::UsageReader reader_;
    HttpReply reply_;
    std::optional<Error> failure_;
    bool asked_for_stream_ = false;
    bool is_stream_ = false;
    bool reader_left_ = false;
};

} // namespace loops::gateway
