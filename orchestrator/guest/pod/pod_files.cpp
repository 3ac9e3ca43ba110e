#include "guest/pod/pod_files.h"

#include "base/json.h"
#include "sandbox/by_products.h"
#include "sandbox/guest_side.h"
#include "sandbox/tree.h"

#include <sys/file.h>

namespace loops::guest {
namespace {

using sandbox::Part, sandbox::PodRequest, sandbox::Yield;

/// No record may come ahead of the files that it speaks of, in case the node is lost in between.
sandbox::Parts parts_to_give(const sandbox::Folder& folder, PodRequest request, Yield yield) {
    const bool is_over = request == PodRequest::finish;
    const auto from_out = [is_over, result = folder.result().filename().string()](std::string_view path) {
        return is_over || path != result;
    };
    const auto from_run = [=](std::string_view path) {
        return path == sandbox::exit_file
                   ? is_over
                   : request != PodRequest::news || !sandbox::records_by_products(path);
    };
    sandbox::Parts parts;
    if (request != PodRequest::news) {
        parts.push_back({"workspace", folder.workspace()});
        if (yield == Yield::reports) {
            parts.back().takes = [](std::string_view path) { return path.ends_with(".xml"); };
        } else if (yield == Yield::snapshot) {
            parts.push_back({"home", folder.home()});
        }
    }
    parts.push_back({.name = "out", .folder = folder.out(), .takes = from_out});
    parts.push_back({"run", folder.run(), Part::Writing::adds_to_logs, from_run, sandbox::exit_file});
    return parts;
}

} // namespace

void PodFiles::serve(sandbox::Line& line, std::atomic<bool>& wants_gateway) {
    while (true) {
        const Json message = line.receive();
        const PodRequest request = enum_named<PodRequest>(text_member(message, "request")).value();
        const std::scoped_lock lock(mutex_);
        if (request == PodRequest::take) {
            courier_.receive(
                line,
                {folder.root, {"workspace", "home", "task", "control", "objects", "agent", "services"}});
        } else if (request == PodRequest::go) {
            wants_gateway = true;
            let_begin();
        } else if (request == PodRequest::stop) {
            write_file(folder.control() / sandbox::stop_file, "");
        } else {
            give(line, request, message);
            continue;
        }
        line.send({{"time", wall_time().time_since_epoch().count()}});
    }
}

void PodFiles::let_begin() {
    if (fs::exists(folder.control() / sandbox::go_file)) {
        return;
    }
    courier_.assume_sent({"workspace", folder.workspace()});
    courier_.assume_sent({"home", folder.home()});
    for (const fs::path& service : fs::directory_iterator(folder.root / "services")) {
        write_file(service / sandbox::go_file, "");
    }
    write_file(folder.control() / sandbox::go_file, "");
}

void PodFiles::give(sandbox::Line& line, PodRequest request, const Json& details) {
    const bool is_over = has_ended(); // Asked first, so that the parcel has its last words.
    const auto parts =
        parts_to_give(folder, request, enum_named<Yield>(text_member(details, "yield")).value());
    if (request == PodRequest::finish) {
        for (const Part& part : parts) {
            sandbox::open_up(part.folder);
        }
    }
    if (member(details, "whole") == true) {
        courier_.assume_nothing_sent();
    }
    courier_.send(line, parts);
    if (const SteadyTime began = steady_time(); began >= next_measure_) {
        disk_used_ = 0;
        for (const fs::path& part :
             {folder.workspace(), folder.home(), folder.out(), folder.run(), folder.root / "tmp"}) {
            disk_used_ += disk_usage(part);
        }
        next_measure_ = steady_time() + 10 * (steady_time() - began);
    }
    line.send({{"ended", is_over}, {"disk", disk_used_}, {"time", wall_time().time_since_epoch().count()}});
}

bool PodFiles::has_ended() {
    const bool has_begun =
        was_seen_alive_ || fs::exists(fs::symlink_status(folder.run() / sandbox::started_file));
    const auto go = open_regular(folder.control() / sandbox::go_file);
    const bool is_alive = go && flock(go->get(), LOCK_SH | LOCK_NB) != 0;
    was_seen_alive_ = was_seen_alive_ || is_alive;
    return has_begun && !is_alive;
}

} // namespace loops::guest
