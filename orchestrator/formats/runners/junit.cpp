#include "formats/runners/junit.h"

#include "formats/runners/scan.h"

#include <expat.h>

namespace loops::formats::runners {
namespace {

/// In rising order: a case with several of them has the last. A TODO test has both a failure and a skip.
enum class CaseOutcome : std::uint8_t { passed, error, failed, skipped };

std::string_view xml_attribute(const XML_Char** attributes, std::string_view name) {
    for (; *attributes != nullptr; attributes += 2) {
        if (name == attributes[0]) {
            return attributes[1];
        }
    }
    return {};
}

class JunitParser {
public:
    explicit JunitParser(Reading& reading) : reading_(reading) {}

    std::optional<Run> parse(std::string_view text) {
        if (!parser_) {
            throw std::bad_alloc();
        }
        XML_SetUserData(parser_.get(), this);
        XML_SetElementHandler(
            parser_.get(),
            [](void* self, const XML_Char* name, const XML_Char** attributes) noexcept {
                static_cast<JunitParser*>(self)->open(name, attributes);
            },
            [](void* self, const XML_Char* name) noexcept { static_cast<JunitParser*>(self)->close(name); });
        // No report declares entities, and they could make a small file take a long time.
        XML_SetStartDoctypeDeclHandler(
            parser_.get(), [](void* self, const XML_Char*, const XML_Char*, const XML_Char*, int has_subset) {
                if (has_subset != 0) {
                    static_cast<JunitParser*>(self)->stop();
                }
            });
        if (!std::in_range<int>(text.size()) ||
            XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), XML_TRUE) != XML_STATUS_OK) {
            return std::nullopt;
        }
        return std::move(run_);
    }

private:
    void stop() { XML_StopParser(parser_.get(), XML_FALSE); }

    void open(std::string_view element, const XML_Char** attributes) {
        constexpr int deepest = 100;
        ++depth_;
        if (depth_ > deepest || (depth_ == 1 && element != "testsuite" && element != "testsuites")) {
            stop();
        } else if (element == "testsuite") {
            end_suite();
        } else if (element == "testcase" && case_depth_ == 0) {
            open_case(attributes);
        } else if (case_depth_ != 0 && depth_ == case_depth_ + 1) {
            outcome_ = std::max(outcome_, outcome_of(element, attributes));
        }
    }

    void open_case(const XML_Char** attributes) {
        const std::string place(xml_attribute(attributes, "classname"));
        const std::string name(xml_attribute(attributes, "name"));
        const std::string_view status = xml_attribute(attributes, "status");
        name_ = reading_.keep(
            single_spaced(place.empty() || name.starts_with(place) ? name : place + '.' + name));
        outcome_ = status == "disabled" || status == "notrun" ? CaseOutcome::skipped : CaseOutcome::passed;
        case_depth_ = depth_;
    }

    /// Some runners call every exception a failure.
    static CaseOutcome outcome_of(std::string_view element, const XML_Char** attributes) {
        if (element == "failure") {
            const std::string_view type = xml_attribute(attributes, "type");
            return names_error(names_exception(type) ? type : xml_attribute(attributes, "message"))
                       ? CaseOutcome::error
                       : CaseOutcome::failed;
        }
        if (element == "error") {
            return CaseOutcome::error;
        }
        return element == "skipped" ? CaseOutcome::skipped : CaseOutcome::passed;
    }

    void close(std::string_view element) {
        if (depth_-- == case_depth_) {
            case_depth_ = 0;
            if (name_.empty()) {
                count("", outcome_);
            } else {
                cases_[name_] = outcome_;
            }
        } else if (element.starts_with("testsuite")) {
            end_suite();
        }
    }

    void end_suite() {
        for (const auto& [name, outcome] : std::exchange(cases_, {})) {
            count(name, outcome);
        }
    }

    void count(const std::string& name, CaseOutcome outcome) {
        const bool has_passed = outcome == CaseOutcome::passed;
        const bool has_failed = !has_passed && outcome != CaseOutcome::skipped;
        count_one(has_failed ? run_.counts.failed : (has_passed ? run_.counts.passed : run_.counts.skipped));
        if (name.empty()) {
            return;
        }
        if (has_failed) {
            run_.failed.emplace(name, outcome == CaseOutcome::error);
        } else {
            (has_passed ? run_.passed : run_.skipped).push_back(name);
        }
    }

    Reading& reading_;
    std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate(nullptr),
                                                                         XML_ParserFree};
    Run run_{.counts = {.runner = "JUnit XML"}};
    int depth_ = 0;
    int case_depth_ = 0; // Zero outside a case.
    std::string name_;
    CaseOutcome outcome_ = CaseOutcome::passed;
    /// Of the current suite. A test that is tried again has a case for each try, and the last one counts.
    std::map<std::string, CaseOutcome> cases_;
};

} // namespace

std::optional<Run> read_junit(std::string_view text, Reading& reading) {
    return JunitParser(reading).parse(text);
}

} // namespace loops::formats::runners
