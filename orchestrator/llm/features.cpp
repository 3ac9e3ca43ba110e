#include "llm/features.h"

#include "base/enums.h"
#include "base/json.h"
#include "base/text.h"

namespace loops::llm {
namespace {

constexpr std::int64_t tokens_per_image = 16'000;      // Providers scale images down to less than this.
constexpr std::int64_t tokens_for_tool_use = 1000;     // The provider's own instructions.
constexpr std::int64_t tokens_per_defined_tool = 2000; // One whose schema the provider supplies.

bool is_asked_for(const Json& value) { return !value.empty() && value != false; }

void note_first(std::string& first, const std::string& what) {
    if (first.empty()) {
        first = one_line(what, 100);
    }
}

/// Tools that the provider describes and the agent runs. Any type not known here counts as hosted.
bool is_defined_client_tool(const Json& tool, const std::string& type) {
    const Json& environment = member(tool, "environment");
    return one_of(type, "local_shell", "apply_patch", "computer") ||
           (type == "shell" && (environment.is_null() || text_member(environment, "type") == "local")) ||
           (type == "tool_search" && text_member(tool, "execution") == "client") ||
           type.starts_with("bash_") || type.starts_with("text_editor_") || type.starts_with("computer_") ||
           type.starts_with("memory_");
}

void inspect_tools(const Json& tools, RequestFeatures& found) {
    for (const Json& tool : tools) {
        const std::string type = text_member(tool, "type");
        if (type == "namespace") {
            inspect_tools(member(tool, "tools"), found);
        } else if (is_defined_client_tool(tool, type)) {
            found.extra_tokens += tokens_per_defined_tool;
        } else if (!one_of(type, "", "function", "custom")) {
            note_first(found.hosted, "the hosted tool " + type);
        }
    }
}

/// An image costs by its area, whatever its bytes.
void count_image(const Json& data, RequestFeatures& found) {
    if (data.is_string()) {
        found.extra_tokens += tokens_per_image - std::ssize(data.get_ref<const std::string&>());
    }
}

void inspect_source(const Json& source, const std::string& block_type, RequestFeatures& found) {
    const std::string type = text_member(source, "type");
    if (type == "base64" && block_type == "image") {
        count_image(member(source, "data"), found);
    } else if (type == "base64") {
        found.has_document = true;
    } else if (!one_of(type, "text", "content")) {
        note_first(found.hosted, type == "file" ? "an input by stored id" : "an input by URL");
    }
}

void inspect_links(const Json& block, const std::string& type, RequestFeatures& found) {
    for (const char* key : {"image_url", "file_url", "video_url", "audio_url"}) {
        const Json& link = member(block, key);
        const Json& url = link.is_object() ? member(link, "url") : link;
        if (link.is_null()) {
            continue;
        }
        if (!url.is_string() || !url.get_ref<const std::string&>().starts_with("data:")) {
            note_first(found.hosted, "an input by URL");
        } else if (std::string_view(key) != "image_url") {
            found.has_document = true;
        } else if (one_of(type, "image_url", "input_image", "computer_screenshot")) {
            count_image(url, found);
        }
    }
    if (const Json& data = member(block, "file_data"); data.is_string()) {
        found.has_document = true;
        if (contains(std::string_view(data.get_ref<const std::string&>()).substr(0, 12), "://")) {
            note_first(found.hosted, "an input by URL");
        }
    }
}

/// Follows only the members that hold content, so a tool's arguments may have any shape.
void inspect_content(const Json& content, RequestFeatures& found) {
    if (content.is_array()) {
        for (const Json& block : content) {
            inspect_content(block, found);
        }
    }
    if (!content.is_object()) {
        return;
    }
    const std::string type = text_member(content, "type");
    if (type == "item_reference" || (type.empty() && content.contains("id") && !content.contains("role"))) {
        note_first(found.unmeterable, "a reference to a stored item");
    }
    if (type == "input_audio") {
        note_first(found.unmeterable, "audio");
    }
    if (is_asked_for(member(content, "file_id"))) {
        note_first(found.hosted, "an input by stored id");
    }
    if (const Json& source = member(content, "source"); source.is_object()) {
        inspect_source(source, type, found);
    }
    inspect_links(content, type, found);
    inspect_tools(member(content, "tools"), found);
    for (const char* key : {"content", "output", "source", "file"}) {
        inspect_content(member(content, key), found);
    }
}

void inspect_options(const Json& body, RequestFeatures& found) {
    for (const char* key :
         {"mcp_servers", "container", "web_search_options", "search_parameters", "plugins"}) {
        if (const Json& value = member(body, key); value.is_object() || is_asked_for(value)) {
            note_first(found.hosted, key);
        }
    }
    for (const char* key :
         {"background", "previous_response_id", "conversation", "prompt", "prediction", "audio", "models"}) {
        if (is_asked_for(member(body, key))) {
            note_first(found.unmeterable, key);
        }
    }
    const auto only = [&](const char* key, std::initializer_list<Json> plain) {
        if (const Json& value = member(body, key); !value.is_null() && !has(plain, value)) {
            note_first(found.unmeterable, std::string(key) + ": " + json_text(value));
        }
    };
    only("n", {1});
    only("best_of", {1});
    only("service_tier", {"auto", "default", "standard_only", "flex"});
    only("speed", {"standard"});
    only("inference_geo", {"global"});
    if (const Json& thread = member(body, "thread");
        !thread.is_null() && text_member(thread, "type") != "create") {
        note_first(found.unmeterable, "a stored thread");
    }
    // The provider's summary is a further call, which the output limit does not cover.
    const Json& management = member(body, "context_management");
    for (const Json& edit : management.is_array() ? management : member(management, "edits")) {
        if (text_member(edit, "type").starts_with("compact")) {
            note_first(found.unmeterable, "compaction by the provider");
        }
    }
}

} // namespace

RequestFeatures features_of(const Json& body) {
    RequestFeatures found;
    inspect_options(body, found);
    if (const Json& tools = member(body, "tools"); !tools.empty()) {
        found.extra_tokens += tokens_for_tool_use;
        inspect_tools(tools, found);
    }
    for (const char* key : {"system", "instructions", "messages", "input"}) {
        inspect_content(member(body, key), found);
    }
    return found;
}

} // namespace loops::llm
