#include "forge/api.h"

#include "base/json.h"
#include "base/secrets.h"
#include "forge/github.h"

namespace loops::forge {

std::unique_ptr<Api> api_of(Client& client) {
    switch (client.host().kind) {
    case ForgeKind::gitlab: return gitlab_api(client);
    case ForgeKind::gitea: return gitea_api(client);
    case ForgeKind::github: break;
    }
    return std::make_unique<GitHub>(client);
}

Json latest_runs(const Json& runs) {
    Json latest = Json::object();
    for (const Json& run : runs) {
        if (Json& known = latest[text_member(run, "name")];
            known.is_null() || number_member(known, "id") < number_member(run, "id")) {
            known = run;
        }
    }
    return latest;
}

std::string outgoing_text(ForgeKind kind, const std::string& text) {
    const std::string plain = printable(masked(text));
    return kind == ForgeKind::gitlab ? replace_all('\n' + plain, "\n/", "\n /").substr(1) : plain;
}

} // namespace loops::forge
