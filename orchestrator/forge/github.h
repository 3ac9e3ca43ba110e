#pragma once

#include "forge/api.h"

namespace loops::forge {

/// Gitea's API is modelled on this one, and overrides only where it differs.
class GitHub : public Api {
public:
    explicit GitHub(Client& client) : client_(client) {}

    std::string own_login() override;
    bool may_write(const ForgeUser& user) override;
    RequestState state_of_request(std::int64_t number) override;
    std::vector<ForgeComment> comments(const Topic& topic) override;
    void add_comment(const Topic& topic, const std::string& text) override;
    void edit_comment(const Topic& topic, const ForgeComment& comment, const std::string& text) override;
    void reply(std::int64_t request, const ForgeComment& comment, const std::string& text) override;
    std::vector<ForgeCheck> checks(const CommitId& commit, std::int64_t request) override;
    std::string log_of(const ForgeCheck& check, const CommitId& commit, Bytes size) override;
    void set_status(const CommitId& commit, std::int64_t request, const ForgeCheck& status) override;
    std::vector<ForgeIssue> issues_with(const std::string& label) override;
    ForgeIssue issue(std::int64_t number) override;
    std::optional<Labelling> labelling(const ForgeIssue& issue, const std::string& label) override;
    Time last_edit(const ForgeIssue& issue) override;

protected:
    static ForgeUser user_in(const Json& user);
    /// `kind` keeps the ids of comments, reviews and comments on lines apart.
    static ForgeComment comment_in(const Json& item, std::string_view kind);

    /// `reviews` are those that count.
    virtual void add_line_comments(std::int64_t request, const Json& reviews,
                                   std::vector<ForgeComment>& found);
    std::vector<ForgeCheck> statuses(const CommitId& commit);
    [[nodiscard]] Client& client() const { return client_; }

private:
    Client& client_;
};

} // namespace loops::forge
